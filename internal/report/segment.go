package report

import (
	"fmt"

	"autoresearch/internal/study"
	"autoresearch/internal/view"
)

// Segment is what came of the rows under one baseline.
type Segment struct {
	Baseline view.Point `json:"baseline"`
	Best     view.Point `json:"best"`
}

// segments splits the rows where they cease to be comparable.
func (r Report) segments() (all [][]Entry) {
	for from, to := 0, 1; from < len(r.Rows); to++ {
		if to == len(r.Rows) || r.Rows[to].Segment != r.Rows[from].Segment {
			all, from = append(all, r.Rows[from:to]), to
		}
	}
	return all
}

// earlier leaves out a segment whose two values are from different hardware.
func (r Report) earlier(s *study.State) []Segment {
	found := []Segment{}
	for _, rows := range r.segments() {
		var baseline, best *view.Point
		for _, e := range rows {
			if e.isBaseline() {
				baseline = e.point()
			} else if e.Status == study.Keep && e.Value != nil && e.Best != nil && *e.Value == *e.Best {
				best = e.point()
			}
		}
		if baseline == nil || best == nil || s.Rows[baseline.Iter-1].Hardware != s.Rows[best.Iter-1].Hardware {
			continue
		}
		if r.Baseline == nil || best.Iter < r.Baseline.Iter {
			found = append(found, Segment{*baseline, *best})
		}
	}
	return found
}

// Before tells of the last of the earlier segments, which the headline leaves out, or is "".
func (r Report) Before() string {
	if len(r.Earlier) == 0 {
		return ""
	}
	s := r.Earlier[len(r.Earlier)-1]
	from, to := s.Baseline.Value, s.Best.Value
	return fmt.Sprintf("Under an earlier baseline, iterations %d to %d took %s from %s to %s (%s, not audited).",
		s.Baseline.Iter, s.Best.Iter, r.Metric.Name, study.FormatNumber(from), study.FormatNumber(to), study.FormatChange(from, to-from))
}
