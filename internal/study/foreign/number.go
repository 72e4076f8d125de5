package foreign

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

var (
	errNoNumber  = errors.New("is not a number")
	errAmbiguous = errors.New("may have a decimal mark or a thousands separator")

	// A number may have a currency before it, and a unit after it.
	numberForm = regexp.MustCompile(`^([+-]?)\p{Sc}?([\d.,](?:[\d.,]|['’\pZ]\d{3})*)([eE][+-]?\d+)?\pZ*([\pL\p{Sc}%°/]*)$`)
	thousands  = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+)$`)
	epoch      = regexp.MustCompile(`^\d{9,13}(\.\d*)?$`)
)

// notation is how a file writes its numbers.
type notation struct {
	// point and comma say that some number has that decimal mark beyond doubt.
	point, comma bool
	// continental says that the columns are parted by semicolons, as where the comma is decimal.
	continental bool
}

// split parts a cell into its sign, digits, exponent and unit.
func split(cell string) []string {
	cell = strings.ReplaceAll(width.Narrow.String(strings.TrimSpace(cell)), "−", "-")
	if inner, ok := strings.CutPrefix(cell, "("); ok && strings.HasSuffix(inner, ")") { // an accountant's minus
		cell = "-" + strings.TrimSuffix(inner, ")")
	}
	return numberForm.FindStringSubmatch(cell)
}

// decimalMark is the one that digits have whatever the notation: '.', ',', 0 for
// none, or '?' for digits such as 3,818.
func decimalMark(digits string) byte {
	last := strings.LastIndexAny(digits, ".,")
	switch {
	case last < 0:
		return 0
	case !thousands.MatchString(digits):
		return digits[last]
	case strings.IndexAny(digits, ".,") != last:
		return 0
	}
	return '?'
}

func (n *notation) learn(cell string) {
	if parts := split(cell); parts != nil {
		mark := decimalMark(parts[2])
		n.point, n.comma = n.point || mark == '.', n.comma || mark == ','
	}
}

func (n notation) number(cell string) (float64, error) {
	parts := split(cell)
	if parts == nil {
		return 0, errNoNumber
	}
	digits := parts[2]
	mark := decimalMark(digits)
	switch {
	case mark != '?':
	case n.comma && !n.point:
		mark = ','
	case n.point && !n.comma, strings.Contains(digits, ".") && (n.point || !n.continental):
		mark = '.'
	default:
		return 0, errAmbiguous
	}
	digits = strings.Map(func(r rune) rune {
		switch {
		case r == rune(mark):
			return '.'
		case r < '0' || r > '9':
			return -1
		}
		return r
	}, digits)
	value, err := strconv.ParseFloat(parts[1]+digits+parts[3], 64)
	if err != nil {
		return 0, errNoNumber
	}
	return value, nil
}

// noteUnit warns if a value of the primary metric has another unit than the last that had one.
func (r *reading) noteUnit(line int, cell string) {
	parts, s := split(cell), r.current()
	if parts == nil || parts[4] == "" {
		return
	}
	if s.lastUnit != "" && !strings.EqualFold(s.lastUnit, parts[4]) {
		r.warn("line %d: the unit changes from %s to %s and is not converted, so the gains are likely to be wrong; write all values in one unit",
			line, textfile.Line(s.lastUnit, 20), textfile.Line(parts[4], 20))
	}
	s.lastUnit = parts[4]
}

// isBlank reports whether a cell says that there is no number.
func isBlank(cell string) bool {
	return slices.Contains([]string{"", "—", "–", "na", "n/a", "nan", "null", "none", "inf", "infinity"}, key(cell))
}

// moment reads ISO 8601, or the seconds or milliseconds since 1970.
func moment(text string) (time.Time, bool) {
	if text = strings.TrimSpace(text); epoch.MatchString(text) {
		count, _ := strconv.ParseFloat(text, 64)
		if count < 1e11 {
			count *= 1000
		}
		return time.UnixMilli(int64(count)).UTC(), true
	}
	t, err := study.ParseTimestamp(text)
	if err != nil || t.Year() < 1970 || t.Year() > 9999 {
		return time.Time{}, text == ""
	}
	return t, true
}
