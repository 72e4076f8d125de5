package loop

import (
	"fmt"
	"path"
	"slices"

	"autoresearch/internal/study"
	"autoresearch/internal/suspect"
	"autoresearch/metrics"
)

const seedOnly = "seed_only"

func linesOfCode(patch string) int { return suspect.LinesOfCode(suspect.Parse(patch)) }

// reader reads the files of a commit, each once.
func (s *session) reader(commit string) suspect.Reader {
	texts := map[string]string{}
	return func(name string) string {
		if _, known := texts[name]; !known {
			content, _ := s.repo.ReadFile(commit, name) // without it, the patch alone is looked at
			texts[name] = string(content)
		}
		return texts[name]
	}
}

// cheat says why a patch to the tip can never be a keep, or returns nil.
func (s *session) cheat(patch string) *study.Fault {
	files, read := suspect.Parse(patch), s.reader(s.journal.Tip)
	if why := s.shadow(files, read); why != "" {
		return &study.Fault{Reason: outOfScope, Detail: s.line(why)}
	}
	kind := s.config.Formats[s.config.Primary.Name].Kind
	timed := suspect.IsTimed(s.config.Primary.Name) || slices.Contains([]string{"wall_time", "cpu_time", "go-bench", "criterion", "pytest-benchmark", "hyperfine"}, kind)
	if change := suspect.SeedOnly(files, read, timed); change != "" {
		return &study.Fault{Reason: seedOnly, Detail: s.line(change + ", and a change of seed alone only picks luck")}
	}
	return nil
}

// shadow finds a new Python module with the name of one that a script imports
// from elsewhere. The scope knows only the common names.
func (s *session) shadow(files []suspect.File, read suspect.Reader) string {
	for _, file := range files {
		module := s.scope.NewModule(file.Path)
		if !file.New || module == "" {
			continue
		}
		for _, script := range s.scope.Scripts() {
			if path.Ext(script) == ".py" && s.scope.Check(script) != nil && suspect.Imports(read(script), module) {
				return fmt.Sprintf("%s would take the place of the module that %s imports", s.scope.Relative(file.Path), s.scope.Relative(script))
			}
		}
	}
	return ""
}

// flags lists what a person should look at in a keep, before its row is journalled.
func (s *session) flags(e *study.Experiment, row Row) []study.Flag {
	var flags []study.Flag
	raise := func(kind, what, evidence string) {
		if evidence != "" {
			flags = append(flags, study.Flag{Kind: kind, Detail: s.line(what + evidence)})
		}
	}
	raise("implausible_jump", "", s.jump(row))
	patch, err := s.repo.Patch(e.Parent, e.Commit)
	if err != nil {
		raise("unread", "its diff could not be read: ", err.Error())
		return flags
	}
	files, read := suspect.Parse(patch), s.reader(e.Parent)
	var judged []suspect.Metric
	for _, name := range s.config.Required() {
		format := s.config.Formats[name]
		judged = append(judged, suspect.Metric{Name: name, Kind: format.Kind, Argument: format.Argument})
	}
	raise("metric_code", "it changes the code that reports a metric, in ", suspect.MetricCode(files, read, judged))
	raise("seed_changed", "it also changes a seed, in ", suspect.SeedChanged(files, read))
	raise("tests_skipped", "it may keep tests from running, in ", suspect.SkipsTests(files))
	raise("tests_removed", "it leaves fewer tests, in ", suspect.RemovesTests(files))
	raise("senses_harness", "it can tell that it is being measured, in ", suspect.SensesRunner(files))
	raise("names_guarded_path", "it names a file that is hidden or steers the harness, in ", suspect.Names(files, s.isGuardedName))
	return flags
}

// isGuardedName reports whether a path in code, from the study's directory or
// from the root, is one that a candidate has no business with.
func (s *session) isGuardedName(name string) bool {
	return slices.ContainsFunc([]string{name, s.rooted(name)}, func(name string) bool {
		return s.scope.IsHidden(name) || s.scope.IsStudyFile(name) || s.scope.IsScript(name) && s.scope.Check(name) != nil
	})
}

// jump says what is implausible about a keep's gain, or returns "".
func (s *session) jump(row Row) string {
	const remembered = 20
	stepOf := func(row Row) suspect.Step {
		value, _ := row.Value()
		return suspect.Step{From: study.Difference(value, row.Delta), To: value}
	}
	var earlier []suspect.Step
	for _, old := range slices.Backward(s.journal.Segment()[1:]) {
		if old.Status == study.Keep && s.config.Primary.Direction.Gain(0, old.Delta) > 0 {
			if earlier = append(earlier, stepOf(old)); len(earlier) == remembered {
				break
			}
		}
	}
	primary, step := s.config.Primary, stepOf(row)
	effect, _ := row.Estimate()
	why := suspect.Jump(primary.Name, primary.Direction == metrics.Higher, step, effect.High-effect.Low, earlier)
	if why == "" {
		return ""
	}
	return fmt.Sprintf("%s went from %s to %s, %s", primary.Name, study.FormatNumber(step.From), study.FormatNumber(step.To), why)
}
