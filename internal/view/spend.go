package view

import (
	"fmt"
	"strings"

	"autoresearch/internal/study"
)

func budgetUsed(s study.Snapshot, seconds float64) string {
	experiments, elapsed := study.Plural(s.Counts.Total(), "experiment"), study.FormatSeconds(seconds)
	if s.Plan.MaxExperiments != study.Unlimited {
		experiments = fmt.Sprintf("%d of %s", s.Counts.Total(), study.Plural(s.Plan.MaxExperiments, "experiment"))
	}
	if s.Plan.MaxSeconds > 0 {
		elapsed += " of " + study.FormatSeconds(s.Plan.MaxSeconds)
	}
	parts := []string{experiments, elapsed + " wall clock"}
	if held := workerHours(s); held != "" {
		parts = append(parts, held)
	}
	if spent := Dollars(s.State); spent != "" {
		parts = append(parts, spent)
	}
	if s.Usage.InputTokens+s.Usage.OutputTokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out", s.Usage.InputTokens, s.Usage.OutputTokens))
	}
	return strings.Join(parts, " | ")
}

// Dollars says what has been spent, and what that figure guesses or leaves out.
func Dollars(s *study.State) string {
	usage, unpriced := s.Usage, s.Usage.UnpricedInput+s.Usage.UnpricedOutput
	if usage.CostUSD == 0 && s.Plan.MaxCost == 0 {
		return map[bool]string{true: "cost unknown"}[unpriced > 0]
	}
	text := study.FormatDollars(usage.CostUSD)
	if s.Plan.MaxCost > 0 {
		text += " of " + study.FormatDollars(s.Plan.MaxCost)
	}
	if usage.EstimatedUSD > 0 {
		text += " (" + study.FormatDollars(usage.EstimatedUSD) + " estimated)"
	}
	if unpriced > 0 {
		text += fmt.Sprintf(", and %d tokens of unknown price", unpriced)
	}
	return text
}
