package metrics

import "testing"

func TestAKeepSaysWhatWonIt(t *testing.T) {
	baseline := Values{"ms": 100, "mb": 100}
	for _, c := range []struct {
		mode   Mode
		ms, mb float64
		want   string
	}{
		{Pareto, 100, 40, "mb goes from 100 to 40"},
		{Pareto, 50, 100, "of 1 case, 1 better and 0 worse"},
		{Weighted, 100, 40, "weighted_score goes from 1 to 1.3, mb goes from 100 to 40"},
		{Weighted, 40, 120, "weighted_score goes from 1 to 1.2, ms goes from 100 to 40"},
	} {
		j := NewJudge(Rule{Mode: c.mode, Primary: Metric{Name: "ms", Direction: Lower}, Secondary: []Metric{{Name: "mb", Direction: Lower}}}, baseline)
		for range 5 {
			j.Observe(Best, Run{Values: baseline})
			j.ObserveCases(Best, Values{"only": 100})
		}
		for range 3 {
			j.Observe(1, Run{Values: Values{"ms": c.ms, "mb": c.mb}})
			j.ObserveCases(1, Values{"only": c.ms})
		}
		if got := j.Assess(1, 0); !got.Keep || got.Detail != c.want {
			t.Errorf("%+v: got %+v", c, got.Verdict)
		}
	}
}
