package wizard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

const goal = "toy speed"

func tuned(more ...string) map[string]string {
	flags := map[string]string{"proposer": "tune"}
	for i := 0; i < len(more); i += 2 {
		flags[more[i]] = more[i+1]
	}
	return flags
}

func equal(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func refusal(t *testing.T, err error) string {
	t.Helper()
	if _, refused := errors.AsType[*study.ConfigError](err); !refused {
		t.Fatalf("got %v, want a refusal", err)
	}
	return err.Error()
}

func TestAClearGoalNeedsNoTerminal(t *testing.T) {
	s := newScene(t, "unclear")
	t.Setenv("OPENAI_API_KEY", "sk-not-a-real-key")
	s.check(s.run(Options{Goal: goal}))
	c := s.started
	equal(t, []any{c.Objective, c.Tag, c.Target, c.MaxExperiments, c.Proposer + c.Model}, "[toy speed speed [src/] 30 ]")
	has(t, s.document(), "## Objective\n\nToy speed.", "## Advice\n\n- Wind it up.")
	equal(t, s.files[study.HarnessFile]+s.files[study.ChecksFile], "measure\ncheck\n")
}

func TestAnUnclearGoalListsACommandForEachCandidate(t *testing.T) {
	s := newScene(t)
	has(t, refusal(t, s.run(Options{Goal: "be better"})), "COMMAND --template speed\n", "COMMAND --template size\n")
	has(t, refusal(t, s.run(Options{Template: "sped"})), "does not fit", "COMMAND --template speed\n")
	has(t, refusal(t, s.run(Options{Manual: true})), "needs a terminal")
	equal(t, s.starts, "0")
	s.check(s.run(Options{Goal: "be better", Template: "size"}))
	equal(t, []any{s.started.Objective, s.started.Primary.Name}, "[be better kb]")
}

func TestOnlyWhatIsOpenIsAskedAndThreeThingsAtMost(t *testing.T) {
	const objective, budget, scope, proposer, confirm = "What should get better?", "How long should it go on?",
		"Which files may be changed?", "What should draft the changes?", "The study is valid. Start it?"
	for name, c := range map[string]struct {
		opts    Options
		answers []string
		titles  []string
		want    string
	}{
		"all open":   {Options{}, []string{"", "src/|lib/", "A search", ""}, []string{objective, scope, proposer, confirm}, "[[src/ lib/] 30 0s tune]"},
		"clear goal": {Options{Goal: goal}, []string{"8 hours", "lib/", "A search", ""}, []string{budget, scope, proposer, confirm}, "[[lib/] -1 8h0m0s tune]"},
		"defaults":   {Options{Flags: tuned()}, []string{"", "", "", ""}, []string{objective, budget, scope, confirm}, "[[src/] 30 0s tune]"},
		"all flags": {
			Options{Template: "speed", Flags: tuned("target", "lib/", "budget_max_experiments", "7")}, []string{""}, []string{confirm}, "[[lib/] 7 0s tune]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "unclear")
			c.opts.Tunable = func(string, []string) (int, bool) { return 2, false }
			s.check(s.run(c.opts, c.answers...))
			equal(t, s.titles, fmt.Sprint(c.titles))
			equal(t, []any{s.started.Target, s.started.MaxExperiments, s.started.MaxTime, s.started.Proposer}, c.want)
		})
	}
}

func TestAScopeThatNothingSuggestsIsTypedAndAnOpenMetricCountsAsAQuestion(t *testing.T) {
	s := newScene(t)
	s.write(filepath.Join(s.config, "autoresearch", "templates", "bare", "template.yaml"),
		"title: T\nwords: [bare]\ndetect: [{file: toy.txt}]\nfront_matter: 'eval_harness: make'\n")
	s.found = []metrics.Found{{Name: "loss"}, {Name: "ms"}}
	s.check(s.run(Options{Goal: "bare"}, "Target=lib/", "A command", "Command=draft", "ms", "Start"))
	equal(t, []any{s.started.Target, s.started.Primary.Name}, "[[lib/] ms]")
}

func TestTheObjectivesPreviewShowsTheConfig(t *testing.T) {
	s := newScene(t)
	s.check(s.run(Options{Flags: tuned("budget_max_experiments", "7")}, "Make the toy smaller", ""))
	has(t, s.screen.String(), "src/ (2 files)", "ms, lower is better", "./autoresearch.checks.sh", "7 experiments", "lib/ (1 file)")
	equal(t, s.started.Objective, "Make the toy smaller")
}

func TestAModelIsUsedOnlyOnceItIsNamed(t *testing.T) {
	s := newScene(t)
	t.Setenv("OPENAI_API_KEY", "sk-not-a-real-key")
	s.check(s.run(Options{Goal: goal, InitOnly: true}, "", "", "", "Decide later", ""))
	equal(t, s.started.Proposer, "")
	has(t, s.screen.String(), "OPENAI_API_KEY is set", "!A search")
	s.check(s.run(Options{Goal: goal}, "", "A language model", "Model=small", ""))
	has(t, s.document(), "proposer: llm", "model: small", "!sk-not")
}

func TestTheSummaryNamesTheDefaultProposer(t *testing.T) {
	s := newScene(t)
	s.check(s.run(Options{Goal: goal, Tunable: func(string, []string) (int, bool) { return 2, true }}))
	has(t, s.notices, "Proposer    tune")
}

func TestLeavingAnyQuestionStartsNothing(t *testing.T) {
	answers := []string{"", "", "A command", "Command=mine", "Adjust", "", "Manual", "", "", "", "Start"}
	s := newScene(t, "unclear")
	for i := range answers {
		if err := s.run(Options{}, append(answers[:i:i], ctrlC)...); !errors.Is(err, ErrInterrupted) || s.started.Tag != "" {
			t.Errorf("leaving at question %d gives %v and the study %q", i+1, err, s.started.Tag)
		}
	}
	s.check(s.run(Options{}, answers...))
}

func TestTheUsersValuesKeepTheTemplatesOutOfTheFile(t *testing.T) {
	s := newScene(t)
	s.write(filepath.Join(s.config, "autoresearch", "config.yaml"), "time_budget: 9m\n")
	t.Setenv("AUTORESEARCH_THRESHOLD", "5")
	s.check(s.run(Options{Goal: goal, Flags: tuned("budget_max_hours", "8h", "target", "lib/", "checks_script", "make test")}))
	has(t, s.document(), "!time_budget", "!threshold", "!budget_max_experiments", "budget_max_hours: 8h", "target: lib/", "!src/")
	equal(t, []any{s.started.TimeLimit, s.started.Threshold.Value, s.started.Checks}, "[9m0s 5 make test]")
}

func TestWhatDependsOnAReplacedValueGoesWithIt(t *testing.T) {
	s := newScene(t)
	s.check(s.run(Options{Goal: goal, Flags: tuned("primary_metric", "mem", "metric_direction", "lower", "secondary_metrics", "")}))
	has(t, s.document(), "!metric_mode", "!threshold", "\nlimits", "\nprofile_command")

	s.found = []metrics.Found{{Name: "latency"}}
	s.check(s.run(Options{Goal: goal, Flags: tuned("eval_harness", "make bench")}))
	has(t, s.document(), "!\nlimits", "!secondary_metrics", "!profile_command")
	equal(t, []any{s.started.Primary.Name, len(s.files)}, "[latency 2]")
}

func TestTheUsersScriptsAreNotWrittenOver(t *testing.T) {
	s := newScene(t, study.HarnessFile, study.ChecksFile)
	s.found = []metrics.Found{{Name: "latency"}}
	s.check(s.run(Options{Goal: goal}))
	equal(t, []any{len(s.files), s.started.Harness, s.started.Checks}, "[1 bash ./autoresearch.sh bash ./autoresearch.checks.sh]")
}

func TestSensitiveFilesStayOffLimits(t *testing.T) {
	s := newScene(t, "src/credentials.json")
	s.check(s.run(Options{Goal: goal, Flags: tuned("off_limits", "src/b.c")}))
	equal(t, s.started.OffLimits, "[src/b.c src/credentials.json]")
}

func TestAdjustValidatesAgainOnlyAfterAChange(t *testing.T) {
	s := newScene(t)
	s.check(s.run(Options{Goal: goal, Flags: tuned()}, "", "Adjust", "", "Adjust", "Budget=5, 2h|Target=lib/", "Start"))
	has(t, s.screen.String(), "Metrics=ms:lower, mem:lower\n", "Checks=./autoresearch.checks.sh\n", "Budget=30\n")
	c := s.started
	equal(t, []any{s.starts, c.Target, c.MaxExperiments, c.MaxTime, c.Mode, len(s.files)}, "[2 [lib/] 5 2h0m0s primary_secondary 3]")
}

func TestFailingChecksCanBeDropped(t *testing.T) {
	s := newScene(t)
	s.warnings = []string{"the checks exited 1 on the baseline"}
	s.check(s.run(Options{Goal: goal, Flags: tuned()}, "", "Drop the checks", "Start"))
	equal(t, []any{s.started.Checks, len(s.files)}, "[ 2]")
}

func TestAFailedValidationCanBeMended(t *testing.T) {
	s, failure := newScene(t), errors.New("the harness exited 3")
	s.failures = []error{failure, failure, failure}
	if err := s.run(Options{Goal: goal, Flags: tuned()}, "", "Give up"); !errors.Is(err, failure) {
		t.Errorf("giving up returns %v", err)
	}
	s.found = []metrics.Found{{Name: "loss"}, {Name: "ms"}}
	s.check(s.run(Options{Goal: goal, Flags: tuned()}, "", "Try again", "Adjust", "Harness=make bench", "Start"))
	has(t, s.notices, "exited 3")
	equal(t, []any{s.started.Harness, s.started.Primary.Name}, "[make bench ms]")
}

func TestAFailedStudysFilesCanBeKeptForMending(t *testing.T) {
	s := newScene(t)
	s.failures = []error{errors.New("the harness exited 3")}
	s.check(s.run(Options{Goal: goal, Flags: tuned()}, "", "Write the files"))
	script, err := os.ReadFile(filepath.Join(s.dir, study.HarnessFile))
	s.check(err)
	equal(t, []any{s.starts, string(script)}, "[1 measure\n]")
	has(t, s.notices, "Wrote ", study.DocumentFile, " validate\n")
}

func TestTheManualFormSetsEveryKey(t *testing.T) {
	s := newScene(t)
	s.check(s.run(Options{Manual: true}, "Objective=Go: faster|Target=src/, lib/|Harness=make bench|Metrics=ms:lower, hits:higher|"+
		"Mode=weighted|Weights=ms:3, hits:1|Threshold=1%|Checks=make test|Checks' limit=9s|Off limits=src/b.c|Constraints=No cgo, no asm|"+
		"Budget=4|Run's limit=1m|Checkpoint=5|Tag=mine", "A command", "Command=draft", "Start"))
	doc, err := study.ParseDocument(s.document())
	s.check(err)
	c, err := study.LoadConfig(s.dir, doc, nil)
	s.check(err)
	equal(t, []any{
		c.Objective, c.Target, c.Harness, c.Secondary, c.Weights, c.Threshold.Relative, c.Checks, c.ChecksTimeout, c.OffLimits,
		len(c.Constraints), c.MaxExperiments, c.TimeLimit, c.Checkpoint > 0, c.Tag, c.ProposerCommand,
	}, "[Go: faster [src/ lib/] make bench [{hits higher_is_better}] map[hits:1 ms:3] true make test 9s [src/b.c] 1 4 1m0s true mine draft]")
	has(t, s.notices, "Mode        weighted\n", "Checkpoint  at each 5% of gain\n")
}

func TestAFormRefusesABadValueInItsOwnTerms(t *testing.T) {
	for key, value := range map[string]string{budgetSetting: "5, soon", metricsSetting: "ms", "time_budget": "long", "tag": "a b"} {
		_, err := answer(key, value)
		has(t, fmt.Sprint(err), `"`, "!--", "!command line")
	}
}

func TestAStudyThatExistsIsResumedAndNotReplaced(t *testing.T) {
	s := newScene(t)
	s.check(s.run(Options{Goal: goal}))
	for name, text := range s.files {
		s.write(filepath.Join(s.dir, name), text)
	}
	s.check(s.run(Options{Goal: "Toy  speed"}, "A command", "Command=draft"))
	equal(t, []any{len(s.files), s.started.ProposerCommand}, "[0 draft]")
	has(t, refusal(t, s.run(Options{Goal: "toy size"})), "a study here already: toy speed")
	refusal(t, s.run(Options{Template: "size"}))
}

func TestATakenTagIsNumbered(t *testing.T) {
	s := newScene(t)
	s.git("branch", "autoresearch/speed")
	s.check(s.run(Options{Goal: goal}))
	equal(t, s.started.Tag, "speed-2")
}

func TestANestedProjectTakesPathsFromAbove(t *testing.T) {
	s := newScene(t, "web/package.json", "web/toy.txt", "web/src/d.c", "web/app/e.c")
	s.check(s.run(Options{Template: "speed:web", Flags: tuned("target", "web/app/")}))
	equal(t, s.started.Target, "[app/]")
	has(t, s.notices, "lives in web")
}
