package study

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"autoresearch/internal/textfile"
)

const tableHeader = "iteration\tcommit\tmetric\tsecondary\tdelta\tstatus\tdescription\ttimestamp\n"

// documentEvery is how many rows may pass before autoresearch.md is refreshed
// without a keep or a lesson. Its owner may have it open, so it is not touched every time.
const documentEvery = 10

// Derived keeps the study files in step with a journal.
type Derived struct {
	Dir string
	// Settings returns the config in force and the user's text, for the [sections]
	// that the text lacks. It may be nil.
	Settings func() (config Config, prose string)

	rows  int              // how many the files have
	sizes map[string]int64 // how long they were when last written
}

// Rewrite derives all the files anew.
func (d *Derived) Rewrite(state *State) error {
	d.sizes = nil
	return d.update(state, true)
}

// Update adds the new rows. A file that someone else changed is written anew.
func (d *Derived) Update(state *State) error {
	last := state.Rows[len(state.Rows)-1]
	return d.update(state, last.Iter%documentEvery == 0 || last.Status == Keep || len(last.Lessons)+len(last.Insights)+len(last.Drops) > 0)
}

func (d *Derived) update(state *State, document bool) error {
	if len(state.Rows) == 0 {
		return nil
	}
	if d.sizes == nil {
		d.sizes = map[string]int64{}
	}
	err := errors.Join(d.extend(RowsFile, "", jsonLine, state.Rows), d.extend(TableFile, tableHeader, tableLine, state.Rows))
	d.rows = len(state.Rows)
	if last := state.Rows[d.rows-1]; err == nil && (document || len(last.Ideas)+len(last.Uses) > 0) {
		err = unlessMissing(updateIdeas(d.Dir, state))
	}
	if err != nil || !document {
		return err
	}
	described := ""
	if d.Settings != nil {
		if described, err = sections(d.Settings()); err != nil {
			return err
		}
	}
	generated, err := progress(state, described)
	if err != nil {
		return err
	}
	return unlessMissing(replaceGenerated(filepath.Join(d.Dir, DocumentFile), generated))
}

// unlessMissing excuses a file that is gone, as it is for a moment while some editors
// save it.
func unlessMissing(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

func (d *Derived) extend(name, header string, line func(Row) ([]byte, error), rows []Row) error {
	path := filepath.Join(d.Dir, name)
	size, written := d.sizes[name]
	delete(d.sizes, name)
	info, err := os.Stat(path)
	intact := written && err == nil && info.Size() == size
	data := []byte(header)
	if intact {
		data, rows = nil, rows[d.rows:]
	}
	for _, row := range rows {
		text, err := line(row)
		if err != nil {
			return err
		}
		data = append(data, text...)
	}
	if intact {
		err = appendFile(path, data)
	} else {
		size, err = 0, textfile.Replace(path, data)
	}
	if err == nil {
		d.sizes[name] = size + int64(len(data))
	}
	return err
}

func appendFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func jsonLine(row Row) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(row)
	return []byte(textfile.PrintableJSON(line.String())), err
}

func tableLine(row Row) ([]byte, error) {
	exact := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	metric, delta := "", ""
	if value, ok := row.Value(); ok {
		metric, delta = exact(value), fmt.Sprintf("%+.6g", row.Delta)
	}
	var secondary []string
	for _, name := range slices.Sorted(maps.Keys(row.Secondary)) {
		secondary = append(secondary, name+"="+exact(row.Secondary[name]))
	}
	return fmt.Appendf(nil, "%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row.Iter, row.Commit, metric,
		cell(strings.Join(secondary, " ")), delta, row.Status, cell(row.Description), row.Timestamp.Format(time.RFC3339)), nil
}

// formula matches what a spreadsheet would take for one, or for a quotation, and text that
// would look as if it had been guarded.
var formula = regexp.MustCompile(`^(\p{Cf}*[-=+@"＝＋－＠]|'+[-=+@"'])`)

// cell keeps text from ending its row or opening a quotation or a formula, also where
// an import splits at commas and semicolons too.
func cell(text string) string {
	text = strings.NewReplacer(",=", ", =", ";=", "; =").Replace(textfile.Line(text, 2000))
	if formula.MatchString(text) {
		return "'" + text
	}
	return text
}
