package uplift

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/skill/eval"
)

// The findings.
const (
	helps        = "helps"
	hurts        = "hurts"
	mostlyWins   = "mostly_wins"
	mostlyLoses  = "mostly_loses"
	nearZero     = "near_zero"
	inconclusive = "inconclusive"
	unmeasured   = "unmeasured"
)

// finding goes by the interval, and where that includes zero, by the count of wins
// and losses, which takes fewer tasks and says nothing of size.
func (s *Summary) finding() (word, sentence string) {
	if s == nil {
		return unmeasured, "Nothing was measured, since every task is disqualified."
	}
	between := fmt.Sprintf("from %+.2f to %+.2f", s.Interval[0], s.Interval[1])
	switch {
	case s.Interval[0] > 0:
		return helps, fmt.Sprintf("The skill helps: it adds %.2f to the score, and the whole interval is above zero.", s.Uplift)
	case s.Interval[1] < 0:
		return hurts, fmt.Sprintf("The skill hurts: it takes %.2f off the score, and the whole interval is below zero.", -s.Uplift)
	case math.Abs(s.Uplift) < margin:
		return nearZero, "The uplift is near zero: on average the model does these tasks as well without the skill. The true figure may be anything " + between + "."
	case s.SignTest < alpha && s.Wins > s.Losses && s.Uplift > 0:
		return mostlyWins, "The skill wins more often than chance would have it, but it takes more tasks to show a gain on average: that may be anything " + between + "."
	case s.SignTest < alpha && s.Wins < s.Losses && s.Uplift < 0:
		return mostlyLoses, "The skill loses more often than chance would have it, but it takes more tasks to show harm on average: that may be anything " + between + "."
	}
	return inconclusive, fmt.Sprintf("Inconclusive: chance could explain an uplift of %+.2f, and the true figure may be anything %s. More tasks would narrow that.", s.Uplift, between)
}

func (r *Result) conclude(answers *record) {
	r.Finding, r.Conclusion = r.finding()
	r.Warnings, r.Limits = []string{}, []string{}
	if r.Summary == nil {
		return
	}
	if r.Losses > 0 && r.Finding != hurts && r.Finding != mostlyLoses {
		r.Conclusion += fmt.Sprintf(" It made the answer worse on %d of %d tasks.", r.Losses, r.N)
	}
	if r.Calibration.poor() {
		r.Conclusion += " Do not rely on this: the grader agrees poorly with your labels."
	}
	r.Warnings = slices.Concat(r.Warnings, r.scoreWarnings(), r.Calibration.warnings(), answers.warnings())
	r.Limits = []string{
		fmt.Sprintf("N is %d. Read the result as a direction, and not as a benchmark.", r.N),
		"One grader gave every score. Blinding reduces its bias, and does not remove it.",
		"It holds for this subject and this class of task, with the skill always loaded.",
	}
}

func (r *Result) scoreWarnings() (warnings []string) {
	const littleHeadroom, strongBias = 0.1, 0.2
	if r.Headroom <= littleHeadroom {
		warnings = append(warnings, fmt.Sprintf(
			"there is next to no headroom: unaided, the model already scores %.2f, so a gain could hardly show; write tasks that it sometimes fails", r.Without))
	}
	if max(r.Without, r.With) <= littleHeadroom {
		warnings = append(warnings, "the model fails these tasks with the skill and without it; write easier ones, or use --subject-command if they need tools")
	}
	if math.Abs(r.FirstPlace) >= strongBias {
		warnings = append(warnings, fmt.Sprintf(
			"the grader gives an answer %+.2f for coming first; asking in both orders cancels that, but a stronger --judge-model would see more", r.FirstPlace))
	}
	if r.Judge == r.Subject {
		warnings = append(warnings, "the judge and the subject are the same model ("+r.Judge+"); name another, and a stronger one, with --judge-model")
	}
	return warnings
}

func (r *record) warnings() (warnings []string) {
	telltale := regexp.MustCompile(`(?i)\.claude/skills/|SKILL\.md|\b(the|this|loaded|` + regexp.QuoteMeta(r.Skill) + `\W?) skill\b`)
	var unblinded []string
	var truncated, modelLabelled bool
	for _, t := range r.counted() {
		if slices.ContainsFunc(t.Pairs, func(p pair) bool {
			return telltale.MatchString(p.With.Whole()) && !telltale.MatchString(p.Without.Whole())
		}) {
			unblinded = append(unblinded, t.ID)
		}
		truncated = truncated || slices.ContainsFunc(t.Pairs, func(p pair) bool { return p.With.Truncated || p.Without.Truncated })
		modelLabelled = modelLabelled || t.ModelLabelled
	}
	if len(unblinded) > 0 {
		warnings = append(warnings, "the grader may not have been blind where the answer itself speaks of the skill: "+strings.Join(unblinded, ", "))
	}
	if len(r.Unread) > 0 {
		warnings = append(warnings, "these files were searched for copied text, but did not fit in the judge's leak check: "+strings.Join(r.Unread, ", "))
	}
	if truncated {
		warnings = append(warnings, eval.CutOff)
	}
	if modelLabelled {
		warnings = append(warnings, `some tasks are model-labelled, and tasks drafted from a skill tend to flatter it; read them, correct them, and then remove their "label"`)
	}
	return warnings
}
