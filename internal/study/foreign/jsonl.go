package foreign

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

var (
	jsonStart  = regexp.MustCompile(`(?m)^[ \t]*(\[\s*)?\{\s*"`)
	quotedJSON = regexp.MustCompile(`^\s*"\{""`)
	// Scripts write a plus sign or a last comma, and Python writes NaN. Strings are matched
	// to be passed over.
	loose = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|:\s*(?:\+|-?Infinity|NaN)|,\s*[}\]]`)
)

// isJSON looks at the top only, where a title or a comment may come first.
func isJSON(text string) bool {
	top := text[:min(len(text), 4096)]
	at := jsonStart.FindStringIndex(top)
	return at != nil && findHeader(top[:at[0]]) == nil || quotedJSON.MatchString(top)
}

// lines reads JSON objects, one on each line or all in one array.
func (r *reading) lines(text string) error {
	if quotedJSON.MatchString(text) {
		return errors.New("its JSON lines are quoted as cells, as a spreadsheet saves them; use the file that the loop wrote")
	}
	entries := entries{reading: r}
	if whole := strings.TrimSpace(text); strings.HasPrefix(whole, "[") && json.Valid([]byte(whole)) {
		if err := requireFew(int(gjson.Get(whole, "#").Int())); err != nil {
			return err
		}
		for i, entry := range gjson.Parse(whole).Array() {
			entries.take(i+1, entry)
		}
	} else {
		entries.takeLines(text)
	}
	if r.format == "" {
		return fmt.Errorf("%w: it has JSON, but no line with an experiment's status and metric; a log has one object on each line", errNoLog)
	}
	return nil
}

// entries turns JSON objects into rows.
type entries struct {
	*reading
	// numbered is the segment that the last row said it was in.
	numbered string
}

func (e *entries) takeLines(text string) {
	lines := strings.Split(strings.TrimRight(text, " \t\n"), "\n")
	for i, line := range lines {
		line = strings.TrimSuffix(strings.TrimSpace(line), ",")
		if !json.Valid([]byte(line)) {
			line = loose.ReplaceAllStringFunc(line, tighten)
		}
		switch {
		case line == "", line[0] == '#', strings.HasPrefix(line, "//"), strings.HasPrefix(line, "```"):
		case json.Valid([]byte(line)):
			e.take(i+1, gjson.Parse(line))
		case i == len(lines)-1:
			e.torn(i + 1)
		default:
			e.warn("line %d is not JSON, and is left out: %s", i+1, textfile.Line(line, 60))
		}
	}
}

func tighten(match string) string {
	switch {
	case match[0] == '"':
		return match
	case match[0] == ',':
		return match[1:]
	case strings.HasSuffix(match, "+"):
		return ":"
	}
	return ":null"
}

// fields are an object's members by their [key].
type fields map[string]gjson.Result

func fieldsOf(object gjson.Result) fields {
	found := fields{}
	if object.IsObject() {
		for name, value := range object.ForEach {
			found[key(name.Str)] = value
		}
	}
	return found
}

// first is the first of the members that is there and not null.
func (f fields) first(keys ...string) gjson.Result {
	for _, key := range keys {
		if f[key].Type != gjson.Null {
			return f[key]
		}
	}
	return gjson.Result{}
}

func (f fields) text(keys ...string) string { return f.first(keys...).String() }

func (e *entries) take(line int, object gjson.Result) {
	f := fieldsOf(object)
	kind := key(f.text("type", "event"))
	value := f.first("primary", "metric", "metricvalue", "primarymetric", "value", "score")
	switch {
	case kind == "config":
		e.configure(f)
	case kind == "hook":
	case f["status"].Exists() && (value.Exists() || f.first("run", "iter", "iteration", "commit").Exists()),
		value.Exists() && f.first("run", "iter", "iteration").Exists():
		e.row(line, object, f, value)
	case kind == "":
		e.warn("line %d has no status and metric, and is left out", line)
	}
}

// configure reads pi's header, each of which opens a segment.
func (e *entries) configure(f fields) {
	e.format = cmp.Or(e.format, Pi)
	s := e.cut()
	if name := label(f.text("metricname", "primarymetric", "metric")); name != "" && name != s.metric.Name {
		s.metric, s.unit = metrics.Metric{Name: name}, ""
	}
	s.name, s.unit = cmp.Or(textfile.Line(f.text("name", "goal"), 300), s.name), cmp.Or(label(f.text("metricunit", "unit")), s.unit)
	if direction, err := metrics.ParseDirection(f.text("bestdirection", "direction", "metricdirection")); err == nil {
		s.metric.Direction = direction
	}
}

func (e *entries) row(line int, object gjson.Result, f fields, value gjson.Result) {
	row := study.Row{Secondary: metrics.Values{}}
	switch own, err := study.DecodeRow([]byte(object.Raw)); {
	case isOurs(object):
		if e.format = cmp.Or(e.format, Ours); err == nil {
			row = own
		}
	case f["primary"].Exists():
		e.format = cmp.Or(e.format, Skill)
	default:
		e.format = cmp.Or(e.format, Pi)
	}
	if numbered := f.text("segment"); numbered != "" {
		if e.numbered != "" && numbered != e.numbered {
			e.cut()
		}
		e.numbered = numbered
	}
	if others := f.first("secondary", "metrics", "secondarymetrics"); others.IsObject() {
		for name, other := range others.ForEach {
			if number, ok := jsonNumber(other); ok {
				row.Secondary[name.Str] = number
			}
		}
	}
	if value.IsObject() {
		value = e.named(value, row.Secondary)
	}
	number, measured := jsonNumber(value)
	if !value.Exists() {
		number, measured = row.Secondary[e.current().metric.Name]
	}
	if !measured && !isBlank(value.String()) {
		e.warn("line %d: %q is not a number, so the row counts as unmeasured", line, textfile.Line(value.String(), 40))
	}
	row.Commit, row.Status, row.Description = f.text("commit"), study.Status(f.text("status")), f.text("description", "desc")
	row.Timestamp, _ = moment(f.text("timestamp", "ts"))
	if seconds, ok := jsonNumber(f.first("wallseconds", "durationseconds")); ok && seconds > 0 && seconds < 1e9 {
		row.WallSeconds = seconds
	}
	if notes := fieldsOf(f["asi"]); len(notes) > 0 { // what pi's agent noted for itself
		row.Hypothesis, row.Detail = textfile.Line(notes.text("hypothesis"), 600), textfile.Line(notes.text("rollbackreason", "learned"), 600)
	}
	e.noteUnit(line, value.Str)
	e.add(row, number, measured)
}

// isOurs reports whether a row has the fields that only we write.
func isOurs(row gjson.Result) bool {
	return row.Get("iter").Exists() && row.Get("reason").Exists() && row.Get("runs").Exists()
}

// named picks the primary metric from an object of them, and leaves the rest in
// others. A new name opens a segment.
func (e *entries) named(object gjson.Result, others metrics.Values) (value gjson.Result) {
	var name string
	for member, v := range object.ForEach {
		if number, ok := jsonNumber(v); ok {
			others[member.Str] = number
		}
		if name == "" || label(member.Str) == e.current().metric.Name {
			name, value = label(member.Str), v
		}
	}
	if s := e.current(); name != "" && name != s.metric.Name {
		if s.baseline() >= 0 {
			s = e.cut()
		}
		s.metric = metrics.Metric{Name: name}
	}
	return value
}

func jsonNumber(value gjson.Result) (float64, bool) {
	if value.Type == gjson.String {
		number, err := notation{}.number(value.Str)
		return number, err == nil
	}
	return value.Num, value.Type == gjson.Number && !math.IsInf(value.Num, 0)
}
