package loop

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"autoresearch/gitops"
	"autoresearch/internal/study"
)

// guard pauses the study if the user has moved the branch, or edited the target
// or the harness. It looks at no other file.
func (s *session) guard() error {
	if s.guarded {
		return nil
	}
	status, err := s.repo.Status(s.scope.Places()...)
	if err != nil {
		return err
	}
	return s.pauseFor(status)
}

// inspect is [session.guard] with a look at every tracked file.
func (s *session) inspect() (gitops.Status, error) {
	status, err := s.repo.Status()
	if err != nil {
		return status, err
	}
	s.dirty = slices.DeleteFunc(slices.Clone(status.Changed), s.scope.IsStudyFile)
	return status, s.pauseFor(status)
}

func (s *session) pauseFor(status gitops.Status) (err error) {
	state := s.journal.State
	edited := slices.DeleteFunc(slices.Clone(status.Changed), func(name string) bool {
		return !s.scope.InTarget(name) && !s.scope.IsScript(name)
	})
	switch {
	case status.Branch != state.Branch():
		err = s.branchLeft()
	case status.Commit != state.At:
		err = s.branchMoved(status.Commit)
	case len(edited) > 0:
		err = s.edited(edited)
	case s.yardstick() != state.Plan.Yardstick:
		what := study.HarnessFile
		if _, is := s.executor.(Evaluator); is {
			what = "the evaluation's cases or neighbours"
		}
		err = &pauseError{why: what + " changed", fix: "accept a new baseline"}
	}
	s.guarded = err == nil
	return err
}

func (s *session) branchLeft() error {
	return &pauseError{why: "the checkout left the branch " + s.journal.Branch(), fix: "run `git switch " + s.journal.Branch() + "`"}
}

func (s *session) branchMoved(head string) error {
	state := s.journal.State
	pause := &pauseError{
		why: fmt.Sprintf("the branch was moved from %.7s to %.7s", state.At, head),
		fix: "accept a new baseline there",
	}
	if state.At != state.Tip {
		pause.note = fmt.Sprintf("%.7s is a candidate without a verdict. If you committed on top of it, take it out first: git rebase --autostash --onto %.12s %.12[1]s",
			state.At, state.Tip)
	}
	return pause
}

func (s *session) edited(paths []string) error {
	pause := &pauseError{
		why: s.names(paths) + " changed outside the study, by your edit or by the harness",
		fix: "commit the change or run `git stash`",
	}
	if state := s.journal.State; state.At != state.Tip {
		pause.note = fmt.Sprintf("The candidate %.7s was checked out, so the file may also hold its change: git show %.12[1]s", state.At)
	}
	return pause
}

// collisionError says that the checkout has no place for one of a commit's files.
type collisionError struct{ path, why string }

func (e *collisionError) Error() string { return e.path + " " + e.why }

// checkOut puts a commit in the checkout, or changes nothing.
func (s *session) checkOut(commit string) error {
	if err := s.guard(); err != nil || s.journal.At == commit {
		return err
	}
	plan, blocked, err := s.repo.PlanSwitch(s.journal.At, commit, s.journal.Stamp)
	if err != nil {
		return err
	}
	if len(blocked) > 0 {
		return s.obstacle(blocked[0])
	}
	return s.move(plan, false)
}

// obstacle says why a change cannot be made in the checkout.
func (s *session) obstacle(change gitops.Change) error {
	name := s.scope.Relative(change.Path)
	if change.Old.Kind == gitops.Absent {
		return &collisionError{name, "would replace something that the checkout has there"}
	}
	status, err := s.inspect()
	if err != nil {
		return err
	}
	// Only a file that git was told to leave out is missing without being changed.
	if _, err := os.Lstat(filepath.Join(s.repo.Root, change.Path)); err != nil && !slices.Contains(status.Changed, change.Path) {
		return &collisionError{name, "is outside the sparse checkout"}
	}
	return s.edited([]string{change.Path})
}

// rest returns the branch and the checkout to the best, around whatever the
// user has edited.
func (s *session) rest() error {
	if s.journal.At == s.journal.Tip && s.journal.Moving == nil {
		return nil
	}
	if move := s.journal.Moving; move != nil {
		if err := s.complete(*move); err != nil {
			return err
		}
		return s.rest()
	}
	plan, _, err := s.repo.PlanSwitch(s.journal.At, s.journal.Tip, s.journal.Stamp)
	if err != nil {
		return err
	}
	return s.move(plan, false)
}

// commitInPlace commits files as the checkout has them, and rests the branch on
// that commit.
func (s *session) commitInPlace(paths []string, message string) error {
	commit, err := s.repo.CommitFiles(s.journal.Tip, paths, message)
	if err != nil || commit == s.journal.Tip {
		return err
	}
	return s.move(gitops.Switch{From: s.journal.Tip, To: commit}, true)
}

// move journals a switch, then applies it.
func (s *session) move(plan gitops.Switch, rest bool) error {
	move := study.Move{From: plan.From, To: plan.To, Stamp: plan.Stamp, Modes: plan.Modes, Rest: rest}
	if err := s.record(study.Event{Move: &move}); err != nil {
		return err
	}
	return s.complete(move)
}

func (s *session) complete(move study.Move) (err error) {
	if move.Rest { // the files are there already
		if err = s.repo.Restage(move.From, move.To); err == nil {
			err = s.repo.Advance(s.journal.Branch(), move.From, move.To)
		}
	} else {
		var spared []string
		plan := gitops.Switch{From: move.From, To: move.To, Stamp: move.Stamp}
		spared, err = s.repo.Apply(s.journal.Branch(), plan, s.journal.Modes)
		s.guarded = s.guarded && len(spared) == 0
	}
	if err != nil {
		return err
	}
	return s.record(study.Event{Moved: true})
}
