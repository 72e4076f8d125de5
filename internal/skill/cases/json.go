package cases

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
)

// Field returns the first of these keys that an object has, in any letter case.
func Field(object gjson.Result, names ...string) (value gjson.Result) {
	if !object.IsObject() {
		return value
	}
	for _, name := range names {
		object.ForEach(func(key, candidate gjson.Result) bool {
			if Normal(key.Str) == name && candidate.Type != gjson.Null {
				value = candidate
			}
			return !value.Exists()
		})
		if value.Exists() {
			break
		}
	}
	return value
}

// Normal spells a key or a word in lower case, with underscores between its parts.
func Normal(word string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_"), " ", "_")
}

// Text reads a string, or a list of lines.
func Text(value gjson.Result) string {
	if !value.IsArray() {
		return strings.TrimSpace(value.String())
	}
	var lines []string
	for _, line := range value.Array() {
		lines = append(lines, line.String())
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func lineAt(source string, offset int) int {
	return 1 + strings.Count(source[:min(offset, len(source))], "\n")
}

// Parse reads JSON that a person has edited. Its error names the file and the line.
func Parse(name, source string) (gjson.Result, error) {
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(source), new(json.RawMessage))); bad {
		return gjson.Result{}, skill.Refuse("%s, line %d: this is not JSON (%v); look for a missing or stray comma, quote or bracket",
			name, lineAt(source, max(0, int(syntax.Offset)-1)), syntax)
	}
	return gjson.Parse(source), nil
}

// Encode spells a value as JSON for a person to read and edit.
func Encode(value any) ([]byte, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return []byte(out.String()), err
}
