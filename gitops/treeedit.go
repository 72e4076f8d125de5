package gitops

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file edits a commit's tree at a cost that follows the paths changed. Going through
// an index would cost as much as the repository is large.

// folder is git's mode for a tree inside another.
const folder Kind = "40000"

// treeObject is a tree object's entries, by name.
type treeObject map[string]Entry

// list reads a tree object. The empty hash is an empty tree.
func (r *Repo) list(hash string) (treeObject, error) {
	if hash == "" {
		return treeObject{}, nil
	}
	data, err := r.object("tree", hash)
	if err != nil {
		return nil, err
	}
	entries, whole := decodeTree(data, len(hash)/2)
	if !whole {
		return nil, fmt.Errorf("the tree %s is damaged; see: git fsck", hash)
	}
	return entries, nil
}

// decodeTree takes the bytes in a hash.
func decodeTree(data []byte, size int) (entries treeObject, whole bool) {
	for entries = (treeObject{}); len(data) > 0; data = data[size:] {
		head, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		if data = rest; len(data) < size {
			return nil, false
		}
		entries[name] = Entry{Kind(strings.TrimLeft(mode, "0")), hex.EncodeToString(data[:size])}
	}
	return entries, true
}

// entriesAt returns what a commit has at these paths, directories aside.
func (r *Repo) entriesAt(hash string, paths []string) (map[string]Entry, error) {
	commit, err := r.ReadCommit(hash)
	if err != nil {
		return nil, err
	}
	found, read := map[string]Entry{}, map[string]treeObject{}
	for _, path := range paths {
		entry := Entry{folder, commit.Tree}
		for name := range strings.SplitSeq(path, "/") {
			if entry.Kind != folder {
				entry = Entry{}
				break
			}
			if read[entry.Hash] == nil {
				entries, err := r.list(entry.Hash)
				if err != nil {
					return nil, err
				}
				read[entry.Hash] = entries
			}
			entry = read[entry.Hash][name]
		}
		if entry.Kind != folder && entry.Kind != "" {
			found[path] = entry
		}
	}
	return found, nil
}

// editFolder returns the hash of a tree with some paths set, or deleted where their entry
// is [Absent], or "" if that is empty. A file takes the place of a directory, and the
// reverse. It adds each new tree to the batch.
func (r *Repo) editFolder(tree string, edits map[string]Entry, b batch) (string, error) {
	entries, err := r.list(tree)
	if err != nil {
		return "", err
	}
	before, below := maps.Clone(entries), map[string]map[string]Entry{}
	for path, entry := range edits {
		switch name, rest, deeper := strings.Cut(path, "/"); {
		case deeper && below[name] == nil:
			below[name] = map[string]Entry{rest: entry}
		case deeper:
			below[name][rest] = entry
		case entry.Kind != Absent:
			entries[name] = entry
		case entries[name].Kind != folder:
			delete(entries, name)
		}
	}
	for name, edits := range below {
		inner, wasFolder := "", entries[name].Kind == folder
		if wasFolder {
			inner = entries[name].Hash
		}
		if inner, err = r.editFolder(inner, edits, b); err != nil {
			return "", err
		}
		if inner != "" {
			entries[name] = Entry{folder, inner}
		} else if wasFolder {
			delete(entries, name)
		}
	}
	switch {
	case maps.Equal(entries, before):
		return tree, nil
	case len(entries) == 0:
		return "", nil
	}
	object, err := entries.encode()
	return r.queue(b, "tree", object), err
}

func (entries treeObject) encode() (object []byte, err error) {
	inOrder := func(name string) string {
		if entries[name].Kind == folder {
			return name + "/"
		}
		return name
	}
	for _, name := range slices.SortedFunc(maps.Keys(entries), func(a, b string) int { return strings.Compare(inOrder(a), inOrder(b)) }) {
		object = fmt.Appendf(object, "%s %s\x00", entries[name].Kind, name)
		if object, err = hex.AppendDecode(object, []byte(entries[name].Hash)); err != nil {
			return nil, err
		}
	}
	return object, nil
}
