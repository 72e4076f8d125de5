// Package loop runs a study: it orders the steps of each experiment, keeps the
// budgets, and recovers from any interruption.
//
// One goroutine owns the journal and the checkout. Drafts and runs are jobs on
// goroutines of their own, which send it messages.
package loop

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/rs/zerolog"

	"autoresearch/gitops"
	"autoresearch/internal/llm"
	"autoresearch/internal/study"
	"autoresearch/internal/study/brief"
	"autoresearch/internal/study/foreign"
	"autoresearch/metrics"
)

// Config is a study's settings, from all sources. docs/config.md describes each under its key.
type Config = study.Config

// ModelEntry is an item of a [Config]'s models or fallback_models.
type ModelEntry = study.ModelEntry

// Prices are those that a [Config] gives, by model.
type Prices = llm.Prices

// Rate is what a million tokens cost, in US dollars.
type Rate = llm.Rate

// ConfigError is a fault in the flags or the config. Nothing was changed.
type ConfigError = study.ConfigError

// Options say which study to run, and with what.
type Options struct {
	// Dir is where the command was given.
	Dir string
	// Flags are config values by key. They outrank every other source, and
	// hold on later runs of the study.
	Flags map[string]string
	// Worktree gives a new study a linked worktree of its own, so that the
	// checkout at Dir is only read. [Locate] finds it again.
	Worktree bool
	// Connect supplies the proposer and the executor. It is called before
	// anything is changed, so it may refuse the study.
	Connect func(Setup) (Proposer, Executor, error)
	// Tuner, if set, sweeps the constants that the proposer names.
	Tuner Tuner
	// Finish, once closed, ends the study after the experiment under way.
	// Cancelling the context ends it at once, and loses only the current run.
	Finish <-chan struct{}
	// Files are study files for a new study to create, by name. They are removed
	// again if it does not start.
	Files map[string]string
	// Choose picks the metric to improve, out of those that the first run
	// printed, if the config names none. Without Choose, it must.
	Choose func(found []metrics.Found) (name string, direction metrics.Direction, err error)
	// Confirm is asked once a new study has passed validation. Its error puts
	// the repository back as it was, and so does an earlier interruption. It may be nil.
	Confirm func(Validated) error
	// Consult, if set, is asked at each checkpoint, while nothing runs. It must
	// return soon if nobody answers, and at once when its context ends.
	Consult func(ctx context.Context) Advice
	// Listen, if set, is called once the study is locked, with a directory that is
	// the study's alone. Orders are taken until stop is called, before the unlocking.
	Listen func(store string) (orders <-chan Order, stop func(), err error)
	// Linger makes a study that the user's own work has paused wait for [Resume],
	// as any other pause does. Otherwise that is an error. It needs Listen.
	Linger bool
	// OnRow, OnNotice and OnAlert report progress. They may be nil, and must not block.
	OnRow    func(Row)
	OnNotice func(text string)
	OnAlert  func(Alert)
	// OnStep, if set, is called on the goroutine of a step that begins, and end when that
	// is over. Neither may block.
	OnStep func(Step) (end func())
}

// Setup is what [Options.Connect] is told about the study.
type Setup struct {
	Config Config
	// Dir is the study's directory, and Files the editable files relative to it.
	Dir   string
	Files []string
	// Root is the top of the checkout, and Home that of the user's own, which has the
	// data and the dependencies. They differ for a study in a worktree.
	Root, Home string
	// Spent is what the study has used so far.
	Spent Usage
	// NoDrafts says that the proposer will not be used. InitOnly says that it
	// may be nil, and is otherwise only tried out.
	NoDrafts, InitOnly bool
	// Hold is to stay open in every child process until its last descendant is
	// dead. The next daemon waits for that.
	Hold *os.File
}

// Result says which study ran.
type Result struct {
	// Tag is empty if the study was refused.
	Tag string
	// Interrupted is set if [Options.Finish] or the context ended the study, or an
	// order ended work that has no result unless it is finished.
	Interrupted bool
}

// session is one daemon's work on a study.
type session struct {
	Options
	repo  *gitops.Repo
	lock  *study.Lock
	store study.Store
	// prefix is the study's directory relative to the repository's root, and
	// dir its absolute path.
	prefix, dir string

	arrangement
	secrets []string
	journal *study.Journal
	derived study.Derived
	records *study.Records
	log     zerolog.Logger
	trees   trees
	// undo is set while a set-up made by this session has no baseline.
	undo *setUp
	// left is another loop's study, which this session takes over. earlier is the log of
	// one, whenever that was.
	left    *foreign.Study
	earlier brief.Earlier

	jobs
	orders   <-chan Order
	unlisten func()
	// began is when the daemon first went to work.
	began    time.Time
	evidence evidence
	settings settings
	news     news
	hooks    hooks
	purpose  purpose
	lab      *Lab
	// sparesFiles says that the study files are up to date, and are to stay as they are.
	sparesFiles bool
	// validation outlasts a pause, since its steps may cost money.
	validation validation
	// unpaid is what has been spent and could not be journalled yet.
	unpaid []study.Spend
	// stalls counts the pauses for want of disk since the last verdict.
	stalls int

	sitting
}

// sitting is the part of a session that starts afresh after a pause.
type sitting struct {
	editable fileList
	profile  profile
	briefing briefing
	// briefLimit, if set, is a lower budget that the model has been found to need.
	briefLimit int
	// swept are the drafts whose sweeps have ended early.
	swept []int
	// slowed says that the user knows of a streak of drafts that gave nothing to measure.
	slowed bool
	// guarded says that the checkout was found in order since the last wait.
	guarded bool
	// dirty are the tracked files with uncommitted changes then, study files aside.
	dirty []string
	seal  sealing
	// unwatched is the candidate that the last daemon had checked out when it was killed.
	unwatched string
	artifacts artifacts
	// findings has what is known of each open candidate, by commit.
	findings map[string]*finding
	// latest is the draft that ran last.
	latest int
	outage outage
	slots  slots
	audit  *audit

	closing
	// exhausted is why the proposer has no further draft.
	exhausted string
	// broke says that the dollars have run out in the middle of a draft.
	broke bool
}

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

// purpose is what a session is for.
type purpose int

const (
	forExperiments purpose = iota
	forAudit
	forReview
	forSetUp
	forValidation
)

// looksBack reports whether the session only measures what the study has found.
func (p purpose) looksBack() bool { return p == forAudit || p == forReview }

// verb is the command of a session that looks back.
func (p purpose) verb() string {
	return map[purpose]string{forAudit: "audit", forReview: "finalize"}[p]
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
