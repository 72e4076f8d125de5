package schedule

import (
	"testing"

	"autoresearch/metrics"
)

func TestAnExactScoreHasNoDust(t *testing.T) {
	rule := metrics.Rule{Mode: metrics.Weighted, Primary: metrics.Metric{Name: "a", Direction: metrics.Higher}, Weights: map[string]float64{"a": 1}}
	pairs := Pairs{Runs: [2][]metrics.Values{{{"a": 0.9}}, {{"a": 1.2}}}}
	finding, _ := pairs.Judged(rule, metrics.Values{"a": 0.3})
	if got, want := finding.Effects[metrics.ScoreName], (metrics.Effect{Base: 3, Change: 1, Low: 1, High: 1}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
