package command

import (
	"bytes"
	"slices"
	"strings"

	"autoresearch/internal/capture"
	"autoresearch/internal/notes"
	"autoresearch/internal/textfile"
)

const (
	maxLineBytes        = 16 << 10
	maxDescriptionRunes = 200
	// maxLabelBytes is how far into a line the colon of a note may be, colours included.
	maxLabelBytes = 80
)

// transcript reads stdout. It keeps the start of the last line that shows
// anything, and the notes among the lines before that.
type transcript struct {
	secrets           []string
	finished, current []byte
	notes             notes.Notes
}

func (t *transcript) Write(p []byte) (int, error) {
	start := 0
	for i, b := range p {
		if b == '\n' || b == '\r' {
			t.extend(p[start:i])
			t.finish()
			start = i + 1
		}
	}
	t.extend(p[start:])
	return len(p), nil
}

func (t *transcript) extend(p []byte) {
	t.current = append(t.current, p[:min(len(p), maxLineBytes-len(t.current))]...)
}

// finish ends the current line. If that shows, the one before it was not the last.
func (t *transcript) finish() {
	if shows(t.current) {
		if mayBeNote(t.finished) {
			t.note(textfile.Printable(string(t.finished)))
		}
		t.finished, t.current = t.current, t.finished
	}
	t.current = t.current[:0]
}

// mayBeNote spares the lines of a flood the cost of being parsed.
func mayBeNote(line []byte) bool {
	label, _, found := bytes.Cut(line[:min(len(line), maxLabelBytes)], []byte(":"))
	if !found {
		return false
	}
	lower := string(bytes.ToLower(label))
	return slices.ContainsFunc([]string{"hypothesis", "lesson", "insight", "idea", "use", "drop", "tune"}, func(word string) bool {
		return strings.Contains(lower, word)
	})
}

// note masks only what is a note, since most lines are not.
func (t *transcript) note(line string) {
	if notes.Take(new(notes.Notes), line) {
		notes.Take(&t.notes, capture.Mask(line, t.secrets))
	}
}

func shows(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) > 0 && (line[0] > ' ' && line[0] <= '~' || textfile.Line(string(line), 1) != "")
}

// description masks before it shortens, so that no start of a secret is left.
func (t *transcript) description() string {
	t.finish()
	return textfile.Line(capture.Mask(textfile.Printable(string(t.finished)), t.secrets), maxDescriptionRunes)
}
