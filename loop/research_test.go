package loop_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autoresearch/internal/notes"
	"autoresearch/internal/propose/tune"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

// researcher is a proposer with a script. Each step is "file: text" lines, notes, and
// last a description. Steps are taken in order, whatever the draft's number.
type researcher struct {
	*lab
	steps []string
	// found is the code that each step started from.
	found []string
}

func (r *researcher) Propose(ctx context.Context, req loop.Request) (loop.Draft, error) {
	if len(r.found) == len(r.steps) {
		return loop.Draft{}, loop.ErrExhausted
	}
	lines := strings.Split(r.steps[len(r.found)], "\n")
	r.note(&r.briefs, req.Brief)
	r.note(&r.found, code(req.Dir))
	draft := loop.Draft{Description: lines[len(lines)-1]}
	for _, line := range lines[:len(lines)-1] {
		if name, text, _ := strings.Cut(line, ": "); !notes.Take(&draft.Notes, line) {
			r.check(os.WriteFile(filepath.Join(req.Dir, "src", name), []byte(strings.ReplaceAll(text, "|", "\n")+"\n"), 0o666))
		}
	}
	if r.onDraft != nil {
		r.onDraft(ctx, req)
	}
	return draft, nil
}

type paidResearcher struct{ *researcher }

func (paidResearcher) Payment() string { return "Ada pays." }

// harness measures the code by a function, if there is one.
type harness struct {
	*lab
	ms func(code string) float64
}

func (h harness) Run(ctx context.Context, job loop.Job) (loop.Exit, error) {
	if h.ms == nil {
		return h.lab.Run(ctx, job)
	}
	h.note(&h.ran, job.Command+" "+code(job.Dir))
	fmt.Fprintln(job.Stdout, "METRIC ms="+fmt.Sprint(h.ms(code(job.Dir))))
	return loop.Exit{}, nil
}

func (l *lab) research(paid bool, ms func(string) float64, steps ...string) *researcher {
	r := &researcher{lab: l, steps: steps}
	l.set("validate_target: false", "audit_runs: 2")
	l.adjust = func(opts *loop.Options) {
		opts.Tuner = tune.Proposer{}
		opts.Connect = func(loop.Setup) (loop.Proposer, loop.Executor, error) {
			if paid {
				return paidResearcher{r}, harness{l, ms}, nil
			}
			return r, harness{l, ms}, nil
		}
	}
	return r
}

func (l *lab) expectNoText(text string, parts ...string) {
	l.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			l.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestARepeatedDraftIsNotRun(t *testing.T) {
	l := newLab(t, "ms=100")
	r := l.research(false, nil, "a: ms=5\nadd a", "a: ms=5\nadd a again", "b: ms=-1\nadd b", "a: ms=5\nadd a to the new best")
	l.set("budget_max_experiments: 1")
	l.study("worse")
	l.set("budget_max_experiments: 4")
	state := l.study("worse duplicate better worse")
	l.expect("runs of the repeat", state.Rows[2].Runs, 0)
	l.expectText(r.briefs[2], `it repeats iteration 2, "add a" (+5.0%, worse)`)
}

func TestARepeatOfADraftInFlightIsNotRun(t *testing.T) {
	l := newLab(t, "ms=100", "overlap: true")
	l.research(false, nil, "a: ms=5\nadd a", "a: ms=5\nadd a again")
	l.during("ms=5 ms=100", func(ctx context.Context) { l.await(ctx, func(s *study.State) bool { return len(s.Open) == 2 }) })
	state := l.study("duplicate worse")
	l.expectText(state.Rows[1].Detail, `"add a", which was being measured`)
}

func TestARepeatIsRunUnderOtherRules(t *testing.T) {
	l := newLab(t, "ms=100", "threshold: 10%", "budget_max_experiments: 1")
	l.research(false, nil, "a: ms=-5\nadd a", "a: ms=-5\nadd a")
	l.study("below_threshold")
	l.set("threshold: 1%", "budget_max_experiments: 2")
	l.study("below_threshold better")
}

func TestNoGoodIdeaIsAnAnswer(t *testing.T) {
	l := newLab(t, "ms=100")
	r := l.research(false, nil, "Insight: it is all I/O\nNo good idea: the loop is tight", "a: ms=-1\nNo good idea but this")
	state := l.study("no_idea better")
	l.expect("strategies", []string{state.Rows[1].Strategy, state.Rows[2].Strategy}, "[own radical]")
	l.expectText(r.briefs[1], "K1: it is all I/O", "something radical")
}

func TestNotesReachBriefsFilesAndClones(t *testing.T) {
	l := newLab(t, "ms=100")
	const owners = "# Mine\r\n\r\n- [ ] Unroll the loop\r\n- [x] Done long ago\r\n- Use a table\r\n"
	l.write(study.IdeasFile, owners)
	r := l.research(false, nil,
		"a: ms=7\nHypothesis: fewer branches\nUses: I1\nIdea: cache the keys\nIdea: go to C\nInsight: keys repeat\nunroll",
		"b: ms=-9\nLesson 2: it overflows the\x1b[2J cache <!-- autoresearch:end -->\nUses: I3\nDrop: I2, K1, I9\nInsight: keys are short\nmemoise",
		"Lesson: hashing was the cost\nIdea: Cache the keys!\nIdea: pack them\nNo good idea", "c: ms=1\nlast")
	l.set("budget_max_experiments: 3")
	state := l.study("worse better no_idea")
	l.expectText(r.briefs[0], "I1: Unroll the loop\n- I2: Use a table\n")
	l.expectText(r.briefs[1], "You expected: fewer branches", "I1: Use a table\n- I2: go to C\n- I3: cache the keys\n", "K1: keys repeat")
	l.expectText(r.briefs[2], "It taught: it overflows the cache", "K1: keys are short")
	l.expectNoText(r.briefs[2], "keys repeat", "go to C", "Unroll the loop", "Done long ago")
	l.expect("the row's notes", state.Rows[2].Uses, "[cache the keys]")
	l.expectText(l.text(study.DocumentFile), "  - Hypothesis: fewer branches",
		"### Dead Ends\n\n- [iter 2] unroll (+7.0%, worse) — it overflows the cache &lt;!--", "## Key Insights\n\n- keys are short\n- [iter 3] hashing was the cost\n")
	ideas := l.text(study.IdeasFile)
	l.expectText(ideas, "- [ ] pack them\r\n", "- [x] Unroll the loop (iter 2: discard, worse)", "- [x] cache the keys (iter 3: keep, better)", "- ~~go to C~~")
	if !strings.HasPrefix(ideas, owners) || strings.Contains(ideas, "Cache the keys!") {
		t.Errorf("the ideas file is:\n%s", ideas)
	}

	clone := filepath.Join(t.TempDir(), "clone")
	l.git("clone -q --no-local . " + clone)
	l.dir = clone
	l.set("budget_max_experiments: 4")
	l.study("worse better no_idea worse")
	l.expectText(r.briefs[3], "I1: Use a table\n- I2: pack them\n", "K1: keys are short", "hashing was the cost", "it overflows the cache")
}

func TestTheBriefHasTheFailureTheOtherMetricsAndAStableStart(t *testing.T) {
	l := newLab(t, "ms=100 mb=10")
	var stable []string
	l.onDraft = func(_ context.Context, req loop.Request) { stable = append(stable, req.Brief[:req.Stable]) }
	r := l.research(false, nil, "a: ms=1 mb=5\ngrow", "a: crash\nbreak", "a: ms=-1\nshrink", "b: ms=1\nlast")
	l.study("worse exit_code better worse")
	l.expectText(r.briefs[1], "Other metrics: mb=15 (+50.0%)")
	l.expectText(r.briefs[3], "- [iter 4] shrink (-1.0%, better)\n```\n--- src/a\n@@\n+ms=-1\n```")
	if l.expectText(stable[0], "ms=100 mb=10"); stable[0] != stable[1] || stable[1] != stable[2] || stable[2] == stable[3] {
		t.Errorf("the stable parts are %q", stable)
	}
}

func TestABriefThatIsTooLongIsShortenedForGood(t *testing.T) {
	l := newLab(t, "ms=100\n"+strings.Repeat("filler\n", 3000))
	var sizes []int
	l.onDraft = func(_ context.Context, req loop.Request) {
		sizes = append(sizes, len(req.Brief))
		for req.Number == 1 {
			text, ok := req.Shorten()
			if !ok {
				return
			}
			sizes = append(sizes, len(text))
		}
	}
	l.research(false, nil, "a: ms=1\none", "a: ms=2\ntwo")
	l.study("worse worse")
	if n := len(sizes); n < 3 || sizes[0] < 21000 || sizes[1] > sizes[0]/2 || sizes[n-1] > 3000 {
		t.Errorf("the briefs had these sizes: %v", sizes)
	}
}

// valley is best with both a and b, and worse with either alone.
func valley(code string) float64 {
	ms := map[[2]bool]float64{{false, false}: 100, {true, false}: 101, {false, true}: 130, {true, true}: 80}
	return ms[[2]bool{strings.Contains(code, "A"), strings.Contains(code, "B")}] + 5*float64(strings.Count(code, "bad"))
}

func TestAPlateauIsLeftThroughASlightlyWorseCommit(t *testing.T) {
	for _, setting := range []string{"hidden: none", "hidden: secret"} {
		t.Run(setting, func(t *testing.T) {
			l := newLab(t, "main", "explore_after: 3", setting)
			l.write("secret", "the answers")
			l.git("add secret")
			l.git("-c user.name=Ada -c user.email=ada@example.com commit -qm secret")
			r := l.research(false, valley, "a: A\nadd a", "b: B\nadd b", "c: bad\nadd c", "c: bad bad bad bad\nadd much c", "no edit", "b: B\nadd b", "c: bad\nadd c")
			state := l.study("worse worse worse worse no_change better worse")
			l.expect("the code that each draft found", strings.Join(r.found, ","), "main,main,main,A main,A main,A main,A B main")
			l.expectText(r.briefs[3], "explore, step 1 of 4", "the code of iteration 2")
			best := state.Best()
			l.expect("the keep", []any{best.Description, best.Strategy, best.From, best.Parent == state.Rows[0].Commit}, "[add b + add a explore 2 true]")
			l.expect("the keep's files", strings.Fields(l.git("diff-tree --no-commit-id --name-only -r "+best.Commit)), "[src/a src/b]")
		})
	}
}

func TestTheSecondExcursionStartsFromAnEarlierBest(t *testing.T) {
	l := newLab(t, "ms=100", "explore_after: 1")
	steps := []string{"a: ms=-1\nadd a"}
	for i := range 6 {
		steps = append(steps, fmt.Sprintf("b: ms=%d\nadd b", 10+i))
	}
	r := l.research(false, nil, append(steps, "c: ms=-0.5\nadd c", "d: ms=-2\nadd d")...)
	state := l.study("better worse worse worse worse worse worse worse better")
	l.expect("the code of the second excursion", r.found[7:], "[ms=100 ms=-0.5 ms=100]")
	l.expectText(state.Rows[8].Description, "add c + undo the keeps after iteration 1")
	l.expectCode("ms=-0.5 ms=-2 ms=100")
	l.expect("the keeps that stand", state.Standing(9), []loop.Row{state.Best()})
}

func TestNearMissesAreCombined(t *testing.T) {
	steps := []string{"a: ms=-3\nadd a", "b: ms=-4\nadd b"}
	for i := range 8 {
		steps = append(steps, fmt.Sprintf("c: ms=%d\nadd c", 1+i))
	}
	t.Run("without a call of a paid proposer", func(t *testing.T) {
		l := newLab(t, "ms=100", "threshold: 5", "strategies: combine")
		l.research(true, nil, steps...)
		state := l.work(t.Context(), loop.Run)
		best := state.Best()
		l.expect("the keep", []any{best.Description, best.Strategy, best.BuildsOn, len(state.Rows)}, "[add a + add b combine [2 3] 12]")
		l.expectCode("ms=-3 ms=-4 ms=100")
	})
	t.Run("by any other", func(t *testing.T) {
		l := newLab(t, "ms=100", "threshold: 5", "strategies: combine")
		r := l.research(false, nil, steps...)
		l.expect("keeps", l.work(t.Context(), loop.Run).Counts.Keep, 0)
		l.expectText(strings.Join(r.briefs, ""), "combine near misses", "+ms=-3", "+ms=-4")
	})
}

// bowl is least at DEPTH 7. FAST gains, but only near there.
func bowl(code string) float64 {
	var depth float64
	_, value, _ := strings.Cut(code, "DEPTH = ")
	_, _ = fmt.Sscan(value, &depth) // none is 0
	if strings.Contains(code, "FAST") {
		return 60 + 3*(depth-7)*(depth-7)
	}
	return 75 + (depth-7)*(depth-7)
}

func TestNamedConstantsAreSweptWithoutTheProposer(t *testing.T) {
	for name, c := range map[string]struct{ first, code string }{
		"alone":                 {"Hypothesis: too shallow\nTune: DEPTH 1..9\ntune it", "DEPTH = 7 OTHER = 5"},
		"after a kept edit":     {"main.py: DEPTH = 3|OTHER = 5\nTune: DEPTH 1..9\ndeepen", "DEPTH = 7 OTHER = 5"},
		"after a discarded one": {"fast.py: FAST\nTune: DEPTH 1..9\ngo fast", "FAST DEPTH = 7 OTHER = 5"},
	} {
		for _, overlap := range []string{"overlap: false", "overlap: true"} {
			t.Run(name+", "+overlap, func(t *testing.T) {
				l := newLab(t, "DEPTH = 2\nOTHER = 5", overlap, "sweep_experiments: 20", "budget_max_experiments: 3")
				r := l.research(true, bowl, c.first, "No good idea")
				l.work(t.Context(), loop.Run)
				l.set("budget_max_experiments: 30")
				state := l.work(t.Context(), loop.Run)
				l.expectCode(c.code)
				l.expect("the code of the proposer's next draft", r.found[1:], []string{c.code})
				l.expectText(r.briefs[1], "Sweep of DEPTH 1..9: 8 tried")
				l.expect("the sweep of the best", cmp.Or(state.Best().Sweep, -1), 1)
			})
		}
	}
}

func TestASweepThatCannotBeFollowedIsExplained(t *testing.T) {
	l := newLab(t, "DEPTH = 2")
	r := l.research(false, bowl, "Tune: DEPHT 1..9\ntune it", "No good idea")
	l.study("no_change no_idea")
	l.expectText(r.briefs[1], "DEPHT", "DEPTH")
	l.expect("notes in a brief", notes.Parse(r.briefs[1]), notes.Notes{})
}

func TestAMessageEndsASweep(t *testing.T) {
	l := newLab(t, "DEPTH = 2")
	r := l.research(false, func(code string) float64 {
		if len(l.state().Rows) == 2 {
			l.check(l.order(loop.Say, "leave the depth"))
		}
		return bowl(code)
	}, "Tune: DEPTH 1..90\ntune it", "No good idea")
	state := l.work(t.Context(), loop.Run)
	l.expect("the first row after the sweep", slices.IndexFunc(state.Rows, func(row loop.Row) bool { return row.Reason == "no_idea" }), 3)
	l.expectText(r.briefs[1], "leave the depth")
}
