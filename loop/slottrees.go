package loop

import (
	"fmt"
	"os"
	"path/filepath"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/internal/worktree"
)

// This file is what the loop knows of the trees of this machine's slots. The pool makes
// them, and does not hear when a study is over.

func (s *session) hasSlotTrees() bool { return s.config.HasSlots() && !s.config.IsOnCluster() }

// tidySlots leaves the trees that a resume would use, since setup may take long.
func (s *session) tidySlots(stop study.Stop) {
	wanted := 0
	if s.hasSlotTrees() && stop.Phase != study.Finished {
		wanted = s.config.Parallel
	}
	place, err := s.removeSlots(wanted)
	if err != nil {
		s.notice("Warning: %v", err)
	} else if place != "" && stop.Phase != study.Paused && s.purpose != forSetUp {
		s.notice("The slots stay for a resume. If there will be none: rm -rf %s", textfile.ShellWord(place))
	}
}

// removeSlots deletes this checkout's slots from a number on, and returns the folder of
// any others. No job is under way.
func (s *session) removeSlots(from int) (place string, err error) {
	for _, dir := range s.repo.Checkouts() {
		n, is := worktree.SlotAt(s.repo.Root, dir)
		if !is {
			continue
		}
		if _, err := os.Lstat(dir); err == nil && n < from {
			place = filepath.Dir(dir)
			continue
		}
		if err := s.repo.DiscardWorktree(dir); err != nil {
			return "", fmt.Errorf("the slot %s could not be removed: %w", dir, err)
		}
		_ = os.Remove(filepath.Dir(dir)) // stays if there are other slots
	}
	return place, nil
}

// slotsFolder is for a fence, which must also cover the slots that are made while it stands.
func (s *session) slotsFolder() []string {
	if !s.hasSlotTrees() {
		return nil
	}
	place, err := worktree.SlotsPlace(s.repo.Root)
	if err != nil || os.MkdirAll(place, 0o700) != nil {
		return nil // then no slot can be made
	}
	return []string{place}
}
