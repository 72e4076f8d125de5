package agent

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzALastMessageGivesOneLine(f *testing.F) {
	f.Add("Done.\n**Change:** cache the table\nHypothesis: fewer reads\na.py\n<<<<<<< SEARCH\ntune: 4\n=======\n>>>>>>> REPLACE\n")
	f.Add("# Summary\n> No good idea is left.\n```\n")
	f.Fuzz(func(t *testing.T, message string) {
		description, _ := read(message)
		for _, line := range []string{description, declined(message)} {
			if strings.ContainsAny(line, "\r\n\x1b") || !utf8.ValidString(line) || utf8.RuneCountInString(line) > maxDescriptionRunes {
				t.Errorf("got %q", line)
			}
		}
	})
}
