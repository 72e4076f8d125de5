package view_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"autoresearch/internal/study"
	"autoresearch/internal/view"
	"autoresearch/metrics"
)

var update = flag.Bool("update", false, "write the golden files")

func golden(t *testing.T, name string, show func(view.Printer)) {
	t.Helper()
	var out bytes.Buffer
	show(view.Printer{Out: &out})
	path := filepath.Join("testdata", name)
	if *update {
		must(t, os.WriteFile(path, out.Bytes(), 0o666))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	if diff := udiff.Unified(path, "output", string(want), out.String()); diff != "" {
		t.Errorf("if this change is meant, run `go test ./internal/view -update`:\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ms(value float64) metrics.Values { return metrics.Values{"ms": value} }

func history() []study.Row {
	rows := []study.Row{
		{Status: study.Keep, Reason: study.ReasonBaseline, Description: "baseline", Primary: ms(200)},
		{Status: study.Keep, Reason: "better", Description: "Reuse the buffer", Primary: ms(190), Delta: -10},
		{Status: study.Discard, Reason: "worse", Description: "Sort first", Primary: ms(231.5), Delta: 41.5},
		{
			Status: study.Keep, Reason: "better", Description: "Skip the copy", Primary: ms(150), Delta: -40,
			Secondary: metrics.Values{"kb": 2048}, Usage: study.Usage{InputTokens: 1200, OutputTokens: 80, CostUSD: 0.0023}, Repairs: 1,
			Flags: []study.Flag{{Kind: "metric_code", Detail: "it changes the line that prints ms"}},
		},
		{Status: study.Crash, Reason: "timeout", Detail: "the harness ran past its limit", Description: "Try every order"},
		{Status: study.ChecksFailed, Reason: "exit_code", Detail: "the checks exited 1", Description: "Drop validation", Primary: ms(90), Delta: -60},
		// A clone's rows come from a file that anyone may have written.
		{Status: study.Discard, Reason: "no_change", Description: "Clear\x1b[2J the screen\nand go on"},
	}
	for i := range rows {
		row := &rows[i]
		row.Iter, row.Draft, row.Runs, row.WallSeconds = i+1, i, 1, 12.5
		row.Commit = string(bytes.Repeat([]byte{'a' + byte(i%6)}, 40))
		row.Timestamp = time.Date(2026, 3, 1, 2, i, 0, 0, time.UTC)
	}
	return rows
}

func snapshot(rows []study.Row, phase study.Phase, reason string) study.Snapshot {
	plan := study.Plan{
		Objective: "Make the parser faster", Primary: metrics.Metric{Name: "ms", Direction: metrics.Lower},
		MaxExperiments: 6, MaxSeconds: 7200,
	}
	start := study.Start{Tag: "parser", Origin: "trunk", Rows: rows, Carried: study.Carried{Plan: plan, Seconds: 754}}
	state := start.State()
	state.PID = 4242
	for _, row := range rows {
		state.Usage = state.Usage.Plus(row.Usage)
	}
	state.Time = time.Date(2026, 3, 1, 2, 10, 0, 0, time.UTC)
	return study.Snapshot{State: state, Phase: phase, Reason: reason, Now: state.Time}
}

func TestRows(t *testing.T) {
	for name, colour := range map[string]bool{"log.txt": false, "log-colour.txt": true} {
		golden(t, name, func(p view.Printer) {
			p.Colour = colour
			for _, row := range history() {
				p.Row(row)
			}
		})
	}
}

func TestCheckpoint(t *testing.T) {
	golden(t, "checkpoint.txt", func(p view.Printer) { p.Checkpoint(snapshot(history()[:4], study.Running, "")) })
}

func TestStatus(t *testing.T) {
	fresh := snapshot(nil, study.Running, "")
	fresh.Plan.MaxExperiments, fresh.Plan.MaxSeconds = study.Unlimited, 0
	measuring := snapshot(history()[:3], study.Running, "")
	measuring.Open = []*study.Experiment{{Candidate: study.Candidate{Draft: 3, Description: "Skip the copy"}}}
	waiting := snapshot(history()[:3], study.Waiting, "HTTP 429")
	waiting.Wait = &study.Wait{Until: time.Date(2026, 3, 1, 2, 30, 0, 0, time.UTC)}
	finished := snapshot(history(), study.Finished, "the budget of 6 experiments is spent")
	dead := snapshot(history()[:2], study.Dead, "the daemon ended without warning")
	measuring.Halting, measuring.Refused = study.Paused, `autoresearch.md, line 4: unknown key "treshold"`
	paused := snapshot(history()[:4], study.Paused, "it was told to pause")
	paused.Live, paused.Messages = true, []study.Message{{Text: "Try attention next", After: 3}}
	paused.Plan.MaxCost, paused.Usage.CostUSD, paused.Usage.EstimatedUSD = 10, 2.5, 0.0312

	golden(t, "status.txt", func(p view.Printer) {
		for _, s := range []study.Snapshot{fresh, measuring, waiting, paused, finished, dead} {
			p.Status(s)
			_, _ = p.Out.Write([]byte("\n"))
		}
	})
	golden(t, "status.json", func(p view.Printer) {
		must(t, p.JSON([]view.Status{view.StatusOf(fresh), view.StatusOf(waiting), view.StatusOf(paused), view.StatusOf(finished)}))
	})
}

func TestSlots(t *testing.T) {
	busy := snapshot(history()[:3], study.Running, "")
	busy.Plan.Slots, busy.Plan.Executor, busy.Plan.MaxWorkerSeconds, busy.WorkerSeconds = 5, "slurm", 36000, 5400
	busy.Open = []*study.Experiment{
		{Candidate: study.Candidate{Draft: 3, Description: "Skip the copy"}}, {Candidate: study.Candidate{Draft: 4, Description: "Clear\x1b[2J the screen"}},
	}
	ago := func(seconds time.Duration) time.Time { return busy.Now.Add(-seconds * time.Second) }
	busy.Jobs = []study.Job{
		{ID: "a", Executor: "slurm", Slot: 3, Kind: "checks", Draft: 3, Ref: "4410", Place: "gpu1", Submitted: ago(90), Started: ago(8)},
		{ID: "b", Executor: "slurm", Slot: 0, Kind: "run", Draft: 4, Ref: "4411", Reason: "Resources", Submitted: ago(600)},
		{ID: "c", Executor: "slurm", Slot: 1, Kind: "run", Ref: "4412", Place: "gpu2", Submitted: ago(5), Started: ago(2)},
		{ID: "d", Executor: "slurm", Slot: 4, Kind: "run", Draft: 2, Ref: "4409", Submitted: ago(20), Started: ago(12), Over: true},
	}
	dead := busy
	dead.Phase, dead.Reason, dead.Now = study.Dead, "the daemon ended without warning", busy.Now.Add(8*time.Hour)
	golden(t, "slots.txt", func(p view.Printer) { p.Status(busy); p.Status(dead) })
	golden(t, "slots.json", func(p view.Printer) { must(t, p.JSON(view.StatusOf(busy))) })
}

func TestSummary(t *testing.T) {
	rising := snapshot([]study.Row{
		{Iter: 1, Status: study.Keep, Reason: study.ReasonBaseline, Primary: metrics.Values{"score": 0}},
		{Iter: 2, Status: study.Keep, Description: "Small step", Primary: metrics.Values{"score": 1}, Delta: 1},
		{Iter: 3, Status: study.Keep, Description: "Large step", Primary: metrics.Values{"score": 4}, Delta: 3},
	}, study.Finished, "the proposer has nothing left to try")
	rising.Plan.Primary = metrics.Metric{Name: "score", Direction: metrics.Higher}
	for name, s := range map[string]study.Snapshot{
		"summary.txt":         snapshot(history(), study.Finished, "the budget of 6 experiments is spent"),
		"summary-rising.txt":  rising,
		"summary-stopped.txt": snapshot(history()[:1], study.Stopped, "interrupted"),
	} {
		golden(t, name, func(p view.Printer) { p.Summary(s) })
	}
}

func TestTheSummaryRanksByTheChangeThatItShows(t *testing.T) {
	rows := history()[:3]
	rows[1].Primary, rows[1].Delta = ms(100), -100
	rows[2] = study.Row{Iter: 3, Status: study.Keep, Description: "Sort first", Primary: ms(25), Delta: -75}
	s := snapshot(rows, study.Finished, "")
	summaryHas(t, s, "  1. Sort first (-75.0%; iteration 3)")
	summaryHas(t, s, "  - Iteration 2 gave 57% of the gain.")
}

// A keep may lose in the primary metric, for less code or for a gain in another.
func TestALossIsNoShareOfTheGain(t *testing.T) {
	for _, loss := range []float64{5, 30} {
		rows := history()[:3]
		rows[2] = study.Row{Iter: 3, Status: study.Keep, Primary: ms(190 + loss), Delta: loss}
		var out strings.Builder
		if (view.Printer{Out: &out}).Summary(snapshot(rows, study.Finished, "")); strings.Contains(out.String(), "of the gain") {
			t.Errorf("after a gain of 10 and a loss of %v, the summary is:\n%s", loss, &out)
		}
	}
}

func TestANegligibleLastGainIsNotStillGaining(t *testing.T) {
	for delta, want := range map[float64]bool{-20: true, -0.5: false, 0: false} {
		rows := history()[:5]
		rows[4] = study.Row{Iter: 5, Status: study.Keep, Primary: ms(150 + delta), Delta: delta}
		var out bytes.Buffer
		view.Printer{Out: &out}.Summary(snapshot(rows, study.Finished, ""))
		if got := bytes.Contains(out.Bytes(), []byte("still gaining")); got != want {
			t.Errorf("after a last change of %v, the summary is:\n%s", delta, &out)
		}
	}
}

func TestAuditRoundsToItsInterval(t *testing.T) {
	store := study.StoreOf(t.TempDir(), "parser")
	must(t, store.Create(study.Start{Rows: history(), Carried: snapshot(nil, "", "").Carried}))
	journal, err := store.Open()
	must(t, err)
	defer journal.Close()
	golden(t, "audit.txt", func(p view.Printer) {
		for _, c := range [][3]float64{{-56, -48.7654, -41.5}, {-56, -48.7654, 3}, {12, 20, 28}} {
			effects := map[string]metrics.Effect{
				"ms": {Base: 201.2345, Low: c[0], Change: c[1], High: c[2]}, "kb": {Base: 2048.5},
			}
			must(t, journal.Append(study.Event{Audit: &study.Audit{
				Baseline: 1, Best: 4, Real: c[2] < 0, Finding: study.Finding{Pairs: 10, Effects: effects},
			}}))
			p.Audit(journal.State)
		}
	})
}

func TestExperiment(t *testing.T) {
	store, rows := study.StoreOf(t.TempDir(), "parser"), history()
	records := store.Records(1 << 20)
	for record, text := range map[study.Record]string{
		study.BriefRecord:    "# Objective\n",
		study.RepairRecord:   "# Repair\n",
		study.ProposerRecord: "Skip the copy\n",
		study.OutputRecord:   "\x1b[1mwarming up\x1b[0m\nMETRIC ms=150\n",
		study.ChecksRecord:   "ok\n",
	} {
		must(t, records.Write(study.RecordKey(rows[3].Draft, 0), record, text))
	}
	s := snapshot(rows, study.Finished, "")
	s.Store, s.Memory.Lessons[rows[3].Iter] = store, "The copy was most of it."
	rows[3].Strategy, rows[3].BuildsOn, rows[3].Model, rows[3].Hypothesis = "combine", []int{2, 3}, "small", "Nothing reads the copy."
	full, err := view.ExperimentOf(s, rows[3], "-copy(a)\n+a\n")
	must(t, err)
	golden(t, "show.txt", func(p view.Printer) { p.Experiment(full) })
	golden(t, "show.json", func(p view.Printer) { must(t, p.JSON(full)) })

	pruned, err := view.ExperimentOf(s, rows[4], "")
	must(t, err)
	golden(t, "show-pruned.txt", func(p view.Printer) { p.Experiment(pruned) })
}

func TestTheSummaryDoublesEachSpentBudget(t *testing.T) {
	s := snapshot(history(), study.Finished, "spent")
	s.Plan.MaxExperiments, s.Plan.MaxSeconds, s.Seconds, s.Plan.MaxCost, s.Usage.CostUSD = 50, 3600, 3610, 10, 10.021
	summaryHas(t, s, "To go on: autoresearch run --budget 121m --budget 20.05usd")

	s.Seconds, s.Usage.CostUSD, s.Plan.MaxWorkerSeconds, s.WorkerSeconds = 60, 9, 7200, 7000
	s.Reason = "the budget of $10.00 is spent, but for what the audit needs"
	summaryHas(t, s, "To go on: autoresearch run --budget 20.00usd")
	s.Reason = "the budget of 2 worker-hours is spent"
	summaryHas(t, s, "To go on: autoresearch run --budget 4.00wh")
}

func TestTheSummaryGuessesNoBranchToMergeInto(t *testing.T) {
	for _, origin := range []string{"", "autoresearch/parser"} {
		s := snapshot(history(), study.Stopped, "it was told to stop")
		s.Origin = origin
		summaryHas(t, s, "To merge, on the branch that is to have it: git merge autoresearch/parser")
	}
}

func summaryHas(t *testing.T, s study.Snapshot, line string) {
	t.Helper()
	var out strings.Builder
	view.Printer{Out: &out}.Summary(s)
	if !strings.Contains(out.String(), "\n"+line+"\n") {
		t.Errorf("%q is not in:\n%s", line, out.String())
	}
}
