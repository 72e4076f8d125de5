package ab

import (
	"cmp"
	_ "embed" // for the report's template
	"fmt"
	"slices"
	"strings"
	"text/template"

	"autoresearch/internal/capture"
	"autoresearch/internal/textfile"
)

//go:embed report.md
var reportTemplate string

// Report is the result in Markdown. The template is embedded and tested, so a
// fault in it is a bug and panics.
func (r Result) Report() string {
	funcs := template.FuncMap{
		"line":    func(text string) string { return textfile.Line(capture.Masked(text), 500) },
		"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
		"points":  func(share float64) string { return fmt.Sprintf("%.0f points", 100*share) },
		"markers": func(v Version) string {
			return cmp.Or(strings.Join(v.Markers, " and "), "any heading, table, list or code")
		},
	}
	var out strings.Builder
	if err := template.Must(template.New("report").Funcs(funcs).Parse(reportTemplate)).Execute(&out, r); err != nil {
		panic(err)
	}
	return out.String()
}

// Telling is the judge's opinion of a pair that went as the input did, given when
// the winner's answer came first. In a tie, that is A's.
func (in Input) Telling() Opinion {
	pair := in.Pairs[max(0, slices.IndexFunc(in.Pairs, func(p Pair) bool { return p.winner() == in.Winner }))]
	if in.Winner == B {
		return pair.BFirst
	}
	return pair.AFirst
}

// recommend says what to do next. moreInputs says where inputs are added.
func (r Result) recommend(moreInputs string) string {
	var lost []string
	for _, in := range r.Inputs {
		if in.Winner == A {
			lost = append(lost, in.Label)
		}
	}
	review := ""
	if len(lost) > 0 {
		review = " Read the answers where A won: " + strings.Join(lost, ", ") + "."
	}
	if r.Runs < MostRuns && r.Reason == withinNoise {
		moreInputs = "raise --n, or " + moreInputs
	}
	switch {
	case r.Verdict == WinnerB:
		return "Ship Version B. Its lead is more than noise. Once it is in place, `autoresearch skill eval` shows whether a check or a trigger broke." + review
	case r.Verdict == Regression:
		return "Do not ship Version B. Its answers are worse by more than noise." + review
	case r.Reason == tooFewInputs:
		return fmt.Sprintf("There are too few inputs to decide: %d, and it takes %d. For a verdict, %s.%s", len(r.Inputs), leastInputs, moreInputs, review)
	case r.Reason == tied:
		return "It is a tie: neither version is better on any input. Choose on other grounds, such as length."
	case r.Reason == withinNoise:
		return "Neither version is shown to be better: the difference is within the noise floor. To see a smaller one, " + moreInputs + "." + review
	}
	return "Neither version is shown to be better: the result differs too much from input to input. To see whether a lead holds, " + moreInputs + "." + review
}
