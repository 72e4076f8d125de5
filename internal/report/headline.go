package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/view"
	"autoresearch/metrics"
)

// The kinds of headline.
const (
	audited     = "audited"
	noGain      = "no_gain"
	unaudited   = "unaudited"
	staleAudit  = "stale_audit"
	auditFailed = "audit_failed"
	nothingKept = "nothing_kept"
	newBaseline = "new_baseline"
	noBaseline  = "no_baseline"
)

// Headline is the result, and how far it can be trusted.
type Headline struct {
	Kind string `json:"kind"`
	// Metric and Effect are the audit's if the kind is audited or no_gain, and else
	// the rows'.
	Metric string          `json:"metric"`
	Effect *metrics.Effect `json:"effect"`
	Text   string          `json:"text"`
	// Holdout says what the holdout showed, if it ran.
	Holdout string `json:"holdout,omitempty"`
	// Next is the command to go on with.
	Next string `json:"next,omitempty"`
}

func (r Report) headline(s *study.State) Headline {
	h := Headline{Metric: r.Metric.Name}
	switch {
	case r.Best == nil || r.Baseline == nil:
		h.Kind, h.Text = noBaseline, "There is no baseline yet, so there is nothing to compare."
	case r.Best.Iter == r.Baseline.Iter:
		h.Kind, h.Text = nothingKept, "No change has beaten the baseline, so it is still the best."
		if len(r.Rows) == 1 {
			h.Text = "Only the baseline has been measured."
		} else if len(r.Rows) == r.Baseline.Iter {
			h.Text = fmt.Sprintf("Iteration %d is a new baseline, and nothing has been measured since.", r.Baseline.Iter)
		}
		if r.Baseline.Iter > 1 && r.Row(1).Segment != r.Row(r.Baseline.Iter).Segment {
			h.Kind = newBaseline
		}
	case r.Audit != nil && r.Audit.Failure == "":
		h = r.audited()
	default:
		h = r.unaudited(s.Levels())
	}
	if r.Audit != nil && r.Audit.Holdout != nil {
		h.Holdout = r.holdout(*r.Audit.Holdout, h.Metric)
	}
	if r.Source != ofStudy || r.IsAtWork() {
		h.Next = ""
	}
	return h
}

// IsAtWork reports whether a daemon is running the study.
func (r Report) IsAtWork() bool { return r.State == study.Running || r.State == study.Waiting }

func (r Report) audited() Headline {
	// In the weighted and the pareto mode, the gain need not be the primary metric's.
	names := r.ordered(r.Audit.Effects)
	lead := r.Metric.Name
	if slices.Contains(names, metrics.ScoreName) {
		lead = metrics.ScoreName
	}
	if i := slices.IndexFunc(names, func(name string) bool { return r.tone(name, r.Audit.Effects[name]) == good }); r.Audit.Real && i >= 0 {
		lead = names[i]
	}
	effect := r.Audit.Effects[lead]
	h := Headline{Kind: noGain, Metric: lead, Effect: &effect}
	how := fmt.Sprintf("%d fresh runs each of the baseline and the best", r.Audit.Pairs)
	if r.Audit.Pairs == 1 {
		how = "a fresh run of the baseline and one of the best"
	}
	switch {
	case r.Audit.Real:
		h.Kind, h.Text, h.Next = audited, "The gain held in "+how+".", "autoresearch finalize"
	case r.tone(lead, effect) == bad:
		h.Text = "The best was worse than the baseline in " + how + ". Do not merge it for its gain."
	default:
		h.Text = "Nothing beat the noise: " + how + " showed no gain."
	}
	for _, name := range names {
		if loss := r.Audit.Effects[name]; name != lead && r.tone(name, loss) == bad {
			h.Text += fmt.Sprintf(" There is a loss in %s: %s.", name, change(loss))
		}
	}
	return h
}

func (r Report) unaudited(from, to float64) Headline {
	h := Headline{Kind: unaudited, Metric: r.Metric.Name, Next: "autoresearch audit"}
	if change := to - from; isFinite(change) {
		h.Effect = new(study.Tidy(metrics.Effect{Base: from, Change: change, Low: change, High: change}))
	}
	const doubt = " This figure comes from the runs that chose the keeps, so on a noisy metric it is likely to be too good."
	switch stale := r.StaleAudit; {
	case r.Audit != nil:
		h.Kind, h.Text = auditFailed, "The audit failed: "+strings.TrimSuffix(r.Audit.Failure, ".")+"."+doubt
	case stale != nil && stale.Failure == "" && stale.Baseline != stale.Best:
		h.Kind, h.Text = staleAudit, fmt.Sprintf("The last audit is out of date: it compared iterations %d and %d", stale.Baseline, stale.Best)
		if effect, has := stale.Effects[r.Metric.Name]; has {
			h.Text += " (" + study.FormatEffect(effect) + ")"
		}
		h.Text += "." + doubt
	case r.Source != ofStudy:
		h.Text = "A log has no audit." + doubt
	default:
		h.Text = "There has been no audit of the best." + doubt
	}
	return h
}

// heldOut is the metric by which the holdout is told: the headline's, or else the primary
// one. A holdout has no weighted score.
func (r Report) heldOut(lead string) string {
	if _, has := r.Audit.Holdout.Effects[lead]; has {
		return lead
	}
	return r.Metric.Name
}

func (r Report) holdout(f study.Finding, lead string) string {
	name := r.heldOut(lead)
	effect, same := f.Effects[name]
	found := change(effect)
	if name != lead {
		found = name + " " + found
	}
	if effect.Low != effect.High {
		found += " (95% interval " + interval(effect) + ")"
	}
	switch tone := r.tone(name, effect); {
	case f.Failure != "":
		return "The holdout failed; " + f.Failure + "."
	case !same:
		return "The holdout has metrics of its own."
	case tone == good:
		return "The holdout shows a gain: " + found + "."
	case tone == bad:
		return "The holdout got worse: " + found + "."
	}
	return "The holdout shows no gain: " + found + "."
}

// The tones of an effect: its whole interval is a gain, or a loss, or neither is known.
const (
	good    = "good"
	bad     = "bad"
	neutral = "neutral"
)

func (r Report) tone(name string, e metrics.Effect) string {
	direction := r.direction(name)
	low, high := direction.Gain(0, e.Low), direction.Gain(0, e.High)
	switch {
	case direction != "" && low > 0 && high > 0:
		return good
	case direction != "" && low < 0 && high < 0:
		return bad
	}
	return neutral
}

// ordered names the effects: the weighted score, the primary metric, those
// with a direction, then the others.
func (r Report) ordered(effects map[string]metrics.Effect) []string {
	rank := func(name string) int {
		return 4*bit(name == metrics.ScoreName) + 2*bit(name == r.Metric.Name) + bit(r.direction(name) != "")
	}
	names := slices.Sorted(maps.Keys(effects))
	slices.SortStableFunc(names, func(a, b string) int { return rank(b) - rank(a) })
	return names
}

// Measure is one effect that the audit found.
type Measure struct {
	// Part is Audit or Holdout.
	Part, Metric, Tone string
	metrics.Effect
}

// Measures lists the first few effects that the audit found, then those of the holdout.
func (r Report) Measures() (all []Measure) {
	const most = 6
	add := func(part string, f study.Finding) {
		for _, name := range r.ordered(f.Effects)[:min(most, len(f.Effects))] {
			all = append(all, Measure{part, name, r.tone(name, f.Effects[name]), f.Effects[name]})
		}
	}
	if r.Audit != nil {
		if add("Audit", r.Audit.Finding); r.Audit.Holdout != nil {
			add("Holdout", *r.Audit.Holdout)
		}
	}
	return all
}

// Caution is something to read before merging, and the id of its section on the page.
type Caution struct{ Section, Text string }

// Cautions go with the headline, since their sections come late.
func (r Report) Cautions() (all []Caution) {
	add := func(section string, n int, noun, rest string) {
		if n > 0 {
			all = append(all, Caution{section, plural(n, noun) + rest})
		}
	}
	if add("review", len(r.Flagged), "keep", " to review"); r.Cases != nil {
		add("cases", len(r.Cases.Broken)+r.Cases.SealedBroken, "case", " broken")
		add("deleted", len(r.Cases.Deleted), "passage", " deleted or reworded")
	}
	return all
}

// Label is the kind in a few words.
func (h Headline) Label() string {
	return map[string]string{
		audited: "Audited", noGain: "Audited: no gain", unaudited: "Not audited", staleAudit: "Audit out of date",
		auditFailed: "Audit failed", nothingKept: "Nothing kept", newBaseline: "New baseline", noBaseline: "No baseline",
	}[h.Kind]
}

// fromTo writes an effect's two levels.
func fromTo(e metrics.Effect) string {
	return view.Rounded(e.Base, e) + " → " + view.Rounded(e.Base+e.Change, e)
}
