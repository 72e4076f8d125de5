package loop

import (
	"fmt"
	"slices"
	"time"

	"autoresearch/internal/study"
)

// idleDelay is how long a paid proposer waits after a streak of drafts that were not run,
// which could otherwise use up a night's budget in a minute. Drafts that were written at
// once may all be the same, so one round of them is no streak.
func (s *session) idleDelay() (time.Duration, int) {
	patience, streak := 4+s.config.ParallelDrafts, 0
	for _, row := range slices.Backward(s.journal.Rows) {
		if !slices.Contains([]string{study.ReasonNoChange, study.ReasonNoIdea, study.ReasonDuplicate}, row.Reason) {
			break
		}
		streak++
	}
	if _, paid := s.proposer.(Payer); !paid || streak < patience {
		return 0, streak
	}
	return doubled(streak - patience), streak
}

// slowDown is [session.idleDelay] for an assignment, of which the user hears once. A point
// of a sweep is free.
func (s *session) slowDown(job assignment) (time.Duration, int) {
	if job.Sweep != 0 {
		return 0, 0
	}
	delay, streak := s.idleDelay()
	if delay > 0 && !s.slowed {
		s.alert(Blocked, study.Waiting, fmt.Sprintf("the last %d drafts gave nothing new to measure, so the study slows down; see why: autoresearch show %d", streak, len(s.journal.Rows)))
	}
	s.slowed = delay > 0
	return delay, streak
}
