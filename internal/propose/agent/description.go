package agent

import (
	"regexp"
	"strings"

	"autoresearch/internal/notes"
	"autoresearch/internal/textfile"
)

const maxDescriptionRunes = 200

var (
	// labelled is the line that the prompt asks for, in any emphasis.
	labelled  = regexp.MustCompile("(?im)^[ \t>#*_`-]*change[*_]*:[*_ \t]*(\\S.*)$")
	editBlock = regexp.MustCompile(`(?ms)^<{5,9} SEARCH.*?^>{5,9} REPLACE`)
	// filler says nothing of the change.
	filler = regexp.MustCompile(`(?i)^(done|ok|okay|summary|changes?( made)?|\W*)\W*$`)
)

// read takes a description, which may be empty, and the notes from an agent's
// last message.
func read(message string) (description string, noted notes.Notes) {
	var others strings.Builder
	// aider's message holds its edits, and code has lines like "tune: 4".
	for line := range strings.Lines(editBlock.ReplaceAllString(message, "```")) {
		if !notes.Take(&noted, line) {
			others.WriteString(line)
		}
	}
	return describe(others.String()), noted
}

// declined returns the line of a message that says that there is no good idea, if any.
func declined(message string) string {
	for line := range strings.Lines(message) {
		if line = plain(labelled.ReplaceAllString(line, "$1")); notes.Declines(line) {
			return line
		}
	}
	return ""
}

func describe(message string) string {
	if found := labelled.FindAllStringSubmatch(message, -1); found != nil {
		return plain(found[len(found)-1][1])
	}
	for line := range strings.Lines(message) {
		if strings.HasPrefix(line, "```") {
			break
		}
		// A single word is a heading, or the name of the file that follows.
		if line = plain(line); !filler.MatchString(line) && strings.Contains(line, " ") {
			return line
		}
	}
	return ""
}

func plain(line string) string {
	return textfile.Line(strings.TrimLeft(strings.ReplaceAll(line, "**", ""), " \t>#*-"), maxDescriptionRunes)
}
