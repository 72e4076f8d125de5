package loop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"
	"gopkg.in/natefinch/lumberjack.v2"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// open locks the checkout, finds or creates the journal, and settles the
// config. Everything that can be refused is refused before the first write.
func (s *session) open() (release func(), err error) {
	logFile := &lumberjack.Logger{MaxSize: 10, MaxBackups: 1}
	release = func() {
		_ = s.trees.remove() // the next daemon clears what is left
		if s.journal != nil {
			_, _ = s.journal.Close(), logFile.Close()
		}
		if s.lock != nil {
			s.lock.Release()
		}
	}
	if err := study.Flags(s.Flags).Check(); err != nil {
		return release, err
	}
	if s.repo, err = gitops.Open(s.Dir); errors.Is(err, gitops.ErrNoRepository) || errors.Is(err, fs.ErrNotExist) {
		return release, study.Refuse("%v; go to the project, or make it a repository: git init && git add . && git commit -m start", err)
	} else if err != nil {
		return release, err
	}
	s.secrets = capture.Secrets(os.Environ())
	branch, err := s.repo.Branch()
	if err = cmp.Or(err, refuseNewer(s.repo, branch, s.Flags["tag"])); err != nil {
		return release, err
	}
	if err := s.lockCheckout(); err != nil {
		return release, err
	}
	flags, err := s.findJournal()
	if err != nil {
		return release, err
	}
	logFile.Filename = s.store.LogPath()
	s.log = zerolog.New(logFile).With().Timestamp().Logger()
	s.derived = study.Derived{Dir: s.dir, Settings: func() (Config, string) { return s.config, s.settings.notes }}
	s.records = s.store.Records(s.config.DiskCap)
	s.recallEarlier()
	return release, s.begin(flags)
}

func (s *session) lockCheckout() (err error) {
	if s.lock, err = study.LockCheckout(s.repo.GitDir); err == nil {
		s.repo.Hold = s.lock.Children
	}
	return err
}

// findJournal opens the journal of the checked-out study. Without one, it is
// rebuilt from the study files, or a new study is set up.
func (s *session) findJournal() (study.Overrides, error) {
	status, err := s.repo.Status()
	if err != nil {
		return nil, err
	}
	if status.Commit == "" {
		return nil, study.Refuse("the repository has no commit yet; make one: git add . && git commit -m start")
	}
	tag := study.TagOf(status.Branch)
	if wanted := s.Flags["tag"]; wanted != "" && wanted != tag && wanted != status.Branch {
		tag = ""
	}
	if tag, err = s.findLeft(tag, status); err != nil {
		return nil, err
	}
	s.store = study.StoreOf(s.repo.CommonDir, tag)
	if tag == "" && s.purpose.looksBack() {
		fix := fmt.Sprintf("switch to one: git branch --list '%s'", study.BranchOf("*"))
		if latest := study.LatestTag(s.repo.CommonDir); latest != "" {
			fix = "for the latest, first: git switch " + study.BranchOf(latest)
		}
		return nil, study.Refuse("there is no study on this branch to %s; %s", s.purpose.verb(), fix)
	}
	switch {
	case tag == "" && s.Worktree:
		if err := s.plant(status); err != nil {
			return nil, err
		}
		status = gitops.Status{Commit: s.undo.base}
	case s.Worktree && !s.store.Exists():
		return nil, errInPlace(tag)
	case tag == "" || !s.store.Exists():
		return s.create(tag, status)
	}
	if s.journal, err = s.store.Open(); err != nil {
		return nil, err
	}
	if s.Worktree && !s.inWorktree() {
		return nil, errInPlace(tag)
	}
	if s.enter(s.journal.Dir); s.journal.Stop == nil && s.journal.At != s.journal.Tip {
		s.unwatched = s.journal.At
	}
	if err := s.resumeVoid(); err != nil {
		return nil, err
	}
	doc, err := study.ReadDocument(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, study.Refuse("%s is missing; bring it back: git restore --source %s -- %s",
			study.DocumentFile, s.journal.Tip, textfile.ShellWord(filepath.Join(s.dir, study.DocumentFile)))
	}
	if err != nil {
		return nil, err
	}
	flags := s.journal.Flags.With(s.Flags, doc)
	if err = s.configure(doc, flags, status.Commit, s.journal.State); err == nil && s.undo != nil {
		err = s.refuseUnclean(status)
	}
	return flags, err
}

func (s *session) enter(prefix string) {
	s.prefix, s.dir = prefix, filepath.Join(s.repo.Root, prefix)
}

// arrangement is all that follows from the settings.
type arrangement struct {
	doc      study.Document
	config   Config
	scope    study.Scope
	proposer Proposer
	executor Executor
}

// configure settles the arrangement.
func (s *session) configure(doc study.Document, flags study.Overrides, head string, state *study.State) (err error) {
	before := s.config
	if s.config, err = study.LoadConfig(s.dir, doc, flags); err != nil {
		return err
	}
	if err := capture.MarkModelKeys(study.KeyVariables(s.config)); err != nil {
		return err
	}
	s.doc, s.settings.notes, s.secrets = doc, doc.Prose, append(capture.Secrets(os.Environ()), s.config.NotifyURLs...)
	if err := s.refusePastUntil(); err != nil {
		return err
	}
	if s.config.Primary.Name == "" && (s.Choose == nil || len(state.Rows) > 0) {
		return study.Refuse("primary_metric is not set; give %s the lines `primary_metric: ms` and `metric_direction: lower_is_better`, or pass --metrics ms:lower", study.DocumentFile)
	}
	files, err := s.repo.Files(head)
	if err != nil {
		return err
	}
	if s.scope, err = study.NewScope(s.config, s.prefix, files); err != nil {
		return err
	}
	if len(state.Rows) == 0 {
		files = append(files, s.untrackedTargets(files)...)
	}
	if err := s.checkPaths(before, files, len(state.Rows) == 0); err != nil {
		return err
	}
	editable, err := s.scope.Editable(files)
	if err != nil {
		return err
	}
	if s.inWorktree() && len(s.config.Link) > 0 { // an evaluator may read what is linked
		if _, _, err := s.furnish(); err != nil {
			return err
		}
	}
	s.proposer, s.executor, err = s.Connect(Setup{
		Config: s.config, Dir: s.dir, Root: s.repo.Root, Home: s.home(), Files: editable, Spent: state.Usage, Hold: s.lock.Children,
		NoDrafts: s.purpose.looksBack(), InitOnly: s.purpose == forSetUp || s.purpose == forValidation,
	})
	if evaluator, is := s.executor.(Evaluator); is && err == nil {
		s.scope.Hide(evaluator.Hidden())
		if parts := evaluator.Parts(); len(parts) > 0 && len(s.config.Secondary) == 0 {
			s.config.Mode, s.config.Secondary = metrics.PrimarySecondary, parts
		}
	}
	return err
}

// checkPaths looks for typos in the lists of paths that are new or have changed.
func (s *session) checkPaths(before Config, files []string, isNew bool) error {
	if !slices.Equal(before.OffLimits, s.config.OffLimits) || !slices.Equal(before.Hidden, s.config.Hidden) {
		for _, fault := range s.scope.Misspelt() {
			s.notice("Warning: %s", fault)
		}
	}
	if isNew || before.Target != nil && !slices.Equal(before.Target, s.config.Target) {
		return s.scope.Unmatched(files)
	}
	return nil
}

// untrackedTargets lists the files that the target names exactly and git lacks.
func (s *session) untrackedTargets(tracked []string) []string {
	var names []string
	for _, name := range s.scope.Named() {
		info, err := os.Lstat(filepath.Join(s.repo.Root, name))
		if err == nil && info.Mode().IsRegular() && !slices.Contains(tracked, name) && s.scope.Check(name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// begin journals the session.
func (s *session) begin(flags study.Overrides) error {
	if err := s.recall(); err != nil {
		return err
	}
	plan := study.Plan{
		Objective: s.config.Objective, Primary: s.config.Primary, Secondary: s.config.Secondary, Yardstick: s.yardstick(),
		MaxExperiments: s.config.MaxExperiments, MaxSeconds: s.config.MaxTime.Seconds(), MaxCost: s.config.MaxCost,
	}
	if plan.MaxWorkerSeconds = s.config.MaxWorkerTime.Seconds(); s.pool() != nil {
		plan.Slots, plan.Executor = s.config.Parallel, s.config.Executor
	}
	if err := s.compareYardstick(plan.Yardstick); err != nil {
		return err
	}
	if stop := s.journal.Stop; s.purpose != forExperiments {
		if s.purpose.looksBack() && s.journal.Unmeasured != "" {
			return study.Refuse("the study has no baseline to %s; take one: autoresearch run", s.purpose.verb())
		}
		// A journal that was just rebuilt has had no daemon.
		s.sparesFiles = (s.purpose == forReview || s.purpose == forValidation) && (stop != nil || s.journal.PID == 0)
		s.ending = cmp.Or(s.ending, s.journal.BeforeErrand, &study.Stop{Phase: study.Stopped, Reason: "it is ready to run"})
	}
	session := study.Session{PID: os.Getpid(), Flags: flags, Plan: plan, Until: s.until(), Errand: s.purpose != forExperiments}
	if err := s.record(study.Event{Session: &session}); err != nil {
		return err
	}
	if s.began.IsZero() && s.journal.Refused != "" { // this daemon has read the file as it is
		if err := s.record(study.Event{Refused: new("")}); err != nil {
			return err
		}
	}
	return errors.Join(s.recordSpending(), s.takeDebt(), s.priceEarlierCalls())
}

// rooted turns a path relative to the study's directory into one relative to
// the repository's root.
func (s *session) rooted(name string) string { return path.Join(s.prefix, name) }
