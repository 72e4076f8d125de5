package gitops

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// ErrConflict means that a commit's changes do not apply to another parent.
var ErrConflict = errors.New("conflict")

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

// TryMerge returns [ErrConflict] if two commits change the same lines since they parted.
// It follows no rename, and no branch moves.
func (r *Repo) TryMerge(ours, theirs string) error {
	base, err := r.line(call{}, "merge-base", ours, theirs)
	if err != nil {
		return err
	}
	changes, err := r.Changes(base, theirs)
	if err != nil {
		return err
	}
	squashed, err := r.CommitChanges(base, changes, "Try a merge\n")
	if err == nil {
		_, err = r.Rebase(squashed, ours)
	}
	return err
}
