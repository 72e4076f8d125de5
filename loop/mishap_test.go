package loop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

// This file is about what befalls a study while its slots are at work.

func (f *farm) losers(n int) (reasons string) {
	for i := range n {
		f.drafts = append(f.drafts, fmt.Sprint("a: ms=", i+1))
	}
	return strings.TrimSpace(strings.Repeat("worse ", n))
}

func (j *farmJob) isCandidate() bool { return strings.HasSuffix(j.code, " ms=100") }

// atMost fails a study that keeps submitting jobs.
func (f *farm) atMost(jobs int) context.Context {
	ctx, cancel := context.WithCancel(f.Context())
	f.onRelease = func() {
		if f.released++; f.released == jobs {
			f.Errorf("%d jobs, and no end", jobs)
			cancel()
		}
	}
	return ctx
}

func TestStopOnAClusterLeavesAWinnersChecksToTheResume(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "checks_script: check")
	f.drafts = []string{"a: ms=-1"}
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.isCandidate() {
			f.check(f.order(loop.Stop, ""))
		}
		return nil
	}
	f.expect("open experiments", len(f.work(f.atMost(40), loop.Run).Open), 1)
	f.onJob = nil
	f.study("better")
	f.expect("runs of the winner, with the audit's", f.jobsOf("measure", "ms=-1 ms=100"), 2)
}

func TestAWinnerHasItsChecksOnAClusterWhenTheHoursAreSpent(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "checks_script: check")
	f.drafts = []string{"a: ms=-1"}
	f.shutDownDuring(1)
	f.set("budget_max_hours: 0.000001")
	f.onQueued = func(context.Context, *farmJob) {}
	f.expectReasons(f.work(f.atMost(40), loop.Run), "better")
}

func TestAStudyWhoseHoursAreSpentEndsOnAnotherCluster(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "budget_max_hours: 0.000001")
	f.study("")
	f.set("executor: ray")
	f.expect("the phase", f.work(f.atMost(40), loop.Run).Stop.Phase, study.Finished)
}

func TestAStudyWhoseHoursAreSpentEndsInABrokenEnvironment(t *testing.T) {
	f := newFarm(t, "ms=100", "outage_timeout: 0.001")
	f.losers(4)
	f.onJob = func(_ context.Context, j *farmJob) error {
		if len(f.state().Rows) > 0 {
			j.Code = 1
		}
		return nil
	}
	_, err := loop.Run(t.Context(), f.options())
	f.expectText(fmt.Sprint(err), "the environment is broken")
	f.set("budget_max_hours: 0.000001")
	f.expect("the phase", f.work(f.atMost(40), loop.Run).Stop.Phase, study.Finished)
}

func TestABrokenEnvironmentCostsNoMoreRowsInSlotsThanWithout(t *testing.T) {
	for name, fail := range map[string]func(*farmJob){
		"crash": func(j *farmJob) { j.Code = 1 },
		"hang":  func(j *farmJob) { j.Code, j.TimedOut = 137, true },
		// A harness may catch the signal, print what it has and exit 0.
		"trap": func(j *farmJob) { j.TimedOut = true },
	} {
		// The environment is mended after so many failures of the best.
		for _, failures := range []int32{0, 2} {
			t.Run(fmt.Sprint(name, failures), func(t *testing.T) {
				f := newFarm(t, "ms=100", "parallel: 8")
				f.losers(8)
				var broken atomic.Bool
				var best atomic.Int32
				f.onJob = func(_ context.Context, j *farmJob) error {
					if j.isCandidate() {
						broken.Store(true)
					} else if broken.Load() {
						best.Add(1)
					}
					if broken.Load() && best.Load() <= failures {
						fail(j)
					}
					return nil
				}
				f.together(8, "ms=100")
				counts := f.work(t.Context(), loop.Run).Counts
				if most := 2 - int(failures); counts.Crash > most || counts.Total() != 8 {
					t.Errorf("%+v, want 8 with at most %d crashes\n%s", counts, most, f.notices)
				}
			})
		}
	}
}

func TestANodeIsNotRetiredForABrokenEnvironment(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "parallel: 8")
	f.losers(7)
	var begun, mended atomic.Bool
	f.onQueued = func(_ context.Context, j *farmJob) {
		if !mended.Load() {
			j.Place = "big"
		}
	}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		switch {
		case j.code == "ms=1 ms=100":
			f.await(ctx, hasRows(7))
		case !j.isCandidate():
			if begun.Load() && !mended.Load() {
				f.await(ctx, func(state *study.State) bool { return len(state.Rows) >= 3 && len(state.Jobs) == 2 })
				mended.Store(true)
			}
		case !mended.Load():
			begun.Store(true)
			j.Code = 1
		}
		return nil
	}
	f.together(7, "ms=100")
	f.expect("crashes", f.work(t.Context(), loop.Run).Counts.Crash, 2)
	f.expect("a retired node", strings.Contains(f.notices, "gets no more"), false)
}

func TestAStreakOfRealCrashesGetsItsRows(t *testing.T) {
	f := newFarm(t, "ms=100")
	f.drafts = []string{"a: crash a", "b: crash b", "c: crash c", "d: crash d", "e: crash e", "f: crash f", "g: ms=-1 slip"}
	f.together(4, "ms=100")
	f.study(strings.Repeat("exit_code ", 6) + "better")
}

func TestOneTimeoutOfTheBestCancelsNoOtherRun(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.noise, f.drafts = 1, []string{"a: ms=-20"}
	var hung atomic.Bool
	f.onJob = func(_ context.Context, j *farmJob) error {
		if !j.isCandidate() && len(f.state().Rows) > 0 && !hung.Swap(true) {
			j.Code, j.TimedOut = 137, true
		}
		return nil
	}
	f.study("better")
	f.expect("an outage", strings.Contains(f.notices, "The environment is broken"), false)
}

func TestACandidateThatCrashesOnSomeSeedsIsNotKept(t *testing.T) {
	f := newFarm(t, "ms=100")
	f.drafts = []string{"a: ms=-20"}
	var bad atomic.Pointer[string]
	f.onJob = func(_ context.Context, j *farmJob) error {
		for _, entry := range j.Env {
			if strings.HasPrefix(entry, "AUTORESEARCH_SEED=") && j.isCandidate() && (bad.CompareAndSwap(nil, &entry) || *bad.Load() == entry) {
				j.Code = 1
			}
		}
		return nil
	}
	f.study("exit_code")
}

func TestASetupThatFailsBeforeTheChecksDoesNotFailThem(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "parallel: 1", "checks_script: check")
	f.drafts = []string{"a: ms=-20"}
	var failed atomic.Bool
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.Command == "check" && j.isCandidate() && !failed.Swap(true) {
			j.Code, j.InSetup = 1, true
		}
		return nil
	}
	f.study("better")
}

func TestChecksThatFindAWorkersDiskFullAreRunAgain(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "parallel: 1", "checks_script: check")
	f.drafts = []string{"a: ms=-20"}
	var failed atomic.Bool
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.Command == "check" && j.isCandidate() && !failed.Swap(true) {
			fmt.Fprintln(j.Stderr, "cc: No space left on device")
			j.Code = 1
		}
		return nil
	}
	f.study("better")
}

func TestAClustersOwnTimeLimitIsNotBlamedOnTimeBudget(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "parallel: 1", "time_budget: 600")
	f.losers(2)
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.TimedOut = j.isCandidate(); j.code == "ms=1 ms=100" {
			j.words = ""
			fmt.Fprintln(j.Stderr, "[see --time]")
		} else if j.TimedOut {
			j.Wall = j.Timeout
		}
		return nil
	}
	rows := f.study("timeout timeout").Rows
	f.expectText(rows[1].Detail, "the cluster ended the harness after 1.0s: [see --time]")
	f.expectText(rows[2].Detail, "(time_budget)")
}

func TestJobsThatAnOutageHidesArePickedUpAfterIt(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray")
	reasons, outage := f.losers(3), errors.New("no route to the head, for outage_timeout")
	f.onJob = func(_ context.Context, j *farmJob) error {
		if !j.isCandidate() {
			return nil
		}
		f.jobsMu.Lock()
		defer f.jobsMu.Unlock()
		f.outage = outage
		return outage
	}
	f.together(3, "ms=100")
	_, err := loop.Run(t.Context(), f.options())
	f.expect("the error", err, outage)
	f.outage, f.onJob = nil, nil
	f.study(reasons)
	f.expect("jobs picked up", f.pickedUp, 3)
}

func TestStopLeavesASlipToBeRepairedAfterTheResume(t *testing.T) {
	f := newFarm(t, "ms=100")
	f.drafts = []string{"a: ms=-1 slip"}
	f.onJob = func(context.Context, *farmJob) error {
		if f.jobsOf("measure", "ms=-1 slip ms=100") == 2 {
			f.check(f.order(loop.Stop, ""))
		}
		return nil
	}
	f.work(t.Context(), loop.Run)
	f.onJob = nil
	f.study("better")
}

func TestStopNowInAPauseCancelsTheJobsThatAreLeft(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray")
	f.losers(1)
	setOutage := func(err error) {
		f.jobsMu.Lock()
		defer f.jobsMu.Unlock()
		f.outage = err
	}
	f.onQueued = func(ctx context.Context, j *farmJob) {
		if j.isCandidate() {
			setOutage(errors.New("no route to the head"))
			f.check(f.order(loop.Pause, ""))
			<-ctx.Done()
		}
	}
	f.whenPaused(func(loop.Alert) {
		setOutage(nil)
		f.check(f.order(loop.StopNow, ""))
	})
	f.expect("jobs in the journal and on the cluster", []int{len(f.work(t.Context(), loop.Run).Jobs), len(f.live)}, []int{0, 0})
}

func TestLostJobsEndTheStudyOnceNoOtherFinishes(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray", "outage_timeout: 0.5")
	f.losers(2)
	f.onJob = func(ctx context.Context, j *farmJob) error {
		switch again := f.jobsOf("measure", "ms=1 ms=100") > 1; j.code {
		case "ms=2 ms=100":
			f.await(ctx, func(*study.State) bool { return f.jobsOf("measure", "ms=1 ms=100") > 1 })
		case "ms=1 ms=100":
			f.await(ctx, func(state *study.State) bool { return !again || len(state.Rows) > 1 })
			return loop.ErrLost
		}
		return nil
	}
	_, err := loop.Run(f.atMost(len(f.all)+11), f.options())
	f.expectText(fmt.Sprint(err), "has gone on for outage_timeout")
}

func TestRunsUnderWayFinishBeforeYourEditPausesTheStudy(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	reasons, file, noticed := f.losers(3), filepath.Join(f.dir, "src", "main.py"), newGate()
	f.onNotice = func(text string) {
		if strings.Contains(text, "once the runs under way") {
			noticed.open()
		}
	}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code == "ms=1 ms=100" {
			f.check(os.WriteFile(file, []byte("mine\n"), 0o666))
		} else if j.isCandidate() {
			noticed.wait(ctx)
		}
		return nil
	}
	f.together(3, "ms=100")
	_, err := loop.Run(t.Context(), f.options())
	f.expectText(fmt.Sprint(err), "src/main.py changed outside the study")
	f.expectCode("mine")
	f.git("restore src")
	f.onJob = nil
	f.study(reasons)
	f.expect("runs of the others", []int{f.jobsOf("measure", "ms=2 ms=100"), f.jobsOf("measure", "ms=3 ms=100")}, []int{1, 1})
}

func TestRunsUnderWayFinishBeforeAFailedProposerEndsTheStudy(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.drafts = []string{"a: ms=1", "no/such/folder: ms=2"}
	running, noticed := newGate(), newGate()
	f.onNotice = func(text string) {
		if strings.Contains(text, "once the runs under way") {
			noticed.open()
		}
	}
	f.onDraft = func(ctx context.Context, req loop.Request) {
		if req.Number == 2 {
			running.wait(ctx)
		}
	}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.isCandidate() {
			running.open()
			noticed.wait(ctx)
		}
		return nil
	}
	_, err := loop.Run(t.Context(), f.options())
	f.expect("the error and the phase", []any{errors.Is(err, os.ErrNotExist), f.state().Stop.Phase}, []any{true, study.Failed})
	f.drafts = f.drafts[:1]
	f.study("worse")
	f.expect("runs", f.jobsOf("measure", "ms=1 ms=100"), 1)
}

func TestMissingArtifactsCostOneRunOfEachBest(t *testing.T) {
	f := newFarm(t, "ms=100", "parallel: 2", "artifacts: out.bin")
	reasons, before := f.losers(6), 0
	f.onRow = func(row loop.Row) {
		if row.Iter == 1 {
			before = f.jobsOf("measure", "ms=100")
		}
	}
	f.study(reasons)
	f.expect("further runs of the best", f.jobsOf("measure", "ms=100")-before, 0)
}

func TestTheForecastForSlotsHasTheAuditAndThePaceOfKeeps(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "budget_max_experiments: 9", "checks_script: check")
	f.work(t.Context(), loop.Init)
	f.expectText(f.notices, "Expect 9 experiments and the audit to take about 3m59s, more if drafts are slow or jobs wait in the queue.", "each can add about 1m1s.")
}

func TestWorkerHoursHaveRoomForTheAuditAndForSetup(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "budget_max_worker_hours: 1")
	f.noise, f.drafts = 0.5, []string{"b: ms=-20"}
	f.losers(60)
	state := f.work(t.Context(), loop.Run)
	f.expect("the audit", state.Audit().Real, true)
	if minutes := state.WorkerSeconds / 60; minutes < 50 || minutes > 61 {
		t.Errorf("%v minutes on workers, for a budget of 60", minutes)
	}
}
