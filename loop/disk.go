package loop

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"

	"autoresearch/internal/study"
	"autoresearch/internal/worktree"
)

const (
	// brim is the free space below which a disk counts as full.
	brim = 4 << 20
	// ballastBytes is set aside, so that a full disk has room to journal its pause.
	ballastBytes = 64 << 10
)

var noSpace = regexp.MustCompile(`(?i)no space left on device|disk quota exceeded|\bENOSPC\b`)

// checkDisk pauses a study that has less room than min_free_disk.
func (s *session) checkDisk() error { return s.needRoom(s.config.MinFreeDisk) }

// diskIsFull tells work that failed for want of space from work that failed on its
// own account.
func (s *session) diskIsFull() error { return s.needRoom(brim) }

func (s *session) needRoom(bytes int64) error {
	// Temporary directories are often small on purpose.
	places := []string{os.TempDir(), s.dir, s.store.Dir()}
	if s.trees.dir != "" {
		places = append(places, s.trees.dir)
	}
	if s.hasSlotTrees() {
		if slots, err := worktree.SlotsPlace(s.repo.Root); err == nil { // or no slot can be made
			places = append(places, filepath.Dir(slots))
		}
	}
	for i, place := range places {
		var disk syscall.Statfs_t
		if syscall.Statfs(place, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		free, least := disk.Bavail*uint64(disk.Bsize), uint64(bytes)
		if i == 0 {
			least = min(least, brim)
		}
		if free < least || disk.Files > 0 && disk.Ffree == 0 {
			why := fmt.Sprintf("the disk that holds %s is full", place)
			if free >= brim && free < least {
				why = fmt.Sprintf("the disk that holds %s has only %s free, and min_free_disk is %s", place, study.FormatBytes(int64(free)), study.FormatBytes(bytes))
			}
			return &pauseError{cause: byDisk, why: why, fix: "free some space"}
		}
	}
	return nil
}

// blameDisk turns a failure that a full disk explains into a pause.
func (s *session) blameDisk(err error) error {
	if _, paused := errors.AsType[*pauseError](err); err == nil || paused {
		return err
	}
	pause, full := errors.AsType[*pauseError](s.diskIsFull())
	if !full && !noSpace.MatchString(err.Error()) {
		return err
	}
	if !full {
		pause = &pauseError{cause: byDisk, why: "a disk or a quota is full", fix: "free some space"}
	}
	pause.note = "It failed at: " + s.line(err.Error())
	return pause
}

func (s *session) ballastPath() string { return filepath.Join(s.store.Dir(), "ballast") }

// takeBallast may fail, since it only makes a full disk easier to report.
func (s *session) takeBallast() {
	if info, err := os.Stat(s.ballastPath()); err != nil || info.Size() < ballastBytes {
		_ = os.WriteFile(s.ballastPath(), make([]byte, ballastBytes), 0o666)
	}
}

func (s *session) dropBallast() { _ = os.Remove(s.ballastPath()) }
