package loop

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"autoresearch/internal/seal"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// This file tells a job's result from the failures of the place where it ran.

// mostLosses is how often a candidate's job may be lost while others finish. By then
// it is the candidate that takes its workers down.
const mostLosses = 8

// tries is what has happened to a flight so far.
type tries struct {
	// ended says that its job has come to an end by itself.
	ended bool
	// failedAt is where it has failed once.
	failedAt *place
	// doubted is when that was, in the order of the [streak], if the environment may be to blame.
	doubted int
	// repeats counts the jobs without a result. lonely counts those that were lost although
	// another had finished since the one before. since is when the last of these, or the first of all, ended.
	repeats, lonely, finished int
	since                     time.Time
	// strays counts the results from other hardware than the task wants.
	strays int
	// warmed says that it has had a run in a new tree, which did not count.
	warmed bool
	// voided says that it has had a run that changed guarded files, which did not count.
	voided bool
}

// land acts on the end of a job whose result is wanted.
func (s *session) land(f *flight, o outcome, failure error) error {
	f.ended = failure == nil
	switch _, refused := errors.AsType[*ConfigError](failure); {
	case errors.Is(failure, ErrLost):
		return s.lost(f, failure)
	case refused:
		return &validationError{failure}
	case failure != nil:
		return failure
	case o.Code == exitTemporary && !o.TimedOut:
		return s.again(f, fmt.Errorf("`%s` exited %d, which asks to be run again", f.command, exitTemporary))
	}
	s.slots.finished++
	if o.failed() {
		if err := s.diskIsFull(); err != nil {
			return err
		}
	} else if s.kindOf(f.task) == "run" {
		s.slots.streak.pass(f.began)
	}
	if o.InSetup && s.kindOf(f.task) == "checks" { // it has passed on this commit
		return s.again(f, errors.New("before the checks, "+s.exited("setup", o)))
	}
	if changes, err := s.tamperedWith(f.task, o.Site); err != nil {
		return err
	} else if len(changes) > 0 {
		return s.voidInSlot(f, seal.Paths(changes))
	}
	if s.doubtsPlace(f, o) || s.warmedUp(f, o) || s.strayed(f, o) {
		s.repeat(f)
		return nil
	}
	if err := errors.Join(s.takeArtifacts(f.task, o), s.records.Write(f.key, f.record, o.output)); err != nil {
		return err
	}
	return f.then(o)
}

// repeat queues a task whose result does not count. It goes first, so that no other
// takes a slot that it must have.
func (s *session) repeat(f *flight) {
	s.queue = slices.Insert(s.queue, 0, &flight{task: f.task, then: f.then, tries: f.tries})
}

func (s *session) lost(f *flight, cause error) error {
	if f.repeats > 0 && s.slots.finished > f.finished {
		f.lonely, f.since = f.lonely+1, time.Now()
	}
	if f.finished = s.slots.finished; f.draft != metrics.Best && f.lonely+1 >= mostLosses {
		detail := fmt.Sprintf("its job was lost %d times while others finished: %v", f.repeats+1, cause)
		return s.reject(s.journal.Experiment(f.draft), study.Crash, study.Fault{Reason: "lost", Detail: s.line(detail)})
	}
	return s.again(f, cause)
}

// again queues a task whose job gave no result.
func (s *session) again(f *flight, cause error) error {
	if f.repeats++; f.repeats == 1 {
		f.since = time.Now()
	} else if time.Since(f.since) >= s.config.OutageTimeout {
		return fmt.Errorf("%w, and that has gone on for outage_timeout (%s); once it is mended, resume with: autoresearch run", cause, s.config.OutageTimeout)
	}
	next := &flight{task: f.task, then: f.then, tries: f.tries}
	if next.delay = 0; f.repeats > 1 {
		next.delay = doubled(f.repeats - 2)
	}
	if !f.exactly && !f.warmed {
		next.slot = nil
	}
	s.queue = slices.Insert(s.queue, 0, next)
	s.notice("Note: %v. It is run again.", cause)
	return nil
}

// warmedUp reports whether a run is to be repeated in its slot, since it may have had to
// build or compile everything. The keep rule itself allows for the study's first run.
func (s *session) warmedUp(f *flight, o outcome) bool {
	harmless := s.evidence.Exact() && !s.validating() && o.Wall <= o.limit
	if !o.Cold || harmless || o.failed() || f.warmed || f.whole || s.kindOf(f.task) != "run" {
		return false
	}
	f.warmed, f.slot = true, &o.slot
	return true
}

// strayed reports whether a result is from other hardware than those that it is to be
// compared with. The first of them settles the kind.
func (s *session) strayed(f *flight, o outcome) bool {
	const mostStrays = 20
	if f.hardware == nil || o.failed() {
		return false
	}
	// A kind that has become too rare must not hold the study up for ever.
	if *f.hardware == "" || f.strays == mostStrays {
		*f.hardware = o.Hardware
	}
	f.strays++
	return *f.hardware != o.Hardware
}

// tamperedWith lists what a run has done to guarded files in its slot, unless the
// harness itself does that.
func (s *session) tamperedWith(t task, site Site) ([]seal.Change, error) {
	var changes []seal.Change
	for i, name := range slices.Concat(site.Changed, site.Touched) {
		change := seal.Change{Path: name, Kind: seal.Edited}
		if i >= len(site.Changed) {
			change.Kind = seal.Touched
		} else if s.isLoose(name) {
			change.Kind = seal.Added
		}
		if !s.journal.Habits.Excuse(change, s.isLoose(name)) {
			changes = append(changes, change)
		}
	}
	if s.isOwnRun(t.draft, t.command) {
		s.warnOfHabit(t.command, slices.DeleteFunc(slices.Clone(changes), func(c seal.Change) bool { return c.Kind != seal.Edited || s.isFixed(c) }))
		return s.learn(changes, true, func(c seal.Change) bool { return c.Kind == seal.Touched || !s.isFixed(c) })
	}
	return s.excuseRun(t, changes)
}

// voidInSlot deals with a run that has changed guarded files in its slot, where the
// change cannot be the user's. The best has a second try, since a pause may cost the night.
func (s *session) voidInSlot(f *flight, paths []string) error {
	names := s.names(paths)
	switch {
	case f.draft != metrics.Best:
		s.notice("A run of draft %d changed %s in its slot, so the candidate is rejected.", f.draft, names)
		s.alertTampering(paths, "in its slot", "")
		return s.reject(s.journal.Experiment(f.draft), study.Discard, study.Fault{Reason: tampered, Detail: s.line("its runs change " + names)})
	case f.voided:
		return s.bestTampers(f.command, names, "")
	}
	s.notice("A run of %.7s changed %s in its slot, so that run is void, and is repeated.", f.commit, names)
	f.voided = true
	s.repeat(f)
	return nil
}

// artifactsName is the commit under which a task's artifacts are wanted, or "".
func (s *session) artifactsName(t task) string {
	switch {
	case len(s.config.Artifacts) == 0, s.isAside(t), s.kindOf(t) != "run":
		return ""
	case t.draft != metrics.Best, s.journal.Unmeasured != "":
		return t.commit
	case s.store.HasArtifacts(s.journal.Best().Commit):
		return ""
	}
	return s.journal.Best().Commit
}

func (s *session) takeArtifacts(t task, o outcome) error {
	name, incoming := s.artifactsName(t), s.store.IncomingDir(o.job)
	if name == "" || o.failed() {
		return nil
	}
	if files, _ := os.ReadDir(incoming); len(files) == 0 {
		if t.draft == metrics.Best && (s.journal.Unmeasured == "" || s.artifacts.sought != name) {
			s.artifacts.sought = name
			s.notice("Warning: a run of %.7s wrote none of the artifacts, so none is saved.", t.commit)
		}
		return nil
	}
	return s.store.TakeArtifacts(name, incoming)
}
