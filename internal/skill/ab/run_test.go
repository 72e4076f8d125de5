package ab

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autoresearch/internal/llm"
	"autoresearch/internal/llm/llmtest"
	"autoresearch/internal/skill/ask"
)

var update = flag.Bool("update", false, "write the golden files")

type script = func(llmtest.Request) llmtest.Reply

// writer follows the skill that it is given.
func writer(r llmtest.Request) llmtest.Reply {
	if strings.Contains(r.System, "Be exact") {
		return llmtest.Text("# Result\n\nIt is 42, for " + r.Last())
	}
	return llmtest.Text("Perhaps it could be something, for " + r.Last())
}

func choose(better string) llmtest.Reply {
	ofFirst, ofSecond := "A figure.", "Caution."
	if better == "second" {
		ofFirst, ofSecond = ofSecond, ofFirst
	}
	return llmtest.Text(`{"first_advantage": "` + ofFirst + `", "second_advantage": "` + ofSecond + `", "reason": "It gives\nthe number.", "better": "` + better + `"}`)
}

// fair prefers the answer that has the number.
func fair(r llmtest.Request) llmtest.Reply {
	one, other, _ := strings.Cut(r.Last(), "The second answer:")
	switch inOne := strings.Contains(one, "It is 42"); {
	case inOne == strings.Contains(other, "It is 42"):
		return choose("tie")
	case inOne:
		return choose("First")
	}
	return choose("second")
}

// models make a new panel for each comparison, with one server and one cache.
type models struct {
	*llmtest.Server
	cache *ask.Cache
}

func serve(t *testing.T, subject, judge script) models {
	t.Helper()
	return models{llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		return map[string]script{"subject": subject, "judge": judge}[r.Model](r)
	}), ask.OpenCache(t.TempDir(), 1<<20)}
}

const saved = regression + "/ab-test-20260102-030405"

func (m models) panel(t *testing.T, limit int) *ask.Panel {
	t.Helper()
	panel, err := ask.Models{Subject: "subject", Judge: "judge", Limit: limit, Endpoint: llm.Options{BaseURL: m.URL}}.Panel()
	must(t, err)
	panel.Cache = m.cache
	return panel
}

func (m models) compare(t *testing.T, o Options, limit int) (Result, error) {
	t.Helper()
	return planned(t, o).Run(t.Context(), m.panel(t, limit), time.Date(2026, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3600)))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func savedAnswers() []string {
	paths, _ := filepath.Glob(saved + "/*/input-*-run-*.md")
	return paths
}

func TestABetterVersionWinsAtFiveInputs(t *testing.T) {
	golden, err := filepath.Abs("testdata/report.golden")
	must(t, err)
	project(t, 5, nil)
	m := serve(t, writer, fair)
	result, err := m.compare(t, options(proposed, 3), 4)
	must(t, err)
	if *update {
		must(t, os.WriteFile(golden, []byte(result.Report()), 0o666))
	}
	if got := read(t, saved+"/report.md"); got != read(t, golden) || result.Verdict != WinnerB {
		t.Errorf("the report differs from %s:\n%s", golden, got)
	}
	if got := read(t, saved+"/result.json"); !strings.Contains(got, `"timestamp": "2026-01-02T02:04:05Z"`) {
		t.Errorf("the result is not dated in UTC:\n%s", got)
	}
	for name, want := range map[string]string{"version-a/input-1-run-1": "something, for Request 1", "version-b/input-5-run-3": "42, for Request 5", "noise-floor/input-2-run-2": "something, for Request 2"} {
		if got := read(t, saved+"/"+name+".md"); !strings.HasSuffix(got, want+"\n") {
			t.Errorf("%s holds %q", name, got)
		}
	}
	estimate := planned(t, options(proposed, 3)).Estimate(m.panel(t, 1))
	if calls := len(m.Requests()); len(savedAnswers()) != 45 || calls != 105 || estimate["subject"].Calls+estimate["judge"].Calls != calls {
		t.Errorf("%d answers are saved from %d calls, and the estimate was %s", len(savedAnswers()), calls, estimate)
	}
	telling := regexp.MustCompile(`(?i)version|SKILL|proposed|Be exact|Be vague`)
	for _, r := range m.Requests() {
		if r.Model == "judge" && telling.MatchString(r.Body) {
			t.Fatalf("the judge is not blind:\n%s", r.Last())
		}
	}

	result, err = m.compare(t, Options{Dir: ".", Skill: "writer", VersionA: proposed, VersionB: current, Runs: 3}, 4)
	must(t, err)
	if result.Verdict != Regression || !strings.HasPrefix(result.Recommendation, "Do not ship") || result.Dir != saved+"-2" {
		t.Errorf("the other way round gives %s in %s: %s", result.Verdict, result.Dir, result.Recommendation)
	}
}

func TestAJudgeThatAlwaysPrefersTheFirstYieldsATie(t *testing.T) {
	project(t, 5, nil)
	result, err := serve(t, writer, func(llmtest.Request) llmtest.Reply { return choose("first") }).compare(t, options(proposed, 2), 4)
	must(t, err)
	for _, want := range []string{"**INCONCLUSIVE**", "TIE on: 5 of 5", "Win rate of B: 50%", "It is a tie", "in 10 of 10 pairs the judge chose the same position"} {
		if !strings.Contains(result.Report(), want) {
			t.Errorf("the report lacks %q:\n%s", want, result.Report())
		}
	}
}

func TestAJudgeThatRamblesIsHeldToTheForm(t *testing.T) {
	project(t, 1, nil)
	result, err := serve(t, writer, func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Body, `"enum":["first","second","tie"]`) {
			return fair(r)
		}
		return llmtest.Text("Both have their merits.")
	}).compare(t, options(proposed, 1), 1)
	if must(t, err); result.ByPair != (Tally{B: 1}) {
		t.Errorf("the pairs are %+v", result.ByPair)
	}
}

func TestTheMetricRuleDoesNotDecide(t *testing.T) {
	project(t, 5, nil)
	result, err := serve(t, writer, func(llmtest.Request) llmtest.Reply { return choose("tie") }).compare(t, options(proposed, 1), 4)
	if must(t, err); result.MetricRule.Verdict != WinnerB || result.Verdict != Inconclusive {
		t.Errorf("the rule gives %s and the verdict is %s", result.MetricRule.Verdict, result.Verdict)
	}
}

func TestEqualTextsAreSampledIndependently(t *testing.T) {
	project(t, 2, files{proposed: header + "Be vague.\n", regression + "/inputs/input-2.md": "Request 1"})
	m := serve(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Text(fmt.Sprint("Sample ", r.Number)) }, fair)
	result, err := m.compare(t, options(proposed, MostRuns), 1)
	must(t, err)
	distinct := map[string]bool{}
	for _, path := range savedAnswers() {
		distinct[read(t, path)] = true
	}
	if len(distinct) != 30 || result.Usage.Cached != 0 {
		t.Errorf("%d of 30 answers are distinct, with %d from the cache", len(distinct), result.Usage.Cached)
	}
	if again, err := m.compare(t, options(proposed, 2), 1); err != nil || again.Usage.Calls != 0 {
		t.Errorf("fewer runs of the same comparison took %d calls (%v)", again.Usage.Calls, err)
	}
}

func TestArmsAreInterleavedAndTakeTurnsToGoFirst(t *testing.T) {
	project(t, 1, nil)
	m := serve(t, writer, fair)
	_, err := m.compare(t, options(proposed, 3), 1)
	must(t, err)
	var order strings.Builder
	for _, r := range m.Requests()[:9] {
		order.WriteString(map[bool]string{false: "A", true: "B"}[strings.Contains(r.System, "Be exact")])
	}
	if order.String() != "ABA"+"BAA"+"AAB" {
		t.Errorf("the order is %s", &order)
	}
}

func TestTheJudgeSeesWhatATaskAsksFor(t *testing.T) {
	project(t, 0, files{evals: `[{"prompt": "Count", "expected_output": "a number", "assertions": ["It is brief"],
		"rubric": {"wit": 7}, "checks": {"contains": "42"}, "files": [{"path": "sheep.csv", "content": "Dolly"}]}]`})
	m := serve(t, writer, fair)
	_, err := m.compare(t, options(proposed, 1), 1)
	must(t, err)
	want := regexp.MustCompile(`(?s)Dolly.*a number.*Perhaps.*It failed this check.*contains 42.*It is 42.*It passed this check.*It is brief.*wit \(weight 7\)`)
	if got := m.Requests()[3].Last(); !want.MatchString(got) {
		t.Errorf("the judge was asked:\n%s", got)
	}
}

func TestAFailureIsNoTieAndLosesNoAnswer(t *testing.T) {
	refusal := llmtest.Error(http.StatusUnauthorized, "no")
	for _, c := range []struct {
		name           string
		from           int
		reply          llmtest.Reply
		answers, later int
		want           string
	}{
		{"the first call", 1, refusal, 0, 14, "input-1.md: run 1 of version-a"},
		{"a later answer", 5, refusal, 4, 10, "input-2.md: run 1 of noise-floor"},
		{"an empty answer", 2, llmtest.Text(" "), 1, 13, "it is empty"},
		{"the judge", 8, refusal, 6, 7, "input-1.md: judging run 1"},
		{"prose", 7, llmtest.Text("The first."), 6, 8, "holds no JSON object"},
		{"a word that is no choice", 14, choose("both"), 6, 1, `"better" is not`},
	} {
		t.Run(c.name, func(t *testing.T) {
			project(t, 2, nil)
			var mended atomic.Bool
			failing := func(otherwise script) script {
				return func(r llmtest.Request) llmtest.Reply {
					if r.Number >= c.from && !mended.Load() {
						return c.reply
					}
					return otherwise(r)
				}
			}
			m := serve(t, failing(writer), failing(fair))
			_, err := m.compare(t, options(proposed, 1), 1)
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), saved) != (c.answers > 0) {
				t.Fatalf("got %v, want an error with %q", err, c.want)
			}
			_, noFolder := os.Stat(saved)
			if _, noReport := os.Stat(saved + "/report.md"); noReport == nil || len(savedAnswers()) != c.answers || (noFolder != nil) != (c.answers == 0) {
				t.Errorf("the folder has %v (%v; the report: %v)", savedAnswers(), noFolder, noReport)
			}
			mended.Store(true)
			if result, err := m.compare(t, options(proposed, 1), 1); err != nil || result.Usage.Calls != c.later {
				t.Errorf("the next try took %d calls, want %d (%v)", result.Usage.Calls, c.later, err)
			}
		})
	}
}

func TestNothingIsPaidForThatCannotBeSaved(t *testing.T) {
	project(t, 0, files{evals: `[{"prompt": "a"}]`, ".claude/regression": "a file"})
	m := serve(t, writer, fair)
	_, err := m.compare(t, options(proposed, 1), 1)
	if refused(t, err, "cannot be saved"); len(m.Requests()) > 0 {
		t.Error("a model was asked")
	}
}

func TestNoKeyReachesAFile(t *testing.T) {
	const key = "sk-not-a-real-key-0123456789"
	t.Setenv("OPENAI_API_KEY", key)
	project(t, 1, files{regression + "/inputs/input-1.md": "My key is " + key})
	_, err := serve(t, writer, func(r llmtest.Request) llmtest.Reply {
		return llmtest.Text(strings.Replace(fair(r).Text, "the number", key, 1))
	}).compare(t, options(proposed, 1), 1)
	must(t, err)
	for _, path := range append(savedAnswers(), saved+"/report.md", saved+"/result.json") {
		if strings.Contains(read(t, path), key) {
			t.Errorf("%s holds the key", path)
		}
	}
}
