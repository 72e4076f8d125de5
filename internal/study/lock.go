package study

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"autoresearch/internal/textfile"
)

const (
	// lockGrace outlasts a reader's look at a lock, and a dying daemon.
	lockGrace = 500 * time.Millisecond
	// childPatience bounds the wait for the processes of a killed daemon.
	childPatience = 90 * time.Second
)

// Lock gives one daemon a checkout. The kernel releases it however the daemon
// ends, so it is never stale.
type Lock struct {
	daemon *os.File
	// Children is to be held open by every process that the daemon starts. The
	// next daemon waits for all of them to end.
	Children *os.File
}

// LockCheckout takes the lock of the checkout with that git directory.
func LockCheckout(gitDir string) (_ *Lock, err error) {
	l := new(Lock)
	defer func() {
		if err != nil {
			l.Release()
		}
	}()
	if l.daemon, err = os.OpenFile(filepath.Join(gitDir, "autoresearch.pid"), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, err
	}
	locked, err := lockWithin(l.daemon, lockGrace)
	if err != nil {
		return nil, err
	}
	if !locked {
		content, _ := os.ReadFile(l.daemon.Name())
		pid, _ := strconv.Atoi(strings.TrimSpace(string(content)))
		return nil, alreadyRunning(pid)
	}
	if err := l.daemon.Truncate(0); err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintln(l.daemon, os.Getpid()) // only for a message, so a full disk does without
	busy := filepath.Join(gitDir, "autoresearch.busy")
	if l.Children, err = os.OpenFile(busy, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, err
	}
	if locked, err = lockWithin(l.Children, childPatience); err == nil && !locked {
		err = fmt.Errorf("a process of an earlier daemon is still running; find it with: fuser -v %s", textfile.ShellWord(busy))
	}
	return l, err
}

// Release gives the checkout up.
func (l *Lock) Release() {
	if l.Children != nil {
		// After an orderly end, only a helper that a git filter left can hold it.
		_ = syscall.Flock(int(l.Children.Fd()), syscall.LOCK_UN)
	}
	_, _ = l.Children.Close(), l.daemon.Close()
}

// ErrLive says that a daemon has the study or the checkout.
var ErrLive = errors.New("a daemon is already running here")

func alreadyRunning(pid int) error {
	if pid <= 0 {
		return fmt.Errorf("%w, and is just starting; see it with `autoresearch status`", ErrLive)
	}
	return fmt.Errorf("%w, as process %d; see it with `autoresearch status`, end its pause with `autoresearch resume`, or end it with `autoresearch stop`", ErrLive, pid)
}

func lockWithin(file *os.File, patience time.Duration) (bool, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		switch {
		case err == nil:
			return true, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
			return false, fmt.Errorf("locking %s: %w; the repository must be on a file system that has locks", file.Name(), err)
		case time.Now().After(deadline):
			return false, nil
		}
	}
}

func isLocked(file *os.File) bool {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	return errors.Is(err, syscall.EWOULDBLOCK)
}
