// Package skill reads a SKILL.md as its author wrote it, and measures its text.
// The packages below it ask models about a skill.
package skill

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"autoresearch/internal/textfile"
)

// FileName is the file that makes a folder a skill.
const FileName = "SKILL.md"

// EvalsDir is the folder of a skill that holds its cases.
const EvalsDir = "evals"

const maxBytes = 1 << 20

// Skill is one version of a skill.
type Skill struct {
	// Path is the file, and Dir the absolute folder that its references and cases
	// are relative to.
	Path, Dir string
	// Text is the whole file, with LF line ends, and Body what follows the front
	// matter.
	Text, Body        string
	Name, Description string
	// Fields has each key of the front matter in lower case, with its value as text.
	Fields map[string]string

	header header
}

// InputError is a fault in the user's files or flags, found before a model was
// paid for anything that depends on it.
type InputError struct{ Message string }

func (e *InputError) Error() string { return e.Message }

// Refuse returns an [*InputError].
func Refuse(format string, args ...any) error { return &InputError{fmt.Sprintf(format, args...)} }

// Load reads a skill's file. It fails only if that is not text.
func Load(path string) (Skill, error) {
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return Skill{}, Refuse("%v", err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	return Skill{Path: path, Dir: dir}.With(text), err
}

// With returns the skill with another text, in the same folder.
func (s Skill) With(text string) Skill {
	s.Text = text
	s.header, s.Body = splitHeader(text)
	s.Fields = s.header.fields
	s.Name, s.Description = s.Fields["name"], s.Fields["description"]
	return s
}

// Title is the name, or the folder's if there is none, as agents take it.
func (s Skill) Title() string { return cmp.Or(s.Name, filepath.Base(s.Dir)) }

// Summary is what an agent sees of the skill when it decides whether to load it.
func (s Skill) Summary() string {
	when := cmp.Or(s.Fields["when_to_use"], s.Fields["when-to-use"])
	return strings.Join(strings.Fields(s.Description+" "+when), " ")
}

// Emptied returns the skill with nothing in it, not even a telling name.
func (s Skill) Emptied() Skill {
	return s.With("---\nname: unnamed\ndescription: No description.\n---\n")
}
