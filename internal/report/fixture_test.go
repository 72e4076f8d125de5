package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a study in a real repository, whose hashes are the same on every run.
type fixture struct {
	t     *testing.T
	dir   string
	plan  study.Plan
	rows  []study.Row
	best  study.Row
	skill *Skill
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: t.TempDir(), plan: study.Plan{
		Objective: "Make the parser faster", Primary: metrics.Metric{Name: "ms", Direction: metrics.Lower},
	}}
	f.git("init", "--quiet", "--template=", "--initial-branch=autoresearch/parser")
	f.add(study.Row{Status: study.Keep, Reason: study.ReasonBaseline, Description: "baseline", Samples: []float64{198, 203, 200}}, 200, "parse.go", "size := 1\n")
	return f
}

func (f *fixture) git(args ...string) string {
	f.t.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	git.Dir = f.dir
	git.Env = append(os.Environ(), "GIT_AUTHOR_DATE=2026-03-01T02:00:00Z", "GIT_COMMITTER_DATE=2026-03-01T02:00:00Z")
	out, err := git.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", git, err, out)
	}
	return strings.TrimSpace(string(out))
}

// add commits a file on top of the best, and gives that a row.
func (f *fixture) add(row study.Row, value float64, file, content string) {
	f.t.Helper()
	must(f.t, os.WriteFile(filepath.Join(f.dir, file), []byte(content), 0o644))
	f.git("add", file)
	f.git("commit", "--quiet", "-m", "Change")
	row.Iter, row.Commit, row.Runs, row.WallSeconds = len(f.rows)+1, f.git("rev-parse", "HEAD"), 3, 12
	if row.Status != study.Crash {
		row.Primary = metrics.Values{f.plan.Primary.Name: value}
	}
	if base, has := f.best.Value(); has && row.Primary != nil && row.Reason != study.ReasonBaseline {
		row.Delta = value - base
		row.Against, row.Effect, row.Interval = &base, &row.Delta, &[2]float64{row.Delta - 3, row.Delta + 3}
	}
	if f.rows = append(f.rows, row); row.Status == study.Keep {
		f.best = row
	} else {
		f.git("reset", "--quiet", "--hard", f.best.Commit)
	}
}

func (f *fixture) store() study.Store { return study.StoreOf(filepath.Join(f.dir, ".git"), "parser") }

// source writes the journal, which ends in these events.
func (f *fixture) source(events ...study.Event) *Source {
	f.t.Helper()
	usage := study.Usage{InputTokens: 41000, OutputTokens: 2300, CostUSD: 1.25}
	must(f.t, os.RemoveAll(filepath.Join(f.dir, ".git", "autoresearch")))
	must(f.t, f.store().Create(study.Start{Tag: "parser", Dir: ".", Rows: f.rows, Carried: study.Carried{Plan: f.plan, Usage: usage}}))
	state := f.append(events...)
	state.Began, state.Seconds = time.Date(2026, 3, 1, 2, 0, 0, 0, time.UTC), 754
	stop := cmp.Or(state.Stop, &study.Stop{Phase: study.Finished, Reason: "the budget is spent"})
	repo, err := gitops.Open(f.dir)
	must(f.t, err)
	snapshot := study.Snapshot{State: state, Store: f.store(), Phase: stop.Phase, Reason: stop.Reason}
	return OfStudy(snapshot, repo, func(*study.State) *Skill { return f.skill })
}

func (f *fixture) append(events ...study.Event) *study.State {
	f.t.Helper()
	journal, err := f.store().Open()
	must(f.t, err)
	defer journal.Close()
	for _, event := range events {
		must(f.t, journal.Append(event))
	}
	return journal.State
}

func effect(base, change, doubt float64) metrics.Effect {
	return metrics.Effect{Base: base, Change: change, Low: change - doubt, High: change + doubt}
}

func finding(e metrics.Effect) study.Finding {
	return study.Finding{Pairs: 10, Effects: map[string]metrics.Effect{"ms": e}}
}

// forms returns a source's report, and each form of it by its extension.
func forms(t *testing.T, source *Source) (*Report, map[string]string) {
	t.Helper()
	r, err := source.Report()
	must(t, err)
	var text, markdown bytes.Buffer
	must(t, r.Text(&text))
	must(t, r.Markdown(&markdown))
	data, err := json.MarshalIndent(r, "", "  ")
	must(t, err)
	page, err := source.Page(r)
	must(t, err)
	return r, map[string]string{"txt": text.String(), "md": markdown.String(), "json": string(data) + "\n", "html": string(page)}
}

func logOf(t *testing.T, text string, named ...metrics.Metric) *Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return OfLog(path, named)
}
