// Package foreign reads what other loops leave behind: their logs, told apart by
// content, and the documents that describe their studies.
package foreign

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/width"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

const (
	maxLogBytes  = 256 << 20
	mostLines    = 200_000
	mostColumns  = 200
	mostWarnings = 20
)

// The formats of a log.
const (
	Karpathy = "karpathy"
	Pi       = "pi-autoresearch"
	// Skill is that of the autoresearch skill for Claude Code, which ours extends.
	Skill = "autoresearch-skill"
	Ours  = "autoresearch"
)

// unnamed stands for a primary metric whose name the log does not give.
const unnamed = "metric"

// karpathyMetric is that of karpathy's own study, and lower is better.
const karpathyMetric = "val_bpb"

// errNoLog is the cause for a file that no loop wrote, as against a log with a fault.
var errNoLog = errors.New("it is not a log")

// Choice is what the user said with --metrics. Either part may be empty.
type Choice struct {
	Metric    string
	Direction metrics.Direction
}

// Log is a loop's record of its experiments. Descriptions, names and statuses are
// printable and of one line.
type Log struct {
	Format string
	// Name, Primary and Unit are those of the last segment that has a number.
	Name    string
	Primary metrics.Metric
	Unit    string
	// Rows count from 1, and have their status as it was logged, known or not. A
	// segment's baseline is its first row that has a number and passed its checks.
	Rows     []study.Row
	Warnings []string

	best int // an iteration, or 0
	// aim is the metric of the very last segment, even one without a number.
	aim metrics.Metric
}

// Read reads the log at path. Whatever is wrong with the file is a [study.ConfigError].
func Read(path string, choice Choice) (Log, error) {
	text, err := textfile.Read(path, maxLogBytes)
	if err != nil {
		return Log{}, unreadable(path, err)
	}
	log, err := parse(text, choice)
	switch {
	case err != nil:
		return Log{}, study.Refuse("%s: %v", path, err)
	case len(log.Rows) == 0:
		return Log{}, study.Refuse("%s has no experiments yet%s", path, strings.Join(append([]string{""}, log.Warnings[:min(len(log.Warnings), 2)]...), "; "))
	case log.Primary.Direction == "":
		return Log{}, study.Refuse("%s does not say whether a lower or a higher %s is better, and its keeps do not show it. Say which: autoresearch report %s --metrics %s",
			path, log.Primary.Name, textfile.ShellWord(path), textfile.ShellWord(log.Primary.Name+":lower"))
	}
	return log, nil
}

// unreadable explains why a log's text could not be had.
func unreadable(path string, err error) error {
	const example = "autoresearch report " + study.TableFile
	switch info, missing := os.Stat(path); {
	case errors.Is(missing, fs.ErrNotExist):
		return study.Refuse("there is no file %s; name a log, as in: %s", path, example)
	case missing == nil && !info.Mode().IsRegular():
		return study.Refuse("%s is a directory, a pipe or a device; name a log's file, as in: %s", path, example)
	case missing == nil && isWorkbook(path):
		return study.Refuse("%s is a spreadsheet's workbook or an archive; save the log from it as tab-separated text", path)
	}
	return study.Refuse("%v", err)
}

// isWorkbook knows the first bytes of a zip file, as .xlsx and .ods are, and those of .xls.
func isWorkbook(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, _ = io.ReadFull(file, magic[:]) // a shorter file matches neither
	return string(magic[:]) == "PK\x03\x04" || string(magic[:]) == "\xd0\xcf\x11\xe0"
}

// State is the log as a study's state. Its Unmeasured is set if no row has a number.
func (l Log) State() *study.State {
	state := study.Logged(study.Plan{Objective: l.Name, Primary: l.Primary}, l.Rows, l.best)
	if l.best == 0 {
		state.Unmeasured = "no row of the log has a number"
	}
	return state
}

// parse leaves the direction empty if it cannot be told.
func parse(text string, choice Choice) (Log, error) {
	if err := requireFew(strings.Count(text, "\n")); err != nil {
		return Log{}, err
	}
	// Each tool on Windows that appends may write its own mark, and some end a file with Ctrl-Z.
	text = strings.TrimSuffix(strings.ReplaceAll(text, "\n\ufeff", "\n"), "\x1a")
	var r reading
	read := r.table
	if isJSON(text) {
		read = r.lines
	}
	if err := read(text); err != nil {
		return Log{}, err
	}
	return r.settle(choice)
}

func requireFew(lines int) error {
	if lines > mostLines {
		return fmt.Errorf("it has %d lines, over the limit of %d; keep its header and its latest rows", lines, mostLines)
	}
	return nil
}

// reading is a log as it is written, before baselines and bests are worked out.
type reading struct {
	format   string
	segments []*segment
	warnings []string
}

// segment is a stretch of rows that are comparable.
type segment struct {
	name, unit string
	metric     metrics.Metric
	rows       []study.Row
	// lastUnit is what stood after the latest value that had something there.
	lastUnit string
}

func (r *reading) current() *segment {
	if len(r.segments) == 0 {
		r.segments = []*segment{{metric: metrics.Metric{Name: unnamed}}}
	}
	return r.segments[len(r.segments)-1]
}

// cut ends the current segment, if it has rows. The next one inherits its metric.
func (r *reading) cut() *segment {
	if next := *r.current(); len(next.rows) > 0 {
		next.rows = nil
		r.segments = append(r.segments, &next)
	}
	return r.current()
}

// add appends a row, whose primary metric is value if it was measured.
func (r *reading) add(row study.Row, value float64, measured bool) {
	s := r.current()
	row.Status, row.Primary = status(string(row.Status)), nil
	row.Commit, row.Description = textfile.Line(row.Commit, 64), textfile.Line(row.Description, 2000)
	secondary := metrics.Values{}
	for name, value := range row.Secondary {
		if name = label(name); name != "" && name != s.metric.Name && row.Status != study.Crash {
			secondary[name] = value
		}
	}
	if row.Secondary = secondary; measured && row.Status != study.Crash {
		row.Primary = metrics.Values{s.metric.Name: value}
	}
	s.rows = append(s.rows, row)
}

func (r *reading) warn(format string, args ...any) {
	switch {
	case len(r.warnings) < mostWarnings:
		r.warnings = append(r.warnings, textfile.Line(fmt.Sprintf(format, args...), 400))
	case len(r.warnings) == mostWarnings:
		r.warnings = append(r.warnings, "more lines have such faults")
	}
}

func (r *reading) torn(line int) { r.warn("line %d is cut short, as by a kill, and is left out", line) }

func label(text string) string { return textfile.Line(text, 100) }

// status spells the four that we know as we do, and leaves any other as it is.
func status(logged string) study.Status {
	logged = textfile.Line(logged, 40)
	switch key(strings.TrimSuffix(width.Fold.String(logged), ".")) {
	case "keep", "kept":
		return study.Keep
	case "discard", "discarded":
		return study.Discard
	case "crash", "crashed":
		return study.Crash
	case "checksfailed":
		return study.ChecksFailed
	}
	if logged == "" {
		return "unknown"
	}
	return study.Status(logged)
}

// key is a name without its case and separators: metricName and metric_name are one.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\u00a0_-", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
