package builtin

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"autoresearch/gitops"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
	"autoresearch/loop"
)

// Hidden implements [loop.Evaluator].
func (e *Executor) Hidden() []string { return e.hidden }

// findHidden finds the cases' files, where their links lead, and their copies, such
// as those of the same skill for another agent, or a saved report.
func (e *Executor) findHidden(setup loop.Setup) error {
	repo, err := gitops.Open(setup.Dir)
	if err != nil {
		return err
	}
	holdsSkill := func(place string) bool { return strings.HasPrefix(e.path+"/", place+"/") }
	for _, name := range e.set.Paths {
		resolved, _ := filepath.EvalSymlinks(name) // "" is outside
		for _, place := range []string{name, resolved} {
			if inside, err := filepath.Rel(repo.Root, place); err == nil && filepath.IsLocal(inside) && !holdsSkill(place) {
				e.hidden = append(e.hidden, inside)
			}
		}
	}
	holders, err := repo.Holding(fingerprints(e.set.Only(cases.Verdict, cases.Sealed)))
	for _, name := range holders {
		known := slices.ContainsFunc(e.hidden, func(place string) bool { return strings.HasPrefix(name+"/", place+"/") })
		editable := slices.ContainsFunc(setup.Files, func(file string) bool { return path.Join(repo.Prefix, file) == name })
		if known || editable || !isDocument(name) {
			continue
		}
		parts := strings.Split(path.Dir(name), "/")
		if at := slices.IndexFunc(parts, func(part string) bool { return strings.EqualFold(part, skill.EvalsDir) }); at >= 0 { // with its attachments
			if folder := path.Join(parts[:at+1]...); !holdsSkill(filepath.Join(repo.Root, folder)) {
				name = folder
			}
		}
		e.hidden = append(e.hidden, name)
	}
	return err
}

// isDocument is false for code, which a proposer command may need to run.
func isDocument(name string) bool {
	return slices.Contains(strings.Fields(".json .jsonl .yaml .yml .csv .tsv .md .txt .html .log .bak .old .orig"), strings.ToLower(path.Ext(name)))
}

// fingerprints are the longest line of each request, in the ways that files spell
// it. A line of a few words could stand anywhere.
func fingerprints(set cases.Set) (lines []string) {
	const fewestWords = 4
	for _, request := range set.Requests() {
		line := strings.TrimSpace(slices.MaxFunc(strings.Split(request, "\n"), func(a, b string) int { return len(a) - len(b) }))
		if len(skill.Words(line)) < fewestWords || strings.ContainsRune(line, 0) {
			continue
		}
		var quoted, ascii strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(line) // a string always encodes
		escaped := quoted.String()[1 : quoted.Len()-len("\"\n")]
		for _, unit := range utf16.Encode([]rune(escaped)) {
			if unit > unicode.MaxASCII {
				fmt.Fprintf(&ascii, `\u%04x`, unit)
			} else {
				ascii.WriteByte(byte(unit))
			}
		}
		lines = append(lines, line, escaped, ascii.String())
	}
	return slices.Compact(lines)
}
