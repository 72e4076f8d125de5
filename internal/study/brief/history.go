package brief

import (
	"fmt"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/study/strategy"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

const (
	// window is how many of the last rows a brief looks at, beside those with a lesson.
	window = 400
	// mostLatest is how many results are told in full.
	mostLatest         = 3
	longestDescription = 160
)

// history sorts the rows into the parts of a brief. The last point of a sweep stands
// for all of it.
type history struct {
	// latest is oldest first, and the others have the most telling first.
	latest, near, undone []study.Row
	sweeps               map[int]*sweep
	segment              int
}

type sweep struct {
	ranges        []string
	first, points int
	kept          int
}

func readHistory(state *study.State, direction metrics.Direction, noise metrics.Noise) history {
	h := history{sweeps: map[int]*sweep{}, segment: state.Best().Segment}
	recent := state.Rows[max(0, len(state.Rows)-window):]
	var rows []study.Row // newest first
	for _, row := range slices.Backward(recent) {
		if row.Reason != study.ReasonBaseline && row.Reason != study.ReasonEnvironment && h.count(row) {
			rows = append(rows, row)
		}
	}
	for len(rows) > 0 && len(h.latest) < mostLatest && rows[0].Segment == h.segment {
		h.latest, rows = slices.Insert(h.latest, 0, rows[0]), rows[1:]
	}
	h.near = slices.DeleteFunc(strategy.NearMisses(recent, direction), func(row study.Row) bool { return row.Segment != h.segment || h.isLatest(row) })
	for _, row := range rows {
		if row.Segment == h.segment && row.Sweep == 0 && !study.IsNearMiss(row, direction) && isUndecided(row, direction, noise) {
			h.near = append(h.near, row)
		}
	}
	h.near = h.near[:min(len(h.near), mostNear)]

	taught := state.Taught(mostTried/2, false)
	slices.Reverse(taught)
	listed, described := map[int]bool{}, map[string]bool{}
	for _, row := range slices.Concat(h.latest, h.near) {
		listed[row.Iter] = true
	}
	for _, row := range slices.Concat(taught, rows) {
		if !listed[row.Iter] && !described[row.Description] && len(h.undone) < mostTried && (row.Sweep != 0 || row.Status != study.Keep && !study.SaysNothing(row)) {
			h.undone = append(h.undone, row)
			listed[row.Iter], described[row.Description] = true, true
		}
	}
	return h
}

// isUndecided reports whether a discard was measured so roughly that it may yet be a
// gain worth having. That is no dead end.
func isUndecided(row study.Row, direction metrics.Direction, noise metrics.Noise) bool {
	effect, _ := row.Estimate()
	return row.Reason == "within_noise" && max(direction.Gain(0, effect.Low), direction.Gain(0, effect.High)) > noise.Smallest/2
}

// count takes rows newest first, and reports whether one has a line of its own.
func (h *history) count(row study.Row) bool {
	s, known := h.sweeps[row.Sweep]
	if row.Sweep != 0 {
		if !known {
			s = new(sweep)
			h.sweeps[row.Sweep] = s
		}
		if s.first, s.points = row.Iter, s.points+1; row.Status == study.Keep {
			s.kept++
		}
	}
	if asked := h.sweeps[row.Draft]; asked != nil {
		for _, r := range row.Tune {
			asked.ranges = append(asked.ranges, r.String())
		}
	}
	return !known
}

func (h *history) isLatest(row study.Row) bool {
	return slices.ContainsFunc(h.latest, func(latest study.Row) bool { return latest.Iter == row.Iter })
}

// summary is a row, or the sweep that it stands for, as an item of a list.
func (h *history) summary(row study.Row) string {
	s := h.sweeps[row.Sweep]
	switch {
	case row.Segment != h.segment: // its numbers are not comparable
		return fmt.Sprintf("- [iter %d] %s (%s, before the present baseline)", row.Iter, textfile.Line(row.Description, longestDescription), row.Status)
	case s == nil:
		return "- " + heading(row)
	}
	line := fmt.Sprintf("- [iter %d to %d] Sweep of %s: %d tried, %d kept", s.first, row.Iter, textfile.Line(strings.Join(s.ranges, "; "), longestDescription), s.points, s.kept)
	if study.SaysNothing(row) && row.Detail != "" {
		line += "; " + row.Detail
	}
	return line
}

func heading(row study.Row) string {
	return fmt.Sprintf("[iter %d] %s (%s)", row.Iter, textfile.Line(row.Description, longestDescription), study.Outcome(row))
}
