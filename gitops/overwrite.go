package gitops

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Overwrite is for a worktree that holds nobody's work. It detaches HEAD at a commit,
// and puts each of the entries in place of whatever is at its path, or only deletes
// that if the entry is zero. It follows no link.
//
// The files get a modification time as in a [Switch]. planned hears it before anything
// is written.
func (r *Repo) Overwrite(commit string, entries map[string]Entry, previous time.Time, planned func(stamp time.Time) error) error {
	var written []string
	for name, entry := range entries {
		if info, err := os.Lstat(r.abs(name)); err == nil && info.ModTime().After(previous) && !behindNonDirectory(r.Root, name) {
			previous = info.ModTime()
		}
		if entry != (Entry{}) {
			written = append(written, name)
		}
	}
	stamp := stampAfter(previous)
	if err := planned(stamp); err != nil {
		return err
	}
	for name := range entries {
		if behindNonDirectory(r.Root, name) {
			continue // git takes that out of the way of a file
		}
		if err := forceRemove(r.abs(name)); err != nil {
			return err
		}
		if entries[name] == (Entry{}) {
			removeEmptyAbove(r.Root, name)
		}
	}
	if err := r.detach(commit); err != nil {
		return err
	}
	return r.checkOutFiles(written, stamp)
}

// removeEmptyAbove leaves no folder that Python would take for a package.
func removeEmptyAbove(root, name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if unix.Rmdir(filepath.Join(root, dir)) != nil {
			return
		}
	}
}

// detach points the index and HEAD at a commit. Nothing is synced or logged, since
// the tree can be made again.
func (r *Repo) detach(commit string) error {
	if err := os.Remove(filepath.Join(r.GitDir, "logs", "HEAD")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := r.run(call{config: []string{"core.fsync=none"}}, "read-tree", "--reset", commit); err != nil {
		return err
	}
	_, err := r.run(call{config: []string{"core.logAllRefUpdates=false"}}, "update-ref", "--no-deref", "HEAD", commit)
	return err
}

func (r *Repo) checkOutFiles(names []string, stamp time.Time) error {
	if len(names) == 0 {
		return nil
	}
	// Only a git that has this option asks for it.
	const sparse = "--ignore-skip-worktree-bits"
	c := call{stdin: joinNUL(names)}
	_, err := r.run(c, "checkout-index", "--force", "-z", "--stdin")
	if err != nil && strings.Contains(err.Error(), sparse) {
		_, err = r.run(c, "checkout-index", sparse, "--force", "-z", "--stdin")
	}
	if err != nil {
		return err
	}
	at := unix.NsecToTimeval(stamp.UnixNano())
	for _, name := range names {
		if err := unix.Lutimes(r.abs(name), []unix.Timeval{at, at}); err != nil {
			return &fs.PathError{Op: "stamp", Path: r.abs(name), Err: err}
		}
	}
	return nil
}

// Differing lists the files of a commit that are missing from such a worktree or differ
// there, and detaches HEAD at it. It reads every file, so that no edit hides behind
// its old size and time.
func (r *Repo) Differing(commit string) ([]string, error) {
	if err := r.detach(commit); err != nil {
		return nil, err
	}
	// Git trusts no entry that is younger than the index.
	if err := os.Chtimes(filepath.Join(r.GitDir, "index"), time.Time{}, time.Unix(1, 0)); err != nil {
		return nil, err
	}
	out, err := r.run(call{}, "ls-files", "-z", "--modified")
	return splitNUL(out), err
}
