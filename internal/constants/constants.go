// Package constants finds the constants in source and
// config files, reads the marks that give them ranges, and rewrites them without
// touching another byte.
package constants

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Constant is a literal that can be tuned.
type Constant struct {
	Literal
	// Name is unique in its file, and a rewrite does not change it. Scopes and
	// keys are joined by dots, and a repeated name ends in #2, #3 and so on.
	Name string
	// Line counts from 1, and Offset is that of the literal's first byte.
	Line, Offset int
	// Mark is nil unless a comment asks for the constant to be tuned.
	Mark *Mark
	// Doubtful means that its value suggests a code, a counter or a sentinel.
	// Unlike the rest of what is found, a rewrite can change that.
	Doubtful bool
	// Incidental and Seed are true only of what [FindAll] adds.
	Incidental, Seed bool

	// unsigned means that a minus sign would not be read as part of it.
	unsigned bool
	// untyped means that the language lets a float stand in for an integer.
	untyped bool
}

// File is what [Find] found.
type File struct {
	// Constants are the marked literals and the named constants, in order.
	// Seeds are never among them.
	Constants []Constant
	// Marked means that the file has a mark, if only on a seed.
	Marked bool
}

// site is any literal in a file.
type site struct {
	Constant
	// path is the literal's name after the scopes and keys around it.
	path []string
	// named means that the literal is the whole value of its name, and declared
	// that the name is that of a constant too.
	named, declared bool
}

type comment struct {
	text string
	line int
	// alone means that the comment has no code before it on its line.
	alone bool
}

type document struct {
	sites    []site
	comments []comment
}

type reader func(source []byte) (document, error)

const (
	clangExtensions = ".c .h .cc .cpp .cxx .hh .hpp .hxx .cu .cuh"
	typedExtensions = ".go .rs " + clangExtensions
)

func readerFor(file string) reader {
	switch extension := strings.ToLower(path.Ext(file)); {
	case extension == ".go":
		return golang.read
	case extension == ".py":
		return python.read
	case among(extension, ".js .mjs .cjs .jsx .ts .mts .cts .tsx"):
		return script.read
	case extension == ".rs":
		return rust.read
	case among(extension, clangExtensions):
		return clang.read
	case among(extension, ".json .jsonc .json5"):
		return json.read
	case among(extension, ".yaml .yml"):
		return readYAML
	case extension == ".toml":
		return readTOML
	}
	return nil
}

// Supported reports whether [Find] knows a file's language, by its extension.
func Supported(file string) bool { return readerFor(file) != nil }

// Find returns the constants in a file's source. The only errors are marks that
// cannot be followed, and they name the file, the line and the fix.
func Find(file string, source []byte) (File, error) {
	doc, err := load(file, source)
	if err != nil && markPattern.Match(append([]byte(" "), source...)) {
		return File{}, fmt.Errorf("%s: its tune marks cannot be read until this is fixed: %w", file, err)
	}
	marked, err := doc.applyMarks()
	if err != nil {
		return File{}, fmt.Errorf("%s:%w", file, err)
	}
	return File{Constants: doc.constants(names{}), Marked: marked}, nil
}

// FindAll returns what [Find] does, and after that every other literal that has
// a name: local variables, keyword arguments, strings, seeds. It passes over bad marks.
func FindAll(file string, source []byte) []Constant {
	doc, _ := load(file, source) // a file that does not parse has no literals
	_, _ = doc.applyMarks()
	taken := names{}
	all := doc.constants(taken)
	for _, choices := range []bool{false, true} {
		for _, s := range doc.sites {
			if s.named && !s.isConstant() && (s.Kind == Choice) == choices {
				s.Name, s.Incidental = taken.unique(s.Name), true
				all = append(all, s.Constant)
			}
		}
	}
	return all
}

func load(file string, source []byte) (document, error) {
	read := readerFor(file)
	if read == nil {
		return document{}, nil
	}
	doc, err := read(source)
	slices.SortStableFunc(doc.sites, func(a, b site) int { return cmp.Compare(a.Offset, b.Offset) })
	typed := among(strings.ToLower(path.Ext(file)), typedExtensions)
	for i := range doc.sites {
		s := &doc.sites[i]
		s.Seed = s.Seed || isSeed(s.path)
		s.Name = cmp.Or(strings.Join(s.path, "."), "value")
		s.declared = s.declared && s.Kind != Choice && !isFixed(s.path) && !isBitPattern(s.Constant)
		s.Doubtful = s.Doubtful || s.Kind == Int && s.Value == -1
		s.unsigned = s.unsigned || s.Value >= 0 && s.Offset > 0 && strings.IndexByte("+-<", source[s.Offset-1]) >= 0
		s.untyped = !typed
	}
	return doc, err
}

func (s site) isConstant() bool { return !s.Seed && (s.declared || s.Mark != nil) }

func (d document) constants(taken names) []Constant {
	var found []Constant
	for _, s := range d.sites {
		if s.isConstant() {
			s.Name = taken.unique(s.Name)
			found = append(found, s.Constant)
		}
	}
	flagSerials(found)
	return found
}

// names counts the uses of each name in a file.
type names map[string]int

func (uses names) unique(base string) string {
	name := base
	for uses[name] > 0 {
		uses[base]++
		name = fmt.Sprintf("%s#%d", base, uses[base])
	}
	uses[name]++
	return name
}

// Change gives a constant a new value.
type Change struct {
	Constant
	To float64
}

// Rewrite returns the source in which the constants were found, with the
// changes made.
func Rewrite(source []byte, changes []Change) []byte {
	var out bytes.Buffer
	done := 0
	byOffset := func(a, b Change) int { return cmp.Compare(a.Offset, b.Offset) }
	for _, c := range slices.SortedFunc(slices.Values(changes), byOffset) {
		out.Write(source[done:c.Offset])
		out.WriteString(c.Format(c.To))
		done = c.Offset + len(c.Text)
	}
	out.Write(source[done:])
	return out.Bytes()
}
