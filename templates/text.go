package templates

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"
)

// parts define the pieces that several templates share.
//
//go:embed parts
var parts embed.FS

// parseParts returns what every text may use: the functions and the parts.
func parseParts() (*template.Template, error) {
	return template.New("").Option("missingkey=error").Funcs(template.FuncMap{
		"sh":      shellWords,
		"yaml":    flowYAML,
		"list":    flatten,
		"without": without,
		"first":   first,
		"dirs":    dirs,
		"dir":     path.Dir,
		"base":    path.Base,
		"lower":   strings.ToLower,
		"join":    func(between string, items []string) string { return strings.Join(items, between) },
		"has":     func(item string, items []string) bool { return slices.Contains(items, item) },
		"matches": regexp.MatchString,
		"capture": capture,
		"replace": replace,
		"only":    only,
		"sample":  sample,
	}).ParseFS(parts, "parts/*")
}

// parseText parses a Go template, whose errors then name file and line.
func parseText(shared *template.Template, file, source string) (*template.Template, error) {
	text, err := shared.Clone()
	if err != nil {
		return nil, err
	}
	return text.New(file).Parse(strings.ReplaceAll(source, "\r\n", "\n"))
}

// Part fills in one of the pieces of shell that templates share.
func Part(name string, facts Facts) (string, error) {
	text, err := parseParts()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = text.ExecuteTemplate(&out, name, facts)
	return out.String(), err
}

// flatten makes one list of strings and lists, without blanks and repeats.
func flatten(values ...any) []string {
	items, seen := []string{}, map[string]bool{"": true}
	for _, value := range values {
		list, ok := value.([]string)
		if !ok {
			list = []string{fmt.Sprint(value)}
		}
		for _, item := range list {
			if !seen[item] {
				items, seen[item] = append(items, item), true
			}
		}
	}
	return items
}

func without(unwanted any, items []string) []string {
	drop := flatten(unwanted)
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(drop, item) })
}

func first(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return items[0]
}

// sample picks at most n items, evenly spaced.
func sample(n int, items []string) []string {
	picked := make([]string, max(0, min(n, len(items))))
	for i := range picked {
		picked[i] = items[i*len(items)/len(picked)]
	}
	return picked
}

func dirs(files []string) []string {
	parents := make([]string, len(files))
	for i, file := range files {
		parents[i] = path.Dir(file)
	}
	return flatten(parents)
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// shellWords quotes a string as one word, and a list as one word for each item.
func shellWords(value any) string {
	list, ok := value.([]string)
	if !ok {
		return shellWord(fmt.Sprint(value))
	}
	words := make([]string, len(list))
	for i, item := range list {
		words[i] = shellWord(item)
	}
	return strings.Join(words, " ")
}

// flowYAML writes a value on one line. JSON is YAML, and needs no indentation.
func flowYAML(value any) (string, error) {
	if list, ok := value.([]string); ok && list == nil {
		return "[]", nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSpace(out.String()), err
}

// capture lists what a pattern's first group matches, or the whole matches.
func capture(pattern, text string) ([]string, error) {
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, match := range re.FindAllStringSubmatch(text, -1) {
		found = append(found, match[min(1, len(match)-1)])
	}
	return flatten(found), nil
}

func replace(pattern, with, text string) (string, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	return re.ReplaceAllString(text, with), nil
}

func only(pattern string, items []string) ([]string, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !re.MatchString(item) }), nil
}
