package loop

import (
	"cmp"
	"context"
	"errors"
	"time"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// outcome is one finished execution of the harness or the checks.
type outcome struct {
	Exit
	limit   time.Duration
	seed    int32
	output  string
	values  metrics.Values
	cases   metrics.Values
	misread error
	// whole is far more of the output, if the task asked for it. hint says what
	// was found there.
	whole, hint string
	// job and slot are set where there are slots.
	job  string
	slot int
}

func (o outcome) failed() bool { return o.Code != 0 || o.TimedOut || o.misread != nil }

// task is one command to run on one commit.
type task struct {
	// draft is charged with what the run costs.
	draft           int
	commit, command string
	baseline        string
	limit           time.Duration
	// required are the metrics that the output must have.
	required []string
	key      string
	record   study.Record
	// delay is how long to wait first.
	delay time.Duration
	// whole asks for [outcome.whole].
	whole bool
	seed  *int32

	// slot, if set, is the one to have. With exactly, a failure there is not tried elsewhere.
	slot    *int
	exactly bool
	// hardware, if set, is shared with the tasks whose results it is compared with.
	hardware *string
}

func (s *session) harnessTask(draft int, commit string) task {
	return task{
		draft: draft, commit: commit, command: s.config.Harness, limit: s.timeLimit(), required: s.config.Required(),
		key: s.recordKey(draft), record: study.OutputRecord,
	}
}

// runHarness measures an experiment's commit once.
func (s *session) runHarness(ctx context.Context, e *study.Experiment, slot *int) error {
	t := s.harnessTask(e.Draft, e.Commit)
	t.slot = slot
	return s.executeFor(ctx, e, t, func(o outcome) error {
		return s.record(study.Event{Run: s.runOf(e.Draft, o)})
	})
}

func (s *session) runOf(draft int, o outcome) *study.Run {
	return &study.Run{
		Draft: draft, Seed: o.seed, Seconds: o.Wall.Seconds(), Values: o.values, Cases: o.cases, Fault: s.harnessFault(o),
		Job: o.job, Hardware: s.line(o.Hardware),
	}
}

// runChecks runs the checks on an experiment's commit.
func (s *session) runChecks(ctx context.Context, e *study.Experiment) error {
	t := task{draft: e.Draft, commit: e.Commit, command: s.config.Checks, limit: s.config.ChecksTimeout, key: s.recordKey(e.Draft), record: study.ChecksRecord}
	return s.executeFor(ctx, e, t, func(o outcome) error {
		checks := study.Checks{Draft: e.Draft, Seconds: o.Wall.Seconds(), Fault: s.checksFault(o), Job: o.job}
		if e == &s.validation.trial {
			e.Checks = &checks
			return nil
		}
		return s.record(study.Event{Checks: &checks})
	})
}

// executeFor is execute for a candidate, which is rejected if it collides.
func (s *session) executeFor(ctx context.Context, e *study.Experiment, t task, then func(outcome) error) error {
	return s.rejectIfColliding(e, s.execute(ctx, t, then))
}

func (s *session) rejectIfColliding(e *study.Experiment, err error) error {
	if collision, ok := errors.AsType[*collisionError](err); ok {
		return s.reject(e, study.Discard, study.Fault{Reason: outOfScope, Detail: s.line(collision.Error())})
	}
	return err
}

// timeLimit is time_budget, or else leaves ample room over the baseline's time.
func (s *session) timeLimit() time.Duration {
	const unknown = 24 * time.Hour
	if s.journal.Unmeasured != "" {
		return cmp.Or(s.config.TimeLimit, unknown)
	}
	return s.limitAfter(s.journal.Segment()[0])
}

func (s *session) limitAfter(baseline Row) time.Duration {
	const factor, grace = 3, 30 * time.Second
	return cmp.Or(s.config.TimeLimit, factor*time.Duration(baseline.SecondsPerRun()*float64(time.Second))+grace)
}
