package brief

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// The bounds on the results, where the budget has room for more. Each draft pays for
// all of them again.
const (
	mostKeeps     = 25
	mostDiffs     = 3
	mostDiffBytes = 1500
	mostNear      = 5
	mostTried     = 80
	mostOutput    = 1500
)

// line is a row in few words, with what it taught.
func (w *writer) line(row study.Row) string {
	line := w.history.summary(row)
	if lesson := w.State.Memory.Lessons[row.Iter]; lesson != "" && row.Status != study.Keep {
		line += " — " + lesson
	}
	return line
}

func (w *writer) diff(commit string, room int) string { return cutEnd(compact(w.Patch(commit)), room) }

func withDiff(line, diff string) string {
	if diff == "" {
		return line
	}
	return line + "\n" + textfile.Fenced(diff)
}

func (w *writer) keeps() {
	var items []string
	room := min(w.page.share(5), w.page.left/3)
	for _, row := range slices.Backward(w.State.Standing(mostKeeps)) {
		line := "- " + heading(row)
		if len(w.diffed) < mostDiffs && row.Params == nil && room >= mostDiffBytes/5 {
			diff := w.diff(row.Commit, min(room, mostDiffBytes))
			line, room, w.diffed[row.Iter] = withDiff(line, diff), room-len(diff), true
		}
		items = append(items, line)
	}
	w.page.list("keeps", 9, items, slices.Reverse)
}

func (w *writer) standing() {
	data := struct {
		Baseline, Best   study.Row
		Change           string
		Spread, Smallest string
		Done, Budget     int
		Drifted          bool
	}{Drifted: w.drifted(), Baseline: w.State.Segment()[0], Best: w.State.Best(), Change: w.State.Change(), Done: w.State.Counts.Total(), Budget: w.Config.MaxExperiments}
	if level, _ := data.Best.Value(); w.Noise.Spread > 0 && w.Config.Mode != metrics.Weighted {
		data.Spread, data.Smallest = study.FormatShare(w.Noise.Spread, level), study.FormatShare(w.Noise.Smallest, level)
	}
	if !w.page.put("standing", 10, data) { // it has many metrics, and little room
		data.Baseline.Secondary, data.Best.Secondary = nil, nil
		w.page.put("standing", 100, data)
	}
}

// latest tells of the last results in full, beside what was expected of them.
func (w *writer) latest() {
	var items []string
	for _, row := range slices.Backward(w.history.latest) {
		if row.Sweep != 0 {
			items = append(items, w.line(row))
			continue
		}
		rival, older := w.rivalOf(row)
		items = append(items, w.page.render("result", struct {
			study.Row
			Older          int
			Others, Taught string
		}{row, older, w.others(row, rival), w.State.Memory.Lessons[row.Iter]}))
	}
	w.page.list("latest", 8, items, slices.Reverse)
}

// drifted reports whether the best, beside one of the latest rows, measured otherwise
// than its own row says, by more than the noise.
func (w *writer) drifted() bool {
	return w.Noise.Spread > 0 && slices.ContainsFunc(w.history.latest, func(row study.Row) bool {
		value, _ := row.Value()
		return row.Against != nil && math.Abs(value-row.Delta-*row.Against) > 2*w.Noise.Spread
	})
}

// rivalOf returns the best that a row was measured against, and that one's iteration if a
// keep came in between, as it may in a slot.
func (w *writer) rivalOf(row study.Row) (rival study.Row, older int) {
	keeps := study.LastRows(w.State.Rows[:row.Iter-1], max(1, w.Config.Parallel), func(row *study.Row) bool { return row.Status == study.Keep })
	rival = keeps[len(keeps)-1]
	if i := slices.IndexFunc(keeps, func(keep study.Row) bool { return keep.Commit == row.Parent }); i >= 0 && row.Parent != "" && rival.Commit != row.Parent && row.Primary != nil {
		return keeps[i], keeps[i].Iter
	}
	return rival, 0
}

// others gives the secondary metrics that a row moved.
func (w *writer) others(row, before study.Row) string {
	const most = 8
	var names, moved []string
	for _, metric := range w.Config.Secondary {
		names = append(names, metric.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(row.Secondary)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		value, measured := row.Secondary[name]
		if was, known := before.Secondary[name]; measured && known && value != was && len(moved) < most {
			moved = append(moved, fmt.Sprintf("%s=%s (%s)", name, study.FormatNumber(value), study.FormatChange(was, value-was)))
		}
	}
	return strings.Join(moved, ", ")
}

// failure shows what the last failed candidate changed and printed, until it has
// taught its lesson.
func (w *writer) failure() {
	for _, row := range slices.Backward(w.history.latest) {
		record := map[study.Status]study.Record{study.Crash: study.OutputRecord, study.ChecksFailed: study.ChecksRecord}[row.Status]
		if record == "" || w.Crashed != nil || w.State.Memory.Lessons[row.Iter] != "" {
			continue
		}
		room, diff := min(w.page.share(10), w.page.left/2), ""
		if !w.Discreet || row.Reason != "precheck" { // which may have found hidden text in it
			diff = w.diff(row.Commit, min(room/3, mostDiffBytes))
		}
		w.page.text("failure", room, cutStart, w.Record(row, record), struct {
			Iter int
			Diff string
		}{row.Iter, diff})
		return
	}
}

// printed is what a row's run printed besides its metrics: a curve, or each benchmark's time.
func (w *writer) printed(row study.Row) string {
	if w.Discreet {
		return ""
	}
	var lines []string
	for line := range strings.Lines(w.Record(row, study.OutputRecord)) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && !strings.HasPrefix(line, "METRIC ") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func (w *writer) lastOutput() {
	if n := len(w.history.latest); n > 0 {
		row := w.history.latest[n-1]
		if text := w.printed(row); row.Status == study.Discard && row.Primary != nil && row.Sweep == 0 && text != w.printed(w.State.Best()) {
			w.page.text("printed", min(w.page.share(3), mostOutput), cutStart, text, row.Iter)
		}
	}
}

func (w *writer) insights() {
	const mostLessons = 10
	insights := slices.Clone(w.State.Memory.Insights)
	slices.Reverse(insights)
	var lessons []string
	for _, row := range slices.Backward(w.State.Taught(mostLessons, true)) {
		if !w.history.isLatest(row) {
			lessons = append(lessons, fmt.Sprintf("- From iter %d: %s", row.Iter, w.State.Memory.Lessons[row.Iter]))
		}
	}
	w.labelled("insights", "K", 6, insights, lessons...)
}

func (w *writer) nearMisses() {
	var items []string
	for _, row := range w.history.near {
		items = append(items, w.line(row))
	}
	w.page.list("near", 4, items, asGiven)
}

// tried lists the dead ends, oldest first so that the list mostly grows at its end.
// Those with a lesson are the last to go.
func (w *writer) tried() {
	var items []string
	for _, row := range w.history.undone {
		items = append(items, w.line(row))
	}
	w.page.list("tried", 12, items, func(fitting []string) {
		iters := map[string]int{}
		for i, item := range fitting {
			iters[item] = w.history.undone[i].Iter
		}
		slices.SortFunc(fitting, func(a, b string) int { return iters[a] - iters[b] })
	})
}
