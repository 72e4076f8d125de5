package gitops

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrConflict means that a commit's changes do not apply to another parent.
var ErrConflict = errors.New("conflict")

// CommitFiles commits the checkout's content of the named paths, ignored or
// not, on top of parent. It returns parent if nothing differs. No branch moves
// and the user's index is not used.
func (r *Repo) CommitFiles(parent string, paths []string, message string) (string, error) {
	tree, err := r.editTree(parent, joinNUL(paths), "--add", "--remove", "-z", "--stdin")
	if err != nil {
		return "", err
	}
	old, err := r.ReadCommit(parent)
	if err != nil || old.Tree == tree {
		return parent, err
	}
	return r.commitTree(tree, parent, message)
}

// Rebase makes a commit with the same changes and message on top of onto,
// merging line by line where both changed a file. No branch moves.
func (r *Repo) Rebase(commit, onto string) (string, error) {
	original, err := r.ReadCommit(commit)
	if err != nil || original.Parent == onto {
		return commit, err
	}
	ours, err := r.Changes(original.Parent, commit)
	if err != nil {
		return "", err
	}
	theirs, err := r.Changes(original.Parent, onto)
	if err != nil {
		return "", err
	}
	moved := make(map[string]Entry, len(theirs))
	for _, change := range theirs {
		moved[change.Path] = change.New
	}
	if name := fileOverDirectory(ours, theirs); name != "" {
		return "", fmt.Errorf("%w in %s", ErrConflict, name)
	}
	for i, change := range ours {
		if other, both := moved[change.Path]; both {
			if ours[i].New, err = r.merge(change, other); err != nil {
				return "", err
			}
		}
	}
	return r.CommitChanges(onto, ours, original.Message)
}

// CommitChanges commits the new side of each change on top of parent. No branch
// moves.
func (r *Repo) CommitChanges(parent string, changes []Change, message string) (string, error) {
	edits := map[string]Entry{}
	for _, change := range changes {
		edits[change.Path] = change.New
	}
	return r.commitEdits(parent, edits, batch{}, parent, message)
}

// commitEdits commits the files of base, with some edits, on top of parent. The batch
// has the files that are not stored yet.
func (r *Repo) commitEdits(base string, edits map[string]Entry, b batch, parent, message string) (string, error) {
	commit, err := r.ReadCommit(base)
	if err != nil {
		return "", err
	}
	tree, err := r.withEntries(commit.Tree, edits, b)
	if err != nil {
		return "", err
	}
	return r.commitTree(tree, parent, message)
}

// fileOverDirectory finds a path that would be a file by one set of changes and
// a directory by the other. Editing the tree would settle that by deleting one.
func fileOverDirectory(ours, theirs []Change) string {
	files := map[string]bool{}
	both := slices.DeleteFunc(slices.Concat(ours, theirs), func(change Change) bool { return change.New.Kind == Absent })
	for _, change := range both {
		files[change.Path] = true
	}
	for _, change := range both {
		for dir := path.Dir(change.Path); dir != "."; dir = path.Dir(dir) {
			if files[dir] {
				return dir
			}
		}
	}
	return ""
}

// merge combines a change with another made to the same old content.
func (r *Repo) merge(change Change, other Entry) (Entry, error) {
	if change.New == other {
		return other, nil
	}
	conflict := fmt.Errorf("%w in %s", ErrConflict, change.Path)
	dir, err := r.scratch()
	if err != nil {
		return Entry{}, err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, entry := range []Entry{change.New, change.Old, other} {
		if !entry.Kind.isFile() {
			return Entry{}, conflict
		}
		content, err := r.object("blob", entry.Hash)
		if err != nil {
			return Entry{}, err
		}
		file := filepath.Join(dir, fmt.Sprint(i))
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return Entry{}, err
		}
		args = append(args, file)
	}
	merged, err := r.run(call{}, args...)
	if err != nil { // overlapping lines, or a binary file
		return Entry{}, conflict
	}
	result := change.New
	if result.Kind == change.Old.Kind {
		result.Kind = other.Kind
	}
	result.Hash, err = r.WriteBlob(merged)
	return result, err
}

// editTree writes the tree that update-index makes of a commit's, in an index
// of its own.
func (r *Repo) editTree(commit string, stdin []byte, updateArgs ...string) (string, error) {
	dir, err := r.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	private := call{env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}}
	if _, err := r.run(private, "read-tree", commit); err != nil {
		return "", err
	}
	update := call{env: private.env, stdin: stdin}
	if _, err := r.run(update, append([]string{"update-index"}, updateArgs...)...); err != nil {
		return "", err
	}
	return r.line(private, "write-tree")
}

// scratch returns an empty directory. Its name is fixed, so that whatever a
// killed daemon left there is cleared on the next use.
func (r *Repo) scratch() (string, error) {
	dir := filepath.Join(r.GitDir, "autoresearch.tmp")
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.Mkdir(dir, 0o700)
}

// indexInfo is the input that makes update-index --index-info apply changes.
func indexInfo(changes []Change) []byte {
	info := []byte{}
	for _, change := range changes {
		info = fmt.Appendf(info, "%s %s\t%s\x00", change.New.Kind, change.New.Hash, change.Path)
	}
	return info
}

func (r *Repo) commitTree(tree, parent, message string) (string, error) {
	return r.commitAs(nil, tree, strings.Fields(parent), message)
}

// commitAs takes the variables that name an author other than the user.
func (r *Repo) commitAs(author []string, tree string, parents []string, message string) (string, error) {
	if r.identity == nil {
		r.identity = []string{}
		for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
			if _, err := r.run(call{}, "var", role+"_IDENT"); err != nil {
				r.identity = append(r.identity, role+"_NAME=autoresearch", role+"_EMAIL=autoresearch@localhost")
			}
		}
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.line(call{env: slices.Concat(r.identity, author), stdin: []byte(message)}, args...)
}
