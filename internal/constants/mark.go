package constants

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// Mark is what a "tune:" comment asks for: one of Values if there are any, Low
// to High if they differ, and otherwise a range of the tuner's choosing.
type Mark struct {
	Low, High float64
	Log       bool
	// Values are in ascending order.
	Values []float64

	// words are what Values stand for, if they are choices, and quoted means that
	// any was written as a string.
	words  map[float64]string
	quoted bool
}

const markForms = `write "tune: 1..8", "tune: 0.001..0.1 log", "tune: 16, 32, 64", "tune: relu, gelu" for a string, or a bare "tune:"`

var (
	// A mark opens a comment, or a second comment on the same line.
	markPattern = regexp.MustCompile(`(?:^[/*!#]+|\s#|\s//)\s*tune:(.*)`)
	// Elsewhere the word may be prose, so it counts only before a valid range.
	loosePattern = regexp.MustCompile(`(?i)[\s(/*#]tune:([^)\n]*)`)
	// A remark may follow the range.
	remarkPattern = regexp.MustCompile(`\*/|#|//|;|\(`)
	rangePattern  = regexp.MustCompile(`^(.*?[^.\s])\s*\.\.\s*(.+?)(?:,?\s+(log))?$`)
)

// MayBeMarked is a quick test that is true of every source with a mark in it.
func MayBeMarked(source []byte) bool {
	return bytes.Contains(bytes.ToLower(source), []byte("tune:"))
}

// markIn returns nil if a comment has no mark.
func markIn(comment string) (*Mark, error) {
	comment, _, _ = strings.Cut(comment, "\n")
	if m := markPattern.FindStringSubmatch(comment); m != nil {
		return parseMark(m[1])
	}
	if m := loosePattern.FindStringSubmatch(comment); m != nil {
		if mark, err := parseMark(m[1]); err == nil && !mark.Bare() && mark.words == nil {
			return mark, nil
		}
	}
	return nil, nil
}

func parseMark(text string) (*Mark, error) {
	text = strings.TrimSpace(remarkPattern.Split(text, 2)[0])
	if text == "" {
		return &Mark{}, nil
	}
	parts := strings.Split(text, ",")
	bounds := rangePattern.FindStringSubmatch(text)
	if bounds != nil {
		parts = bounds[1:3]
	}
	var values []float64
	for _, part := range parts {
		l, ok := parseLiteral(strings.TrimSpace(part))
		// In 1...8 the third dot could be a slip or belong to either number.
		if !ok || strings.Contains(text, "...") {
			if mark := choiceMark(strings.Split(text, ",")); mark != nil {
				return mark, nil
			}
			return nil, fmt.Errorf("%q is not a range or a list; %s", text, markForms)
		}
		values = append(values, l.Value)
	}
	if bounds == nil {
		return listMark(text, values)
	}
	return rangeMark(text, values[0], values[1], bounds[3] != "")
}

func listMark(text string, values []float64) (*Mark, error) {
	slices.Sort(values)
	if values = slices.Compact(values); len(values) < 2 {
		return nil, fmt.Errorf("%q is a single value, which leaves nothing to search; %s", text, markForms)
	}
	return &Mark{Values: values}, nil
}

func rangeMark(text string, low, high float64, log bool) (*Mark, error) {
	mark := &Mark{Low: low, High: high, Log: log}
	switch {
	case mark.Low >= mark.High:
		return nil, fmt.Errorf("the range %q is empty; write the lower bound first, and a higher one after it", text)
	case mark.Low < -1e300 || mark.High > 1e300:
		return nil, fmt.Errorf("the range %q is too wide; keep its bounds within 1e300 of zero", text)
	case mark.Log && mark.Low <= 0 && mark.High >= 0:
		return nil, fmt.Errorf(`the range %q includes zero, which a log scale cannot; move the bound off zero or drop "log"`, text)
	}
	return mark, nil
}

// Bare reports whether the mark leaves the range to the tuner.
func (m *Mark) Bare() bool { return m.Values == nil && m.Low == m.High }

func (m *Mark) covers(v float64) bool {
	return slices.Contains(m.Values, v) || m.Low < m.High && m.Low <= v && v <= m.High
}

// applyMarks gives each mark to its literal, and reports whether there was one.
// The error is that of the first bad mark, and starts with its line number.
func (d document) applyMarks() (marked bool, first error) {
	commentLines := map[int]bool{}
	for _, c := range d.comments {
		commentLines[c.line] = commentLines[c.line] || c.alone
	}
	for _, c := range d.comments {
		mark, err := markIn(c.text)
		if mark != nil {
			marked = true
			line := c.line
			for c.alone && commentLines[line] && len(d.on(line)) == 0 {
				line++
			}
			err = mark.apply(d.on(line))
		}
		if err != nil && first == nil {
			first = fmt.Errorf("%d: %w", c.line, err)
		}
	}
	return marked, first
}

func (d document) on(line int) []site {
	from := sort.Search(len(d.sites), func(i int) bool { return d.sites[i].Line >= line })
	to := sort.Search(len(d.sites), func(i int) bool { return d.sites[i].Line > line })
	return d.sites[from:max(from, to)]
}

// apply picks among a line's literals by tests that its choice still passes
// after a rewrite.
func (m *Mark) apply(line []site) error {
	var candidates []*site
	for i := range line {
		if (line[i].Kind == Choice) == (m.words != nil) {
			candidates = append(candidates, &line[i])
		}
	}
	switch {
	case len(candidates) > 0:
	case m.words != nil:
		return fmt.Errorf("this tune mark lists words, and has no simple string or name to apply to; %s", markForms)
	case len(line) > 0:
		return fmt.Errorf(`this tune mark has no number or boolean to apply to; to search %s, list its choices, like "tune: relu, gelu"`, line[len(line)-1].Text)
	default:
		return errors.New("this tune mark has no number or boolean to apply to; put it at the end of the literal's line, or on the line above")
	}
	for _, test := range []func(*site) bool{
		func(s *site) bool { return s.Kind != Bool || m.Bare() },
		func(s *site) bool { return m.covers(s.Value) },
		func(s *site) bool { return s.named },
		func(s *site) bool { return !s.Seed },
	} {
		if passed := slices.DeleteFunc(slices.Clone(candidates), func(s *site) bool { return !test(s) }); len(passed) > 0 {
			candidates = passed
		}
	}
	s := candidates[0]
	switch {
	case s.Seed:
		return nil
	case len(candidates) > 1:
		return fmt.Errorf("this tune mark could mean %s or %s; move the one to tune to a line of its own", s.Text, candidates[1].Text)
	case s.Mark != nil:
		return fmt.Errorf("%s has two tune marks; remove one", s.Text)
	}
	if err := m.suit(s.Constant); err != nil {
		return err
	}
	s.Mark, s.words = m, m.words
	return nil
}

// suit checks that every value of the mark can stand in the literal's place.
func (m *Mark) suit(s Constant) error {
	if m.Bare() {
		return nil
	}
	if s.Kind == Choice {
		return m.suitChoice(s)
	}
	values := m.Values
	if values == nil {
		values = []float64{m.Low, m.High}
	}
	if s.Kind == Power && m.Values == nil {
		if values = s.Powers(m.Low, m.High); len(values) < 2 {
			return fmt.Errorf("only the exponent of %s changes, and this range leaves it no choice; give the range in whole values, like %s%s..%s", s.Text, s.prefix, "0", s.Text)
		}
	}
	if values[0] < 0 && s.unsigned {
		return fmt.Errorf("a minus sign in place of %s could be read with what stands before it; put %s in parentheses", s.Text, s.Text)
	}
	for _, v := range values {
		switch {
		case s.holds(v):
		case s.Kind == Bool:
			return fmt.Errorf(`%s is a boolean and cannot be %v; write a bare "tune:"`, s.Text, v)
		case s.Kind == Power:
			return fmt.Errorf("only the exponent of %s changes, so it cannot be %v; write it as a plain number", s.Text, v)
		default:
			return fmt.Errorf("%s is an integer and cannot be %v; write it as a float, like %.1f, or mark it with integers", s.Text, v, s.Value)
		}
	}
	return nil
}
