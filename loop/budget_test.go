package loop_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/study"
	"autoresearch/loop"
	"autoresearch/metrics"
)

func TestTheCapHoldsAcrossRestarts(t *testing.T) {
	l := descending(t, "budget_max_cost_usd: 1", "budget_max_experiments: 1")
	var allowed []float64
	l.onDraft = func(_ context.Context, req loop.Request) {
		allowed = append(allowed, req.Allowance())
		req.Spend(loop.Usage{CostUSD: 0.625})
	}
	l.study("better")
	l.set("budget_max_experiments: 9")
	state := l.study("better better")
	l.expect("allowances", allowed, "[1 0.375]")
	l.expect("the end", []any{state.Stop.Reason, state.Usage.CostUSD, state.Rows[2].CostUSD}, "[the budget of $1.00 is spent 1.25 0.625]")
}

func TestTokensWithoutAPriceCountOnceThereIsOne(t *testing.T) {
	l := descending(t, "budget_max_experiments: 1", "model: mine")
	l.onDraft = func(_ context.Context, req loop.Request) {
		req.Spend(loop.Usage{InputTokens: 2e6, UnpricedInput: 2e6})
	}
	l.study("better")
	l.set("budget_max_experiments: 9", "budget_max_cost_usd: 5", "prices: {mine: {input: 3, output: 9}}")
	l.expect("usage", l.study("better").Usage, loop.Usage{InputTokens: 2e6, CostUSD: 6})
}

// evaluator charges a dollar for each run of the lab's harness.
type evaluator struct{ *lab }

func (evaluator) Yardstick() string       { return "" }
func (evaluator) Hidden() []string        { return nil }
func (evaluator) Parts() []metrics.Metric { return nil }

func (e evaluator) Run(ctx context.Context, job loop.Job) (loop.Exit, error) {
	if job.Allowance() <= 0 {
		return loop.Exit{}, loop.ErrSpent
	}
	job.Spend(loop.Usage{CostUSD: 1})
	return e.lab.Run(ctx, job)
}

func paid(t *testing.T, dollars string) *lab {
	l := descending(t, "budget_max_cost_usd: "+dollars)
	l.adjust = func(opts *loop.Options) {
		opts.Connect = func(loop.Setup) (loop.Proposer, loop.Executor, error) { return l, evaluator{l}, nil }
	}
	return l
}

func TestAPaidStudyLeavesMoneyForItsAudit(t *testing.T) {
	l := paid(t, "7")
	state := l.study("better better")
	l.expect("the end", []any{state.Usage.CostUSD, state.Audit().Real, state.Stop.Reason},
		"[7 true the budget of $7.00 is spent, but for what the audit needs]")
}

func TestARunThatCannotBePaidIsNoResult(t *testing.T) {
	l := paid(t, "7")
	l.onDraft = func(_ context.Context, req loop.Request) {
		if req.Number == 2 {
			req.Spend(loop.Usage{CostUSD: 2.5})
		}
	}
	state := l.work(t.Context(), loop.Run)
	l.expectReasons(state, "better")
	l.expect("the end", []any{state.Stop.Phase, len(state.Open), state.Audit().Failure}, "[finished 1 the budget of $7.00 is spent; raise budget_max_cost_usd]")
}

func TestACapBelowTheBaselinesCostStartsNoStudy(t *testing.T) {
	l := paid(t, "1")
	_, err := loop.Run(t.Context(), l.options())
	if err == nil {
		t.Fatal("the study started")
	}
	l.expectText(err.Error(), "spent before the baseline was measured")
	if _, err := loop.Run(t.Context(), l.options()); err == nil || len(l.ran) != 1 {
		t.Fatalf("two tries made %d paid runs, and ended with %v", len(l.ran), err)
	}
	l.set("budget_max_cost_usd: 8")
	state := l.study("better better")
	l.expect("the bill", []any{state.Usage.CostUSD, len(l.ran), state.Rows[0].CostUSD}, "[8 8 3]")
}

// withEnoughTime runs a test that needs a study to get somewhere before a deadline on the
// real clock. It gives more time until the test reports that the study got there.
func withEnoughTime(t *testing.T, test func(t *testing.T, lead time.Duration) (enough bool)) {
	t.Parallel()
	for lead, enough := 2*time.Second, false; !enough && !t.Failed(); lead *= 3 {
		if lead > time.Minute {
			t.Fatal("the study never got there")
		}
		// A lab's test is parallel, so only a test around it waits for it.
		t.Run(lead.String(), func(t *testing.T) { t.Run("study", func(t *testing.T) { enough = test(t, lead) }) })
	}
}

func (l *lab) saveUntil(moment time.Time) {
	l.save("tag: t", "tag: t\nuntil: "+moment.Format(time.RFC3339Nano))
}

func TestUntilEndsEvenARunThatIsUnderWay(t *testing.T) {
	withEnoughTime(t, func(t *testing.T, lead time.Duration) (underWay bool) {
		l := descending(t)
		l.during("ms=90", func(context.Context) { l.saveUntil(time.Now().Add(lead)) })
		l.during("ms=80", func(ctx context.Context) { underWay = true; <-ctx.Done() })
		state := l.work(t.Context(), loop.Run)
		if underWay {
			l.expectReasons(state, "better")
			l.expectCode("ms=90")
		}
		l.expect("phase", state.Stop.Phase, study.Finished)
		l.expectText(state.Stop.Reason, "it was to be over by")
		return underWay
	})
}

func TestACloseCallYieldsToTheAuditBeforeUntil(t *testing.T) {
	withEnoughTime(t, func(t *testing.T, lead time.Duration) bool {
		l := newLab(t, "ms=100", "baseline_runs: 5", "validate_target: false")
		l.noise = 1
		l.study("")
		until := time.Now().Add(lead)
		l.saveUntil(until)
		l.drafts = []string{"main.py: ms=98"}
		// The last quarter of the time is for closing.
		l.during("ms=98", func(context.Context) { time.Sleep(time.Until(until) - lead/5) })
		state := l.work(t.Context(), loop.Run)
		if runs := strings.Count(strings.Join(l.ran, ","), "ms=98"); runs > 1 {
			t.Errorf("the candidate ran %d times, in the audit's time", runs)
		}
		return len(state.Rows) == 2
	})
}

func TestATimeOfDayKeepsItsMomentAfterACrash(t *testing.T) {
	l := descending(t, "until: "+time.Now().Add(time.Hour).Format("15:04"), "budget_max_experiments: 1")
	until := l.study("better").Until
	if left := time.Until(until.Moment); left < 50*time.Minute || left > time.Hour {
		t.Fatalf("the study has %s left", left)
	}
	// A daemon that dies leaves a session without a stop, here from the night before.
	journal, err := study.StoreOf(l.dir+"/.git", "t").Open()
	l.check(err)
	until.Moment = until.Moment.Add(-24 * time.Hour)
	l.check(errors.Join(journal.Append(study.Event{Session: &study.Session{Flags: journal.Flags, Plan: journal.Plan, Until: until}}), journal.Close()))
	l.flags = map[string]string{"budget_max_experiments": "2"}
	l.study("better")
	l.study("better better") // the user starts another night
	l.flags = map[string]string{"until": "2001-01-01 07:30"}
	if _, err := loop.Run(t.Context(), l.options()); err == nil {
		t.Error("a time in the past was taken")
	}
}

type payer struct{ *lab }

func (payer) Payment() string { return "Ada pays." }

func TestAStreakOfDraftsWithoutAnEditIsNewsAndSlowsDown(t *testing.T) {
	l := descending(t)
	l.drafts = append(slices.Repeat([]string{"main.py: ms=100"}, 5), "main.py: ms=90")
	l.adjust = func(opts *loop.Options) {
		opts.Connect = func(loop.Setup) (loop.Proposer, loop.Executor, error) { return payer{l}, l, nil }
	}
	l.study(strings.Repeat("no_change ", 5) + "better")
	l.expectText(l.notices, "Ada pays.", "Waiting 1.0s: the last 5 drafts gave nothing new to measure")
	l.expect("alerts", l.alerts, "[started/running blocked/waiting finished/finished]")
}
