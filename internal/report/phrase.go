package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"autoresearch/internal/study"
	"autoresearch/internal/study/foreign"
	"autoresearch/metrics"
)

// phrases are the functions that the templates of all forms share.
func phrases() map[string]any {
	return map[string]any{
		"number": study.FormatNumber, "effect": study.FormatEffect, "plural": plural, "fromTo": fromTo,
		"change": change, "interval": interval, "comma": func(n int) string { return humanize.Comma(int64(n)) },
		"minus": func(a, b int) int { return a - b },
	}
}

func plural(n int, noun string) string {
	_, noun, _ = strings.Cut(study.Plural(n, noun), " ")
	return humanize.Comma(int64(n)) + " " + noun
}

func change(e metrics.Effect) string { return study.FormatChange(e.Base, e.Change) }

// interval is "" for an exact effect.
func interval(e metrics.Effect) string {
	if e.Low == e.High {
		return ""
	}
	return study.FormatChange(e.Base, e.Low) + " to " + study.FormatChange(e.Base, e.High)
}

// Title is the objective, or else what the metric implies.
func (r Report) Title() string {
	verb := map[metrics.Direction]string{metrics.Lower: "Lower ", metrics.Higher: "Raise "}[r.Metric.Direction]
	return cmp.Or(r.Objective, verb+r.Metric.Name, r.Tag)
}

// Origin names the study or the log.
func (r Report) Origin() string {
	if r.Source == ofStudy {
		return r.Branch
	}
	form := map[string]string{foreign.Karpathy: "karpathy/autoresearch", foreign.Skill: "the autoresearch skill"}[r.Source]
	return r.File + ", a log in the form of " + cmp.Or(form, r.Source)
}

// Result is the headline's effect, or "" if it has none.
func (r Report) Result() string {
	h := r.Headline
	if h.Effect == nil {
		return ""
	}
	return fmt.Sprintf("%s %s (%s)", h.Metric, strings.TrimSpace(fromTo(*h.Effect)+" "+r.Unit), study.FormatEffect(*h.Effect))
}

// Tally is the rows by status, as they are logged.
func (r Report) Tally() string {
	const most = 8
	var parts []string
	tally, baselines, rest := map[study.Status]int{}, 0, len(r.Rows)
	for _, e := range r.Rows {
		tally[e.Status]++
		baselines += bit(e.isBaseline())
	}
	for _, status := range statuses(tally)[:min(most, len(tally))] {
		parts, rest = append(parts, fmt.Sprint(tally[status], " ", status)), rest-tally[status]
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprint(rest, " other"))
	}
	if baselines == 0 {
		return cmp.Or(strings.Join(parts, ", "), "none")
	}
	return strings.Join(parts, ", ") + " (with " + plural(baselines, "baseline") + ")"
}

// Change is the row's effect in a word, or "".
func (e Entry) Change() string {
	if e.Effect == nil {
		return ""
	}
	return change(*e.Effect)
}

// Outcome is what became of a row, in words.
func (e Entry) Outcome() string {
	if e.isBaseline() {
		return "baseline"
	}
	outcome := cmp.Or(map[study.Status]string{
		study.Keep: "kept", study.Discard: "discarded", study.Crash: "crashed", study.ChecksFailed: "failed the checks",
	}[e.Status], string(e.Status))
	if e.Reason != "" && e.Reason != "better" && e.Reason != "exit_code" {
		outcome += ": " + strings.ReplaceAll(e.Reason, "_", " ")
	}
	return outcome
}

// Note is why a keep is not part of the gain, or "".
func (r Report) Note(k Keep) string {
	switch {
	case k.Standing:
		return ""
	case r.Baseline == nil || k.Iter < r.Baseline.Iter:
		return "before the last baseline"
	case k.Iter > r.Best.Iter:
		return "after the best"
	}
	return "undone by a later keep"
}

// Size is a diff's in a few words.
func (d Diff) Size() string {
	return fmt.Sprintf("+%d -%d in %s", d.Added, d.Removed, plural(d.Files, "file"))
}

// Fact is a figure with its name.
type Fact struct{ Name, Value, Note string }

// Costs lists what is known of the cost.
func (r Report) Costs() (facts []Fact) {
	cost := r.Cost
	if cost.Seconds > 0 && r.Source == ofStudy {
		facts = append(facts, Fact{Name: "Wall clock", Value: study.FormatSeconds(cost.Seconds)})
	}
	if cost.HarnessSeconds > 0 {
		facts = append(facts, Fact{Name: "Harness and checks", Value: study.FormatSeconds(cost.HarnessSeconds)})
		if cost.Runs > 0 {
			facts[len(facts)-1].Note = "the rows' own " + plural(cost.Runs, "run")
		}
	}
	if tokens := cost.InputTokens + cost.OutputTokens; tokens > 0 {
		facts = append(facts, Fact{"Tokens", humanize.Comma(tokens), humanize.Comma(cost.OutputTokens) + " of them output"})
	}
	if spend := r.Spend(); spend.Value != "" {
		facts = append(facts, spend)
	}
	return facts
}

// Spend has no value if no model's use was recorded.
func (r Report) Spend() Fact {
	cost, unpriced := r.Cost, r.Cost.UnpricedInput+r.Cost.UnpricedOutput
	switch {
	case cost.CostUSD == 0 && unpriced > 0:
		return Fact{"Spend", "unknown", "the model has no price"}
	case cost.CostUSD == 0 && cost.InputTokens+cost.OutputTokens == 0:
		return Fact{}
	}
	var notes []string
	if cost.EstimatedUSD > 0 {
		notes = append(notes, study.FormatDollars(cost.EstimatedUSD)+" of it estimated")
	}
	if unpriced > 0 {
		notes = append(notes, "without "+plural(int(unpriced), "token")+" of unknown price")
	} else if len(r.Keeps) > 1 && cost.CostUSD > 0 {
		notes = append(notes, study.FormatDollars(cost.CostUSD/float64(len(r.Keeps)))+" for each keep")
	}
	return Fact{"Spend", study.FormatDollars(cost.CostUSD), strings.Join(notes, ", ")}
}
