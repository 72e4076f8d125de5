package study

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode/utf16"
	"unicode/utf8"

	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// listed is how many rows of each kind autoresearch.md shows.
const listed = 15

const carriedMarker = "<!-- autoresearch:state "

var (
	//go:embed progress.md.tmpl
	progressTemplate string
	//go:embed ideas.md.tmpl
	ideasTemplate string
)

// progress is the generated part of autoresearch.md, with those [sections] before the results.
func progress(state *State, sections string) (string, error) {
	// A daemon that finds nothing to do then leaves the file as it is.
	settled := *state
	settled.Seconds, state = state.worked, &settled
	settled.WorkerSeconds = Level(settled.WorkerSeconds)
	carried, err := json.Marshal(struct { // escapes the > that would end the comment
		stamp
		Carried
	}{stamp{FormatVersion}, state.Carried})
	if err != nil {
		return "", err
	}
	undecided, ends := state.setbacks()
	return render(progressTemplate, state, struct {
		*State
		First               Row
		Undecided, DeadEnds []Row
		Sections            string
		Change, Note        string
	}{state, state.Segment()[0], undecided, ends, sections, state.Change(), carriedMarker + asciiJSON(carried) + " -->"})
}

// noteIn returns the JSON that a generated part carries, or "".
func noteIn(generated string) string {
	_, note, _ := strings.Cut(generated, "\n"+carriedMarker)
	note, _, _ = strings.Cut(note, " -->")
	return note
}

// tagStart matches where Markdown would begin a tag or a comment.
var tagStart = regexp.MustCompile(`<([\pL/!?])`)

// inert puts a proposer's or a harness's text on one line, on which it opens no
// comment, tag, link or image. The rest stays readable as it is.
func inert(text string) string {
	return strings.NewReplacer("](", `]\(`, "]:", `]\:`).Replace(tagStart.ReplaceAllString(textfile.Line(text, 600), "&lt;$1"))
}

// render writes a generated part.
func render(text string, state *State, data any) (string, error) {
	var out strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"values":   func(values metrics.Values) string { return inert(FormatValues(values)) },
		"effect":   FormatEffect,
		"inert":    inert,
		"outcome":  Outcome,
		"sentence": Sentence,
		"latest":   func(statuses ...Status) []Row { return state.Latest(listed, statuses...) },
		"kept":     func() []Row { return state.Taught(listed, true) },
		"lesson":   func(row Row) string { return inert(state.Memory.Lessons[row.Iter]) },
		"took":     FormatSeconds,
		"plural":   Plural,
		"dollars":  FormatDollars,
	}).Parse(text)).Execute(&out, data)
	return out.String(), err
}

// setbacks are the undone changes that the proposer has explained, parted into those that
// may yet be gains and the dead ends. Where those are few, the latest clear ones join them.
func (s *State) setbacks() (undecided, ends []Row) {
	for _, row := range s.Taught(2*listed, false) {
		if LackedSize(row) {
			undecided = append(undecided, row)
		} else {
			ends = append(ends, row)
		}
	}
	ends = append(ends, LastRows(s.Segment(), listed-len(ends), func(row *Row) bool {
		return (row.Reason == "worse" || row.Reason == "limit" || row.Status == ChecksFailed) && row.Params == nil && s.Memory.Lessons[row.Iter] == ""
	})...)
	slices.SortFunc(ends, func(a, b Row) int { return a.Iter - b.Iter })
	return undecided, ends
}

// asciiJSON escapes the characters that the document's encoding may lack.
func asciiJSON(data []byte) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(string(data))) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

// Latest returns the segment's last n experiments with one of the statuses,
// oldest first.
func (s *State) Latest(n int, statuses ...Status) []Row {
	return LastRows(s.Segment()[1:], n, func(row *Row) bool { return slices.Contains(statuses, row.Status) && row.Reason != ReasonEnvironment })
}

// Standing returns the last n keeps that are part of the best, oldest first. A keep
// that started from an earlier best has undone those in between.
func (s *State) Standing(n int) []Row {
	before := len(s.Rows)
	return LastRows(s.Segment()[1:], n, func(row *Row) bool {
		if row.Status != Keep || row.Iter > before {
			return false
		}
		before = cmp.Or(s.WentBackTo(*row), before)
		return true
	})
}

// WentBackTo returns the iteration of the earlier best that a row started from, or 0.
func (s *State) WentBackTo(row Row) int {
	for row.From > 0 && row.From < row.Iter {
		if row = s.Rows[row.From-1]; row.Status == Keep {
			return row.Iter
		}
	}
	return 0
}

// Change is the best's change from the baseline, as text.
func (s *State) Change() string {
	from, to := s.Levels()
	return FormatChange(from, to-from)
}

// Levels are the values of the baseline and the best, both for the baseline's hardware.
func (s *State) Levels() (from, to float64) {
	from, _ = s.Segment()[0].Value()
	to, _ = s.Best().Value()
	if s.Best().Hardware != s.Segment()[0].Hardware { // the two values say nothing of each other
		to = from
		for _, row := range s.Standing(len(s.Rows)) {
			effect, _ := row.Estimate()
			to += effect.Change * cmp.Or(math.Abs(to), 1) / cmp.Or(math.Abs(effect.Base), 1)
		}
	}
	return from, to
}
