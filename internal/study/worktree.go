package study

import (
	"os"
	"path/filepath"
)

// Worktree is the linked worktree that was made for a study.
type Worktree struct {
	// Path is its root, and Home that of the checkout that it was started from.
	Path string `json:"path"`
	Home string `json:"home"`
	// Taken lists the files that were untracked or changed there, and were
	// committed for the study. They are in the way of a merge.
	Taken []string `json:"taken,omitempty"`
}

// HomeIn returns Home, or the main checkout of the repository with that git
// directory if Home has been moved or removed.
func (w *Worktree) HomeIn(commonDir string) string {
	if _, err := os.Lstat(filepath.Join(w.Home, ".git")); err == nil || filepath.Base(commonDir) != ".git" {
		return w.Home
	}
	return filepath.Dir(commonDir)
}

// InWorktrees returns the studies that were given a worktree, the one that was
// written to last first. A damaged journal is left out.
func InWorktrees(commonDir string) []*State {
	var found []*State
	for _, tag := range Tags(commonDir) {
		store := StoreOf(commonDir, tag)
		if !store.hasWorktree() {
			continue
		}
		if state, _, err := store.Read(); err == nil {
			found = append(found, state)
		}
	}
	return found
}

// hasWorktree reads only the journal's first line, since every command asks it of every study.
func (s Store) hasWorktree() bool {
	event, err := decodeEvent(s.firstLine(), 1)
	return err == nil && event.Start.Worktree != nil
}

// LockWorktree takes the lock under which the study's worktree is made.
func (s Store) LockWorktree() (*Lock, error) {
	if state, live, err := s.Read(); err != nil {
		return nil, err
	} else if live {
		return nil, alreadyRunning(state.PID)
	}
	return LockCheckout(s.dir)
}
