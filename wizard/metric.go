package wizard

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
	"autoresearch/scout"
)

var (
	wordPattern = regexp.MustCompile(`[\pL\d]+`)
	heldOut     = regexp.MustCompile(`(?i)^(val|valid|validation|eval|test|final)[_/.]`)
	quality     = regexp.MustCompile(`(?i)loss|bp[bc]|perplexity|ppl|acc|f1|auc|err|mse|mae|score`)
	aboutSpeed  = regexp.MustCompile(`(?i)\b(fast|quick|speed|accelerat)`)
	ofSpeed     = regexp.MustCompile(`(?i)time|duration|elapsed|latency|throughput|(^|_)([mnu]?s|sec|seconds|[qr]ps|p\d\d)(_|$)`)
)

// chooseMetric picks the metric to improve out of those that a first run
// printed, likeliest first, and says why.
func (w *interview) chooseMetric(found []metrics.Found) (string, metrics.Direction, error) {
	if chosen := w.outline.chosen; slices.ContainsFunc(found, func(f metrics.Found) bool { return f.Name == chosen.Name }) {
		w.notice("Improving %s, as before: %s.", chosen.Name, directionInWords(chosen.Direction))
		return chosen.Name, chosen.Direction, nil
	}
	goal := cmp.Or(w.Flags["objective"], w.Goal, w.outline.goal)
	metric, why := likeliest(found, goal)
	if why == "" {
		if w.asker == nil {
			return "", "", w.refuseMetrics("the harness prints several numbers, and nothing says which to improve", found)
		}
		picked, err := w.askMetric(found)
		if err != nil {
			return "", "", err
		}
		metric, why = picked, "your choice"
	}
	direction, because := directionOf(metric, goal)
	if direction == "" {
		if w.asker == nil {
			return "", "", w.refuseMetrics("it is unclear whether "+metric.Name+" should fall or rise", []metrics.Found{{Name: metric.Name}}, metrics.Lower, metrics.Higher)
		}
		picked, err := w.asker.pick("Should "+metric.Name+" be lower or higher?", []choice{{label: "Lower"}, {label: "Higher"}})
		if err != nil {
			return "", "", err
		}
		direction, because = []metrics.Direction{metrics.Lower, metrics.Higher}[picked], "your choice"
	}
	w.notice("Improving %s (%s): %s (%s). --metrics overrides this.", metric.Name, why, directionInWords(direction), because)
	w.outline.chosen = metrics.Metric{Name: metric.Name, Direction: direction}
	return metric.Name, direction, nil
}

// likeliest returns the metric that is meant and the reason, or no reason.
func likeliest(found []metrics.Found, goal string) (metrics.Found, string) {
	most := 0
	for _, f := range found {
		most = max(most, mentions(goal, f.Name))
	}
	pool := found
	for _, test := range []struct {
		why  string
		fits func(metrics.Found) bool
	}{
		{"the only number printed", func(metrics.Found) bool { return true }},
		{"the goal names it", func(f metrics.Found) bool { return most > 0 && mentions(goal, f.Name) == most }},
		{"the only METRIC line", func(f metrics.Found) bool { return f.Source == metrics.Source{} }},
		{"the goal is speed", func(f metrics.Found) bool { return aboutSpeed.MatchString(goal) && ofSpeed.MatchString(f.Name) }},
		{"the tool's main result", func(f metrics.Found) bool { return f == found[0] && f.Direction != "" }},
		{"the only held-out result", func(f metrics.Found) bool { return heldOut.MatchString(f.Name) && quality.MatchString(f.Name) }},
		{"the only one named like a result", func(f metrics.Found) bool {
			_, known := scout.DirectionOf(f.Name)
			return known || f.Source == metrics.Source{}
		}},
	} {
		left := slices.DeleteFunc(slices.Clone(pool), func(f metrics.Found) bool { return !test.fits(f) })
		if len(left) == 1 {
			return left[0], test.why
		}
		if len(left) > 1 {
			pool = left
		}
	}
	return metrics.Found{}, ""
}

// mentions counts the words of a name that the goal's aim has. Its conditions,
// as in "without losing accuracy", name what is not to be improved.
func mentions(goal, name string) (count int) {
	said := wordPattern.FindAllString(strings.ToLower(goal), -1)
	if i := slices.IndexFunc(said, func(word string) bool {
		return slices.Contains([]string{"without", "while", "but", "keeping"}, word)
	}); i > 0 {
		said = said[:i]
	}
	for _, word := range wordPattern.FindAllString(strings.ToLower(name), -1) {
		if slices.Contains(said, word) {
			count++
		}
	}
	return count
}

// directionOf returns a direction and its source, or nothing if none is known or
// two disagree. The goal counts only where it names the metric: "faster" lowers
// a time, but raises a rate.
func directionOf(metric metrics.Found, goal string) (metrics.Direction, string) {
	if metric.Direction != "" {
		return metric.Direction, "from its format"
	}
	byName, nameTells := scout.DirectionOf(metric.Name)
	byGoal, goalTells := scout.GoalDirection(goal)
	goalTells = goalTells && mentions(goal, metric.Name) > 0 && !aboutSpeed.MatchString(goal)
	switch {
	case nameTells && goalTells && byName != byGoal:
	case nameTells:
		return byName, "from its name"
	case goalTells:
		return byGoal, "from the goal"
	}
	return "", ""
}

func (w *interview) askMetric(found []metrics.Found) (metrics.Found, error) {
	var choices []choice
	for _, f := range found {
		choices = append(choices, choice{label: fmt.Sprintf("%s (now %s)", f.Name, study.FormatNumber(f.Value))})
	}
	picked, err := w.asker.pick("Which number should get better?", choices)
	return found[picked], err
}

// refuseMetrics lists a command for each metric: in the given directions, or else
// in those that its name leaves open.
func (w *interview) refuseMetrics(cause string, found []metrics.Found, directions ...metrics.Direction) error {
	const most = 8
	var lines []string
	for _, f := range found[:min(most, len(found))] {
		ways := directions
		if direction, _ := directionOf(f, ""); ways == nil && direction != "" {
			ways = []metrics.Direction{direction}
		} else if ways == nil {
			ways = []metrics.Direction{metrics.Lower, metrics.Higher}
		}
		for _, direction := range ways {
			flag := metricFlag(metrics.Metric{Name: f.Name, Direction: direction})
			lines = append(lines, fmt.Sprintf("  %s --metrics %s", w.Command, textfile.ShellWord(flag)))
		}
	}
	return study.Refuse("%s; choose:\n%s", cause, strings.Join(lines, "\n"))
}
