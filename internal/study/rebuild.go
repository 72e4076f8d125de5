package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

const maxRowsBytes = 256 << 20

// ReadFile returns the bytes of a study file in dir, up to the size of the largest.
func ReadFile(dir, name string) ([]byte, error) {
	return textfile.ReadBytes(filepath.Join(dir, name), maxRowsBytes)
}

// Recall fills a Start with the history in the study files of dir, for a
// checkout that has the branch and no journal.
func (start *Start) Recall(dir string, doc Document) error {
	source, err := textfile.Read(filepath.Join(dir, RowsFile), maxRowsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if start.Rows, err = parseRows(source); err != nil {
		return fmt.Errorf("%s, %w. Nothing was changed. Mend that line, or restore the file: git restore %[1]s", RowsFile, err)
	}
	note := noteIn(doc.generated)
	if note != "" {
		if err := json.Unmarshal([]byte(note), &start.Carried); err != nil {
			return Refuse("%s: the line that starts with %q is damaged (%v); restore it, or delete it to go on without the study's flags",
				DocumentFile, carriedMarker, err)
		}
	}
	var total Usage
	var seconds float64
	for _, row := range start.Rows {
		total, seconds = total.Plus(row.Usage), seconds+row.WallSeconds
	}
	if note == "" {
		start.Seconds = seconds
	}
	if total.InputTokens > start.Usage.InputTokens || total.CostUSD > start.Usage.CostUSD { // the note is older than the rows
		start.Usage = total
	}
	return nil
}

// State is the state of a journal that has only this start.
func (start Start) State() *State {
	state := new(State)
	state.start(start)
	return state
}

// IsDerived reports whether text is what a study writes to the derived file of
// that name.
func IsDerived(name, text string) bool {
	if name == TableFile {
		return strings.HasPrefix(text, tableHeader)
	}
	_, err := parseRows(text)
	return err == nil
}

var (
	signedDelta = regexp.MustCompile(`([{,]\s*"delta"\s*:\s*)\+`)
	commitForm  = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

func parseRows(source string) ([]Row, error) {
	var rows []Row
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		data := []byte(signedDelta.ReplaceAllString(line, "$1"))
		if strings.TrimSpace(line) == "" || i > 0 && i == len(lines)-1 && !json.Valid(data) {
			continue // blank, or torn
		}
		row, err := DecodeRow(data)
		if err == nil {
			err = row.check(len(rows) + 1)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if len(rows) == 0 {
			row.Reason = ReasonBaseline
		} else if row.Reason != ReasonBaseline {
			row.Draft = cmp.Or(row.Draft, row.Iter-1)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// DecodeRow also reads rows as scripts write them. It leaves out a metric that
// is null, which would otherwise read as zero.
func DecodeRow(data []byte) (Row, error) {
	var read struct {
		Row
		Primary   map[string]*float64 `json:"primary"`
		Secondary map[string]*float64 `json:"secondary"`
		Timestamp string              `json:"timestamp"`
	}
	err := json.Unmarshal(data, &read)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.TrimPrefix(wrong.Field, "Row."), "a row"), wrong.Value)
	}
	row := read.Row
	if err == nil && read.Timestamp != "" {
		row.Timestamp, err = ParseTimestamp(read.Timestamp)
	}
	row.Status = Status(normalWord(string(row.Status)))
	row.Secondary = measured(read.Secondary)
	if primary := measured(read.Primary); len(primary) > 0 {
		row.Primary = primary
	}
	return row, err
}

// ParseTimestamp reads ISO 8601, as UTC if it has no zone.
func ParseTimestamp(text string) (time.Time, error) {
	for _, zone := range []string{"Z07:00", "Z0700", ""} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(text, " ", "T", 1)); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a timestamp such as 2026-01-31T20:00:00Z", text)
}

func measured(read map[string]*float64) metrics.Values {
	values := metrics.Values{}
	for name, value := range read {
		if value != nil {
			values[name] = *value
		}
	}
	return values
}

func (r Row) check(iter int) error {
	switch {
	case r.Iter != iter:
		return fmt.Errorf("iter is %d where %d should follow", r.Iter, iter)
	case !slices.Contains([]Status{Keep, Discard, Crash, ChecksFailed}, r.Status):
		return fmt.Errorf("%q is not a status", r.Status)
	case !commitForm.MatchString(r.Commit):
		return fmt.Errorf("%q is not a commit's hash", r.Commit)
	case (iter == 1 || r.Reason == ReasonBaseline) && r.Status != Keep:
		return errors.New("a baseline must have the status keep")
	case len(r.Primary) > 1 || r.Status == Keep && len(r.Primary) == 0:
		return errors.New("primary must hold one metric")
	}
	return nil
}
