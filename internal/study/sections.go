package study

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"autoresearch/internal/capture"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

//go:embed sections.md.tmpl
var sectionsTemplate string

var heading = regexp.MustCompile(`(?m)^#+[ \t]+(.*?)[ \t:#]*$`)

// sections tells a reader of autoresearch.md the settings in force, under each
// heading that the user's own text lacks. They are generated, so that they do
// not go stale when a flag replaces a key.
func sections(config Config, prose string) (string, error) {
	const mostItems, longest = 40, 600
	present := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		present[normalWord(match[1])] = true
	}
	var out strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"lacks": func(name string) bool { return !present[normalWord(name)] },
		"words": func(direction metrics.Direction) string { return strings.ReplaceAll(string(direction), "_", " ") },
		"inert": func(text string) string { return inert(capture.Masked(text)) },
		"code":  func(text string) string { return codeSpan(textfile.Line(capture.Masked(text), longest)) },
		"few": func(items []string) []string {
			if len(items) > mostItems {
				return append(slices.Clone(items[:mostItems]), "…")
			}
			return items
		},
	}).Parse(sectionsTemplate)).Execute(&out, struct {
		Config
		GuardsTests bool
	}{config, config.OffLimits == nil})
	return out.String(), err
}

// codeSpan is a line as Markdown code, whatever backticks it has.
func codeSpan(line string) string {
	fence := "`"
	for strings.Contains(line, fence) {
		fence += "`"
	}
	if fence != "`" {
		line = " " + line + " "
	}
	return fence + line + fence
}
