package loop

import (
	"context"
	"fmt"
	"slices"

	"autoresearch/internal/notes"
	"autoresearch/internal/study"
	"autoresearch/internal/study/strategy"
)

// This file is about candidates that a keep has overtaken, and that git cannot move.

// rewrite asks again for a draft that conflicts with a later keep.
func (s *session) rewrite(ctx context.Context, e *study.Experiment) error {
	job := assignment{Candidate: study.Candidate{Draft: e.Draft, Rewrites: e.Rewrites + 1, Lineage: e.Lineage}, conflict: new(e.Candidate)}
	job.From = 0
	return s.write(ctx, job)
}

// giveUp ends an experiment that conflicts once too often. A winner is left in the backlog.
func (s *session) giveUp(e *study.Experiment, conflict error) error {
	fault := study.Fault{Reason: study.ReasonConflict, Detail: "the best kept moving on: " + s.line(conflict.Error())}
	gain := s.evidence.slots.Promise(e.Draft)
	if gain <= 0 || e.Sweep != 0 {
		return s.reject(e, study.Discard, fault)
	}
	candidate := e.Candidate
	idea := fmt.Sprintf("%s (it measured %.3g%% better on an earlier best, and was overtaken)", e.Description, 100*gain)
	candidate.Notes, candidate.Rejected, candidate.SameCode, candidate.Took = notes.Join(e.Notes, Notes{Ideas: []string{idea}}), &fault, true, 0
	return s.admit(candidate)
}

// isPoint reports whether the tuner can make a candidate anew. Unlike a merge that works on
// neighbouring lines, and leaves params that say what the files hold.
func (s *session) isPoint(e *study.Experiment) bool {
	return e.Params != nil && e.From == 0 && (s.onlyTunes() || s.maySweep() && s.rangesOf(e) != nil)
}

// rangesOf returns those of the sweep that a candidate belongs to.
func (s *session) rangesOf(e *study.Experiment) []Range {
	if e.Sweep == e.Draft {
		return e.Tune
	}
	for _, row := range slices.Backward(s.journal.Rows) {
		if e.Sweep != 0 && row.Draft == e.Sweep {
			return row.Tune
		}
	}
	return nil
}

// retune has the tuner give the new best the values that a point changed. That is free, so
// it counts as no rewrite.
func (s *session) retune(ctx context.Context, e *study.Experiment) error {
	changes, err := s.repo.Changes(e.Parent, e.Commit)
	if err != nil {
		return err
	}
	job := assignment{Candidate: study.Candidate{Draft: e.Draft, Lineage: e.Lineage}, conflict: new(e.Candidate)}
	job.overtaken = &Overtaken{Params: e.Params, Before: map[string][]byte{}}
	for _, change := range changes {
		job.overtaken.Before[s.scope.Relative(change.Path)], _ = s.repo.ReadFile(e.Parent, change.Path) // a new file had no values
	}
	if ranges := s.rangesOf(e); !s.onlyTunes() {
		job.history = strategy.Start(nil, s.journal.Best(), ranges)
		job.propose = func(ctx context.Context, req Request) (Draft, error) { return s.Tuner.Sweep(ctx, req, ranges) }
	}
	return s.write(ctx, job)
}
