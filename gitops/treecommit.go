package gitops

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The most that one commit of a [Tree] may hold.
const (
	maxChangedPaths = 1000
	maxChangedBytes = 32 << 20
)

// ErrUncommittable means that a tree's edits are too many or too large, or
// hold another repository or a key.
var ErrUncommittable = errors.New("the edits cannot be committed")

// Commit commits everything that differs in the tree, ignored files aside, on
// top of parent. The commit is empty if nothing differs. No branch moves.
func (t *Tree) Commit(parent, message string) (string, error) {
	commit, _, err := t.commit(parent, message)
	return commit, err
}

// Finish is [Tree.Commit] for a tree that nobody will write to before the next
// [Tree.Reset], which then need not search it.
func (t *Tree) Finish(parent, message string) (commit string, err error) {
	// It is a look into every folder, so it is taken while git searches.
	strayRules := make(chan []string)
	go func() { strayRules <- t.existing(t.unruled) }()
	commit, t.edits, err = t.commit(parent, message)
	if len(<-strayRules) > 0 {
		t.edits = nil
	}
	return commit, err
}

func (t *Tree) commit(parent, message string) (string, *edits, error) {
	if err := os.MkdirAll(t.Root, 0o700); err != nil {
		return "", nil, err
	}
	added, changed, err := t.search(false)
	if err != nil {
		return "", nil, err
	}
	paths := slices.Concat(added, changed)
	present, err := t.present(paths)
	if err != nil {
		return "", nil, err
	}
	old, err := t.repo.entriesAt(t.view.shown, paths)
	if err == nil {
		err = t.refuseKeys(present, old)
	}
	if err != nil {
		return "", nil, err
	}
	b := batch{}
	entries, err := t.store(present, old, b)
	if err != nil {
		return "", nil, err
	}
	found := new(edits)
	for _, name := range paths {
		if _, tracked := old[name]; tracked {
			found.tracked, entries[name] = append(found.tracked, name), cmp.Or(entries[name], Entry{Kind: Absent})
		} else {
			found.added = append(found.added, name)
		}
	}
	commit, err := t.repo.commitEdits(t.view.of, entries, b, parent, message)
	switch {
	case err != nil:
	case t.view.of == parent:
		t.repo.diffs.addEdits(parent, commit, old, entries)
	case t.view.hides():
		commit, err = t.keepHidden(parent, commit, message)
	}
	return commit, found, err
}

// refuseKeys lets a file keep those that it had.
func (t *Tree) refuseKeys(present []string, old map[string]Entry) error {
	if len(t.Keys) == 0 {
		return nil
	}
	for _, name := range present {
		text, err := os.Readlink(filepath.Join(t.Root, name))
		if err != nil {
			content, _ := os.ReadFile(filepath.Join(t.Root, name)) // storing it will say what is wrong
			text = string(content)
		}
		entry, tracked := old[name]
		for _, key := range t.Keys {
			added := strings.Count(text, key)
			if !tracked {
				added += strings.Count(name, key)
			} else if added > 0 {
				before, _ := t.repo.ReadBlob(entry.Hash) // without it, all count as new
				added -= bytes.Count(before, []byte(key))
			}
			if added > 0 {
				return fmt.Errorf("%w: they hold the value of a model's key", ErrUncommittable)
			}
		}
	}
	return nil
}

// store returns the entries of files and links. It writes them into the repository, or
// leaves them in the batch.
func (t *Tree) store(present []string, old map[string]Entry, b batch) (map[string]Entry, error) {
	if !t.areCopies(present, old) {
		return t.storeByGit(present, old)
	}
	entries := map[string]Entry{}
	for _, name := range present {
		content, err := os.ReadFile(filepath.Join(t.Root, name))
		if err != nil || bytes.ContainsRune(content, '\r') {
			clear(b)
			return t.storeByGit(present, old)
		}
		entries[name] = Entry{old[name].Kind, t.repo.queue(b, "blob", content)}
	}
	return entries, nil
}

func (t *Tree) storeByGit(present []string, old map[string]Entry) (map[string]Entry, error) {
	// An index of these files alone is quick to write. Git needs their old entries for
	// the modes and line ends that a file system or a filter would lose.
	index, args := t.index+".edits", []string{"update-index", "--add", "--replace"}
	defer os.Remove(index)
	for _, name := range present {
		if entry, tracked := old[name]; tracked {
			args = append(args, "--cacheinfo", string(entry.Kind), entry.Hash, name)
		}
	}
	if _, err := t.gitWith(index, joinNUL(present), append(args, "-z", "--stdin")...); err != nil {
		return nil, err
	}
	out, err := t.gitWith(index, nil, "ls-files", "--stage", "-z")
	entries := map[string]Entry{}
	readStaged(out, entries)
	return entries, err
}

// present picks the changed paths that are files or links, and refuses what a commit
// must not hold.
func (t *Tree) present(paths []string) (present []string, err error) {
	refuse := func(format string, args ...any) ([]string, error) {
		return nil, fmt.Errorf("%w: %s", ErrUncommittable, fmt.Sprintf(format, args...))
	}
	if len(paths) > maxChangedPaths {
		return refuse("%d files changed, and the limit is %d", len(paths), maxChangedPaths)
	}
	var size int64
	for _, name := range paths {
		file := filepath.Join(t.Root, name)
		info, err := os.Lstat(file)
		switch {
		case strings.HasSuffix(name, "/"):
			return refuse("%s is a git repository", name)
		case errors.Is(err, fs.ErrPermission), err == nil && info.Mode().IsRegular() && unix.Access(file, unix.R_OK) != nil:
			return refuse("%s is not readable", name)
		case err != nil, info.IsDir(), behindNonDirectory(t.Root, name):
			continue
		case info.Mode().Type()&^fs.ModeSymlink != 0:
			return refuse("%s is not a regular file", name)
		}
		if size += info.Size(); size > maxChangedBytes {
			return refuse("with %s the changed files exceed %d MB", name, maxChangedBytes>>20)
		}
		present = append(present, name)
	}
	return present, nil
}
