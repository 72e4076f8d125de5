package foreign

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

var (
	// A spreadsheet reads the hash 1234e56 as a number, and drops the zero of 0123456.
	mangledHash = regexp.MustCompile(`^(\d+([.,]\d+)?[Ee][+-]\d+|\d{5,6})$`)
	fullHash    = regexp.MustCompile(`^[0-9a-f]{40,64}$`)
	pair        = regexp.MustCompile(`([^\s=,;]+)=([^\s;]*[^\s,;])`)
)

// table reads a log of rows and columns.
func (r *reading) table(text string) error {
	h := findHeader(text)
	switch {
	case h != nil:
	case strings.TrimSpace(text) == "":
		return nil
	case strings.Contains(text, `\tstatus\t`):
		return errors.New(`it has the two characters \t where tabs belong, as echo writes them; replace each with a tab`)
	default:
		return fmt.Errorf("%w: it has neither JSON lines nor a header row of at most %d columns with a metric and a status, such as: commit, val_bpb, status, description", errNoLog, mostColumns)
	}
	t := table{reading: r, header: h, notation: notation{continental: h.separator == ';'}}
	rows := t.whole(records(text[h.end:], h.separator, h.line+1))
	t.survey(rows)
	t.unsort(rows)
	for _, row := range rows {
		if err := t.row(row); err != nil {
			return err
		}
	}
	if t.mangled > 0 {
		r.warn("a spreadsheet has turned the hash of %s into a number, which is left out; import that column as text", study.Plural(t.mangled, "commit"))
	}
	if t.grouped != "" && !t.point && !t.comma {
		r.warn("the point in %s is taken as a decimal mark; if it parts thousands, save the log without such separators", t.grouped)
	}
	if t.undated != "" {
		r.warn("times such as %q are left out; write them as 2026-01-31T20:00:00Z", t.undated)
	}
	return nil
}

type table struct {
	*reading
	*header
	notation
	primary int // a column
	mangled int
	// undated is a time that cannot be read, and grouped a number such as 3.400.
	undated, grouped string
}

// whole returns the records that are experiments, fitted to the header.
func (t *table) whole(all []record) (rows []record) {
	for _, row := range all {
		short := len(row.cells) < len(t.roles)
		row.cells = t.fit(row.cells)
		switch logged := t.cell(row.cells, statusColumn); {
		case strings.HasPrefix(row.cells[0], "# "), strings.HasPrefix(row.cells[0], "```"), role(logged) == statusColumn:
		case short && row.unended && (logged == "" || t.cell(row.cells, descriptionColumn) == ""):
			t.torn(row.line)
		case logged == "":
			t.warn("line %d has no status, and is left out: %s", row.line, textfile.Line(strings.Join(row.cells, " "), 60))
		default:
			rows = append(rows, row)
		}
	}
	return rows
}

// survey finds the notation, the primary metric and the format.
func (t *table) survey(rows []record) {
	numbers, own := make([]int, len(t.roles)), make([]notation, len(t.roles))
	for _, row := range rows {
		for i, cell := range row.cells {
			if (t.roles[i] == "" || t.roles[i] == deltaColumn) && split(cell) != nil {
				t.learn(cell)
				own[i].learn(cell)
				numbers[i]++
			}
		}
	}
	// A spreadsheet respells only the columns that it took for numbers.
	if t.primary = t.choosePrimary(rows, numbers); own[t.primary].point != own[t.primary].comma {
		t.point, t.comma = own[t.primary].point, own[t.primary].comma
	}
	if name := label(t.titles[t.primary]); key(name) != unnamed {
		t.current().metric.Name = name
	}
	switch {
	case t.column(secondaryColumn) < 0:
		t.format = Karpathy
	case len(rows) > 0 && fullHash.MatchString(t.cell(rows[0].cells, commitColumn)):
		t.format = Ours
	default:
		t.format = Skill
	}
}

// choosePrimary takes the column that is named for it. Or else it takes the first with
// numbers, unless the keeps went up and down in that and one way in another.
func (t *table) choosePrimary(rows []record, numbers []int) int {
	var columns []int
	for i, title := range t.titles {
		if numbers[i] > 0 && t.roles[i] == "" && (key(title) == unnamed || key(title) == key(karpathyMetric)) {
			return i
		}
		if t.roles[i] == "" && 2*numbers[i] > slices.Max(numbers) {
			columns = append(columns, i)
		}
	}
	for _, i := range columns {
		var kept []float64
		for _, row := range rows {
			if value, err := t.number(row.cells[i]); err == nil && status(t.cell(row.cells, statusColumn)) == study.Keep {
				kept = append(kept, value)
			}
		}
		if isSteady(kept) {
			return i
		}
	}
	return append(columns, t.column(""))[0]
}

// isSteady reports whether three quarters of the steps between values go the same way.
func isSteady(values []float64) bool {
	var up, down int
	for i := 1; i < len(values); i++ {
		if values[i] > values[i-1] {
			up++
		} else if values[i] < values[i-1] {
			down++
		}
	}
	return 4*max(up, down) >= 3*(len(values)-1)
}

func (t *table) row(record record) error {
	cell := func(role string) string { return t.cell(record.cells, role) }
	row := study.Row{Commit: cell(commitColumn), Status: status(cell(statusColumn)), Description: cell(descriptionColumn), Secondary: t.others(record.cells)}
	if mangledHash.MatchString(row.Commit) {
		row.Commit, t.mangled = "", t.mangled+1
	}
	var dated bool
	if row.Timestamp, dated = moment(cell(timeColumn)); !dated {
		t.undated = cell(timeColumn)
	}
	written := record.cells[t.primary]
	value, err := t.number(written)
	if thousands.MatchString(written) && strings.Count(written, ".") == 1 {
		t.grouped = written
	}
	switch _, shifted := t.number(string(row.Status)); {
	case errors.Is(err, errAmbiguous):
		return fmt.Errorf("line %d: %q %w, and no other number shows which; save it without thousands separators, and with a point for decimals", record.line, written, err)
	case shifted == nil:
		return fmt.Errorf("line %d has the number %s as its status, so its columns have slipped, as when commas part both columns and decimals; save it with tabs", record.line, row.Status)
	case err != nil && !isBlank(written) && row.Status != study.Crash:
		t.warn("line %d: %q %v, so the row counts as unmeasured", record.line, textfile.Line(written, 40), err)
	}
	if t.format == Ours && row.Status == study.Keep && strings.HasPrefix(row.Description, study.ReasonBaseline) && strings.Trim(cell(deltaColumn), "+0.,") == "" {
		t.cut()
	}
	t.noteUnit(record.line, written)
	t.add(row, value, err == nil)
	return nil
}

// others are the secondary metrics, from columns of their own or from name=value pairs.
func (t *table) others(cells []string) metrics.Values {
	values := metrics.Values{}
	for i, cell := range cells {
		if value, err := t.number(cell); err == nil && t.roles[i] == "" && i != t.primary {
			values[t.titles[i]] = value
		}
	}
	for _, match := range pair.FindAllStringSubmatch(t.cell(cells, secondaryColumn), -1) {
		if value, err := (notation{}).number(match[2]); err == nil { // text, which no spreadsheet respells
			values[match[1]] = value
		}
	}
	return values
}
