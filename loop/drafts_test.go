package loop_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"autoresearch/internal/llm/llmtest"
	"autoresearch/internal/notes"
	llmproposer "autoresearch/internal/propose/llm"
	"autoresearch/internal/propose/tune"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

// author is a proposer that a test writes as a function. It returns "file: text" lines,
// notes, and last a description.
type author func(ctx context.Context, req loop.Request) (string, error)

func (a author) Propose(ctx context.Context, req loop.Request) (loop.Draft, error) {
	text, err := a(ctx, req)
	lines := strings.Split(text, "\n")
	draft := loop.Draft{Description: lines[len(lines)-1]}
	for _, line := range lines[:len(lines)-1] {
		if name, text, _ := strings.Cut(line, ": "); !notes.Take(&draft.Notes, line) {
			err = errors.Join(err, os.WriteFile(filepath.Join(req.Dir, "src", name), []byte(text+"\n"), 0o666))
		}
	}
	return draft, err
}

type paidAuthor struct{ author }

func (paidAuthor) Payment() string { return "The test pays." }

func (f *farm) employ(proposer loop.Proposer) {
	f.set("validate_target: false", "audit_runs: 2")
	f.adjust = func(opts *loop.Options) {
		opts.Tuner = tune.Proposer{}
		opts.Connect = func(loop.Setup) (loop.Proposer, loop.Executor, error) { return proposer, f, nil }
	}
}

// loser is a draft that no other equals.
func loser(req loop.Request) string { return fmt.Sprintf("a: ms=%d\nadd %[1]d", req.Number) }

// meeting returns what holds its callers back until there have been that many.
func meeting(n int64) func(context.Context) {
	var come atomic.Int64
	all := newGate()
	return func(ctx context.Context) {
		if come.Add(1) == n {
			all.open()
		}
		all.wait(ctx)
	}
}

func worse(n int) string { return strings.TrimSpace(strings.Repeat("worse ", n)) }

func (f *farm) expectDrafts(state *study.State, n int) {
	f.Helper()
	var got, want []int
	for i, row := range state.Rows[1:] {
		got, want = append(got, row.Draft), append(want, i+1)
	}
	slices.Sort(got)
	f.expect("the drafts' numbers", got, want[:min(n, len(want))])
	f.expect("experiments", len(got), n)
}

func TestDraftsAtOnceKeepToTheirNumberAndTheBudget(t *testing.T) {
	f, meet := newFarm(t, "ms=100", "parallel_drafts: 3", "budget_max_experiments: 7"), meeting(3)
	var trees sync.Map
	var atOnce, calls atomic.Int64
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		if _, shared := trees.LoadOrStore(req.Root, true); shared || atOnce.Add(1) > 3 {
			t.Errorf("draft %d is one too many, or shares its tree", req.Number)
		}
		calls.Add(1)
		meet(ctx)
		req.Spend(loop.Usage{}) // returns once the loop has started all that it will
		atOnce.Add(-1)
		trees.Delete(req.Root)
		return loser(req), nil
	}))
	f.expectDrafts(f.study(worse(7)), 7)
	f.expect("calls", calls.Load(), 7)
}

func TestDraftsThatAreCutOffAreAskedForAgainUnderTheirNumbers(t *testing.T) {
	f := newFarm(t, "ms=100", "budget_max_experiments: 6")
	ctx, cutOff := context.WithCancel(t.Context())
	f.onRow = func(row loop.Row) {
		if row.Iter == 5 {
			cutOff()
		}
	}
	f.employ(author(func(draft context.Context, req loop.Request) (string, error) {
		if f.note(&f.briefs, fmt.Sprint(req.Number)); ctx.Err() == nil && (req.Number == 1 || req.Number == 3) {
			<-draft.Done()
		}
		return loser(req), nil
	}))
	f.expect("the gaps", f.work(ctx, loop.Run).Gaps, []int{1, 3})
	f.briefs = nil
	f.expectDrafts(f.study(worse(6)), 6)
	slices.Sort(f.briefs)
	f.expect("the drafts after the restart", f.briefs, []int{1, 3})
}

func TestNoOrderOrSaveWastesADraft(t *testing.T) {
	for name, act := range map[string]func(*farm){
		"stop":  func(f *farm) { f.check(f.order(loop.Stop, "")) },
		"pause": func(f *farm) { f.check(f.order(loop.Pause, "")) },
		"save": func(f *farm) {
			f.save("---\n", "---\nbrief_tokens: 9000\n")
			f.check(f.order(loop.Say, "the save is out"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, meet, acted := newFarm(t, "ms=100", "budget_max_experiments: 6"), meeting(4), newGate()
			f.whenPaused(func(loop.Alert) { f.check(f.order(loop.Resume, "")) })
			f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
				f.note(&f.briefs, req.Brief)
				if meet(ctx); req.Number == 1 {
					act(f)
					acted.open()
				}
				acted.wait(ctx)
				return loser(req), ctx.Err()
			}))
			if name == "stop" {
				f.expect("candidates at the stop", f.work(t.Context(), loop.Run).Drafts, 4)
			}
			f.expectDrafts(f.study(worse(6)), 6)
			if f.expect("calls", len(f.briefs), 6); name == "save" {
				f.expectText(f.notices, "New settings")
			}
		})
	}
}

func TestACapIsNotSpentOnDraftsThatCannotFinish(t *testing.T) {
	f := newFarm(t, "ms=100", "parallel: 16", "budget_max_cost_usd: 6")
	var meter sync.Mutex
	f.employ(paidAuthor{func(_ context.Context, req loop.Request) (string, error) {
		for range 4 {
			meter.Lock()
			spent := req.Allowance() <= 0
			if !spent {
				req.Spend(loop.Usage{CostUSD: 0.25})
			}
			if meter.Unlock(); spent {
				return "", loop.ErrSpent
			}
		}
		return loser(req), nil
	}})
	state := f.study(worse(6))
	f.expect("the bill", state.Usage.CostUSD, 6)
	f.expectText(state.Stop.Reason, "$6", "is spent")
}

func TestARewriteWithoutDollarsCostsNoOtherDraft(t *testing.T) {
	f, refused := newFarm(t, "ms=100", "budget_max_experiments: 3", "budget_max_cost_usd: 6"), newGate()
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		switch {
		case strings.Contains(req.Brief, "Write it again"):
			refused.open()
			return "", loop.ErrSpent
		case req.Number == 3:
			refused.wait(ctx)
			f.await(ctx, func(s *study.State) bool { return len(s.Jobs) == 0 })
			return loser(req), ctx.Err()
		}
		return fmt.Sprintf("main.py: ms=%d0\nlower it", 7+req.Number), nil
	}))
	f.holdBack("ms=90", hasRows(2))
	f.together(2, "ms=100")
	state := f.work(t.Context(), loop.Run)
	f.expectReasons(state, "better worse")
	f.expect("winners that wait for more dollars", len(state.Open), 1)
}

// holdBack keeps the runs of some code going until the journal's state meets a condition.
func (f *farm) holdBack(code string, until func(*study.State) bool) {
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code == code {
			f.await(ctx, until)
		}
		return nil
	}
}

func TestAWaitThatDraftsShareIsReportedOnceAndEndsAtAStop(t *testing.T) {
	f, meet, told := newFarm(t, "ms=100"), meeting(4), meeting(4)
	until := time.Now().Add(time.Hour)
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		meet(ctx)
		req.Wait(errors.New("slow down"), time.Until(until))
		if told(ctx); req.Number == 1 {
			f.check(f.order(loop.Stop, ""))
		}
		<-ctx.Done()
		return "", ctx.Err()
	}))
	f.expect("the phase", f.work(t.Context(), loop.Run).Stop.Phase, study.Stopped)
	f.expect("notices", strings.Count(f.notices, "slow down"), 1)
}

func TestAModelDraftsForManySlotsThroughARateLimitAndUpToItsCap(t *testing.T) {
	const call = 0.01 // dollars
	meet := meeting(4)
	server := llmtest.Serve(t, func(req llmtest.Request) llmtest.Reply {
		// The first is the greeting.
		if req.Number > 1 && req.Number <= 5 {
			meet(t.Context())
			return llmtest.Reply{Status: http.StatusTooManyRequests, Body: "slow down", Header: http.Header{"Retry-After": {"1"}}}
		}
		reply := llmtest.Edit("Raise it", "src/main.py", "ms=100", fmt.Sprint("ms=", 100+req.Number))
		reply.Input, reply.Output = 1000, 4000
		return reply
	})
	f := newFarm(t, "ms=100", "proposer: llm", "model: m", "base_url: "+server.URL, "prices: {m: {input: 2, output: 2}}", "validate_target: false", "budget_max_cost_usd: 0.6", "budget_max_experiments: 8")
	f.adjust = func(opts *loop.Options) {
		opts.Connect = func(setup loop.Setup) (loop.Proposer, loop.Executor, error) {
			proposer, err := llmproposer.New(setup)
			return proposer, f, err
		}
	}
	f.study(worse(8))
	f.expect("notices of the limit", strings.Count(f.notices, "slow down"), 1)
	f.set("budget_max_experiments: 100", "budget_max_cost_usd: 0.155")
	state := f.study(worse(15))
	f.expect("calls on the bill", fmt.Sprintf("%.3f", state.Usage.CostUSD/call), "16.000")
}

func TestDraftsAtOnceKnowOfEachOther(t *testing.T) {
	f, meet := newFarm(t, "ms=100", "budget_max_experiments: 5"), meeting(4)
	f.check(os.WriteFile(filepath.Join(f.dir, study.IdeasFile), []byte("- use a pool\n- cache it\n"), 0o666))
	briefs, fifth := make([]string, 6), newGate()
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		if briefs[req.Number] = req.Brief; req.Number == 5 {
			fifth.open()
		}
		if meet(ctx); req.Number > 2 {
			fifth.wait(ctx)
		}
		return loser(req), nil
	}))
	f.study(worse(5))
	f.expectText(briefs[1], "I1: use a pool", "Carry out I1")
	f.expectText(briefs[3], "I1: cache it", `The idea "use a pool"`, "A change of their own choice")
	f.expectText(briefs[4], `The idea "cache it"`, "make number 2.")
	f.expectNoText(briefs[4], "I1:")
	f.expectText(briefs[5], "Being written now")
}

func TestARepeatOfADraftOnAnEarlierBestIsNotRun(t *testing.T) {
	f := newFarm(t, "ms=100", "budget_max_experiments: 3")
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		if req.Number == 3 {
			f.await(ctx, hasRows(2))
		}
		return []string{"a: ms=5\nadd a", "b: ms=-1\nadd b", "a: ms=5\nadd a again"}[req.Number-1], nil
	}))
	f.holdBack("ms=5 ms=100", hasRows(3))
	f.together(2, "ms=100")
	f.study("worse better duplicate")
}

func TestAWinnerGoesBackWithItsGainAheadOfNewDrafts(t *testing.T) {
	f := newFarm(t, "ms=100", "parallel_drafts: 1", "budget_max_experiments: 4")
	var asked []int
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		asked, f.briefs = append(asked, req.Number), append(f.briefs, req.Brief)
		switch req.Number {
		case 1:
			return "main.py: ms=50\nHypothesis: half will do\nhalve it", nil
		case 2:
			return "main.py: ms=90\ntrim it", nil
		case 3:
			f.await(ctx, func(s *study.State) bool { return len(s.Rows) == 2 && len(s.Jobs) == 0 })
		}
		return loser(req), nil
	}))
	f.holdBack("ms=50", hasRows(2))
	f.study("better better worse worse")
	f.expect("the order of the calls", asked, []int{1, 2, 3, 1, 4})
	f.expectText(f.briefs[3], `The change "halve it"`, "measured 50% better", "You expected: half will do", "+ms=50")
}

func TestAWinnerThatKeepsConflictingIsLeftAsAnIdea(t *testing.T) {
	f, calls := newFarm(t, "ms=100", "budget_max_experiments: 4"), make(chan bool, 8)
	rewrites := 0
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		switch {
		case req.Number == 1 && strings.Contains(req.Brief, "Write it again"): // and be overtaken meanwhile
			rewrites++
			calls <- true
			f.await(ctx, hasRows(2+rewrites))
			req.Spend(loop.Usage{})
			fallthrough
		case req.Number == 1:
			return "main.py: ms=50\nhalve it", nil
		case req.Number > 2 && !strings.Contains(req.Brief, "Write it again"):
			select {
			case <-calls:
			case <-ctx.Done():
			}
		}
		return fmt.Sprintf("main.py: ms=%d\ntrim it", 100-req.Number), nil
	}))
	f.holdBack("ms=50", hasRows(2))
	state := f.study("conflict better better better")
	f.expect("rewrites", rewrites, 2)
	f.expect("the backlog", state.Backlog(nil), "[halve it (it measured 50% better on an earlier best, and was overtaken)]")
}

// knobs measures "A = 1 B = 2", which is least at A = 7 and B = 3.
func knobs(_ context.Context, j *farmJob) error {
	var a, b int
	if _, err := fmt.Sscanf(j.code[max(0, strings.Index(j.code, "A = ")):], "A = %d B = %d", &a, &b); err != nil {
		return err
	}
	j.words += fmt.Sprint(" ms=", 10+(a-7)*(a-7)+(b-3)*(b-3))
	return nil
}

// expectParams checks that each point was run, and that its params are what its commit holds.
func (f *farm) expectParams(rows []loop.Row) {
	f.Helper()
	for _, row := range rows {
		want := fmt.Sprintf("A = %v B = %v", row.Params["src/main.py:A"], row.Params["src/main.py:B"])
		if !strings.Contains(f.codeAt(row.Commit), want) || row.Reason == study.ReasonConflict {
			f.Errorf("iteration %d (%s) has %q and the params %v", row.Iter, row.Reason, f.codeAt(row.Commit), row.Params)
		}
	}
}

func TestTuneInSlotsDraftsNoPointTwiceAndKeepsItsParams(t *testing.T) {
	f := newFarm(t, "A = 16\nB = 12", "budget_max_experiments: 12")
	f.employ(tune.Proposer{})
	f.onJob = knobs
	f.together(4, "A = 16 B = 12")
	state := f.work(t.Context(), loop.Run)
	f.expectDrafts(state, 12)
	f.expectParams(state.Rows[1:])
	f.expect("slots in use at once", f.mostAtOne, 4)
}

func TestASweepSharesTheSlotsWithTheProposer(t *testing.T) {
	f := newFarm(t, "A = 16\nB = 12", "parallel_drafts: 2", "sweep_experiments: 5", "budget_max_experiments: 9")
	f.employ(author(func(ctx context.Context, req loop.Request) (string, error) {
		if req.Number == 1 {
			return "Tune: A 1..20; B 1..20\ntune them", nil
		}
		// The sweep needs none of the proposer's jobs, and is overtaken by each of these.
		f.await(ctx, func(s *study.State) bool { return s.Drafts >= 7 })
		return fmt.Sprintf("a%d: ms=-1\nadd one", req.Number), nil
	}))
	f.onJob = knobs
	state := f.work(t.Context(), loop.Run)
	f.expectDrafts(state, 9)
	points := slices.DeleteFunc(state.Rows, func(row loop.Row) bool { return row.Sweep != 1 })
	f.expect("points", len(points), 5)
	f.expectParams(points)
}
