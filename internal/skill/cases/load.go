package cases

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/skill"
	"autoresearch/internal/textfile"
)

const (
	maxFileBytes = 8 << 20
	// maxSetBytes is for all case files and attachments, which are held in memory.
	maxSetBytes = 128 << 20
	// maxSharedBytes is for what a file says of all its cases, since each gets a copy.
	maxSharedBytes = 64 << 10
	// maxCases is as many as a run's CASE lines may have.
	maxCases = 1000
)

// Kinds chooses which files to read.
type Kinds struct{ Triggers, Tasks bool }

// All is every kind.
func All() Kinds { return Kinds{true, true} }

// Load reads a skill's cases. Its error names every bad case, by file and position.
func Load(s skill.Skill, kinds Kinds) (Set, error) {
	l := loader{skill: s}
	readEach := func(dir, pattern string, read func(path, text string)) {
		for _, path := range entriesOf(dir, pattern) {
			if text, ok := l.read(path); ok {
				read(path, text)
			}
		}
	}
	if evals := entriesOf(s.Dir, skill.EvalsDir); len(evals) > 0 {
		if l.Paths = evals; len(evals) > 1 {
			l.fault(l.shown(s.Dir), fmt.Errorf("%s and %s differ only in letter case; move the cases into one", filepath.Base(evals[0]), filepath.Base(evals[1])))
		}
		if kinds.Triggers {
			readEach(evals[0], "trigger*.json", func(path, text string) { l.readFile(path, text, l.readTrigger) })
		}
		if kinds.Tasks {
			readEach(evals[0], "evals*.json", func(path, text string) { l.readFile(path, text, l.readTask) })
		}
	}
	if dir := RegressionDir(s); kinds.Tasks {
		l.note(dir)
		l.note(filepath.Join(dir, "inputs"))
		readEach(filepath.Join(dir, "inputs"), "*.md", l.readInput)
	}
	if l.tooLarge != nil {
		return Set{Paths: l.Paths}, l.tooLarge
	}
	l.deal()
	return l.Set, refusal(l.faults)
}

// Require is [Load] for a command that cannot do without cases.
func Require(s skill.Skill, kinds Kinds) (Set, error) {
	set, err := Load(s, kinds)
	if err == nil {
		err = set.Complete()
	}
	if err != nil || set.Len() > 0 {
		return set, err
	}
	var places []string
	if kinds.Triggers {
		places = append(places, "evals/trigger*.json")
	}
	if kinds.Tasks {
		places = append(places, "evals/evals.json", ".claude/regression/"+s.Title()+"/inputs/*.md")
	}
	return set, skill.Refuse("%s has no cases in %s; write some, or have them drafted: %s", s.Title(), strings.Join(places, " or "), s.Command("init"))
}

func refusal(faults []string) error {
	const most = 20
	if len(faults) > most {
		faults = append(faults[:most], fmt.Sprintf("and %d more", len(faults)-most))
	}
	if len(faults) == 0 {
		return nil
	}
	return skill.Refuse("%s", strings.Join(faults, "\n"))
}

// loader gathers a set, and all that is wrong with it.
type loader struct {
	Set
	skill  skill.Skill
	ids    map[string]bool
	faults []string
	// cases and bytes count what was met, good or bad. Nothing more is read once
	// either has set tooLarge.
	cases    int
	bytes    int64
	tooLarge error
}

// admit counts what is about to be read from path, and reports whether the set is
// still within its limits.
func (l *loader) admit(path string, cases int, bytes int64) bool {
	switch l.cases, l.bytes = l.cases+cases, l.bytes+bytes; {
	case l.tooLarge != nil:
	case l.cases > maxCases:
		l.tooLarge = skill.Refuse("with %s there are %d cases, and the limit is %d; remove some", l.shown(path), l.cases, maxCases)
	case l.bytes > maxSetBytes:
		l.tooLarge = skill.Refuse("with %s the cases and their attachments exceed %d MiB, counting a file for each case that has it; attach less", l.shown(path), maxSetBytes>>20)
	}
	return l.tooLarge == nil
}

// read returns the text of a file of cases.
func (l *loader) read(path string) (text string, ok bool) {
	if l.tooLarge != nil {
		return "", false
	}
	l.note(path)
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		l.faults = append(l.faults, err.Error())
	}
	return text, err == nil && l.admit(path, 0, int64(len(text)))
}

func (l *loader) fault(where string, err error) { l.faults = append(l.faults, where+": "+err.Error()) }

// note adds a path to those of the set, unless it merely lies in one of them.
func (l *loader) note(path string) {
	info, err := os.Lstat(path)
	within := func(dir string) bool { return strings.HasPrefix(path, dir+"/") }
	if err == nil && !slices.Contains(l.Paths, path) && (info.Mode()&os.ModeSymlink != 0 || !slices.ContainsFunc(l.Paths, within)) {
		l.Paths = append(l.Paths, path)
	}
}

// shown is a path as the user would write it, given how they named the skill.
func (l *loader) shown(path string) string {
	inside, _ := filepath.Rel(l.skill.Dir, path) // both are absolute
	return filepath.Join(filepath.Dir(l.skill.Path), inside)
}

// id makes a name that is unique and fits a CASE line.
func (l *loader) id(source, name string) string {
	const longest = 40
	word := func(text string) string {
		return strings.Join(strings.FieldsFunc(textfile.Line(text, longest), func(r rune) bool { return strings.ContainsRune(" =,;|#()", r) }), "-")
	}
	if l.ids == nil {
		l.ids = map[string]bool{}
	}
	id := word(source) + ":" + word(name)
	for n := 2; l.ids[id]; n++ {
		id = fmt.Sprintf("%s:%s~%d", word(source), word(name), n)
	}
	l.ids[id] = true
	return id
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (l *loader) readInput(path, text string) {
	if l.admit(path, 1, 0); strings.TrimSpace(text) == "" {
		l.fault(l.shown(path), errors.New("it is empty; write the request in it, or remove it"))
		return
	}
	l.Tasks = append(l.Tasks, Task{
		Case: Case{ID: l.id("input", stem(path)), Where: l.shown(path)},
		Name: stem(path), Prompt: strings.TrimSpace(text), Rubric: DefaultRubric(), Regression: true,
	})
}
