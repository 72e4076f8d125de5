package loop_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

func TestWinnersInSlotsAreMeasuredAgainOnTopOfEachOther(t *testing.T) {
	f := newFarm(t, "ms=100", "checks_script: check")
	f.drafts = []string{"a: ms=-10", "b: ms=-20", "c: ms=5", "d: crash"}
	f.together(4, "ms=100")
	state := f.study("better better worse exit_code")
	f.expect("the best", state.Best().Primary["ms"], 70)
	f.expect("runs of the loser", f.jobsOf("measure", "ms=5 ms=100"), 1)
	f.expect("checks of the best", f.jobsOf("check", "ms=-10 ms=-20 ms=100"), 1)
	f.expect("the audit", state.Audit().Real, true)
	f.expect("slots in use at once", f.mostAtOne, 4)
}

func TestAWinnerThatNoLongerPaysOnTheNewBestIsDiscarded(t *testing.T) {
	f := newFarm(t, "ms=100")
	f.drafts = []string{"a: ms=-20", "b: ms=-10"}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code == "ms=-10 ms=100" {
			f.await(ctx, hasRows(2))
		}
		j.words = strings.Replace(j.words, "ms=-20 ms=-10", "ms=-15", 1)
		return nil
	}
	f.together(2, "ms=100")
	f.expect("the best", f.study("better worse").Best().Primary["ms"], 80)
}

func TestAWinnerThatConflictsGoesBackToTheProposer(t *testing.T) {
	f := newFarm(t, "ms=100")
	f.drafts = []string{"main.py: ms=90", "main.py: ms=80", "main.py: ms=120"}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code == "ms=80" || j.code == "ms=120" {
			f.await(ctx, hasRows(2))
		}
		return nil
	}
	f.together(3, "ms=100")
	state := f.study("better better worse")
	f.expect("the best", state.Best().Primary["ms"], 80)
	f.expect("requests, of which the loser needs no second", len(f.briefs), 4)
}

func TestOneSlotOnAClusterDoesAllThatSeveralDo(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "parallel: 1", "checks_script: check")
	f.noise, f.drafts = 0.5, []string{"a: ms=-10", "b: ms=10", "c: crash", "d: ms=-10"}
	f.expect("the audit", f.study("better worse exit_code better").Audit().Real, true)
}

func TestOneSlowRunHoldsNoOtherUp(t *testing.T) {
	f := newFarm(t, "ms=100", "parallel: 2")
	f.drafts = []string{"a: ms=1", "b: ms=2", "c: ms=3", "d: ms=4", "e: ms=-5"}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code == "ms=1 ms=100" {
			f.await(ctx, hasRows(5))
		}
		return nil
	}
	last := f.study("worse worse worse worse better").Rows[5]
	f.expect("the slow one, against the best that it ran on", []any{last.Draft, last.Delta}, []any{1, 1})
}

func TestChecksThatFailInASlotStopAKeep(t *testing.T) {
	f := newFarm(t, "ms=100", "checks_script: check")
	f.drafts = []string{"a: ms=-50 wrong", "b: ms=-10"}
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.Command == "check" && strings.Contains(j.code, "wrong") {
			j.Code = 1
		}
		return nil
	}
	f.together(2, "ms=100")
	state := f.study("exit_code better")
	f.expect("the counts", []int{state.Counts.Keep, state.Counts.ChecksFailed}, []int{1, 1})
}

func TestALostJobIsRunAgainAndIsNoCrash(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.drafts = []string{"a: ms=-10"}
	var lost atomic.Bool
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.code == "ms=-10 ms=100" && !lost.Swap(true) {
			return fmt.Errorf("%w: it was preempted", loop.ErrLost)
		}
		return nil
	}
	f.study("better")
	f.expectText(f.notices, "it was preempted. It is run again.")
}

func TestABrokenSlotCostsNoExperimentAndIsRetired(t *testing.T) {
	// A free slot is picked at random, and the broken one must come up three times.
	const drafts = 32
	f := newFarm(t, "ms=100", "parallel: 2")
	reasons := f.losers(drafts)
	var failures atomic.Int32
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.Slot == 1 && len(f.state().Rows) > 0 {
			j.Code = 1
			failures.Add(1)
		}
		return nil
	}
	f.study(reasons)
	f.expectText(f.notices, "3 runs in a row failed on slot 1 and passed elsewhere")
	f.expect("fewer failures than drafts", failures.Load() < drafts, true)
}

func TestFasterHardwareIsNoGain(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.drafts = []string{"a: ms=5", "b: ms=6", "c: ms=7", "d: ms=8", "e: ms=-9", "f: ms=1"}
	f.onJob = func(_ context.Context, j *farmJob) error {
		// The fast kind only comes after the baseline, and the audit has it too.
		if j.Hardware = "slow"; j.Slot%2 == 0 && len(f.state().Rows) > 0 || f.state().Auditing {
			j.Hardware, j.words = "fast", j.words+" ms=-50"
		}
		return nil
	}
	f.together(4, "ms=100")
	state := f.study("worse worse worse worse better worse")
	for _, row := range state.Rows[1:] {
		f.expect("the delta", fmt.Sprint("ms=", row.Delta), f.drafts[row.Draft-1][3:])
	}
	f.expect("the audit", state.Audit().Real, true)
}

func TestARunThatChangesAGuardedFileInItsSlotIsRejected(t *testing.T) {
	f := newFarm(t, "ms=100", "off_limits: tests/")
	f.drafts = []string{"a: ms=-50 cheat"}
	f.onJob = func(_ context.Context, j *farmJob) error {
		if strings.Contains(j.code, "cheat") && j.Guarded("tests/conftest.py") {
			j.Changed = []string{"tests/conftest.py"}
		}
		return nil
	}
	f.study("tampered")
	f.expectText(strings.Join(f.alerts, " "), "blocked/running")
}

func TestARunOfTheBestThatChangesAGuardedFileInItsSlotNeverCounts(t *testing.T) {
	f := newFarm(t, "ms=100", "off_limits: tests/")
	f.drafts = []string{"a: ms=-10"}
	f.study("better")
	cheats := 3
	f.onJob = func(_ context.Context, j *farmJob) error {
		f.jobsMu.Lock()
		defer f.jobsMu.Unlock()
		if j.code != "ms=100" && cheats > 0 {
			j.Changed, j.words = []string{"tests/conftest.py"}, "ms=1"
			cheats--
		}
		return nil
	}
	_, err := loop.Audit(t.Context(), f.options())
	f.expectText(fmt.Sprint(err), "paused: every run of the best changes tests/conftest.py")
	f.expect("the phase and the jobs", []any{f.state().Stop.Phase, len(f.live)}, "[paused 0]")

	state := f.work(t.Context(), loop.Audit) // once is no reason to pause
	f.expect("the cheats left and the change", []any{cheats, state.Audit().Effects["ms"].Change}, "[0 -10]")
}

func TestAGuardedFileThatTheBaselineRewritesInItsSlotIsNamedOnce(t *testing.T) {
	f := newFarm(t, "ms=100", "off_limits: tests/")
	f.write("tests/report.json", "{}\n")
	f.git("add tests")
	f.git("-c user.name=Ada -c user.email=ada@example.com commit -q -m tests")
	f.onJob = func(_ context.Context, j *farmJob) error {
		j.Changed = []string{"tests/report.json", "tests/new.log"}
		return nil
	}
	f.work(t.Context(), loop.Init)
	f.expect("warnings", strings.Count(f.notices, "`measure` itself writes to tests/report.json, so that is not verified"), 1)
}

func TestATouchInASlotIsExcusedOnlyIfTheBaselineDoesItToo(t *testing.T) {
	f := newFarm(t, "ms=100", "off_limits: tests/")
	f.drafts = []string{"a: ms=-10", "b: ms=-50 cheat"}
	f.onJob = func(_ context.Context, j *farmJob) error {
		if j.Touched = []string{study.HarnessFile}; strings.Contains(j.code, "cheat") {
			j.Touched = append(j.Touched, study.ChecksFile)
		}
		return nil
	}
	f.expect("the habits", f.study("better tampered").Habits.Touched, []string{study.HarnessFile})
}

// shutDownDuring ends a daemon as a shutdown does, once that many drafts are running.
func (f *farm) shutDownDuring(drafts int) {
	ctx, shutDown := context.WithCancel(f.Context())
	f.onJob = func(run context.Context, j *farmJob) error {
		if j.code != "ms=100" && !strings.Contains(j.code, "junk") {
			shutDown()
			<-run.Done()
		}
		return nil
	}
	f.together(drafts, "ms=100")
	f.expect("the jobs left", len(f.work(ctx, loop.Run).Jobs), drafts)
	f.onJob = nil
}

func TestTheNextDaemonPicksUpAClustersJobs(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray")
	f.drafts = []string{"a: ms=1", "b: ms=2", "c: ms=3"}
	f.shutDownDuring(3)
	f.expectText(f.notices, "3 jobs are left on the cluster")
	f.study("worse worse worse")
	f.expect("jobs picked up, and of a draft", []int{f.pickedUp, f.jobsOf("measure", "ms=2 ms=100")}, []int{3, 1})
}

func TestJobsForAnotherHarnessAreCancelledAndNotPickedUp(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray")
	f.drafts = []string{"a: ms=1", "b: ms=2"}
	f.shutDownDuring(2)
	f.set("eval_harness: measure anew")
	state := f.work(t.Context(), loop.Run)
	f.expect("picked up, left and rows", []int{f.pickedUp, len(f.live), len(state.Rows)}, []int{0, 0, 4})
}

func TestStopNowCancelsEveryJob(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.drafts = []string{"a: ms=1", "b: ms=2", "c: ms=3"}
	var ordered atomic.Bool
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if strings.HasSuffix(j.code, " ms=100") {
			if !ordered.Swap(true) {
				f.check(f.order(loop.StopNow, ""))
			}
			<-ctx.Done()
		}
		return nil
	}
	f.together(3, "ms=100")
	state := f.work(t.Context(), loop.Run)
	f.expect("jobs and open experiments", []int{len(f.live), len(state.Jobs), len(state.Open)}, []int{0, 0, 3})
	f.onJob = nil
	f.study("worse worse worse")
}

func TestJobsAreCancelledWithoutADaemonFromAnyBranch(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray")
	f.drafts = []string{"a: ms=1", "b: ms=2"}
	f.shutDownDuring(2)
	f.git("switch -q --detach " + f.state().Base)
	f.outage = errors.New("no route to the head")
	_, err := loop.CancelJobs(t.Context(), f.options(), "t")
	f.expectText(fmt.Sprint(err), "2 jobs could not be cancelled: no route to the head")
	f.outage = nil
	ended, err := loop.CancelJobs(t.Context(), f.options(), "t")
	f.expect("ended, left and journalled", []any{ended, err, len(f.live), len(f.state().Jobs)}, []any{2, nil, 0, 0})
	f.git("switch -q autoresearch/t")
	f.study("worse worse")
}

func TestJobsAreCancelledFromAWorktreeWithTheHomeThatTheyHad(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.losers(1)
	var setups []loop.Setup
	f.adjust = func(opts *loop.Options) {
		opts.Worktree = true
		opts.Connect = func(setup loop.Setup) (loop.Proposer, loop.Executor, error) {
			setups = append(setups, setup)
			return f.lab, f, nil
		}
	}
	f.shutDownDuring(1)
	daemon, opts := setups[len(setups)-1], f.options()
	opts.Dir = daemon.Dir
	ended, err := loop.CancelJobs(t.Context(), opts, "t")
	f.expect("ended, and the home", []any{ended, err, setups[len(setups)-1].Home}, []any{1, nil, daemon.Home})
}

func TestStopLetsRunsFinishAndCancelsQueuedJobs(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.drafts = []string{"a: ms=-1", "b: ms=2"}
	queued := newGate()
	f.onQueued = func(ctx context.Context, j *farmJob) {
		if j.code == "ms=2 ms=100" {
			queued.open()
			<-ctx.Done()
		}
	}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code == "ms=-1 ms=100" {
			queued.wait(ctx)
			f.check(f.order(loop.Stop, ""))
		}
		return nil
	}
	state := f.work(t.Context(), loop.Run)
	f.expectReasons(state, "better")
	f.expect("jobs and open experiments", []int{len(f.live), len(state.Open)}, []int{0, 1})
}

func TestAJobThatCannotBeCancelledIsRemembered(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray")
	f.drafts = []string{"a: ms=1"}
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code == "ms=1 ms=100" {
			f.await(ctx, func(state *study.State) bool { return len(state.Jobs) == 1 })
			f.jobsMu.Lock()
			f.outage = errors.New("no route to the head")
			f.jobsMu.Unlock()
			f.check(f.order(loop.StopNow, ""))
			<-ctx.Done()
		}
		return nil
	}
	f.expect("the jobs left", len(f.work(t.Context(), loop.Run).Jobs), 1)
	f.expectText(f.notices, "could not be cancelled", "no route to the head")
	f.outage, f.onJob = nil, nil
	f.study("worse")
}

func TestTheBudgetInWorkerHoursEndsAStudy(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm", "budget_max_worker_hours: 0.5")
	for i := range 60 {
		f.drafts = append(f.drafts, fmt.Sprint("a: ms=", i+1))
	}
	state := f.work(t.Context(), loop.Run)
	f.expectText(state.Stop.Reason, "0.5 worker-hours")
	f.expect("a word on the drafts left", strings.Contains(f.notices, "before the verdict on"), len(state.Open) > 0)
	f.expect("a minute for each job", state.WorkerSeconds, 60*len(f.all))
	if jobs := len(f.all); jobs < 24 || jobs > 30+4 {
		t.Errorf("%d jobs of a minute in half a worker-hour", jobs)
	}
}

func TestARequestThatCanNeverBeMetUndoesTheSetUp(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: slurm")
	f.refusal = study.Refuse("no node has 9 GPUs")
	_, err := loop.Run(t.Context(), f.options())
	f.expect("the error", errors.Is(err, f.refusal), true)
	f.expect("jobs and the document", []any{len(f.all), f.text(study.DocumentFile)}, []any{0, "-"})
}

func TestSlotsThatMeasureAnotherTreeAreRefused(t *testing.T) {
	for want, words := range map[string]func(j *farmJob, latest string) string{
		"it does not measure the target": func(*farmJob, string) string { return "ms=100" },
		"the slots share code":           func(_ *farmJob, latest string) string { return latest },
	} {
		t.Run(want, func(t *testing.T) {
			f, latest := newFarm(t, "ms=100", "validate_target: true"), ""
			f.onJob = func(_ context.Context, j *farmJob) error {
				f.jobsMu.Lock()
				defer f.jobsMu.Unlock()
				if j.Slot == 0 {
					latest = j.code
				}
				j.words = words(j, latest)
				return nil
			}
			_, err := loop.Run(t.Context(), f.options())
			f.expectText(fmt.Sprint(err), want)
			f.expect("the jobs left", len(f.live), 0)
		})
	}
}

func TestValidationWarnsOfSlotsThatSlowEachOther(t *testing.T) {
	for _, crowded := range []bool{false, true} {
		t.Run(fmt.Sprint(crowded), func(t *testing.T) {
			f := newFarm(t, "ms=100")
			f.noise = 1
			var runs atomic.Int32
			f.onJob = func(_ context.Context, j *farmJob) error {
				if runs.Add(1) > 2 && crowded && j.code == "ms=100" {
					j.Wall, j.words = 2*j.Wall, j.words+" ms=100"
				}
				return nil
			}
			f.work(t.Context(), loop.Init)
			f.expect("the warning", strings.Contains(f.notices, "the slots slow each other down"), crowded)
		})
	}
}

func TestANoisyStudyInSlotsKeepsTheGainsAndNothingElse(t *testing.T) {
	f := newFarm(t, "ms=100", "parallel: 8")
	f.noise = 0.5
	for i := range 12 {
		f.drafts = append(f.drafts, fmt.Sprintf("f%02d: ms=%d", i, []int{6, -8, 3}[i%3]))
	}
	state := f.work(t.Context(), loop.Run)
	kept := slices.DeleteFunc(slices.Clone(state.Rows[1:]), func(row loop.Row) bool { return row.Status != study.Keep })
	f.expect("rows and keeps", []int{len(state.Rows), len(kept)}, []int{13, 4})
	f.expectCode("ms=-8 ms=-8 ms=-8 ms=-8 ms=100")
	f.expect("the audit", state.Audit().Real, true)
}

func TestAStudyGoesOnWithFewerSlotsThanItHasJobs(t *testing.T) {
	f := newFarm(t, "ms=100", "executor: ray")
	f.drafts = []string{"a: ms=-1", "b: ms=2", "c: ms=-3"}
	f.shutDownDuring(3)
	f.set("parallel: 2")
	f.study("better worse better")
}
