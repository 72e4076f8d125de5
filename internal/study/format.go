package study

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"autoresearch/metrics"
)

// FormatNumber writes a value with up to six significant digits, and whole
// numbers in full.
func FormatNumber(v float64) string {
	if size := math.Abs(v); size >= 1e5 && size < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}

// FormatRoughly writes a value with two significant digits.
func FormatRoughly(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 2, 64), 64)
	return FormatNumber(rounded)
}

// FormatShare writes an amount roughly, with its percentage of level if that has one.
func FormatShare(amount, level float64) string {
	if level == 0 {
		return FormatRoughly(amount)
	}
	return fmt.Sprintf("%s (%s%%)", FormatRoughly(amount), FormatRoughly(100*amount/math.Abs(level)))
}

// FormatValues writes metrics as name=value, by name.
func FormatValues(values metrics.Values) string {
	const most = 12
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values))[:min(most, len(values))] {
		parts = append(parts, name+"="+FormatNumber(values[name]))
	}
	return strings.Join(parts, ", ")
}

// FormatChange writes a change in percent, or as it is if from is zero.
func FormatChange(from, delta float64) string {
	percent := 100 * delta / math.Abs(from)
	switch {
	case delta == 0:
		return "±0%"
	case from == 0:
		return fmt.Sprintf("%+.4g", delta)
	case math.Abs(percent) < 0.1:
		return fmt.Sprintf("%+.2g%%", percent)
	}
	return fmt.Sprintf("%+.1f%%", percent)
}

// FormatEffect writes an effect, with its interval unless it is exact.
func FormatEffect(e metrics.Effect) string {
	if e.Low == e.High {
		return FormatChange(e.Base, e.Change)
	}
	return fmt.Sprintf("%s, 95%%: %s to %s", FormatChange(e.Base, e.Change), FormatChange(e.Base, e.Low), FormatChange(e.Base, e.High))
}

// FormatSeconds writes a duration to about three digits.
func FormatSeconds(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", seconds)
	case d < time.Hour:
		return d.Round(time.Second).String()
	}
	return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
}

// FormatDollars writes an amount in cents, or finer where it is less than a dollar.
func FormatDollars(amount float64) string {
	if cents := 100 * amount; amount >= 1 || math.Abs(cents-math.Round(cents)) < 1e-9 {
		return fmt.Sprintf("$%.2f", amount)
	}
	return fmt.Sprintf("$%.4f", max(amount, 0.0001))
}

// FormatBytes writes a size as the config takes one.
func FormatBytes(bytes int64) string {
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1000 && unit < 3; unit++ {
		size /= 1024
	}
	return strconv.FormatFloat(size, 'g', 3, 64) + [...]string{"KB", "MB", "GB", "TB"}[unit]
}

// Capital starts a text with a capital letter.
func Capital(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// Plural writes a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
