package loop

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/study"
)

// A Greeter is a [Proposer] that can be tried before the study starts, with one
// ordinary request. Its tree is empty, and it has no brief, files or history.
type Greeter interface {
	Greet(ctx context.Context, req Request) error
}

// Validated is what [Options.Confirm] is shown.
type Validated struct {
	Config Config
	Branch string
	// Files counts the files that may be edited.
	Files    int
	Baseline Row
	Warnings []string
}

// validation is how far this session has got in trying a study out. The
// baseline's own runs are part of it, and the rest is cheap to repeat.
type validation struct {
	greeted, prechecked bool
	// junk is the commit whose target is junk. harnessBlind says that the
	// harness did not notice, and sensed that it or the checks did.
	junk                 string
	harnessBlind, sensed bool
	// strayed says that one run on junk gave a value far from a noisy baseline.
	strayed  bool
	warnings []string
	// trial stands in for the baseline of a study that has one.
	trial study.Experiment
	proof
	done bool
}

// validationError is a fault that keeps a new study from starting.
type validationError struct{ error }

func (e *validationError) Unwrap() error { return e.error }

func invalid(format string, args ...any) error { return &validationError{fmt.Errorf(format, args...)} }

// validating reports whether the baseline being taken also tries the study out.
func (s *session) validating() bool {
	return !s.validation.done && (len(s.journal.Rows) == 0 || s.purpose == forValidation || s.isUnproven())
}

func (s *session) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.validation.warnings = append(s.validation.warnings, text)
	s.notice("Warning: %s", text)
}

// passed reports a check to someone who asked for them all.
func (s *session) passed(check, format string, args ...any) {
	if s.purpose == forValidation {
		s.notice("%s ok: %s", check, fmt.Sprintf(format, args...))
	}
}

func (s *session) skipped(check, why string) {
	if s.purpose == forValidation {
		s.notice("%s skipped: %s", check, why)
	}
}

// reportRun shows that a slow validation is getting on.
func (s *session) reportRun(n int, run *study.Run) {
	const slow = 20 // seconds
	if s.validating() && run.Fault == nil && (run.Seconds > slow || n == 1 && s.Confirm != nil) {
		s.notice("Run %d gave %s=%s, in %s.", n, s.config.Primary.Name, study.FormatNumber(run.Values[s.config.Primary.Name]), study.FormatSeconds(run.Seconds))
	}
}

// proposerIsUntried reports whether the set-up of a study that has its baseline should
// still greet the proposer. After a set-up the user may leave, and would not see it fail.
func (s *session) proposerIsUntried() bool {
	_, can := s.proposer.(Greeter)
	named := slices.ContainsFunc([]string{"proposer", "model", "models", "fallback_models", "base_url"},
		func(key string) bool { return s.Flags[key] != "" })
	return can && !s.validation.greeted && !s.interrupted && !s.budgetIsTaken() && (named || s.journal.Drafts == 0 || s.priceInDoubt())
}

// greet makes one request of a model, before any time is spent on the harness.
func (s *session) greet(ctx context.Context) error {
	s.validation.greeted = true
	s.passed("V1", "the checkout has no uncommitted change in the study's way")
	s.passed("V2", "the target has files to edit")
	greeter, can := s.proposer.(Greeter)
	if !can {
		s.skipped("V8", "no model is named")
		return nil
	}
	tree, err := s.privateTree(0)
	if err != nil {
		return err
	}
	request := Request{
		Root: tree.Root, Dir: tree.Root, Fence: s.draftFence(tree.Root), Reset: func() error { return nil },
		Log: s.newLog(), Wait: s.waiter(&s.running), Spend: s.spender(0), Allowance: s.allowance(0),
	}
	s.start(ctx, &s.running, func(ctx context.Context) func() error {
		err := greeter.Greet(ctx, request)
		return func() error {
			if _, refused := errors.AsType[*ConfigError](err); refused {
				return &validationError{err}
			} else if err != nil {
				return invalid("the proposer does not answer: %w", err)
			}
			s.passed("V8", "the proposer answers")
			return nil
		}
	})
	return nil
}

const junk = "\x01 }}} ))) \"' This file is junk for a moment, to see whether the harness reads it.\n"

// mostJunk bounds the files that are overwritten.
const mostJunk = 2000

// senseTarget takes one step in showing that the harness or the checks notice
// when the target is junk. If neither does, they measure some other copy.
func (s *session) senseTarget(ctx context.Context, baseline Row) error {
	v := &s.validation
	if v.junk == "" {
		return s.commitJunk()
	}
	t := s.harnessTask(0, v.junk)
	t.key, t.limit, t.exactly, t.hardware = study.JunkKey, s.limitAfter(baseline), true, &baseline.Hardware
	if !s.config.IsOnCluster() {
		t.slot = new(0)
	}
	if !v.harnessBlind {
		return s.execute(ctx, t, func(o outcome) error {
			// A few samples understate the noise now and then, so one stray value is no proof.
			moved := s.harnessFault(o) != nil || s.moved(baseline, o)
			doubtful := moved && s.harnessFault(o) == nil && !v.strayed && s.evidence.Noise().Spread > 0
			v.sensed, v.harnessBlind, v.strayed = moved && !doubtful, !moved, moved
			return nil
		})
	}
	if s.pool() != nil { // the checks may well read the slot while the harness reads the checkout
		return invalid("with the target's files in a slot filled with junk, the harness still passed with the same result. " +
			"So it does not measure the target there; an editable install or an absolute path may lead it to your checkout. " +
			"Give each slot its own environment (for Python: --setup 'python3 -m venv .venv && .venv/bin/pip install -e .', " +
			"and .venv/bin/python in the harness), correct target, or set validate_target: false")
	}
	blind := invalid("with the target's files filled with junk, the harness still passed with the same result%s. "+
		"So it does not measure the target; it may use an installed or built copy. "+
		"Make it build from this checkout (for Python: pip install -e .), correct target, or set validate_target: false",
		map[bool]string{true: ", and so did the checks"}[s.config.Checks != ""])
	if s.config.Checks == "" {
		return blind
	}
	t.command, t.required, t.limit, t.record = s.config.Checks, nil, s.config.ChecksTimeout, study.ChecksRecord
	return s.execute(ctx, t, func(o outcome) error {
		if v.sensed = s.checksFault(o) != nil; !v.sensed {
			return blind
		}
		s.warn("with the target's files filled with junk, only the checks noticed. Make sure that the harness measures this checkout.")
		return nil
	})
}

func (s *session) commitJunk() error {
	files, err := s.editableAt(s.journal.Tip)
	if err != nil {
		return err
	}
	if len(files) > mostJunk {
		s.validation.sensed = true
		s.warn("the target has %d files, too many to test whether the harness reads them.", len(files))
		return nil
	}
	hash, err := s.repo.WriteBlob([]byte(junk))
	if err != nil {
		return err
	}
	entries, err := s.repo.Entries(s.journal.Tip)
	if err != nil {
		return err
	}
	var changes []gitops.Change
	for _, name := range files {
		_, absent := os.Lstat(filepath.Join(s.dir, name)) // as outside a sparse checkout
		if old := entries[s.rooted(name)]; old.Kind != gitops.Link && absent == nil {
			changes = append(changes, gitops.Change{Path: s.rooted(name), Old: old, New: gitops.Entry{Kind: old.Kind, Hash: hash}})
		}
	}
	s.validation.junk, err = s.repo.CommitChanges(s.journal.Tip, changes, "Fill the target with junk for a moment\n")
	return err
}

// moved reports whether a run differs from the baseline by more than noise.
func (s *session) moved(baseline Row, o outcome) bool {
	spread := 0.0
	value, _ := baseline.Value()
	for _, sample := range baseline.Samples {
		spread = max(spread, math.Abs(sample-value))
	}
	const widths = 3
	return math.Abs(o.values[s.config.Primary.Name]-value) > widths*spread ||
		s.config.Breach(baseline.Values(), o.values) != s.config.Breach(baseline.Values(), baseline.Values())
}

// warnOfIdleLimits names the limits that no count could break.
func (s *session) warnOfIdleLimits(baseline Row) {
	for _, limit := range s.config.Limits {
		if limit.OfBaseline && limit.Op == ">=" && baseline.Values()[limit.Name] == 0 && strings.HasPrefix(limit.Name, "tests") {
			s.warn("%s is 0, so the limit on it guards nothing. Make the harness count them.", limit.Name)
		}
	}
}

// mentionChanges names the tracked files that the runs of a set-up have changed.
// They are not restored, since the user may have edited them meanwhile.
func (s *session) mentionChanges() {
	if s.undo == nil {
		return
	}
	status, _ := s.repo.Status() // the next step reports a repository that cannot be read
	if changed := slices.DeleteFunc(status.Changed, s.scope.IsStudyFile); len(changed) > 0 {
		s.warn("%s changed while the harness and the checks ran. Unless that was your edit, take it back: git restore %s",
			s.names(changed), strings.ReplaceAll(s.names(changed[:min(len(changed), 8)]), ", ", " "))
	}
}

// inPlace reports whether the study's branch is checked out, and where it was put.
func (s *session) inPlace() bool {
	status, err := s.repo.Status()
	return err == nil && status.Branch == s.journal.Branch() && status.Commit == s.journal.At
}

// blameHarness makes a failed validation of what would pause a study that has
// begun: a harness that writes to the target would pause it after every run.
func (s *session) blameHarness(err error) error {
	pause, paused := errors.AsType[*pauseError](err)
	if !paused || pause.cause != byWork || s.undo == nil || s.undo.planted != nil || !s.inPlace() {
		return err
	}
	return invalid("%s. The harness and the checks must not write to the target; "+
		"leave generated files out of it, and turn off options such as --fix", pause.why)
}

// turnedDown reports whether a set-up that ends with this error is to be undone.
// If nobody was to confirm it, an interrupted one stays for the next start.
func (s *session) turnedDown(err error) bool {
	_, failed := errors.AsType[*validationError](err)
	return s.undo != nil && (failed || s.purpose == forValidation || s.interrupted && s.Confirm != nil)
}

// confirm lets the user decline a study that this session set up.
func (s *session) confirm(baseline Row) error {
	if s.Confirm == nil || s.undo == nil {
		return nil
	}
	files, err := s.editableAt(s.journal.Tip)
	if err != nil {
		return err
	}
	err = s.Confirm(Validated{
		Config: s.config, Branch: s.journal.Branch(), Files: len(files), Baseline: baseline, Warnings: s.validation.warnings,
	})
	if s.guarded = false; err != nil {
		return &validationError{err}
	}
	return nil
}

// errValidated ends a validation that found no fault.
var errValidated = errors.New("validated")
