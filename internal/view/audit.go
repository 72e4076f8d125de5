package view

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// Audit writes the result of a study's audit, which it must have.
func (p Printer) Audit(s *study.State) {
	p.printf("Audit: %s\n", headline(s))
	if holdout := s.Audit().Holdout; holdout != nil {
		p.printf("Holdout: %s\n", Finding(*holdout, s.Plan.Primary.Name))
	}
}

func headline(s *study.State) string {
	audit := s.Audit()
	switch found := Finding(audit.Finding, s.Plan.Primary.Name); {
	case audit.Baseline == audit.Best:
		return "Nothing beat the noise, so the baseline is still the best."
	case audit.Real, audit.Failure != "":
		return found
	case isLoss(audit.Finding, s.Plan.Primary):
		return "The best is worse than the baseline: " + found
	default:
		return "Nothing beat the noise: " + found
	}
}

// isLoss reports whether the whole interval of what was to be improved is a loss.
func isLoss(f study.Finding, goal metrics.Metric) bool {
	if _, weighted := f.Effects[metrics.ScoreName]; weighted {
		goal = metrics.Metric{Name: metrics.ScoreName, Direction: metrics.Higher}
	}
	e := f.Effects[goal.Name]
	return max(goal.Direction.Gain(0, e.Low), goal.Direction.Gain(0, e.High)) < 0
}

// Finding is the [Effects] with the runs that they come from, or else the failure.
func Finding(f study.Finding, primary string) string {
	switch {
	case f.Failure != "":
		return "failed: " + line(f.Failure)
	case f.Pairs == 1:
		return Effects(f, primary) + ", the same in a fresh run of each"
	}
	return fmt.Sprintf("%s, from %d fresh runs of each", Effects(f, primary), f.Pairs)
}

// Effects lists a finding's effects, the primary metric's first.
func Effects(f study.Finding, primary string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(f.Effects)) {
		e, at := f.Effects[name], len(parts)
		if name == primary {
			at = 0
		}
		parts = slices.Insert(parts, at, fmt.Sprintf("%s %s → %s (%s)",
			line(name), Rounded(e.Base, e), Rounded(e.Base+e.Change, e), study.FormatEffect(e)))
	}
	return strings.Join(parts, "; ")
}

// Rounded writes a value down to the second digit of an effect's interval.
func Rounded(value float64, e metrics.Effect) string {
	if width := e.High - e.Low; width > 0 {
		unit := math.Pow(10, math.Floor(math.Log10(width))-1)
		value = math.Round(value/unit) * unit
	}
	return study.FormatNumber(value)
}
