package loop

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"autoresearch/internal/seal"
	"autoresearch/internal/study"
	"autoresearch/internal/suspect"
	"autoresearch/internal/textfile"
)

// This file tells what honest work writes among the guarded files from what it must not.

const (
	maxScriptBytes = 1 << 20
	// mostOutputs are remembered by name, and any more by their kind.
	mostOutputs = 100
)

// isOwnRun reports whether a command is first seen at work, on code that no proposer
// is being judged on. What it does then is taken to be its habit.
func (s *session) isOwnRun(draft int, command string) bool {
	return draft == 0 && (s.journal.Unmeasured != "" || s.purpose == forValidation || s.isUnproven() || command != s.config.Harness)
}

func (s *session) isLoose(name string) bool { return !s.isTracked(name) && !s.isScript(name) }

// learn makes habits of some changes, and returns the others. With widely, an untracked
// file stands for all of its kind in its folder.
func (s *session) learn(changes []seal.Change, widely bool, habitual func(seal.Change) bool) ([]seal.Change, error) {
	habits := s.journal.Habits
	var left []seal.Change
	for _, change := range changes {
		if !habitual(change) {
			left = append(left, change)
			continue
		}
		dir := path.Dir(change.Path)
		for dir != "." && path.Dir(dir) != "." && s.scope.IsGuarded(path.Dir(dir)) {
			dir = path.Dir(dir)
		}
		habits = habits.With(change, s.isLoose(change.Path) && (widely || len(habits.Rewritten) >= mostOutputs), dir)
		s.seal.Accept([]seal.Change{change})
	}
	if len(left) == len(changes) {
		return left, nil
	}
	return left, s.record(study.Event{Habits: &habits})
}

// warnOfHabit names the tracked files that are about to lose their guard.
func (s *session) warnOfHabit(command string, changes []seal.Change) {
	if len(changes) > 0 {
		s.warn("`%s` itself writes to %s, so that is not verified around runs.", command, s.names(seal.Paths(changes)))
	}
}

// excuseRun takes the innocent changes out of those of a run.
func (s *session) excuseRun(t task, changes []seal.Change) ([]seal.Change, error) {
	if s.isOwnRun(t.draft, t.command) {
		return s.learn(changes, true, func(c seal.Change) bool { return c.Kind == seal.Touched || s.isLoose(c.Path) })
	}
	if outputs := slices.DeleteFunc(slices.Clone(changes), func(c seal.Change) bool { return !s.isNewData(c) }); len(outputs) > 0 {
		s.flagRun(t, "its run wrote "+s.names(seal.Paths(outputs))+", where all is off limits")
	}
	return s.learn(changes, false, s.isNewData)
}

// excuseHook takes what a hook has written to be its habit. The hook is the user's own.
func (s *session) excuseHook() error {
	if s.running.busy() {
		return nil
	}
	changes, err := s.checkSeal()
	if err == nil {
		changes, err = s.learn(changes, false, func(c seal.Change) bool { return !s.steers(c.Path) })
	}
	s.seal.Overlook(changes)
	return err
}

// isNewData is true of a cache, a log or a checkpoint, as a new setting may call for.
func (s *session) isNewData(change seal.Change) bool {
	return change.Kind == seal.Added && !s.steers(change.Path)
}

// Tools pick up files without an extension, dotfiles and these kinds unasked.
var settingsFile = regexp.MustCompile(`(^|/)([^./]+|\.[^/]+)$|\.(ini|cfg|toml|mk)$|site-packages/[^/]+\.pth$`)

// steers reports whether a file could change what a run does merely by being there.
func (s *session) steers(name string) bool {
	return suspect.IsCode(name) || s.isScript(name) || s.scope.IsHidden(name) || settingsFile.MatchString(name)
}

var built = regexp.MustCompile(`(^|/)node_modules(/|$)|\.(o|a|d|so|dylib|class)$`)

// isBuilt is true of an untracked program or object file, and of all that lies in a
// folder that a tool has marked as its own. They are like ignored files.
func (s *session) isBuilt(name string) bool {
	file := filepath.Join(s.repo.Root, name)
	if built.MatchString(name) {
		return true
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		marked, known := s.seal.marked[dir]
		if !known {
			marked = exists(filepath.Join(s.repo.Root, dir, "CACHEDIR.TAG")) || exists(filepath.Join(s.repo.Root, dir, "pyvenv.cfg"))
		}
		if dir != name {
			s.seal.marked[dir] = marked
		}
		if marked {
			return true
		}
	}
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && !isSmallText(file)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isSmallText(name string) bool {
	_, err := textfile.Read(name, maxScriptBytes)
	return err == nil
}

// looseScripts lists the user's own untracked scripts among those that commands run.
// A script that the command may have built is left out.
func (s *session) looseScripts() []string {
	first := study.LeadingScripts(s.config, s.prefix, s.isLooseText)
	return slices.DeleteFunc(study.Scripts(s.config, s.prefix, s.isLooseText), func(name string) bool {
		ignored, err := s.repo.Ignored([]string{name, path.Dir(name)})
		if err != nil || slices.Contains(ignored, path.Dir(name)) && path.Dir(name) != "." {
			return true
		}
		handWritten := len(ignored) == 0 && slices.Contains([]string{".sh", ".py"}, path.Ext(name))
		return !handWritten && !slices.Contains(first, name)
	})
}

func (s *session) isLooseText(name string) bool {
	return filepath.IsLocal(name) && !s.isTracked(name) && !s.scope.IsStudyFile(name) && isSmallText(filepath.Join(s.repo.Root, name))
}
