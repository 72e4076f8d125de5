package report

import (
	"cmp"
	"math"
	"slices"

	"autoresearch/internal/study"
	"autoresearch/internal/view"
	"autoresearch/metrics"
)

// Entry is a row as a report has it.
type Entry struct {
	Iter        int          `json:"iter"`
	Commit      string       `json:"commit"`
	Status      study.Status `json:"status"`
	Reason      string       `json:"reason,omitempty"`
	Detail      string       `json:"detail,omitempty"`
	Description string       `json:"description"`
	Hypothesis  string       `json:"hypothesis,omitempty"`
	Lesson      string       `json:"lesson,omitempty"`
	Model       string       `json:"model,omitempty"`
	// Value is nil unless the row has the report's metric.
	Value     *float64        `json:"value"`
	Secondary metrics.Values  `json:"secondary,omitempty"`
	Effect    *metrics.Effect `json:"effect,omitempty"`
	// Best is the running best after this row, and Noise its [view.Mark.Noise].
	Best    *float64     `json:"running_best"`
	Noise   float64      `json:"noise,omitempty"`
	Runs    int          `json:"runs,omitempty"`
	Segment int          `json:"segment"`
	Flags   []study.Flag `json:"flags,omitempty"`
}

// entries has one for each row. A loop that keeps on trust may keep a worse number, and
// untested says not to take that for the best.
func entries(s *study.State, c censor, untested bool) []Entry {
	all := make([]Entry, len(s.Rows))
	var best *float64
	for i, mark := range view.Trace(s.Rows) {
		row := s.Rows[i]
		e := Entry{
			Iter: i + 1, Commit: c.line(row.Commit, nameText), Status: study.Status(c.line(string(row.Status), nameText)),
			Reason: c.line(row.Reason, nameText), Detail: c.line(row.Detail, shortText), Description: c.line(row.Description, shortText),
			Hypothesis: c.line(row.Hypothesis, longText), Lesson: c.line(s.Memory.Lessons[row.Iter], longText), Model: c.line(row.Model, nameText),
			Secondary: renamed(c, row.Secondary), Runs: row.Runs, Segment: row.Segment,
		}
		if _, has := row.Primary[s.Plan.Primary.Name]; has {
			e.Value = new(mark.Value)
		} else if mark.Measured { // of a segment that had another metric
			e.Secondary = renamed(c, row.Primary)
		}
		if effect, ok := row.Estimate(); ok && isFinite(effect.Base) {
			e.Effect = &effect
		}
		if i > 0 && row.Segment != s.Rows[i-1].Segment {
			best = nil
		}
		switch {
		case row.Reason == study.ReasonBaseline:
			best = e.Value
		case row.Status != study.Keep || e.Value == nil:
		case !untested || best == nil || s.Plan.Primary.Direction.Gain(*best, *e.Value) > 0 || row.Iter == s.Best().Iter:
			best = e.Value
		}
		if e.Best = best; best != nil && isFinite(mark.Noise) {
			e.Noise = study.Level(mark.Noise)
		}
		for _, flag := range row.Flags {
			e.Flags = append(e.Flags, study.Flag{Kind: c.line(flag.Kind, nameText), Detail: c.line(flag.Detail, longText)})
		}
		all[i] = e
	}
	return all
}

func isFinite(v float64) bool { return !math.IsInf(v, 0) && !math.IsNaN(v) }

func (e Entry) point() *view.Point {
	if e.Value == nil {
		return nil
	}
	return &view.Point{Iter: e.Iter, Commit: e.Commit, Value: *e.Value}
}

func (e Entry) isBaseline() bool { return e.Reason == study.ReasonBaseline }

// gain is the change as a share of what it was measured against, positive if it is better.
func (e Entry) gain(direction metrics.Direction) float64 {
	if e.Effect == nil {
		return 0
	}
	return direction.Gain(0, view.Share(e.Effect.Base, e.Effect.Change))
}

// Keep is a change that was kept.
type Keep struct {
	Entry
	// Standing says that it is part of the gain from the baseline to the best.
	Standing bool `json:"standing"`
	// Diff is nil if the commit is not here, and after the first [listedKeeps].
	Diff *Diff `json:"diff"`
}

func (r *Report) gatherKeeps(s *study.State, d *differ) error {
	standing := map[int]bool{}
	if r.Best != nil {
		for _, row := range s.Standing(len(s.Rows)) {
			standing[row.Iter] = row.Iter <= r.Best.Iter // a log may keep a worse number
		}
	}
	r.Keeps = []Keep{}
	for _, e := range r.Rows {
		if e.Status == study.Keep && !e.isBaseline() {
			r.Keeps = append(r.Keeps, Keep{Entry: e, Standing: standing[e.Iter]})
		}
	}
	slices.SortStableFunc(r.Keeps, func(a, b Keep) int {
		return cmp.Or(bit(b.Standing)-bit(a.Standing), cmp.Compare(b.gain(r.Metric.Direction), a.gain(r.Metric.Direction)))
	})
	return d.fill(r.Keeps[:min(listedKeeps, len(r.Keeps))])
}

// bit is 1 for true.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// setbacks picks the undone changes that are worth knowing of: those that probably gain, and
// those that clearly failed. Of the latter, the explained come first, then by how badly.
func setbacks(s *study.State) (nearMisses, deadEnds []int) {
	const mostNearMisses, mostDeadEnds = 5, 8
	var near, dead []*study.Row
	direction := s.Plan.Primary.Direction
	for i := len(s.Rows) - 1; i >= 0 && s.Rows[i].Reason != study.ReasonBaseline; i-- {
		switch row := &s.Rows[i]; {
		case row.Status == study.Keep, study.SaysNothing(*row), row.Reason == "equal":
		case study.LackedSize(*row) && study.IsNearMiss(*row, direction):
			near = append(near, row)
		case study.LackedSize(*row):
		case row.Status == study.Crash, row.Status == study.ChecksFailed, row.Status == study.Discard && (row.Reason != "" || row.Gain(direction) < 0):
			dead = append(dead, row)
		}
	}
	gain := func(row *study.Row) float64 {
		effect, _ := row.Estimate()
		return view.Share(effect.Base, row.Gain(direction))
	}
	rank := func(row *study.Row) int {
		return 2*bit(s.Memory.Lessons[row.Iter] != "") + bit(row.Status == study.ChecksFailed || gain(row) > 0)
	}
	slices.SortStableFunc(near, func(a, b *study.Row) int { return cmp.Compare(gain(b), gain(a)) })
	slices.SortStableFunc(dead, func(a, b *study.Row) int { return cmp.Or(rank(b)-rank(a), cmp.Compare(gain(a), gain(b))) })
	return distinct(near, mostNearMisses), distinct(dead, mostDeadEnds)
}

// distinct returns the iterations of the first n rows that differ in their descriptions.
func distinct(rows []*study.Row, n int) []int {
	iters, seen := []int{}, map[string]bool{}
	for _, row := range rows {
		if len(iters) < n && !seen[row.Description] {
			iters, seen[row.Description] = append(iters, row.Iter), true
		}
	}
	return iters
}
