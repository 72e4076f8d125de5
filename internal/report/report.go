// Package report tells what a study or another loop's log came to: as text, Markdown
// or JSON, as one HTML page, and live on loopback. Every form is made from a [Report].
package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"autoresearch/internal/study"
	"autoresearch/internal/study/foreign"
	"autoresearch/internal/view"
	"autoresearch/metrics"
)

// Report is the output of `autoresearch report --json`. Its texts are printable and
// bounded, and have no secrets, no paths of this machine and nothing of the holdout but its result.
type Report struct {
	// Source is "study", or the format of a log.
	Source string `json:"source"`
	// File is the base name of a log. Tag, Branch, State and Reason are a study's.
	File      string      `json:"file,omitempty"`
	Tag       string      `json:"tag,omitempty"`
	Branch    string      `json:"branch,omitempty"`
	State     study.Phase `json:"state,omitempty"`
	Reason    string      `json:"reason,omitempty"`
	Objective string      `json:"objective"`
	Began     time.Time   `json:"began,omitzero"`

	Metric metrics.Metric `json:"metric"`
	// Unit is a log's, unless the metric's name ends in it.
	Unit      string           `json:"unit,omitempty"`
	Secondary []metrics.Metric `json:"secondary_metrics"`
	Headline  Headline         `json:"headline"`
	Baseline  *view.Point      `json:"baseline"`
	Best      *view.Point      `json:"best"`
	// Earlier are the segments before the baseline's in which something was kept.
	Earlier []Segment `json:"earlier_segments"`
	// Audit is of the present best, and StaleAudit of an earlier one.
	Audit      *study.Audit `json:"audit,omitempty"`
	StaleAudit *study.Audit `json:"stale_audit,omitempty"`
	// Counts are the Experiments by status, as in [study.Counts], but for a log's own statuses.
	Counts      map[study.Status]int `json:"counts"`
	Experiments int                  `json:"experiments"`
	Cost        Cost                 `json:"cost"`

	// Keeps are by gain, largest first.
	Keeps []Keep `json:"keeps"`
	// Flagged, NearMisses and DeadEnds are iterations.
	Flagged    []int    `json:"flagged"`
	NearMisses []int    `json:"near_misses"`
	DeadEnds   []int    `json:"dead_ends"`
	Insights   []string `json:"insights"`
	Cases      *Cases   `json:"cases,omitempty"`
	Warnings   []string `json:"warnings"`
	Rows       []Entry  `json:"rows"`
}

const ofStudy = "study"

// Cost is what a study has used.
type Cost struct {
	Seconds        float64 `json:"elapsed_seconds"`
	Runs           int     `json:"runs"`
	HarnessSeconds float64 `json:"harness_seconds"`
	study.Usage
}

// build fills in what follows from a state. r names the source, and skill may be nil.
func build(r Report, s *study.State, skill *Skill, d *differ) (*Report, error) {
	c := d.censor
	r.Objective, r.Began = c.line(s.Plan.Objective, longText), s.Began
	r.Metric, r.Secondary = c.metric(s.Plan.Primary), []metrics.Metric{}
	for _, metric := range s.Plan.Secondary {
		r.Secondary = append(r.Secondary, c.metric(metric))
	}
	r.Rows = entries(s, c, r.Source != ofStudy && r.Source != foreign.Ours)
	r.count(s)
	if len(s.Rows) > 0 && (r.Source == ofStudy || s.Unmeasured == "") {
		r.Baseline, r.Best = r.Row(s.Segment()[0].Iter).point(), r.Row(s.Best().Iter).point()
	}
	if r.Audit = c.audit(s.Audit()); r.Audit == nil {
		r.StaleAudit = c.audit(s.LastAudit())
	}
	r.Earlier, r.Cases = r.earlier(s), casesOf(s, skill, c)
	r.Headline = r.headline(s)
	r.NearMisses, r.DeadEnds = setbacks(s)
	r.Insights, r.Warnings = c.lines(s.Memory.Insights), c.lines(r.Warnings)
	if err := r.gatherKeeps(s, d); err != nil {
		return nil, err
	}
	return &r, nil
}

// Row returns the row of an iteration.
func (r Report) Row(iter int) Entry { return r.Rows[iter-1] }

func (r *Report) count(s *study.State) {
	r.Counts = map[study.Status]int{study.Keep: 0, study.Discard: 0, study.Crash: 0, study.ChecksFailed: 0}
	r.Experiments, r.Cost, r.Flagged = s.Counts.Total(), Cost{Seconds: study.Level(s.Seconds), Usage: s.Usage}, []int{}
	for i, row := range r.Rows {
		if !row.isBaseline() && row.Reason != study.ReasonEnvironment {
			r.Counts[row.Status]++
		}
		r.Cost.Runs, r.Cost.HarnessSeconds = r.Cost.Runs+row.Runs, r.Cost.HarnessSeconds+s.Rows[i].WallSeconds
		if len(row.Flags) > 0 {
			r.Flagged = append(r.Flagged, row.Iter)
		}
	}
	r.Cost.HarnessSeconds = study.Level(r.Cost.HarnessSeconds)
}

// direction is that of a metric, or "" if nobody has given one.
func (r Report) direction(name string) metrics.Direction {
	for _, metric := range slices.Concat([]metrics.Metric{r.Metric, {Name: metrics.ScoreName, Direction: metrics.Higher}}, r.Secondary) {
		if metric.Name == name {
			return metric.Direction
		}
	}
	return ""
}

// statuses lists those of a tally: ours, then a log's own.
func statuses(tally map[study.Status]int) []study.Status {
	ours := []study.Status{study.ChecksFailed, study.Crash, study.Discard, study.Keep}
	return slices.SortedFunc(maps.Keys(tally), func(a, b study.Status) int {
		return cmp.Or(slices.Index(ours, b)-slices.Index(ours, a), cmp.Compare(a, b))
	})
}
