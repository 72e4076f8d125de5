package strategy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"autoresearch/internal/notes"
	"autoresearch/internal/study"
	"autoresearch/internal/study/strategy"
	"autoresearch/metrics"
)

// night is a study of an exact metric, in which lower is better.
type night struct {
	config study.Config
	rows   []study.Row
	best   float64
	ideas  []string
}

func newNight(t *testing.T, flags study.Flags) *night {
	config, err := study.Settings(flags)
	if err != nil {
		t.Fatal(err)
	}
	config.Primary = metrics.Metric{Name: "ms", Direction: metrics.Lower}
	return &night{config: config, best: 1000, rows: []study.Row{{Iter: 1, Status: study.Keep, Reason: study.ReasonBaseline, Primary: metrics.Values{"ms": 1000}}}}
}

func (n *night) situation() strategy.Situation {
	return strategy.Situation{Config: n.config, State: study.Start{Rows: n.rows}.State(), Draft: len(n.rows), Ideas: n.ideas}
}

// add keeps a gain of 1 or more. A lesser one is a near miss.
func (n *night) add(lineage study.Lineage, gain float64) *study.Row {
	row := study.Row{Iter: len(n.rows) + 1, Draft: len(n.rows), Status: study.Discard, Reason: "worse", Primary: metrics.Values{"ms": n.best - gain}, Delta: -gain, Lineage: lineage}
	if gain >= 1 {
		row.Status, row.Reason, n.best = study.Keep, "better", n.best-gain
	} else if gain > 0 {
		row.Reason = "below_threshold"
	}
	n.rows = append(n.rows, row)
	return &n.rows[len(n.rows)-1]
}

// run follows the first plan that many times, and returns the plans' names.
func (n *night) run(drafts int, gain func(strategy.Plan) float64) (names []string) {
	for range drafts {
		plan := strategy.Choose(n.situation())[0]
		n.add(plan.Lineage(), gain(plan))
		names = append(names, plan.Name)
	}
	return names
}

func count(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}

func TestTheStrategyThatPaysGetsTheMostDrafts(t *testing.T) {
	for _, good := range []string{strategy.Own, strategy.Backlog, strategy.Refine} {
		n, random := newNight(t, nil), rand.New(rand.NewPCG(1, 2))
		n.ideas = []string{"an idea"}
		counts := count(n.run(300, func(plan strategy.Plan) float64 {
			if luck := random.Float64(); luck < 0.05 || luck < 0.5 && plan.Name == good {
				return 2
			}
			return -2
		})[100:])
		if counts[good] < 100 || len(counts) < 3 {
			t.Errorf("where %s pays, the last 200 drafts were %v", good, counts)
		}
	}
}

func TestFewLargeGainsOutrankManyTinyOnes(t *testing.T) {
	n, random := newNight(t, study.Flags{"strategies": "backlog"}), rand.New(rand.NewPCG(1, 2))
	n.ideas = []string{"an idea"}
	counts := count(n.run(300, func(plan strategy.Plan) float64 {
		switch luck := random.Float64(); {
		case plan.Name == strategy.Own && luck < 0.6:
			return 1
		case plan.Name == strategy.Backlog && luck < 0.3:
			return 50
		}
		return -2
	})[100:])
	if counts[strategy.Backlog] < 120 {
		t.Errorf("the last 200 drafts were %v", counts)
	}
}

func TestAPlateauBringsRadicalDraftsAndExcursions(t *testing.T) {
	n := newNight(t, nil)
	names := n.run(48, func(strategy.Plan) float64 { return -float64(1 + len(n.rows)%5) })
	for i, name := range names {
		if exploring := i%24 >= 20; exploring != (name == strategy.Explore) {
			t.Fatalf("draft %d is %s, in %v", i+1, name, names)
		}
	}
	for i := range 13 {
		if !slices.Contains(names[i:i+7], strategy.Radical) {
			t.Fatalf("no draft after the %dth is radical for long, in %v", i, names)
		}
	}
	if start := n.rows[n.rows[21].From-1]; start.Strategy != strategy.Radical || start.Delta > 3 || n.rows[45].From == start.Iter {
		t.Errorf("the excursions start from %+v and from iteration %d", start, n.rows[45].From)
	}
}

func TestOnlyAllowedStrategiesAreChosen(t *testing.T) {
	n, random := newNight(t, study.Flags{"strategies": "none"}), rand.New(rand.NewPCG(1, 2))
	n.ideas = []string{"an idea"}
	if counts := count(n.run(150, func(strategy.Plan) float64 { return random.NormFloat64() - 1 })); counts[strategy.Own] != 150 {
		t.Errorf("the drafts were %v", counts)
	}
}

func TestNoSetOfNearMissesIsCombinedTwice(t *testing.T) {
	n, random := newNight(t, nil), rand.New(rand.NewPCG(1, 2))
	seen := map[string]bool{}
	n.run(200, func(plan strategy.Plan) float64 {
		if set := fmt.Sprint(plan.Lineage().BuildsOn); plan.Name == strategy.Combine {
			if seen[set] || len(plan.On) < 2 || slices.ContainsFunc(plan.On, func(row study.Row) bool { return row.Delta >= 0 }) {
				t.Errorf("iteration %d combines %s", len(n.rows)+1, set)
			}
			seen[set] = true
		}
		return random.Float64()*3 - 2.1
	})
	if len(seen) < 5 {
		t.Errorf("only these were combined: %v", seen)
	}
}

func TestAMessageIsTheOnlyStrategyForAWhile(t *testing.T) {
	n := newNight(t, nil)
	n.run(20, func(strategy.Plan) float64 { return -1 })
	for after, want := range map[int]string{21: strategy.Own, 19: strategy.Own, 18: strategy.Explore} {
		s := n.situation()
		s.State.Messages = []study.Message{{Text: "go wider", After: after}}
		if got := strategy.Choose(s)[0].Name; got != want {
			t.Errorf("with a message after iteration %d, the strategy is %s", after, got)
		}
	}
}

func TestWhereASweepEnds(t *testing.T) {
	for name, c := range map[string]struct {
		flags study.Flags
		gain  float64
		want  int
	}{
		"while it gains":      {nil, 2, 20},
		"once it does not":    {nil, -2, 8},
		"in a small budget":   {study.Flags{"budget_max_experiments": "18"}, 2, 6},
		"as the owner chose":  {study.Flags{"sweep_experiments": "30"}, -2, 30},
		"if it is turned off": {study.Flags{"strategies": "refine"}, 2, 0},
	} {
		n, points := newNight(t, c.flags), 0
		n.add(study.Lineage{Strategy: strategy.Own, Notes: notes.Parse("Tune: A; B")}, 2)
		for sweep := strategy.NextPoint(n.situation()); sweep != nil && points < 100; sweep = strategy.NextPoint(n.situation()) {
			if points++; len(sweep.History) != points || sweep.From != nil {
				t.Fatalf("%s: point %d has %d rows, from %v", name, points, len(sweep.History), sweep.From)
			}
			n.add(study.Lineage{Strategy: strategy.Sweep, Sweep: 1}, c.gain).Params = map[string]float64{"A": float64(points)}
		}
		if points != c.want {
			t.Errorf("%s: %d points, want %d", name, points, c.want)
		}
	}
}

func TestAKeepEndsAnExcursionWhoseNextStepWasUnderWay(t *testing.T) {
	n := newNight(t, study.Flags{"explore_after": "3"})
	n.run(3, func(strategy.Plan) float64 { return -1 })
	step := strategy.Choose(n.situation())[0].Lineage()
	n.add(step, 5)
	n.add(step, -1)
	names := n.run(8, func(strategy.Plan) float64 { return -1 })
	if step.Strategy != strategy.Explore || slices.Index(names, strategy.Explore) != 3 || count(names)[strategy.Explore] != strategy.Steps {
		t.Errorf("after a keep of %s, the drafts were %v", step.Strategy, names)
	}
}

func TestAStepThatTheEnvironmentBrokeIsNoStep(t *testing.T) {
	n := newNight(t, study.Flags{"explore_after": "3"})
	n.run(3, func(strategy.Plan) float64 { return -1 })
	row := n.add(strategy.Choose(n.situation())[0].Lineage(), 0)
	row.Status, row.Reason, row.Primary = study.Crash, study.ReasonEnvironment, nil
	if names := n.run(6, func(strategy.Plan) float64 { return -1 }); count(names)[strategy.Explore] != strategy.Steps {
		t.Errorf("the drafts were %v", names)
	}
}

// A clone lacks the commits of the discards before it.
func TestStartsThatAreGoneDoNotEndExploring(t *testing.T) {
	for _, before := range []int{3, 5} {
		n := newNight(t, study.Flags{"explore_after": "3"})
		n.run(before, func(strategy.Plan) float64 { return -1 })
		gone := len(n.rows)
		var names []string
		for range 12 {
			plans := strategy.Choose(n.situation())
			plan := plans[slices.IndexFunc(plans, func(plan strategy.Plan) bool { return plan.From == nil || plan.From.Iter > gone })]
			n.add(plan.Lineage(), -1)
			names = append(names, plan.Name)
		}
		if first := slices.Index(names, strategy.Explore); first < 0 || count(names[first : first+5])[strategy.Explore] != strategy.Steps {
			t.Errorf("in a clone after %d drafts, the next were %v", before, names)
		}
	}
}

// The code of a row from before a new baseline lacks what the owner has changed.
func TestNoDraftStartsFromBeforeTheBaseline(t *testing.T) {
	n := newNight(t, nil)
	n.add(study.Lineage{}, 5)
	baseline := n.add(study.Lineage{}, 1)
	baseline.Reason, baseline.Draft = study.ReasonBaseline, 0
	n.add(study.Lineage{Strategy: strategy.Explore, BuildsOn: []int{1}, From: 1, Sweep: 3, Notes: notes.Parse("Tune: A")}, -1)
	if sweep := strategy.NextPoint(n.situation()); sweep == nil || sweep.From != nil {
		t.Errorf("the sweep is %+v", sweep)
	}
	if plan := strategy.Choose(n.situation())[0]; plan.From != nil {
		t.Errorf("the next draft starts from iteration %d", plan.From.Iter)
	}
}

func TestHugeGainsAreNoFault(t *testing.T) {
	n := newNight(t, nil)
	for range 5 {
		n.add(study.Lineage{Strategy: strategy.Own}, 1).Delta = -8e307
	}
	if plans := strategy.Choose(n.situation()); len(plans) != 2 {
		t.Errorf("the plans are %v", plans)
	}
}
