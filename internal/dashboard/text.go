package dashboard

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autoresearch/internal/textfile"
)

// Text from a study reaches the screen through line or lines, and by no other way.

// line makes text safe for one line.
func line(text string) string { return textfile.Line(unjoined(text), 500) }

// lines makes text safe, and parts it into lines. Of one that was redrawn after a carriage
// return, as a progress bar is, the last version is left.
func lines(text string) (safe []string) {
	for raw := range strings.Lines(text) {
		raw = strings.TrimRight(raw, "\r\n")
		raw = textfile.Printable(unjoined(raw[strings.LastIndexByte(raw, '\r')+1:]))
		safe = append(safe, strings.Split(strings.ReplaceAll(raw, "\t", "    "), "\n")...)
	}
	return safe
}

// unjoined takes emoji apart. Terminals disagree on the width of one that has a joiner, a
// selector or a skin tone, and agree on that of its parts.
func unjoined(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\u200d' || r == '\ufe0e' || r == '\ufe0f' || r >= 0x1f3fb && r <= 0x1f3ff {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\ufffd"))
}

// width counts as the renderer does, unless the terminal says that it knows clusters.
func width(text string) int { return ansi.StringWidthWc(text) }

// cut shortens text to so many cells.
func cut(text string, cells int) string {
	if cells <= 0 {
		return ""
	}
	return ansi.TruncateWc(text, cells, "…")
}

// pad makes text exactly so many cells wide.
func pad(text string, cells int) string {
	text = cut(text, cells)
	return text + repeat(" ", cells-width(text))
}

func padLeft(text string, cells int) string { return repeat(" ", cells-width(text)) + text }

// spread puts two texts at the ends of a line, and shortens the first if it must.
func spread(first, last string, cells int) string {
	if last == "" {
		return cut(first, cells)
	}
	return pad(first, cells-width(last)-2) + "  " + last
}

func repeat(text string, n int) string { return strings.Repeat(text, max(0, n)) }

// wrap breaks text between words, or inside one that is longer than a line.
func wrap(text string, cells int) []string {
	return strings.Split(ansi.WrapWc(text, max(2, cells), ""), "\n")
}

// fill returns exactly n lines.
func fill(some []string, n int) []string {
	all := make([]string, max(0, n))
	copy(all, some)
	return all
}

func last[T any](all []T, n int) []T { return all[len(all)-max(0, min(n, len(all))):] }
