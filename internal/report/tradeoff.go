package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// tradeoffs plots the primary metric against each of the first two others that have a
// direction, or else against one that varies.
func (r Report) tradeoffs() (plots []plot) {
	if r.Baseline == nil {
		return nil
	}
	rows := r.Rows[r.Baseline.Iter-1:]
	others, most := r.Secondary, 2
	if len(others) == 0 {
		for _, name := range slices.Sorted(maps.Keys(rows[0].Secondary)) {
			others, most = append(others, metrics.Metric{Name: name}), 1
		}
	}
	for _, other := range others {
		value := func(e Entry) *float64 {
			if v, has := e.Secondary[other.Name]; has && e.Value != nil {
				return &v
			}
			return nil
		}
		both := slices.DeleteFunc(slices.Clone(rows), func(e Entry) bool { return value(e) == nil })
		if len(plots) < most && slices.ContainsFunc(both, func(e Entry) bool { return *value(e) != *value(both[0]) }) {
			plots = append(plots, r.tradeoff(both, other, value))
			plots[len(plots)-1].ID = fmt.Sprint("tradeoff-", len(plots))
		}
	}
	return plots
}

func (r Report) tradeoff(rows []Entry, other metrics.Metric, value func(Entry) *float64) plot {
	xs, ys := fit(rows, value), fit(rows, primary)
	p := plot{
		X: xs.ticks(4, 0), Y: upright(ys), XTitle: axisTitle(other, "", xs), YTitle: axisTitle(r.Metric, r.Unit, ys),
		Summary: r.Metric.Name + " against " + other.Name,
	}
	var line strings.Builder
	for _, e := range rows {
		x, beside := xs.at(*value(e))
		y, moved := down(ys, *e.Value)
		if p.add(r.newDot(e, x, y), moved || beside); e.Status == study.Keep || e.isBaseline() {
			fmt.Fprintf(&line, "%c%.2f %.2f", "ML"[bit(line.Len() > 0)], x, y)
		}
		if name := map[int]string{r.Best.Iter: "best", r.Baseline.Iter: "baseline"}[e.Iter]; name != "" {
			p.Labels = append(p.Labels, label{X: x, Y: y, DX: 10 - 20*float64(bit(x > 70)), DY: -9, Lead: name, End: x > 70})
		}
	}
	p.Line = line.String()
	p.layer()
	return p
}
