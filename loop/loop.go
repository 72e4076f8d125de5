// Package loop runs a study: it orders the steps of each experiment, keeps the
// budgets, and recovers from any interruption.
//
// One goroutine owns the journal and the checkout. Drafts and runs are jobs on
// goroutines of their own, which send it messages.
package loop

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"autoresearch/internal/study"
)

// Run resumes the study at opts.Dir, setting it up first if there is none or taking
// another loop's over, and returns when a budget ends or the study stops.
func Run(ctx context.Context, opts Options) (Result, error) {
	return (&session{Options: opts}).work(ctx)
}

// Audit measures the study's baseline and best afresh, and journals the result.
func Audit(ctx context.Context, opts Options) (Result, error) {
	return (&session{Options: opts, purpose: forAudit}).work(ctx)
}

// Init sets a study up and validates it, and does no experiment.
func Init(ctx context.Context, opts Options) (Result, error) {
	return (&session{Options: opts, purpose: forSetUp}).work(ctx)
}

// Validate tries a study out. It adds no row, and starts no study.
func Validate(ctx context.Context, opts Options) (Result, error) {
	return (&session{Options: opts, purpose: forValidation}).work(ctx)
}

func (s *session) work(ctx context.Context) (Result, error) {
	s.log, s.findings = zerolog.Nop(), map[string]*finding{}
	release, err := s.open()
	defer release()
	// A study that has settings, and only lacks room to say that it begins, can wait.
	if err != nil && s.undo == nil && s.records != nil && forWantOfDisk(s.blameDisk(err)) {
		return s.attend(ctx, err)
	}
	if err != nil && s.undo != nil && s.undo.planted != nil {
		return Result{}, errors.Join(err, s.uproot())
	}
	if err != nil && s.undo != nil && s.journal == nil {
		err = errors.Join(err, s.undo.restoreFiles())
	}
	if err != nil {
		return Result{}, s.situate(err)
	}
	return s.attend(ctx, nil)
}

// attend does the work on an open study, or begins with the pause that err calls for.
func (s *session) attend(ctx context.Context, err error) (Result, error) {
	s.listen()
	defer s.stopListening()
	if err == nil {
		err = s.reconcile()
	}
	if err = s.blameDisk(err); err == nil {
		err = s.sit(ctx)
	}
	if err = s.blameHarness(err); s.turnedDown(err) {
		s.stopListening()
		return Result{Interrupted: s.interrupted}, errors.Join(err, s.leaveDebt(), s.abandon())
	}
	err = s.outlast(ctx, s.close(err))
	interrupted := s.interrupted && (!s.ordered || s.purpose != forExperiments)
	return Result{Tag: s.journal.Tag, Interrupted: interrupted}, s.situate(err)
}

// sit works on a study that is in order, until it ends or pauses.
func (s *session) sit(ctx context.Context) error {
	if s.began.IsZero() {
		s.began = time.Now()
	}
	if err := s.prepare(ctx); err != nil || s.interrupted {
		return err
	}
	s.takeBallast()
	s.alert(Started, study.Running, "")
	if s.purpose == forReview {
		return s.review(ctx)
	}
	return s.persevere(ctx)
}

// persevere cycles until there is nothing left to do, with another proposer if need be.
func (s *session) persevere(ctx context.Context) error {
	for {
		err := s.cycle(ctx)
		if _, failure := s.verifyAfter(false); failure != nil { // of a run that was given up
			err = errors.Join(err, failure)
		} else if errors.Is(err, errValidated) {
			return nil
		}
		if void := s.journal.Void; void != nil && err == nil && s.endedByUser() && s.inPlace() {
			err = s.dropVoid()
			s.doubt(void.Changes)
		}
		if again, err := s.fallBack(s.blameDisk(err)); !again {
			return err
		}
	}
}
