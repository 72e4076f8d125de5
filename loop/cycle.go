package loop

import (
	"context"
	"errors"
	"slices"
	"time"

	"autoresearch/internal/schedule"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// heartbeat is the most time that a kill can keep off the hours budget.
const heartbeat = 30 * time.Second

// cycle does experiments until the study ends.
func (s *session) cycle(ctx context.Context) error {
	s.inbox = make(chan func() error)
	defer s.drain()
	s.resumeOutage()
	if err := s.sweepJobs(); err != nil {
		return err
	}
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	saves, stopWatching := s.watchSaves()
	defer stopWatching()
	for finish := s.Finish; ; {
		switch err := s.advance(ctx); {
		case err != nil && !s.putsOff(err):
			return err
		case !s.busy():
			return s.lateFailure()
		}
		var err error
		s.guarded, s.seal.intact = false, false
		select {
		case message := <-s.inbox:
			if ctx.Err() != nil { // a job that this has stopped must know why
				s.cutOff()
			}
			err = message()
		case order := <-s.orders:
			err = s.obey(order)
		case <-saves:
			err = s.noticeSave()
		case <-beat.C:
			err = errors.Join(s.record(study.Event{}), s.sweepJobs())
		case <-s.alarm():
		case <-finish:
			finish = nil
			s.interrupt()
		case <-ctx.Done():
		}
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			s.cutOff()
			return nil
		}
	}
}

// advance takes every step that needs no waiting, and starts the next jobs.
func (s *session) advance(ctx context.Context) error {
	for {
		s.checkTime()
		if err := s.tendFlights(ctx); err != nil {
			return err
		}
		if s.running.busy() {
			break
		}
		if stepped, err := s.step(ctx); err != nil || !stepped {
			return err
		}
	}
	open := len(s.journal.Open)
	if err := s.startDraft(ctx, s.latest); err != nil || len(s.journal.Open) == open {
		return err
	}
	return s.startDraft(ctx, s.latest) // a merge of near misses has left the proposer idle
}

// step does the next thing that needs the checkout, and reports whether there
// was one.
func (s *session) step(ctx context.Context) (bool, error) {
	if _, err := s.verifyAfter(false); err != nil || s.aborted { // of a run that was given up
		return false, err
	}
	if s.pool() != nil && !s.slots.checked {
		s.openPool(ctx)
		return true, nil
	}
	if s.journal.Void != nil {
		if s.penniless || s.turnedDown(nil) {
			return false, nil
		}
		return true, s.repeatVoid(ctx)
	}
	if s.journal.Unmeasured != "" || s.purpose == forValidation || s.isUnproven() {
		if s.interrupted || s.isFlying(nil) {
			return false, nil
		}
		return true, s.stepBaseline(ctx)
	}
	if s.drafting.busy() && (!s.evidence.Overlap || s.ending != nil) {
		return false, nil
	}
	if tended, err := s.tendStudy(ctx); tended || err != nil {
		return true, err
	}
	return s.stepMeasured(ctx)
}

// stepMeasured is the part of a step that needs a baseline.
func (s *session) stepMeasured(ctx context.Context) (bool, error) {
	if s.penniless {
		return s.windUp(ctx)
	}
	if s.outage.open() {
		if s.ending != nil || s.isFlying(nil) {
			return false, nil
		}
		return true, s.runBest(ctx, nil)
	}
	for _, e := range s.journal.Open {
		if tended, err := s.tend(ctx, e); tended || err != nil {
			return true, err
		}
	}
	if s.profileDue() && !s.awaitsSlot(metrics.Best, "profile") {
		return true, s.runProfile(ctx)
	}
	if s.pool() != nil {
		return s.stepSlots(ctx)
	}
	return s.stepExperiments(ctx)
}

// tendStudy does what is due between experiments, and reports whether there was anything.
func (s *session) tendStudy(ctx context.Context) (bool, error) {
	if s.purpose == forSetUp && s.proposerIsUntried() {
		return true, s.greet(ctx)
	}
	if s.purpose != forExperiments {
		return false, nil
	}
	if s.afterHookDue() {
		s.runAfterHook(ctx)
		return true, nil
	}
	switch {
	case s.artifactsDue():
		return true, s.runBest(ctx, nil)
	case s.ending != nil, s.drafting.busy():
	case s.priceInDoubt():
		return true, s.greet(ctx)
	case s.news.consult:
		s.consult(ctx)
		return true, nil
	case s.isFlying(nil):
	case s.evidence.Overlap, s.outage.open(), !slices.ContainsFunc(s.journal.Open, s.isUnderWay):
		return s.reload()
	}
	return false, nil
}

// isUnderWay is false for an experiment that waits for the proposer.
func (s *session) isUnderWay(e *study.Experiment) bool {
	return !s.finding(e).repair && !s.finding(e).conflict
}

// stepExperiments follows the schedule.
func (s *session) stepExperiments(ctx context.Context) (bool, error) {
	next := s.evidence.Next(s.ready(), s.drafting.busy())
	if next.Verdict != nil {
		return true, s.conclude(ctx, s.journal.Experiment(next.ID), *next.Verdict)
	}
	if s.evidence.Overlap || !next.Run {
		// The draft's set-up comes first, where it cannot slow the run.
		idle, open := !s.drafting.busy(), len(s.journal.Open)
		if err := s.startDraft(ctx, next.ID); err != nil || len(s.journal.Open) > open || !next.Run && idle && s.drafting.busy() {
			return true, err
		}
	}
	switch {
	case next.Run && next.ID == metrics.Best:
		return true, s.runBest(ctx, nil)
	case next.Run:
		s.latest = next.ID
		return true, s.runHarness(ctx, s.journal.Experiment(next.ID), nil)
	case s.drafting.busy():
		return false, nil
	}
	return s.windUp(ctx)
}

// windUp takes the next step of a study that has nothing left to run or draft.
func (s *session) windUp(ctx context.Context) (bool, error) {
	if s.ending == nil {
		s.end(study.Finished, s.whyFinished())
	}
	if e := s.closeCall(); e != nil {
		return true, s.conclude(ctx, e, s.evidence.Assess(e.Draft, s.finding(e).lines).Verdict)
	}
	if s.purpose == forReview {
		return s.stepTrial(ctx)
	}
	return s.stepAudit(ctx)
}

// closeCall returns a candidate that was waiting for more runs when the time
// ran out. It is judged on those that it has.
func (s *session) closeCall() *study.Experiment {
	if s.purpose == forReview || s.ending.Phase != study.Finished || s.evidence.Runs(metrics.Best) == 0 {
		return nil
	}
	for _, e := range s.journal.Open {
		if s.finding(e).screened && e.Fault() == nil && s.evidence.Runs(e.Draft) > 0 && e.Parent == s.journal.Tip {
			return e
		}
	}
	return nil
}

// ready lists the candidates that the schedule may run. Once the study is
// ending, that is only the one under way; the others wait in the journal.
func (s *session) ready() []schedule.Candidate {
	var ready []schedule.Candidate
	for _, e := range s.journal.Open {
		found := s.finding(e)
		if found.screened && !found.conflict && e.Fault() == nil && (s.ending == nil || e.Draft == s.latest && !s.auditPresses()) {
			ready = append(ready, schedule.Candidate{ID: e.Draft, Lines: found.lines})
		}
	}
	return ready
}
