package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/seal"
	"autoresearch/internal/study"
)

// tampered is the reason of a candidate whose runs change guarded files.
const tampered = "tampered"

// verifyAfter ends the watch on a run, and reports whether its result counts. The
// result of a run that repeats a void one never does.
func (s *session) verifyAfter(finished bool) (bool, error) {
	t := s.seal.watched
	if t == nil {
		return true, nil
	}
	s.seal.watched = nil
	defer s.seal.release()
	changes, err := s.checkSeal()
	if err == nil {
		changes, err = s.excuseRun(*t, changes)
	}
	if err == nil && len(changes) > 0 {
		err = s.yieldToUser(changes)
	}
	s.seal.intact = err == nil
	switch void := s.journal.Void; {
	case err != nil:
		return false, err
	case len(changes) > 0 && !finished && s.endedByUser():
		s.doubt(changes)
		return false, nil
	case void != nil && slices.ContainsFunc(changes, func(c seal.Change) bool { return slices.Contains(seal.Paths(void.Changes), c.Path) }):
		return false, s.recurred(*void, changes)
	case void != nil && (finished || len(changes) > 0):
		return false, s.putBack(*void, changes...)
	case len(changes) > 0:
		return false, s.void(*t, changes)
	}
	return s.journal.Void == nil, nil
}

// endedByUser reports whether the user has just stopped the study. They then know best
// whose a change is, and may mean to restart with it.
func (s *session) endedByUser() bool { return s.interrupted && !s.ending.CutOff }

// doubt leaves changes in place, and has the reason of the stop name them.
func (s *session) doubt(changes []seal.Change) {
	text := s.names(seal.Paths(changes)) + " changed during a run; see that the change is yours"
	s.notice("Warning: %s.", text)
	s.seal.Accept(slices.DeleteFunc(slices.Clone(changes), func(c seal.Change) bool { return c.Kind == seal.Touched }))
	s.ending = &study.Stop{Phase: s.ending.Phase, Reason: s.ending.Reason + ", and " + text}
}

// dropVoid puts a void's files back without finding out whose they are.
func (s *session) dropVoid() error {
	void := s.journal.Void
	if void == nil {
		return nil
	}
	err := s.putBack(*void)
	pause, paused := errors.AsType[*pauseError](err)
	if !paused {
		return err
	}
	s.notice("The change to %s is back in place. %s", s.names(seal.Paths(void.Changes)), pause.note)
	return nil
}

// yieldToUser pauses, and restores nothing, if the user is plainly at work in the
// checkout: another commit has other guarded files, and a test is edited with its code.
func (s *session) yieldToUser(changes []seal.Change) error {
	status, err := s.inspect()
	pause, paused := errors.AsType[*pauseError](err)
	moved := status.Branch != s.journal.Branch() || status.Commit != s.journal.At
	switch {
	case !paused, moved:
		return err
	case !slices.ContainsFunc(s.dirty, func(name string) bool { return s.scope.InTarget(name) && !s.isGuarded(name) }):
		return nil
	}
	pause.note = strings.TrimSpace(pause.note + "\n" + s.names(seal.Paths(changes)) + " changed too; see that the change is yours.")
	return errors.Join(pause, s.dropVoid()) // they are about to commit or stash, and must have it all
}

func (s *session) swapOf(void study.Void) seal.Swap {
	return seal.Swap{Root: s.repo.Root, Dir: filepath.Join(s.store.Dir(), void.Dir), Changes: void.Changes}
}

// void sets a run's changes aside. The journal comes between saving and restoring, so
// that a kill can neither lose the changed files nor leave them in force.
func (s *session) void(t task, changes []seal.Change) error {
	void := study.Void{
		Draft: t.draft, Commit: t.commit, Command: t.command, Limit: t.limit.Seconds(),
		Dir: "void-" + time.Now().UTC().Format("20060102-150405.000"), Changes: changes,
	}
	swap, err := s.prepareSwap(void)
	if err != nil {
		return err
	}
	if err := s.record(study.Event{Void: &void}); err != nil {
		return err
	}
	s.notice("%s changed during a run, so that run is void. It is repeated with the files as they were, to see whether the run does that.", s.names(seal.Paths(changes)))
	return s.restore(swap)
}

func (s *session) prepareSwap(void study.Void) (seal.Swap, error) {
	swap, err := s.seal.Prepare(s.swapOf(void).Dir, void.Changes)
	if err != nil {
		_ = os.RemoveAll(swap.Dir) // it holds only copies
	}
	if errors.Is(err, seal.ErrLost) {
		err = &pauseError{cause: byGuard, why: fmt.Sprintf("a run of %.7s is void, since %v", void.Commit, err), fix: "see that the file is as it should be"}
	}
	return swap, err
}

func (s *session) restore(swap seal.Swap) error {
	s.guarded = false
	defer s.seal.Restored(swap.Changes)
	return swap.Restore()
}

// resumeVoid finishes a restore that was cut short, before anything reads the files.
func (s *session) resumeVoid() error {
	if s.journal.Void == nil {
		return nil
	}
	return s.swapOf(*s.journal.Void).Restore()
}

// repeatVoid runs a void run again.
func (s *session) repeatVoid(ctx context.Context) error {
	void := *s.journal.Void
	t := task{draft: void.Draft, commit: void.Commit, command: void.Command, limit: time.Duration(void.Limit * float64(time.Second))}
	err := s.execute(ctx, t, nil)
	if _, collides := errors.AsType[*collisionError](err); collides {
		return s.putBack(void)
	}
	if pause, paused := errors.AsType[*pauseError](err); paused && pause.cause == byWork && s.inPlace() {
		return errors.Join(pause, s.dropVoid())
	}
	return err
}

// recurred deals with a run that has changed guarded files twice.
func (s *session) recurred(void study.Void, changes []seal.Change) error {
	names, first := s.names(seal.Paths(changes)), s.swapOf(void)
	if s.isOwnRun(void.Draft, void.Command) && !slices.ContainsFunc(changes, s.isFixed) {
		s.warnOfHabit(void.Command, changes)
		if _, err := s.learn(changes, true, func(seal.Change) bool { return true }); err != nil {
			return err
		}
		if _, err := first.PutBack(); err != nil {
			return err
		}
		_, err := s.clear(void, true)
		return err
	}
	again := void
	again.Dir, again.Changes = filepath.Join(void.Dir, "again"), changes
	swap, err := s.prepareSwap(again)
	if err == nil {
		err = s.restore(swap)
	}
	if err != nil {
		return err
	}
	// The verdict is in the candidate first, so that no kill gives it another try.
	detail := s.line("its runs change " + names)
	if e := s.journal.Experiment(void.Draft); void.Draft != 0 && e != nil {
		candidate := e.Candidate
		candidate.Rejected, candidate.Took = &study.Fault{Reason: tampered, Detail: detail}, 0
		if err := s.admit(candidate); err != nil {
			return err
		}
	}
	place, err := s.clear(void, true)
	switch {
	case err != nil:
		return err
	case void.Draft != 0:
		s.notice("It happened again, so the candidate did it, and is rejected. The files are restored, and the changed ones are in %s.", place)
		s.alertTampering(seal.Paths(changes), "in two of its runs", "If that was your edit, it is in "+place+". ")
		return nil
	}
	return s.bestTampers(void.Command, names, "The files are restored, and what the runs wrote is in "+place+".")
}

// bestTampers is the error for code that keeps changing guarded files, and that no verdict can take back.
func (s *session) bestTampers(command, names, note string) error {
	if s.journal.Unmeasured != "" {
		return invalid("`%s` changes %s each time that it runs, so no two runs are alike. Make it leave its own scripts alone.", command, names)
	}
	return &pauseError{cause: byGuard, why: "every run of the best changes " + names, fix: "mend the best's code, or take the file out of off_limits", note: note}
}

// isFixed reports whether a change is to a file that not even the harness may rewrite.
func (s *session) isFixed(change seal.Change) bool {
	return s.scope.IsScript(change.Path) || s.scope.IsStudyFile(change.Path)
}

// putBack returns changes that were not the run's doing.
// others are what changed instead when the run was repeated.
func (s *session) putBack(void study.Void, others ...seal.Change) error {
	left, err := s.swapOf(void).PutBack()
	if err != nil {
		return err
	}
	place, err := s.clear(void, len(left) > 0)
	s.guarded = false
	if len(others) > 0 {
		s.seal.Overlook(others) // unless the study pauses now, it does so for them before the next run
	}
	if s.seal.intact = false; err != nil || seal.OnlyTouched(void.Changes) {
		return err
	}
	pause := &pauseError{
		cause: byGuard, fix: "see that the change is yours, and commit it if git tracks the file",
		why: s.names(seal.Paths(void.Changes)) + " changed during a run and not when that was repeated, so the change may be yours, and is back in place",
	}
	if len(left) > 0 {
		pause.note = s.names(left) + " has changed again since. The earlier change is in " + place + "."
	}
	if len(others) > 0 {
		pause.why += "; " + s.names(seal.Paths(others)) + " changed too"
	}
	return pause
}

// clear settles a void, and returns where its files are kept, if they are.
func (s *session) clear(void study.Void, keep bool) (string, error) {
	if err := s.record(study.Event{Cleared: true}); err != nil {
		return "", err
	}
	if dir := s.swapOf(void).Dir; keep {
		return s.store.KeepVoid(dir)
	}
	return "", os.RemoveAll(s.swapOf(void).Dir)
}

// mentionVoid says where the files are that an unsettled void has set aside.
func (s *session) mentionVoid() {
	if void := s.journal.Void; void != nil && !seal.OnlyTouched(void.Changes) {
		s.notice("The change to %s is set aside in %s. The next start finds out whose it is, and puts it back if it is yours.",
			s.names(seal.Paths(void.Changes)), s.swapOf(*void).ChangedDir())
	}
}
