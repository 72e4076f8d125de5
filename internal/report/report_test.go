package report

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

var update = flag.Bool("update", false, "write the golden files")

// night has something for every section.
func night(t *testing.T) *Source {
	t.Helper()
	f := newFixture(t)
	f.plan.Secondary = []metrics.Metric{{Name: "kb", Direction: metrics.Lower}}
	f.rows[0].Secondary = metrics.Values{"kb": 100}
	first := study.Row{Status: study.Keep, Reason: "better", Description: "Reuse the buffer", Secondary: metrics.Values{"kb": 104}}
	first.Hypothesis = "Most of the time goes to allocation."
	f.add(first, 190, "parse.go", "size := 64\n")
	f.add(study.Row{Status: study.Discard, Reason: "worse", Description: "Sort first", Secondary: metrics.Values{"kb": 90}}, 231, "sort.go", "sort()\n")
	f.add(study.Row{
		Status: study.Keep, Reason: "better", Description: "Skip the copy", Secondary: metrics.Values{"kb": 120},
		Flags: []study.Flag{{Kind: "metric_code", Detail: "it changes the line that prints ms"}},
	}, 150, "parse.go", "size := 64\nshare := true\n")
	f.add(study.Row{Status: study.Crash, Reason: "timeout", Detail: "the harness ran past its limit", Description: "Try every order"}, 0, "parse.go", "for {}\n")
	f.add(study.Row{Status: study.ChecksFailed, Reason: "exit_code", Detail: "the checks exited 1", Description: "Drop validation"}, 90, "parse.go", "\n")
	f.add(study.Row{Status: study.Discard, Reason: "within_noise", Description: "Unroll the loop"}, 148, "loop.go", "unroll()\n")
	f.skill = &Skill{Deleted: []string{"Never guess."}, Describe: func(id string) string { return "The request of " + id }}
	audit := study.Audit{Baseline: 1, Best: 4, Real: true, Finding: finding(effect(201, -45, 6)), Holdout: new(finding(effect(400, -60, 15)))}
	audit.Effects["kb"] = effect(100, 20, 0)
	audit.Cases = []metrics.CaseChange{{ID: "long", Before: 300, After: 200}, {ID: "empty", Before: 1, After: 2}}
	audit.Holdout.Cases = []metrics.CaseChange{{ID: "unseen", Before: 9, After: 5}}
	return f.source(study.Event{Audit: &audit})
}

const segmented = `{"type":"config","name":"Load faster","metricName":"load","metricUnit":"ms","bestDirection":"lower"}
{"run":1,"commit":"aaaaaaa","metric":80,"status":"keep","description":"baseline"}
{"run":2,"commit":"bbbbbbb","metric":60,"status":"keep","description":"cache"}
{"type":"config","name":"Load large files faster","metricName":"load","metricUnit":"ms","bestDirection":"lower"}
{"run":3,"commit":"ccccccc","metric":0,"status":"crash","description":"no such file"}
{"run":4,"commit":"ddddddd","metric":500,"status":"keep","description":"baseline"}
{"run":5,"commit":"eeeeeee","metric":400,"status":"keep","description":"stream"}
{"run":6,"commit":"fffffff","metric":300,"status":"maybe","description":"map it"}
{"run":7,"commit":"1111111","metric":410,"status":"keep","description":"tidy up"}
`

func TestGolden(t *testing.T) {
	style, script, policy := assets(false)
	bare := strings.NewReplacer(string(style), "", string(script), "", strings.NewReplacer("'", "&#39;", "+", "&#43;").Replace(policy), "")
	for name, source := range map[string]*Source{"study": night(t), "log": logOf(t, segmented)} {
		_, all := forms(t, source)
		for extension, got := range all {
			path, got := filepath.Join("testdata", name+"."+extension), bare.Replace(got)
			if *update {
				must(t, os.WriteFile(path, []byte(got), 0o666))
			}
			want, err := os.ReadFile(path)
			must(t, err)
			if diff := udiff.Unified(path, "output", string(want), got); diff != "" {
				t.Errorf("if this change is meant, run `go test ./internal/report -update`:\n%s", diff)
			}
		}
	}
}

func TestOrderOfSections(t *testing.T) {
	_, all := forms(t, night(t))
	var got []string
	for _, match := range regexp.MustCompile(`<section id="(.+?)"`).FindAllStringSubmatch(all["html"], -1) {
		got = append(got, match[1])
	}
	if want := "lead chart tradeoffs keeps review dead-ends near-misses cost cases deleted experiments"; strings.Join(got, " ") != want {
		t.Errorf("the sections are %v, want %s", got, want)
	}
}

func TestHeadlineClaimsOnlyWhatWasMeasured(t *testing.T) {
	f := newFixture(t)
	if r, _ := forms(t, f.source()); r.Headline.Kind != nothingKept || r.Headline.Effect != nil {
		t.Errorf("a baseline alone has the headline %+v", r.Headline)
	}
	f.add(study.Row{Status: study.Keep}, 180, "parse.go", "a\n")
	f.add(study.Row{Status: study.Keep}, 100, "parse.go", "b\n")
	held := finding(effect(200, -60, 10))
	weighted := study.Finding{Pairs: 10, Effects: map[string]metrics.Effect{"ms": effect(200, -60, 10), metrics.ScoreName: effect(1, 0.01, 0.05)}}
	many := finding(effect(200, -60, 10))
	for i := range 8 {
		name := fmt.Sprint("m", i)
		f.plan.Secondary, many.Effects[name] = append(f.plan.Secondary, metrics.Metric{Name: name, Direction: metrics.Lower}), effect(10, 2, 0)
	}
	for name, c := range map[string]struct {
		audit      *study.Audit
		kind, says string
	}{
		"none":             {nil, unaudited, "Not audited: ms 200 → 100 (-50.0%)"},
		"held":             {&study.Audit{Best: 3, Real: true, Finding: held}, audited, "Audited: ms 200 → 140 (-30.0%, 95%: -35.0% to -25.0%)"},
		"noise":            {&study.Audit{Best: 3, Finding: finding(effect(200, -5, 10))}, noGain, "Nothing beat the noise"},
		"worse":            {&study.Audit{Best: 3, Finding: finding(effect(200, 30, 10))}, noGain, "worse than the baseline"},
		"weighted":         {&study.Audit{Best: 3, Finding: weighted}, noGain, "no gain: " + metrics.ScoreName},
		"failed":           {&study.Audit{Best: 3, Finding: study.Finding{Failure: "the harness exited 3"}}, auditFailed, "exited 3"},
		"stale":            {&study.Audit{Best: 2, Real: true, Finding: held}, staleAudit, "it compared iterations 1 and 2"},
		"flat holdout":     {&study.Audit{Best: 3, Real: true, Finding: held, Holdout: new(finding(effect(90, -1, 4)))}, audited, "The holdout shows no gain"},
		"weighted holdout": {&study.Audit{Best: 3, Finding: weighted, Holdout: new(finding(effect(90, 9, 4)))}, noGain, "The holdout got worse: ms +10.0%"},
		"many metrics":     {&study.Audit{Best: 3, Real: true, Finding: many}, audited, "There is a loss in m7: +20.0%"},
		"losing holdout":   {&study.Audit{Best: 3, Real: true, Finding: held, Holdout: new(finding(effect(90, 9, 4)))}, audited, "The holdout got worse: +10.0%"},
	} {
		if c.audit != nil {
			c.audit.Baseline = 1
		}
		r, all := forms(t, f.source(study.Event{Audit: c.audit}))
		if r.Headline.Kind != c.kind || !strings.Contains(all["txt"], c.says) {
			t.Errorf("%s: want the kind %s and %q; it is %s:\n%s", name, c.kind, c.says, r.Headline.Kind, all["txt"])
		}
		if advised := strings.Contains(all["txt"], "finalize"); advised != (c.kind == audited) {
			t.Errorf("%s: finalize is advised: %t", name, advised)
		}
	}
}

func TestAFasterMachineIsNoGain(t *testing.T) {
	f := newFixture(t)
	f.add(study.Row{Status: study.Keep, Hardware: "fast"}, 90, "parse.go", "a\n")
	f.rows[1].Against, f.rows[1].Effect = new(100.0), new(-10.0)
	if r, _ := forms(t, f.source()); r.Result() != "ms 200 → 180 (-10.0%)" {
		t.Errorf("the result is %s", r.Result())
	}
	f.add(study.Row{Status: study.Keep, Reason: study.ReasonBaseline, Segment: 1}, 180, "parse.go", "b\n")
	if r, _ := forms(t, f.source()); r.Before() != "" {
		t.Errorf("it says: %s", r.Before())
	}
}

func TestTheJSONHasNoDust(t *testing.T) {
	_, all := forms(t, logOf(t, "commit\tms\tstatus\tdescription\naaaaaaa\t0.6\tkeep\tbaseline\nbbbbbbb\t0.4\tkeep\tone\nccccccc\t0.3\tkeep\ttwo\nddddddd\t0.7\tdiscard\tthree\n"))
	if dust := regexp.MustCompile(`.*\d{12}`).FindAllString(all["json"], -1); dust != nil {
		t.Errorf("it has %q", dust)
	}
}

func TestANewBaselineDoesNotHideWhatWentBefore(t *testing.T) {
	lines := strings.SplitAfter(segmented, "\n")
	r, _ := forms(t, logOf(t, strings.Join(lines[:6], "")))
	if r.Headline.Kind != newBaseline || !strings.Contains(r.Before(), "from 80 to 60 (-25.0%, not audited)") {
		t.Errorf("the headline is %+v, after %q", r.Headline, r.Before())
	}
	if best := r.Row(3).Best; best != nil {
		t.Errorf("a row before its segment's baseline has the running best %v", *best)
	}
}

func TestALongLogGivesABoundedReport(t *testing.T) {
	const rows = 5000
	var log strings.Builder
	log.WriteString("commit\tms\tstatus\tdescription\n")
	for i := range rows {
		fmt.Fprintf(&log, "%07x\t%d\t%s\t%d %s\n", i, 2*rows-i, []string{"keep", fmt.Sprint("odd", i), "discard"}[min(i%10, 2)], i, strings.Repeat("word ", 60))
	}
	_, all := forms(t, logOf(t, log.String()))
	if dots := strings.Count(all["html"], ` data-iter="`); dots != rows {
		t.Errorf("the chart has %d dots for %d rows", dots, rows)
	}
	for extension, most := range map[string]int{"txt": 8 << 10, "md": 60 << 10, "html": 3 << 20} {
		if len(all[extension]) > most {
			t.Errorf("the %s has %d bytes, and may have %d", extension, len(all[extension]), most)
		}
	}
}

func TestAnyNumbersStayOnThePlot(t *testing.T) {
	number := rapid.OneOf(rapid.Float64Range(-1.7e308, 1.7e308), rapid.Float64Range(-10, 10), rapid.SampledFrom([]float64{0, 1, 1 + 1e-15, 5e-324, 1e18}))
	broken := regexp.MustCompile(`(?:[xy][12]?|d|width)="[^"]*(?:NaN|Inf)`)
	rapid.Check(t, func(rt *rapid.T) {
		log := "commit\tms\tkb\tstatus\tdescription\n"
		for range rapid.IntRange(1, 8).Draw(rt, "rows") {
			status := rapid.SampledFrom([]string{"keep", "keep", "discard", "crash", "checks_failed", "odd"}).Draw(rt, "status")
			log += fmt.Sprintf("abcdefa\t%e\t%e\t%s\tx\n", number.Draw(rt, "ms"), number.Draw(rt, "kb"), status)
		}
		r, all := forms(t, logOf(t, log, metrics.Metric{Name: "ms", Direction: metrics.Lower}))
		if found := broken.FindString(all["html"]); found != "" {
			rt.Fatalf("the page has %s, from\n%s", found, log)
		}
		for _, p := range append(r.tradeoffs(), r.progress()) {
			if slices.ContainsFunc(p.Dots, func(d dot) bool { return min(d.X, d.Y) < 0 || max(d.X, d.Y) > 100 }) {
				rt.Fatalf("a dot is off the plot: %+v", p.Dots)
			}
		}
	})
}

func TestTheNoiseBandFitsThePlot(t *testing.T) {
	f := newFixture(t)
	f.add(study.Row{Status: study.Discard}, 215, "a", "a")
	r, _ := forms(t, f.source())
	var left, top, right, bottom float64
	_, err := fmt.Sscanf(r.progress().Band, "M%f %fH%fV%fH", &left, &top, &right, &bottom)
	if must(t, err); top <= 0 || bottom >= 100 {
		t.Errorf("the band is cut off: it runs from %v to %v", top, bottom)
	}
}
