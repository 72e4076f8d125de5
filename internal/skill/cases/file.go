package cases

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/textfile"
)

// entry is one case in a JSON file.
type entry struct {
	Case
	// own is the case, and file the object around the list, whose keys are defaults.
	own, file gjson.Result
	path      string
}

// inherited returns a case's own value, or else its file's.
func (e entry) inherited(names ...string) gjson.Result {
	if value := field(e.own, names...); value.Exists() {
		return value
	}
	return field(e.file, names...)
}

func (l *loader) readFile(path string, read func(entry) error) {
	l.note(path)
	source, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		l.faults = append(l.faults, err.Error())
		return
	}
	file, err := Parse(l.shown(path), source)
	if err != nil {
		l.faults = append(l.faults, err.Error())
		return
	}
	list := file
	if !list.IsArray() {
		list = field(file, "evals", "cases", "queries", "tests", "triggers")
	}
	if !list.IsArray() {
		l.fault(l.shown(path), errors.New(`it has no list of cases; write [{...}] or {"evals": [{...}]}`))
		return
	}
	at := 0
	for i, own := range list.Array() {
		at += max(0, strings.Index(source[at:], own.Raw))
		e := entry{own: own, file: file, path: path}
		e.Where = fmt.Sprintf("%s, case %d (line %d)", l.shown(path), i+1, lineAt(source, at))
		e.ID = l.id(stem(path), cmp.Or(Text(field(own, "id")), fmt.Sprint(i+1)))
		e.ModelLabelled = normal(e.inherited("label").String()) == "model_labelled"
		if e.Part, err = parsePart(field(own, "part").String()); !own.IsObject() {
			err = fmt.Errorf("it is %s, and not an object; write {...}", textfile.Line(own.Raw, 40))
		}
		if err == nil {
			err = read(e)
		}
		if at = min(at+len(own.Raw), len(source)); err != nil {
			l.fault(e.Where, err)
		}
	}
}

func (l *loader) readTrigger(e entry) error {
	t := Trigger{Case: e.Case, Query: Text(field(e.own, "query", "prompt", "input"))}
	if t.Query == "" {
		return errors.New(`it has no query; add "query": "the user's message"`)
	}
	switch should := field(e.own, "should_trigger", "shouldtrigger", "expected"); {
	case slices.Contains([]string{"true", "yes", "1", "trigger"}, normal(should.String())):
		t.Should = true
	case !should.Exists():
		return errors.New(`it has no should_trigger; add "should_trigger": true or false`)
	case !slices.Contains([]string{"false", "no", "0", "no_trigger"}, normal(should.String())):
		return fmt.Errorf("should_trigger is %s; write true or false", textfile.Line(should.Raw, 40))
	}
	t.Edge = field(e.own, "edge").Bool() || normal(field(e.own, "kind", "category").String()) == "edge"
	l.Triggers = append(l.Triggers, t)
	return nil
}
