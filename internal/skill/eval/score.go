package eval

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
)

// The metrics that a study goes by.
const (
	SkillScore  = "skill_score"
	TriggerF1   = "trigger_f1"
	TaskScore   = "task_score"
	SkillTokens = "skill_tokens"
)

// MetricNames lists every metric, in the order of printing.
func MetricNames() []string {
	return []string{
		"trigger_accuracy", "trigger_precision", "trigger_recall", TriggerF1,
		"task_pass_rate", "judge_score", TaskScore, SkillTokens, SkillScore,
	}
}

func (r Result) measure(tokens int) map[string]float64 {
	samples := map[string][]float64{SkillTokens: {float64(tokens)}}
	add := func(name string, value float64) { samples[name] = append(samples[name], value) }
	if m := r.Matrix; m != nil {
		add("trigger_accuracy", m.accuracy())
		add("trigger_precision", m.precision())
		add("trigger_recall", m.recall())
		add(TriggerF1, m.f1())
		add(SkillScore, m.f1())
	}
	for _, a := range r.Tasks {
		if add(TaskScore, a.Score); len(a.Checks) > 0 {
			add("task_pass_rate", float64(a.Passed())/float64(len(a.Checks)))
		}
		if a.Ratings != nil {
			add("judge_score", a.JudgeScore)
		}
	}
	if len(r.Tasks) > 0 {
		add(SkillScore, mean(samples[TaskScore]))
	}
	return means(samples)
}

// means are rounded, so that the order of a sum cannot look like noise.
func means(samples map[string][]float64) map[string]float64 {
	values := map[string]float64{}
	for name, all := range samples {
		values[name] = math.Round(mean(all)*1e6) / 1e6
	}
	return values
}

// caseScores gives each case's score, from 0 to 1.
func (r Result) caseScores() map[string]float64 {
	samples := map[string][]float64{}
	for _, d := range r.Triggers {
		samples[d.ID] = append(samples[d.ID], map[bool]float64{true: 1}[d.right()])
	}
	for _, a := range r.Tasks {
		samples[a.ID] = append(samples[a.ID], a.Score)
	}
	return means(samples)
}

// WriteMetrics writes a METRIC line for each of these that there is.
func (r Result) WriteMetrics(w io.Writer, names []string) { writeLines(w, "METRIC", names, r.Metrics) }

// WriteCases writes a CASE line for each case.
func (r Result) WriteCases(w io.Writer) {
	scores := r.caseScores()
	writeLines(w, "CASE", slices.Sorted(maps.Keys(scores)), scores)
}

func writeLines(w io.Writer, keyword string, names []string, values map[string]float64) {
	for _, name := range names {
		if value, ok := values[name]; ok {
			fmt.Fprintf(w, "%s %s=%s\n", keyword, name, strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
}
