package loop

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"autoresearch/internal/seal"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

const (
	// mostLoose bounds the untracked files that are looked at around each run.
	mostLoose = 20000
	// mostDigested bounds those of them that are also compared from one start to the next.
	mostDigested = 200
)

// sealing is the guard on the harness, the checks and what is off limits.
type sealing struct {
	*seal.Seal
	// tracked are the tip's files, sorted, and scripts the untracked ones that a command runs.
	tracked, scripts []string
	// marked has the folders that were looked at for a tool's mark.
	marked map[string]bool
	// intact says that it was found so since the last wait.
	intact bool
	// watched is the run under way, until the seal has been checked after it.
	watched *task
	release func()
}

// makeSeal takes the guarded files as they are now, in a checkout that has just been
// inspected.
func (s *session) makeSeal() error {
	tracked, err := s.repo.Files(s.journal.Tip)
	if err != nil {
		return err
	}
	loose, err := s.repo.Loose()
	if err != nil {
		return err
	}
	s.seal = sealing{tracked: tracked, marked: map[string]bool{}}
	s.seal.scripts = s.looseScripts()
	loose = slices.DeleteFunc(loose, func(name string) bool { return !s.isGuarded(name) })
	tooMany := len(loose) > mostLoose
	if tooMany {
		s.notice("Warning: %d untracked files are off limits, too many to verify around each run. Add their folder to .gitignore, and the other ones are.", len(loose))
		loose = nil
	}
	own := slices.Concat(s.seal.scripts, []string{s.rooted(study.HarnessFile), s.rooted(study.ChecksFile)}, s.dirty)
	s.seal.Seal = seal.New(s.repo.Root, seal.Rules{
		Guarded: s.isGuarded, Ignored: s.repo.Ignored,
		Committed: func(name string) ([]byte, error) { return s.repo.ReadFile(s.journal.At, name) },
	}, tracked, append(own, loose...))
	if tooMany {
		s.seal.Blind()
	}
	return s.compareSealed(append(own, loose[:min(len(loose), mostDigested)]...))
}

func (s *session) isGuarded(name string) bool {
	return slices.Contains(s.seal.scripts, name) || s.scope.IsGuarded(name) && (s.isTracked(name) || s.scope.IsStudyFile(name) || !s.isBuilt(name))
}

func (s *session) isTracked(name string) bool {
	_, found := slices.BinarySearch(s.seal.tracked, name)
	return found
}

func (s *session) isScript(name string) bool {
	return s.scope.IsScript(name) || s.scope.IsStudyFile(name) || slices.Contains(s.seal.scripts, name)
}

// compareSealed journals the guarded files that git cannot vouch for. If they have
// changed since the last time, results are no longer comparable.
func (s *session) compareSealed(names []string) error {
	counts := func(name string) bool {
		return s.isGuarded(name) && !s.journal.Habits.Excuse(seal.Change{Path: name, Kind: seal.Edited}, s.isLoose(name))
	}
	was, is := s.journal.Sealed, map[string]string{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !counts(name) }) {
		if digest, found := digestOf(filepath.Join(s.repo.Root, name)); found || s.isTracked(name) {
			is[name] = digest
		}
	}
	if maps.Equal(was, is) {
		return nil
	}
	either := maps.Clone(is)
	maps.Copy(either, was)
	// An untracked file may only have entered or left the list.
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool {
		listed := was[name] != "" && is[name] != "" || s.isTracked(name) || s.scope.IsStudyFile(name)
		return was[name] == is[name] || !listed || !counts(name)
	})
	// The checks have no part in a result, and autoresearch.sh is in the yardstick.
	if measured := slices.DeleteFunc(slices.Clone(changed), s.scope.IsStudyFile); len(measured) > 0 && s.journal.Unmeasured == "" {
		if err := s.rebaseline(s.names(measured) + " changed"); err != nil {
			return err
		}
	}
	if err := s.record(study.Event{Sealed: &is}); err != nil || s.unwatched == "" || len(changed) == 0 {
		return err
	}
	return &pauseError{
		cause: byGuard, fix: "see that the change is yours",
		why:  fmt.Sprintf("%s changed, and the last daemon was killed while the candidate %.7s was checked out, which may have done that", s.names(changed), s.unwatched),
		note: fmt.Sprintf("This shows it: git diff %.12s -- %s", s.unwatched, textfile.ShellWord(filepath.Join(s.repo.Root, changed[0]))),
	}
}

// digestOf goes by the size of a large file, and by the start of it.
func digestOf(name string) (string, bool) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "absent", false
	}
	hash := sha256.New()
	if file, err := os.Open(name); err == nil {
		defer file.Close()
		_, _ = io.CopyN(hash, file, maxScriptBytes) // most are shorter
	}
	return fmt.Sprintf("%.8x-%d", hash.Sum(nil), info.Size()), true
}

// checkSeal lists the changes that no habit explains.
func (s *session) checkSeal() ([]seal.Change, error) {
	changes, err := s.seal.Check()
	var left []seal.Change
	for _, change := range changes {
		switch one := []seal.Change{change}; {
		case !s.journal.Habits.Excuse(change, s.isLoose(change.Path)):
			left = append(left, change)
		case change.Kind == seal.Touched:
			s.seal.Accept(one)
		default:
			s.seal.Forget(one)
		}
	}
	return left, err
}

// verifyBefore pauses a study whose guarded files have changed since the last run.
func (s *session) verifyBefore() error {
	if err := s.guard(); err != nil || s.seal.intact {
		return err
	}
	changes, err := s.checkSeal()
	if err == nil {
		changes, err = s.learn(changes, false, s.isNewData)
	}
	if err != nil {
		return err
	}
	s.seal.Accept(changes)
	if changes = slices.DeleteFunc(changes, func(change seal.Change) bool { return change.Kind == seal.Touched }); len(changes) > 0 {
		return &pauseError{why: s.names(seal.Paths(changes)) + " changed between two runs, and the results depend on it", fix: "see that the change is yours"}
	}
	return nil
}

// watch begins the watch on a run whose commit is checked out.
func (s *session) watch(t task) error {
	if s.audit != nil || s.lab != nil { // the baseline may have other guarded files than the best
		changes, err := s.seal.Check()
		if err != nil {
			return err
		}
		s.seal.Accept(changes)
	}
	var named []string
	if found := s.findings[t.commit]; found != nil {
		named = slices.DeleteFunc(slices.Clone(found.named), s.isWrittenTo)
	}
	if void := s.journal.Void; void != nil {
		named = append(slices.Clip(named), seal.Paths(void.Changes)...)
	}
	s.seal.watched, s.seal.release, s.seal.intact = &t, s.seal.Cover(named), false
	return nil
}
