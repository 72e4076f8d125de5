package skill

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The limits of the Agent Skills specification, in characters.
const (
	maxName          = 64
	maxDescription   = 1024
	maxCompatibility = 500
	// advisedLines is advice there, and no rule.
	advisedLines = 500
)

// Findings are what is wrong with a skill, each with its fix.
type Findings struct {
	// Errors are broken rules.
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
}

func (f *Findings) fail(format string, args ...any) {
	f.Errors = append(f.Errors, fmt.Sprintf(format, args...))
}

func (f *Findings) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// Lint checks a skill against the Agent Skills rules.
func (s Skill) Lint() Findings {
	f := s.lint()
	f.Warnings = append(f.Warnings, s.References().Warnings...)
	return f
}

func (s Skill) lint() Findings {
	f := Findings{Errors: []string{}, Warnings: []string{}}
	switch {
	case s.header.open:
		f.fail("the front matter never ends; close it with a line `---`")
	case !s.header.found:
		f.fail("there is no front matter; start the file with `name:` and `description:` between two lines `---`")
	default:
		s.lintName(&f)
		s.lintHeader(&f)
	}
	if _, err := s.protected(); err != nil {
		f.fail("%v", err)
	}
	if base := filepath.Base(s.Path); base != FileName && strings.EqualFold(base, FileName) {
		f.warn("agents look for %s, in capitals; rename %s", FileName, base)
	}
	if lines := strings.Count(s.Body, "\n"); lines > advisedLines {
		f.warn("the body has %d lines, and at most %d are advised; move details into references/", lines, advisedLines)
	}
	return f
}

func (s Skill) lintName(f *Findings) {
	name, folder := norm.NFC.String(s.Name), norm.NFC.String(filepath.Base(s.Dir))
	if name == "" {
		f.fail("name is missing; add the line `name: %s`", folder)
		return
	}
	if n := utf8.RuneCountInString(name); n > maxName {
		f.fail("name has %d characters; shorten it to %d", n, maxName)
	}
	for _, r := range name {
		if r != '-' && !unicode.IsDigit(r) && (!unicode.IsLetter(r) || unicode.ToLower(r) != r) {
			f.fail("name has %q; use only lower-case letters, digits and hyphens", r)
			break
		}
	}
	if slices.Contains(strings.Split(name, "-"), "") {
		f.fail("name has a hyphen at an end or two in a row; put single hyphens between words")
	}
	if name != folder {
		f.fail("name is %q, but the folder is %q; make them the same", name, folder)
	}
}

// Faults are the broken rules that a commit could mend. The name of a checkout's
// own folder is in no commit, so a skill at its root is not held to that.
func (s Skill) Faults() []string {
	if isRoot(s.Dir) && s.Name != "" {
		s.Dir = s.Name
	}
	return s.lint().Errors
}

func (s Skill) lintHeader(f *Findings) {
	switch n := utf8.RuneCountInString(s.Description); {
	case n == 0:
		f.fail("description is missing; add one that says what the skill does and when to use it")
	case n > maxDescription:
		f.fail("description has %d characters; shorten it to %d", n, maxDescription)
	}
	if n := utf8.RuneCountInString(s.Fields["compatibility"]); n > maxCompatibility {
		f.warn("compatibility has %d characters; shorten it to %d", n, maxCompatibility)
	}
	if s.header.late {
		f.warn("something stands above the front matter, so some agents will miss it; make `---` the first line")
	}
	for _, key := range s.header.notYAML {
		f.warn("%s is not valid YAML and was read as plain text; for strict readers, put its value in quotes", key)
	}
}
