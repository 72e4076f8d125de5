package schedule

import (
	"math/rand/v2"
	"slices"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// Pairs compares two commits, sides 0 and 1, in neighbouring runs that no verdict has used.
type Pairs struct {
	// Required are the metrics to report. Without any, those are all that every run printed.
	Required []string
	// Expected has each side's values, if the metrics are known to be exact.
	Expected []metrics.Values
	// Fewest pairs will do if no run differs, and otherwise it takes Most.
	Fewest, Most int

	Runs, Cases [2][]metrics.Values
}

// Next returns the side to run, in random order within each pair.
func (p *Pairs) Next() (side int, more bool) {
	switch before, after := len(p.Runs[0]), len(p.Runs[1]); {
	case before > after:
		return 1, true
	case before < after:
		return 0, true
	default:
		return rand.IntN(2), after < p.Most && (after < p.Fewest || p.Varies())
	}
}

// Add takes in a run.
func (p *Pairs) Add(side int, values, cases metrics.Values) {
	p.Runs[side], p.Cases[side] = append(p.Runs[side], values), append(p.Cases[side], cases)
}

// Varies reports whether either side has given two answers. Each must have run.
func (p *Pairs) Varies() bool {
	for side, runs := range p.Runs {
		want := runs[0]
		if p.Expected != nil {
			want = p.Expected[side]
		}
		for _, name := range p.names() {
			if slices.ContainsFunc(runs, func(run metrics.Values) bool { return run[name] != want[name] }) {
				return true
			}
		}
	}
	return false
}

func (p *Pairs) names() []string {
	if p.Required != nil {
		return p.Required
	}
	var names []string
	for name := range p.Runs[0][0] {
		lacks := func(run metrics.Values) bool { _, ok := run[name]; return !ok }
		if !slices.ContainsFunc(slices.Concat(p.Runs[:]...), lacks) {
			names = append(names, name)
		}
	}
	return names
}

// Finding has the effect of going from side 0 to side 1 on each metric.
func (p *Pairs) Finding() study.Finding {
	finding := study.Finding{
		Pairs: min(len(p.Runs[0]), len(p.Runs[1])), Effects: map[string]metrics.Effect{}, Cases: metrics.CompareCases(p.Cases[0], p.Cases[1]),
	}
	for i, c := range finding.Cases {
		finding.Cases[i].Before, finding.Cases[i].After = study.Level(c.Before), study.Level(c.After)
	}
	for _, name := range p.names() {
		finding.Effects[name] = p.effect(func(run metrics.Values) float64 { return run[name] })
	}
	return finding
}

// Judged is the finding with all of a rule's [Goals] in it. isReal says that the whole
// interval of one of them is a gain.
func (p *Pairs) Judged(rule metrics.Rule, baseline metrics.Values) (finding study.Finding, isReal bool) {
	finding = p.Finding()
	if rule.Mode == metrics.Weighted {
		finding.Effects[metrics.ScoreName] = study.TidyScore(p.effect(func(run metrics.Values) float64 { return rule.Score(baseline, run) }))
	}
	return finding, slices.ContainsFunc(Goals(rule), func(goal metrics.Metric) bool {
		return AsGain(finding.Effects[goal.Name], goal.Direction).Low > 0
	})
}

func (p *Pairs) effect(of func(metrics.Values) float64) metrics.Effect {
	var sides [2][]float64
	for side, runs := range p.Runs {
		for _, run := range runs {
			sides[side] = append(sides[side], of(run))
		}
	}
	return study.Tidy(metrics.Audit(sides[0], sides[1]))
}

// Goals are the quantities in which a gain is a reason to keep a change.
func Goals(rule metrics.Rule) []metrics.Metric {
	switch rule.Mode {
	case metrics.Pareto:
		return append([]metrics.Metric{rule.Primary}, rule.Secondary...)
	case metrics.Weighted:
		return []metrics.Metric{{Name: metrics.ScoreName, Direction: metrics.Higher}}
	default:
		return []metrics.Metric{rule.Primary}
	}
}

// AsGain turns an effect so that more is better.
func AsGain(e metrics.Effect, direction metrics.Direction) metrics.Effect {
	low, high := direction.Gain(0, e.Low), direction.Gain(0, e.High)
	return metrics.Effect{Base: e.Base, Change: direction.Gain(0, e.Change), Low: min(low, high), High: max(low, high)}
}
