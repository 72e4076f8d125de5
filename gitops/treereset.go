package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Reset makes the tree hold a commit. Only ignored files, such as build
// caches, stay from its earlier use.
func (t *Tree) Reset(commit string) error {
	if !t.takeBack(commit) && t.restore(commit) != nil {
		// What git cannot undo, such as a read-only directory, goes with the tree.
		if err := t.remove(); err != nil {
			return err
		}
		if err := t.restore(commit); err != nil {
			return err
		}
	}
	return t.disguise(t.view.shown)
}

// takeBack undoes the edits that [Tree.Finish] found, without a look at any other file,
// and reports whether the tree then holds the commit.
func (t *Tree) takeBack(commit string) bool {
	const mostStale = 500
	found := t.edits
	if t.edits = nil; found == nil || t.view.hides() != (t.Hidden != nil) || !t.doubted.IsZero() {
		return false
	}
	for _, part := range []string{t.Root, t.index, map[bool]string{true: t.ownObjects(), false: t.home}[t.view.hides()]} {
		if _, err := os.Stat(part); err != nil { // somebody has cleared the cache
			return false
		}
	}
	if t.view.of != commit && !t.follow(commit, found) {
		return false
	}
	isRule := func(name string) bool { return strings.HasPrefix(path.Base(name), ".git") }
	if t.stale += len(found.tracked); t.stale > mostStale || slices.ContainsFunc(slices.Concat(found.tracked, found.added), isRule) {
		return false
	}
	for _, name := range found.added {
		if forceRemove(filepath.Join(t.Root, name)) != nil {
			return false
		}
		removeEmptyAbove(t.Root, name)
	}
	return t.putBack(found.tracked) == nil
}

// follow moves the index to a commit in which files differ only in their content, and
// counts those among the edits.
func (t *Tree) follow(commit string, found *edits) bool {
	changes, err := t.repo.Changes(t.view.of, commit)
	if err != nil || t.view.hides() || slices.ContainsFunc(changes, func(c Change) bool { return c.Old.Kind != c.New.Kind || !c.New.Kind.isFile() }) {
		return false
	}
	was, err := os.Stat(t.index)
	if err == nil {
		_, err = t.git(indexInfo(changes), "update-index", "-z", "--index-info")
	}
	// With its old time, the index leaves git in doubt of the same directories as before.
	if err != nil || os.Chtimes(t.index, time.Time{}, was.ModTime()) != nil {
		return false
	}
	t.view = view{of: commit, shown: commit}
	found.tracked = slices.Compact(slices.Sorted(slices.Values(append(found.tracked, pathsOf(changes)...))))
	return true
}

// putBack writes files anew as the tree's commit has them.
func (t *Tree) putBack(paths []string) error {
	old, err := t.repo.entriesAt(t.view.shown, paths)
	if err != nil {
		return err
	}
	if !t.areCopies(paths, old) {
		if err := t.emptySubmodules(paths); err != nil {
			return err
		}
		_, err := t.git(joinNUL(paths), "checkout-index", "--force", "-z", "--stdin")
		return err
	}
	for _, name := range paths {
		content, err := t.repo.ReadBlob(old[name].Hash)
		if err != nil {
			return err
		}
		file := filepath.Join(t.Root, name)
		if err := os.Remove(file); err != nil { // it may be a hard link
			return err
		}
		if err := os.WriteFile(file, content, map[Kind]fs.FileMode{Regular: 0o666, Executable: 0o777}[old[name].Kind]); err != nil {
			return err
		}
	}
	return nil
}

// emptySubmodules undoes what was checked out in those among some changed paths. Git
// leaves that alone, and would count it among the edits of every later draft.
func (t *Tree) emptySubmodules(changed []string) error {
	old, err := t.repo.entriesAt(t.view.shown, changed)
	for name, entry := range old {
		if dir := filepath.Join(t.Root, name); entry.Kind == Submodule && !behindNonDirectory(t.Root, name) {
			err = errors.Join(err, forceRemove(dir), os.MkdirAll(dir, 0o777))
		}
	}
	return err
}

func (t *Tree) restore(commit string) (err error) {
	if _, err := os.Stat(t.index); err != nil {
		defer func() { t.doubted = time.Now() }()
	} else if time.Since(t.doubted) > time.Second {
		t.doubted = time.Time{}
	}
	t.stale = 0
	if err := os.MkdirAll(t.Root, 0o700); err != nil {
		return err
	}
	if t.view, err = t.look(commit); err != nil {
		return err
	}
	// In a newer index, git would trust what it had noted of a directory in the very second
	// in which a draft added to that.
	forget := t.call(t.index, nil)
	forget.config = append(forget.config, "core.untrackedCache=false")
	if _, err := t.repo.run(forget, "read-tree", "--reset", "-u", t.view.shown); err != nil {
		return err
	}
	if err := t.dropStrayRules(); err != nil {
		return err
	}
	// The last search must find nothing, since git remembers it, and a stray .gitignore
	// hides other strays until it is gone itself.
	removed := map[string]bool{}
	for again := true; again; {
		strays, changed, err := t.search(true)
		if err == nil && len(changed) > 0 {
			err = t.emptySubmodules(changed)
		}
		if err != nil {
			return err
		}
		again = false
		for _, stray := range strays {
			if err := forceRemove(filepath.Join(t.Root, stray)); err != nil {
				return err
			}
			again, removed[stray] = again || !removed[stray], true
		}
	}
	return nil
}

// dropStrayRules removes each .gitignore that a draft has left in a folder of the commit.
// One that ignores itself shows in no search, and would hide the new files of later drafts.
func (t *Tree) dropStrayRules() error {
	out, err := t.git(nil, "ls-tree", "-r", "-d", "-z", "--name-only", t.view.shown)
	if err != nil {
		return err
	}
	rules := append(splitNUL(out), ".")
	for i, dir := range rules {
		rules[i] = path.Join(dir, ".gitignore")
	}
	tracked, err := t.repo.entriesAt(t.view.shown, t.existing(rules))
	if err != nil {
		return err
	}
	t.unruled = slices.DeleteFunc(rules, func(name string) bool { return tracked[name].Kind != "" })
	for _, name := range t.existing(t.unruled) {
		err = errors.Join(err, forceRemove(filepath.Join(t.Root, name)))
	}
	return err
}

// existing picks the paths at which the tree has a file or a link.
func (t *Tree) existing(paths []string) (found []string) {
	for _, name := range paths {
		if info, err := os.Lstat(filepath.Join(t.Root, name)); err == nil && !info.IsDir() && !behindNonDirectory(t.Root, name) {
			found = append(found, name)
		}
	}
	return found
}

// disguise gives the tree a .git that is as new, and borrows the user's objects read-only.
func (t *Tree) disguise(commit string) error {
	gitDir := filepath.Join(t.Root, ".git")
	parts := []string{".", "HEAD", "config", "shallow", "refs", "objects", "objects/info", "objects/info/alternates"}
	state := func() string {
		return fmt.Sprintln(commit, t.Hidden == nil) + version(t.home, "index") + version(t.repo.CommonDir, "shallow") + version(gitDir, parts...)
	}
	if t.disguised == state() {
		return nil
	}
	if err := forceRemove(gitDir); err != nil {
		return err
	}
	files := map[string]string{
		"HEAD":                    commit + "\n",
		"config":                  "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + t.repo.format + "\n",
		"objects/info/alternates": filepath.Join(t.repo.CommonDir, "objects") + "\n",
	}
	if t.Hidden != nil {
		files["objects/info/alternates"] = t.ownObjects() + "\n"
	} else if shallow, err := os.ReadFile(filepath.Join(t.repo.CommonDir, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	err := errors.Join(os.MkdirAll(filepath.Join(gitDir, "objects", "info"), 0o700), os.Mkdir(filepath.Join(gitDir, "refs"), 0o700))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o600))
	}
	// Git replaces an index by rename, so the two names part at the first write.
	// Where links fail, git inside the tree merely starts with an empty index.
	_ = os.Link(t.index, filepath.Join(gitDir, "index"))
	for _, part := range parts { // so that a write shows even within this tick of the clock
		_ = os.Chtimes(filepath.Join(gitDir, part), time.Time{}, time.Now().Add(-time.Minute))
	}
	if err == nil {
		t.disguised = state()
	}
	return err
}
