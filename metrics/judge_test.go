package metrics

import (
	"math"
	"math/rand/v2"
	"testing"
)

func timeRule() Rule { return Rule{Primary: Metric{"ms", Lower}} }

func TestJudgeHoldsABoundedPast(t *testing.T) {
	j, r := NewJudge(timeRule(), nil), rand.New(rand.NewPCG(1, 1))
	for id := 1; id <= 5000; id++ {
		j.Observe(Best, Run{Values: Values{"ms": r.Float64()}})
		j.Observe(id, Run{Values: Values{"ms": r.Float64()}})
		j.Close(id, Verdict{Keep: id == 100, Effects: map[string]Effect{"ms": {}}})
	}
	g := j.gauges["ms"]
	held := len(j.trials) + len(g.window) + len(g.past)
	for _, runs := range g.live {
		held += len(runs)
	}
	if held > 500 {
		t.Errorf("the judge holds %d items", held)
	}
}

func TestJudgeAsksForTheRunsThatItLacks(t *testing.T) {
	j := NewJudge(timeRule(), nil)
	j.Observe(1, Run{Values: Values{"other": 1}})
	j.Observe(1, Run{Values: Values{"ms": math.NaN()}})
	if a := j.Assess(1, 0); a.Keep || a.Worth == 0 || a.RunBest {
		t.Errorf("without a run: %+v", a)
	}
	j.Observe(1, Run{Values: Values{"ms": 1}, Gap: math.NaN()})
	if a := j.Assess(1, 0); a.Keep || a.Worth == 0 || !a.RunBest {
		t.Errorf("without a run of the best: %+v", a)
	}
}

func TestScore(t *testing.T) {
	rule := Rule{Mode: Weighted, Primary: Metric{"ms", Lower}, Secondary: []Metric{{"hits", Higher}, {"reward", Higher}}}
	baseline, values := Values{"ms": 200, "hits": 0, "reward": -10}, Values{"ms": 100, "hits": 2, "reward": -15}
	near(t, "the score with equal weights", rule.Score(baseline, values), 1+(0.5+2-0.5)/3, 1e-12)
	rule.Weights = map[string]float64{"ms": 3, "reward": 1}
	near(t, "the score", rule.Score(baseline, values), 1+(1.5-0.5)/4, 1e-12)
}
