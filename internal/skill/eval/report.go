package eval

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"autoresearch/internal/textfile"
)

// line makes a case's or a model's text safe to print. It cannot begin a line, so
// it cannot pass for a METRIC line either.
func line(text string) string { return textfile.Line(text, 300) }

// WriteReport writes a result for people, failures and their reasons first.
func (r Result) WriteReport(w io.Writer) {
	fmt.Fprintf(w, "Skill: %s\nSubject: %s\n", line(r.Skill), line(r.Subject))
	if r.Judge != "" {
		fmt.Fprintf(w, "Judge: %s\n", line(r.Judge))
	}
	if r.Matrix != nil {
		r.writeTriggers(w)
	}
	if len(r.Tasks) > 0 {
		r.writeTasks(w)
	}
}

func (r Result) writeTriggers(w io.Writer) {
	m := *r.Matrix
	fmt.Fprintf(w, "\nTriggers: %d of %d right\n", m.right(), len(r.Triggers))
	fmt.Fprintf(w, "                 triggered  did not\n")
	fmt.Fprintf(w, "  should trigger %9s %8s\n", fmt.Sprint("TP=", m.TruePositives), fmt.Sprint("FN=", m.FalseNegatives))
	fmt.Fprintf(w, "  should not     %9s %8s\n", fmt.Sprint("FP=", m.FalsePositives), fmt.Sprint("TN=", m.TrueNegatives))
	fmt.Fprintf(w, "  Accuracy %.0f%%, recall %.0f%%, precision %.0f%%, F1 %.2f\n", 100*m.accuracy(), 100*m.recall(), 100*m.precision(), m.f1())
	if edges := slices.DeleteFunc(slices.Clone(r.Triggers), func(d Decision) bool { return !d.Edge }); len(edges) > 0 {
		fmt.Fprintf(w, "  Edge cases: %d of %d right\n", matrixOf(edges).right(), len(edges))
	}
	if advice := m.advice(); advice != "" {
		fmt.Fprintln(w, " ", advice)
	}
	for _, d := range r.Triggers {
		if d.right() {
			continue
		}
		what := "triggered, and should not have"
		if d.Should {
			what = "did not trigger, and should have"
		}
		if d.Should && d.Chosen != "" && d.Chosen != noSkill {
			what += "; it chose " + line(d.Chosen)
		}
		fmt.Fprintf(w, "\n  ✗ %s %s\n    Request: %s\n    Reasoning: %s\n", d.ID, what, line(d.Query), line(cmp.Or(d.Reasoning, "none given")))
	}
}

func (r Result) writeTasks(w io.Writer) {
	fmt.Fprintf(w, "\nTasks: score %.2f", r.Metrics[TaskScore])
	if rate, ok := r.Metrics["task_pass_rate"]; ok {
		fmt.Fprintf(w, ", %.0f%% of checks passed", 100*rate)
	}
	if score, ok := r.Metrics["judge_score"]; ok {
		fmt.Fprintf(w, ", rated %.2f of 5", score)
	}
	fmt.Fprintln(w)
	for _, a := range slices.SortedStableFunc(slices.Values(r.Tasks), func(a, b Attempt) int { return cmp.Compare(a.Score, b.Score) }) {
		mark := map[bool]string{true: "✓", false: "✗"}[a.Passed() == len(a.Checks) && a.Score >= 0.5]
		fmt.Fprintf(w, "\n  %s %s scores %.2f", mark, a.ID, a.Score)
		if len(a.Checks) > 0 {
			fmt.Fprintf(w, "; %d of %d checks passed", a.Passed(), len(a.Checks))
		}
		fmt.Fprintf(w, "\n    Request: %s\n", line(a.Prompt))
		for _, check := range a.Checks {
			if !check.Passed {
				fmt.Fprintf(w, "    Failed: %s\n      Evidence: %s\n", line(check.Text), line(cmp.Or(check.Evidence, "none given")))
			}
		}
		if a.Ratings == nil {
			continue
		}
		var ratings []string
		for _, name := range slices.Sorted(maps.Keys(a.Ratings)) {
			ratings = append(ratings, fmt.Sprint(line(name), " ", a.Ratings[name]))
		}
		fmt.Fprintf(w, "    Rated %.2f: %s\n", a.JudgeScore, strings.Join(ratings, ", "))
		if a.Summary != "" {
			fmt.Fprintf(w, "      Judge: %s\n", line(a.Summary))
		}
	}
}
