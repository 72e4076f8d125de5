package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// A plot is laid out in percent from its top left, so that it fits any screen without a script.
type plot struct {
	ID, Summary    string
	XTitle, YTitle string
	X, Y           []tick
	// Line is a path, and Band and Area are shapes that go with it.
	Line, Band, Area string
	// Breaks are where a new baseline was taken.
	Breaks []float64
	// Dots are in the order of painting. Rail has the rows without a number.
	Dots, Rail []dot
	Labels     []label
	// Moved says that some dot lies beyond the scale.
	Moved bool
}

// dot is a row on a plot.
type dot struct {
	Iter int
	X, Y float64
	// Kind is one of [kinds].
	Kind string
	// Shape names a symbol, or is "" for a circle of the radius R.
	Shape string
	R     float64
}

// kinds are what a row looks like on a page, from the bottom layer to the top.
func kinds() []string {
	return []string{"other", "discard", "crash", "checks_failed", "baseline", "keep"}
}

// Kind is what the row looks like on a page.
func (e Entry) Kind() string {
	switch {
	case e.isBaseline():
		return "baseline"
	case slices.Contains([]study.Status{study.Keep, study.Discard, study.Crash, study.ChecksFailed}, e.Status):
		return string(e.Status)
	}
	return "other"
}

// newDot sizes a dot for how crowded the plot is.
func (r Report) newDot(e Entry, x, y float64) dot {
	d := dot{Iter: e.Iter, X: x, Y: y, Kind: e.Kind(), R: max(1.3, min(4, 11/math.Pow(float64(len(r.Rows)), 0.25)))}
	switch d.Kind {
	case "keep":
		d.R = max(2.5, min(5.5, 13/math.Pow(float64(len(r.Keeps)), 0.28)))
	case "baseline":
		d.R = 5
	case "crash":
		d.Shape = "cross"
	case "checks_failed":
		d.Shape = "diamond"
	}
	d.R = math.Round(10*d.R) / 10
	return d
}

// add takes a dot at a height of y, which points outwards if it was moved to the edge.
func (p *plot) add(d dot, moved bool) {
	if moved {
		p.Moved = true
		d.Shape = cmp.Or(map[float64]string{0: "up", 100: "down"}[d.Y], map[float64]string{0: "left", 100: "right"}[d.X])
	}
	p.Dots = append(p.Dots, d)
}

func (p *plot) layer() {
	layers := kinds()
	slices.SortStableFunc(p.Dots, func(a, b dot) int { return slices.Index(layers, a.Kind) - slices.Index(layers, b.Kind) })
}

// Layers are the dots below the line, and those above it.
func (p plot) Layers() (layers [2][]dot) {
	for _, d := range p.Dots {
		above := bit(d.Kind == "keep" || d.Kind == "baseline")
		layers[above] = append(layers[above], d)
	}
	return layers
}

// fit is the scale of one value of the rows, which shows every keep and the anchors.
func fit(rows []Entry, value func(Entry) *float64, anchors ...float64) scale {
	var others []float64
	for _, e := range rows {
		if v := value(e); v != nil && (e.Status == study.Keep || e.isBaseline()) {
			anchors = append(anchors, *v)
		} else if v != nil {
			others = append(others, *v)
		}
	}
	return scaleOf(anchors, others)
}

func primary(e Entry) *float64 { return e.Value }

// down is the distance of a value from the top.
func down(s scale, v float64) (float64, bool) {
	at, moved := s.at(v)
	return 100 - at, moved
}

func upright(s scale) []tick {
	ticks := s.ticks(5, 0)
	for i := range ticks {
		ticks[i].At = 100 - ticks[i].At
	}
	return ticks
}

func axisTitle(m metrics.Metric, unit string, s scale) string {
	notes := []string{unit, strings.ReplaceAll(string(m.Direction), "_", " "), map[bool]string{true: "log scale"}[s.log]}
	return strings.Join(slices.DeleteFunc(append([]string{m.Name}, notes...), func(note string) bool { return note == "" }), " · ")
}

// progress plots every row, and the running best with its noise.
func (r Report) progress() plot {
	n := float64(max(len(r.Rows), 5))
	xs, ys := scale{low: 1 - n/60, high: n + n/60}, fit(r.Rows, primary, r.bandEdges()...)
	p := plot{
		ID: "progress", X: xs.ticks(6, 1), Y: upright(ys), XTitle: "iteration", YTitle: axisTitle(r.Metric, r.Unit, ys),
		Summary: fmt.Sprintf("%s in each of %s, with the running best", r.Metric.Name, plural(len(r.Rows), "row")),
	}
	p.X = slices.DeleteFunc(p.X, func(t tick) bool { return t.Label == "0" })
	for _, e := range r.Rows {
		x, _ := xs.at(float64(e.Iter))
		if e.Value == nil {
			p.Rail = append(p.Rail, r.newDot(e, x, 100))
			continue
		}
		y, moved := down(ys, *e.Value)
		p.add(r.newDot(e, x, y), moved)
	}
	var steps []box
	for _, rows := range r.segments() {
		end, last := 100.0, rows[len(rows)-1].Iter
		if last < len(r.Rows) {
			end, _ = xs.at(float64(last) + 0.5)
			p.Breaks = append(p.Breaks, end)
		}
		steps = append(steps, p.trace(rows, xs, ys, end)...)
	}
	p.layer()
	p.annotate(r, steps)
	return p
}

// bandEdges are those of the last best's noise, unless that is as large as the best itself.
func (r Report) bandEdges() []float64 {
	if len(r.Rows) == 0 {
		return nil
	}
	if e := r.Rows[len(r.Rows)-1]; e.Best != nil && e.Noise > 0 && e.Noise < math.Abs(*e.Best)/2 {
		return []float64{*e.Best - e.Noise, *e.Best + e.Noise}
	}
	return nil
}

// trace draws the running best of one segment as far as end, and returns the line's pieces.
func (p *plot) trace(rows []Entry, xs, ys scale, end float64) (steps []box) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(e Entry) bool { return e.Best == nil })
	if len(rows) == 0 {
		return nil
	}
	start, _ := xs.at(float64(rows[0].Iter))
	level, _ := down(ys, *rows[0].Best)
	var line, band strings.Builder
	from, y := start, level
	noise := rows[len(rows)-1].Noise / cmp.Or(math.Abs(*rows[len(rows)-1].Best), 1)
	for i, e := range rows {
		if i+1 < len(rows) && *rows[i+1].Best == *e.Best {
			continue
		}
		to, next := end, y
		if i+1 < len(rows) {
			to, _ = xs.at(float64(rows[i+1].Iter))
			next, _ = down(ys, *rows[i+1].Best)
		}
		fmt.Fprintf(&line, "H%.2fV%.2f", to, next)
		if spread := noise * math.Abs(*e.Best); spread > 0 {
			top, _ := down(ys, *e.Best+spread)
			bottom, _ := down(ys, *e.Best-spread)
			fmt.Fprintf(&band, "M%.2f %.2fH%.2fV%.2fH%.2[1]fZ", from, top, to, bottom)
		}
		steps = append(steps, box{from, y, to, y}, box{to, min(y, next), to, max(y, next)})
		from, y = to, next
	}
	path := fmt.Sprintf("M%.2f %.2f%s", start, level, line.String())
	p.Line, p.Band, p.Area = p.Line+path, p.Band+band.String(), p.Area+fmt.Sprintf("%sV%.2fZ", path, level)
	return steps
}

// Margin says how much room the upright axis needs, from 1 to 3.
func (p plot) Margin() int {
	longest := 0
	for _, t := range p.Y {
		longest = max(longest, len(t.Label))
	}
	return 1 + bit(longest > 4) + bit(longest > 7)
}
