package gitops

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// view is a commit as a [Tree] shows it.
type view struct {
	// of is the commit, and shown the one that the tree holds. They differ if
	// something is hidden.
	of, shown string
}

func (v view) hides() bool { return v.of != v.shown }

// look finds the view of a commit. With hidden files, that is a commit without
// them and without parents, whose objects are copied for git in the tree to use.
func (t *Tree) look(commit string) (view, error) {
	if t.Hidden == nil {
		return view{of: commit, shown: commit}, nil
	}
	if _, err := os.Stat(t.ownObjects()); t.view.of == commit && t.view.hides() && err == nil {
		return t.view, nil
	}
	files, err := t.repo.Files(commit)
	if err != nil {
		return view{}, err
	}
	v, hidden := view{of: commit}, slices.DeleteFunc(files, func(name string) bool { return !t.Hidden(name) })
	tree, err := t.repo.editTree(commit, joinNUL(hidden), "--force-remove", "-z", "--stdin")
	if err != nil {
		return view{}, err
	}
	if v.shown, err = t.repo.commitTree(batch{}, tree, "", "The files to work on\n"); err != nil {
		return view{}, err
	}
	wanted := []string{v.shown}
	if _, err := os.Stat(t.ownObjects()); err == nil && t.view.shown != "" {
		wanted = append(wanted, "^"+t.view.shown+"^{tree}") // copied already
	}
	packs := filepath.Join(t.ownObjects(), "pack")
	if err := os.MkdirAll(packs, 0o700); err != nil {
		return view{}, err
	}
	_, err = t.repo.run(call{stdin: []byte(strings.Join(wanted, "\n") + "\n")}, "pack-objects", "--revs", "--quiet", filepath.Join(packs, "pack"))
	return v, err
}

func (t *Tree) ownObjects() string { return filepath.Join(t.home, "objects") }

// keepHidden redoes a commit that began from other files than its parent's, so that those
// which the tree never showed are the parent's.
func (t *Tree) keepHidden(parent, commit, message string) (string, error) {
	changes, err := t.repo.Changes(parent, commit)
	if err != nil {
		return "", err
	}
	edits, err := t.repo.Changes(t.view.of, commit)
	if err != nil {
		return "", err
	}
	return t.repo.CommitChanges(parent, slices.DeleteFunc(changes, func(c Change) bool {
		return t.Hidden(c.Path) && !slices.ContainsFunc(edits, func(edit Change) bool { return edit.Path == c.Path })
	}), message)
}

// Holding lists the tracked text files, as they are checked out, that have one of
// these texts within a line.
func (r *Repo) Holding(texts []string) ([]string, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	out, err := r.run(call{stdin: []byte(strings.Join(texts, "\n") + "\n")}, "grep", "--no-color", "-I", "-l", "-z", "-F", "-f", "-")
	if foundNone(err) {
		return nil, nil
	}
	return splitNUL(out), err
}
