package gitops

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"autoresearch/internal/proc"
)

const (
	maxLockRetries = 10
	lockPoll       = 50 * time.Millisecond
	// Editors hold git's locks without a git process, but only for moments.
	lockStaleAfter = 3 * time.Second
	lockPatience   = time.Minute
)

// lockNamedIn returns the lock file that made git fail, if one did.
func lockNamedIn(err error) string {
	_, rest, _ := strings.Cut(err.Error(), "Unable to create '")
	path, _, found := strings.Cut(rest, ".lock': File exists")
	if !found {
		return ""
	}
	return path + ".lock"
}

// outwait returns once a lock file is gone. It removes one that no git process
// can own, which is what a power cut leaves.
func (r *Repo) outwait(lock string) error {
	first, err := os.Lstat(lock)
	for start := time.Now(); err == nil; time.Sleep(lockPoll) {
		waited := time.Since(start)
		// The search comes before the look at the lock, whose owner may end meanwhile.
		orphaned := max(waited, time.Since(first.ModTime())) > lockStaleAfter && !proc.GitRunningIn(r.Root, r.CommonDir)
		var now fs.FileInfo
		if now, err = os.Lstat(lock); err != nil {
			break
		}
		switch {
		case !os.SameFile(first, now) || !now.ModTime().Equal(first.ModTime()):
			return nil
		case orphaned:
			return os.Remove(lock)
		case waited > lockPatience:
			return fmt.Errorf("another git command holds %s; let it finish, or delete that file if none is running", lock)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
