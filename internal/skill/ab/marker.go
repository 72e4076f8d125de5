package ab

import (
	"regexp"
	"slices"

	"autoresearch/internal/skill"
)

// The structural markers of an answer.
const (
	headings = "headings"
	table    = "table"
	code     = "code"
	list     = "list"
)

func markersIn(shape skill.Shape) (markers []string) {
	for marker, count := range map[string]int{headings: len(shape.Headings), table: shape.Tables, code: len(shape.Code), list: shape.Lists} {
		if count > 0 {
			markers = append(markers, marker)
		}
	}
	return markers
}

var (
	// Each group is named for a marker.
	request = regexp.MustCompile(`(?i)\b(?:(?P<headings>headings?|(?:section|markdown) headers)|` +
		`(?P<table>(?:markdown|as an?|in an?|summary|comparison) tables?|table format|use (?:a )?tables?)|` +
		`(?P<code>code (?:blocks?|fences?)|fenced)|` +
		`(?P<list>bullets?|(?:bulleted|numbered) (?:lists?|steps)))\b`)
	// A sentence that forbids a marker, or makes it optional, does not ask for it.
	qualifier = regexp.MustCompile(`(?i)\b(no|not|never|avoid|without|instead|or|if|when|unless|optional(ly)?|may)\b|n['’]t\b`)
	sentence  = regexp.MustCompile(`[.!?]\s|\n`)
)

// markersAsked are those that a skill's body asks for in plain English, or shows
// in a fenced Markdown template. Its own headings say nothing of its answers.
func markersAsked(s skill.Skill) []string {
	prose, templates := skill.SplitTemplates(s.Body)
	markers := slices.DeleteFunc(markersIn(skill.ShapeOf(templates)), func(marker string) bool { return marker == code })
	for _, text := range slices.DeleteFunc(sentence.Split(prose, -1), qualifier.MatchString) {
		for _, match := range request.FindAllStringSubmatch(text, -1) {
			markers = append(markers, request.SubexpNames()[1+slices.IndexFunc(match[1:], func(group string) bool { return group != "" })])
		}
	}
	slices.Sort(markers)
	return append([]string{}, slices.Compact(markers)...)
}
