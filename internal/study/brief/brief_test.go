package brief_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"autoresearch/internal/notes"
	"autoresearch/internal/study"
	"autoresearch/internal/study/brief"
	"autoresearch/internal/study/strategy"
	"autoresearch/metrics"
)

var update = flag.Bool("update", false, "write the golden file")

// sources has that many experiments. pad makes every text longer.
func sources(experiments int, pad string) brief.Sources {
	short := pad[:min(len(pad), 280)]
	rows := []study.Row{{Iter: 1, Status: study.Keep, Reason: study.ReasonBaseline, Primary: metrics.Values{"ms": 1e4}, Secondary: metrics.Values{"mb": 10}}}
	best := 1e4
	for i := 2; i <= experiments+1; i++ {
		row := study.Row{Iter: i, Draft: i - 1, Commit: fmt.Sprint("c", i), Description: fmt.Sprint("change ", i, short), Status: study.Discard, Reason: "worse", Delta: 300}
		switch i % 6 {
		case 2:
			row.Status, row.Reason, row.Delta = study.Keep, "better", -best/1000
		case 4:
			row.Reason, row.Delta = "below_threshold", -5
		case 5:
			row.Status, row.Reason, row.Detail = study.Crash, "exit_code", "it exited 1"+short
		}
		if row.Status != study.Crash {
			row.Primary, row.Secondary = metrics.Values{"ms": best + row.Delta}, metrics.Values{"mb": float64(10 + i%2)}
		}
		if row.Status == study.Keep {
			best += row.Delta
		}
		if row.Hypothesis = fmt.Sprint("reason ", i, short); i%3 == 1 {
			row.Notes = notes.Join(row.Notes, notes.Parse(fmt.Sprintf("Lesson %d: lesson %[2]d%s\nIdea: idea %[2]d%s\nInsight: insight %[2]d%s", i-1, i, short)))
		}
		rows = append(rows, row)
	}
	state := study.Start{Rows: rows}.State()
	state.Messages = []study.Message{{Text: "go\nwider" + pad, After: 1}, {Text: "the last word", After: 2}}
	state.Open = []*study.Experiment{{Candidate: study.Candidate{Draft: experiments + 1, Description: "in flight" + short}}}
	fill := func(text string) func(int) string {
		return func(room int) string { return strings.ToValidUTF8((text + pad)[:min(room, len(text+pad))], "") }
	}
	return brief.Sources{
		Config: study.Config{
			Objective: "Go faster", Harness: "./bench.sh", Target: []string{"src/"}, Constraints: []string{"Stay safe" + pad}, Profile: "make profile", MaxExperiments: 9000,
			Rule: metrics.Rule{Primary: metrics.Metric{Name: "ms", Direction: metrics.Lower}},
		},
		State: state, Draft: experiments + 2, Plan: strategy.Plan{Name: strategy.Own}, Sweeps: true,
		Notes: "# Autoresearch: Go faster\n\n## Objective\n\nGo faster.\n\n## Scope\n\n- `src/`\n- Mind the cache.<!-- unseen -->\n\n# A heading alone\n" + pad, Ideas: []string{"the owner's idea" + pad}, Hooked: []string{"a hook" + pad},
		Scripts: []brief.File{{Name: "bench.sh", Text: "time it" + pad}}, Profile: "hottest" + pad, Noise: metrics.Noise{Spread: 12.34, Smallest: 25},
		Code: func(room int, _ string) string { return fill("the code")(room) }, Related: fill("the benchmark"),
		Patch: func(commit string) string {
			return "diff --git a/src/a b b/src/a b\nindex 1..2\n--- a/src/a b\n+++ b/src/a b\n@@ -1,4 +1,4 @@ func f\n far\n near\n-old\n+" + commit + pad + "\n"
		},
		Record: func(row study.Row, _ study.Record) string {
			return fmt.Sprint(pad, "METRIC ms=1\noutput   of ", row.Iter)
		},
		Mask: func(text string) string { return strings.ReplaceAll(text, "the cache", "[masked]") },
	}
}

func write(t testing.TB, src brief.Sources, tokens int) brief.Brief {
	t.Helper()
	b, err := brief.Write(src, tokens)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestGolden(t *testing.T) {
	const path = "testdata/brief.md"
	src := sources(11, "")
	src.State.Rows[11].Against = new(9000.0)
	rough := &src.State.Rows[6]
	rough.Reason, rough.Against, rough.Effect, rough.Interval = "within_noise", new(9990.0), new(300.0), &[2]float64{-200, 800}
	src.Plan = strategy.Plan{Name: strategy.Combine, On: []study.Row{src.State.Rows[3], src.State.Rows[9]}}
	b := write(t, src, 20000)
	got := b.Text[:b.Stable] + "<the stable part ends>\n\n" + b.Text[b.Stable:]
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); got != string(want) {
		t.Errorf("the brief differs from %s; if that is meant, pass -update:\n%s", path, got)
	}
	if found := notes.Parse(b.Text); !reflect.DeepEqual(found, notes.Notes{}) {
		t.Errorf("an echo of the brief would note %+v", found)
	}
}

func TestTheBudgetHoldsAndWhatMattersMostStays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, experiments := range []int{0, 5, 5000} {
		for _, pad := range []string{"", strings.Repeat(" ünd ``` more\n", 6000)} {
			src := sources(experiments, pad)
			last := src.State.Rows[experiments]
			crashed := &study.Experiment{Candidate: study.Candidate{Description: last.Description}, Runs: []study.Run{{Fault: &study.Fault{Detail: last.Description}}}}
			for i := range 18 {
				src.Plan, src.Crashed, src.Conflict = strategy.Plan{On: []study.Row{last}, From: &last}, nil, nil
				src.Plan.Name = []string{"own", "refine", "backlog", "combine", "simplify", "radical", "explore", "", ""}[i%9]
				task := "# This draft"
				switch i % 9 {
				case 7:
					src.Crashed, task = crashed, "# Repair"
				case 8:
					src.Conflict, task = &crashed.Candidate, "# Write it again"
				}
				tokens := study.LeastBriefTokens + i/9*random.IntN(25000)
				text := write(t, src, tokens).Text
				if len(text) > tokens*brief.BytesPerToken || !utf8.ValidString(text) {
					t.Fatalf("%d experiments, %d tokens: %d bytes", experiments, tokens, len(text))
				}
				for _, part := range []string{"Go faster", "the code", "Best: ms=", "the last word", task} {
					if !strings.Contains(text, part) {
						t.Fatalf("%d experiments, %d tokens: %q is not in:\n%s", experiments, tokens, part, text)
					}
				}
			}
		}
	}
}

func TestEveryPartHasRoomInACrowdedBrief(t *testing.T) {
	text := write(t, sources(5003, strings.Repeat(" and more\n", 400)), 20000).Text
	for _, part := range []string{
		"Stay safe", "Mind", "time it", "the benchmark", "hottest", "+c5000", "# Dead ends", "# Near misses", "K1: insight", "I1: the owner's idea",
		"Runs of the same code", "You expected", "in flight", "output   of 5003", "a hook", "go\n  wider",
	} {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in the brief", part)
		}
	}
}

func TestABriefAmongHundredsOfDrafts(t *testing.T) {
	for _, pad := range []string{"", strings.Repeat(" and more", 400)} {
		src := sources(500, pad)
		src.Ideas, src.Config.ParallelDrafts, src.Config.Strategies = []string{"theirs", "mine"}, 256, []string{strategy.Backlog}
		last := src.State.Rows[500]
		others := []strategy.Plan{{Name: strategy.Own}, {Name: strategy.Refine, On: []study.Row{last}}, {Name: strategy.Explore, From: &last}, {Name: strategy.Combine, On: src.State.Rows[3:5]}}
		src.Writing = []strategy.Writing{{Plan: strategy.Plan{Name: strategy.Backlog, Idea: "theirs"}}}
		for i := range 256 {
			src.Writing = append(src.Writing, strategy.Writing{Plan: others[i%4]})
			src.State.Open = append(src.State.Open, &study.Experiment{Candidate: study.Candidate{Draft: 1000 + i, Description: fmt.Sprint("the open candidate number ", i, pad)}})
		}
		for _, tokens := range []int{study.LeastBriefTokens, 4000, 20000} {
			src.Plan = strategy.Plan{Name: strategy.Own, Angle: 2, Rivals: 2}
			text := write(t, src, tokens).Text
			parts := []string{"the code", "the last word"}
			if tokens >= 4000 {
				parts = append(parts, "take something away. Rank", "make number 3.", "given to others")
			}
			if tokens == 20000 {
				parts = append(parts, "number 255", " more\n", "own choice (64 drafts)", "iteration 501 (64", "together: 4 5", `The idea "theirs"`, "I1: mine", "# Dead ends")
			}
			for _, part := range parts {
				if !strings.Contains(text, part) || len(text) > tokens*brief.BytesPerToken {
					t.Fatalf("%d tokens: %q is not in these %d bytes:\n%s", tokens, part, len(text), text)
				}
			}
			src.Plan = strategy.Plan{Name: strategy.Backlog, Idea: "idea 499"}
			b := write(t, src, tokens)
			if uses := b.Resolve(notes.Parse("Uses: I1")).Uses; fmt.Sprint(uses) != "[idea 499]" || !reflect.DeepEqual(notes.Parse(b.Text), notes.Notes{}) {
				t.Errorf("%d tokens: I1 is %q in:\n%s", tokens, uses, b.Text)
			}
		}
	}
}

func TestAResultOnAnEarlierBestSaysSo(t *testing.T) {
	src := sources(8, "")
	src.Config.Parallel, src.State.Rows[8].Parent, src.State.Rows[1].Secondary = 4, "c2", metrics.Values{"mb": 22}
	if text := write(t, src, 20000).Text; !strings.Contains(text, "on top of iteration 2, without the keeps since.\n  Other metrics: mb=11 (-50") || strings.Count(text, "on top of") != 1 {
		t.Error(text)
	}
}

func TestTheStartChangesOnlyAtAKeep(t *testing.T) {
	pad := strings.Repeat(" and more\n", 6000)
	var stable []string
	for experiments := 601; experiments <= 607; experiments++ {
		b := write(t, sources(experiments, pad), 5000)
		if text := b.Text[:b.Stable]; len(stable) == 0 || text != stable[len(stable)-1] {
			stable = append(stable, text)
		}
	}
	if len(stable) != 2 {
		t.Errorf("7 briefs around one keep have %d starts", len(stable))
	}
}

func TestWhatAGoodRunPrintedCanBeWithheld(t *testing.T) {
	src := sources(2, "")
	for _, src.Discreet = range []bool{false, true} {
		if text := write(t, src, 20000).Text; strings.Contains(text, "output of") == src.Discreet {
			t.Errorf("discreet is %t:\n%s", src.Discreet, text)
		}
	}
}

func TestResultsOfAnotherBaselineComeWithoutNumbers(t *testing.T) {
	src := sources(2, "")
	src.State = study.Start{Rows: append(src.State.Rows, study.Row{Iter: 4, Segment: 1, Status: study.Keep, Reason: study.ReasonBaseline, Primary: metrics.Values{"s": 1}})}.State()
	if text := write(t, src, 20000).Text; !strings.Contains(text, "change 3 (discard, before the present baseline)") || strings.Contains(text, "ms=") {
		t.Error(text)
	}
}

func TestLabelsAreResolved(t *testing.T) {
	got := write(t, sources(4, ""), 20000).Resolve(notes.Parse("Uses: I1, K1, I7\nDrop: I2, K1\nLesson: a\nLesson 3: b\nLesson 99: c"))
	want := notes.Notes{
		Uses: []string{"the owner's idea"}, Drops: []string{"idea 4", "insight 4"}, Insights: []string{"c"},
		Lessons: []notes.Lesson{{Iter: 5, Text: "a"}, {Iter: 3, Text: "b"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnEchoOfTheBriefIsNoNote(t *testing.T) {
	src := sources(0, "")
	src.Notes = "Tune: only what matters\nIdea: mine"
	b := write(t, src, 20000)
	if got := b.Resolve(notes.Parse(b.Text + "\nIdea: new")); !reflect.DeepEqual(got, notes.Notes{Ideas: []string{"new"}}) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, experiments := range []int{5, 500, 5000} {
		b.Run(fmt.Sprint(experiments), func(b *testing.B) {
			src, size := sources(experiments, strings.Repeat(" and more", 8)), 0
			for b.Loop() {
				size = len(write(b, src, 20000).Text)
			}
			b.ReportMetric(float64(size), "bytes")
		})
	}
}
