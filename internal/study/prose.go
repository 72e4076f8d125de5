package study

import (
	"cmp"
	"fmt"

	"autoresearch/internal/textfile"
)

// Sentence is a row in one line of prose.
func Sentence(r Row) string {
	line := fmt.Sprintf("[iter %d] %s", r.Iter, textfile.Line(r.Description, 160))
	if effect, ok := r.Estimate(); ok {
		line += fmt.Sprintf(" — %s (%s)", FormatValues(r.Primary), FormatEffect(effect))
	}
	line += " — " + string(r.Status)
	if r.Reason != "" {
		line += ", " + r.Reason
	}
	if r.Detail != "" {
		line += ": " + textfile.Line(r.Detail, 240)
	}
	return line
}

// Outcome is a row's result in a few words.
func Outcome(r Row) string {
	outcome := cmp.Or(r.Reason, string(r.Status))
	if r.Status == Crash || r.Status == ChecksFailed {
		outcome = string(r.Status)
	}
	if effect, ok := r.Estimate(); ok {
		outcome = FormatChange(effect.Base, effect.Change) + ", " + outcome
	}
	if r.Detail != "" {
		outcome += ": " + textfile.Line(r.Detail, 100)
	}
	return outcome
}
