package wizard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// fact is a line of a study's summary.
type fact struct{ name, value string }

func factsOf(config study.Config, files int) []fact {
	metric := "taken from the harness's output"
	if config.Primary.Name != "" {
		metric = config.Primary.Name + ", " + directionInWords(config.Primary.Direction)
	}
	facts := []fact{
		{"Target", fmt.Sprintf("%s (%s)", textfile.Line(strings.Join(config.Target, ", "), 48), study.Plural(files, "file"))},
		{"Harness", config.Harness},
		{"Metric", metric},
	}
	if len(config.Target) == 0 {
		facts[0].value = "yours to name"
	}
	var others []string
	for _, metric := range config.Secondary {
		others = append(others, metricFlag(metric))
	}
	for _, limit := range config.Limits {
		others = append(others, limit.String())
	}
	if len(others) > 0 {
		facts = append(facts, fact{"Watched", strings.Join(others, ", ")})
	}
	return append(facts, fact{"Checks", cmp.Or(config.Checks, "none")}, fact{"Budget", budgetInWords(config)})
}

// table writes facts to fit 80 columns, each on at most that many lines.
func table(facts []fact, mostLines int) string {
	const nameWidth, valueWidth = 12, 64
	var lines []string
	for _, f := range facts {
		value := ansi.Wrap(textfile.Line(f.value, mostLines*valueWidth), valueWidth, "")
		lines = append(lines, fmt.Sprintf("%-*s%s", nameWidth, f.name, strings.ReplaceAll(value, "\n", "\n"+strings.Repeat(" ", nameWidth))))
	}
	return strings.Join(lines, "\n")
}

func directionInWords(direction metrics.Direction) string {
	return strings.ReplaceAll(string(direction), "_", " ")
}

// metricFlag writes a metric as --metrics takes it.
func metricFlag(metric metrics.Metric) string {
	return metric.Name + ":" + strings.TrimSuffix(string(metric.Direction), "_is_better")
}

// budgetFlags writes the budgets as --budget takes them.
func budgetFlags(config study.Config) []string {
	var values []string
	if config.MaxExperiments != study.Unlimited {
		values = append(values, strconv.Itoa(config.MaxExperiments))
	}
	if config.MaxTime > 0 {
		values = append(values, strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(config.MaxTime.String()))
	}
	if config.MaxCost > 0 {
		values = append(values, strconv.FormatFloat(config.MaxCost, 'f', -1, 64)+"usd")
	}
	return values
}

func budgetInWords(config study.Config) string {
	parts := budgetFlags(config)
	if config.MaxExperiments != study.Unlimited {
		parts[0] = study.Plural(config.MaxExperiments, "experiment")
	}
	if config.Until != "" {
		parts = append(parts, "until "+config.Until)
	}
	return cmp.Or(strings.Join(parts, " or "), "no limit")
}

func proposerInWords(config study.Config) string {
	var models []string
	for _, drafter := range study.Drafters(config) {
		model := drafter.Model
		if config.Proposer == "llm" {
			model += " at " + cmp.Or(drafter.BaseURL, config.BaseURL, "OpenAI")
		}
		if drafter.Fallback {
			model += " as a fallback"
		}
		if model != "" {
			models = append(models, model)
		}
	}
	switch config.Proposer {
	case "llm":
		return "the model " + strings.Join(models, ", and ")
	case "tune":
		return "tune, a free search of constants"
	}
	if slices.Contains(study.Agents(), config.Proposer) {
		return strings.TrimSuffix("the coding agent "+config.Proposer+", with "+strings.Join(models, ", and "), ", with ")
	}
	return cmp.Or(config.ProposerCommand, "not named")
}

func offLimitsInWords(config study.Config) string {
	if config.OffLimits == nil {
		return "the tests"
	}
	return cmp.Or(strings.Join(config.OffLimits, ", "), "none")
}
