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
	// own is the case, and file what its file says of every case.
	own, file gjson.Result
	path      string
}

// inherited returns a case's own value, or else its file's.
func (e entry) inherited(names ...string) gjson.Result {
	if value := Field(e.own, names...); value.Exists() {
		return value
	}
	return Field(e.file, names...)
}

// shared is an object with only the keys that a file may set for all its cases, so
// that no case has to look through the whole file for them.
func shared(file gjson.Result) (gjson.Result, error) {
	var pairs []string
	for _, key := range []string{"checks", "rubric", "label", "paired_with", "session", "source"} {
		if value := Field(file, key); value.Exists() {
			pairs = append(pairs, `"`+key+`":`+value.Raw)
		}
	}
	text := "{" + strings.Join(pairs, ",") + "}"
	if len(text) > maxSharedBytes {
		return file, fmt.Errorf("its checks, rubric and other keys for every case exceed %d KiB; shorten them", maxSharedBytes>>10)
	}
	return gjson.Parse(text), nil
}

func (l *loader) readFile(path, source string, read func(entry) error) {
	file, err := Parse(l.shown(path), source)
	if err != nil {
		l.faults = append(l.faults, err.Error())
		return
	}
	list := file
	if !list.IsArray() {
		list = Field(file, "evals", "cases", "queries", "tests", "triggers")
	}
	if !list.IsArray() {
		l.fault(l.shown(path), errors.New(`it has no list of cases; write [{...}] or {"evals": [{...}]}`))
		return
	}
	if file, err = shared(file); err != nil {
		l.fault(l.shown(path), err)
		return
	}
	if !l.admit(path, int(list.Get("#").Int()), 0) {
		return
	}
	at := 0
	for i, own := range list.Array() {
		at += max(0, strings.Index(source[at:], own.Raw))
		e := entry{own: own, file: file, path: path}
		e.Where = fmt.Sprintf("%s, case %d (line %d)", l.shown(path), i+1, lineAt(source, at))
		e.ID = l.id(stem(path), cmp.Or(Text(Field(own, "id")), fmt.Sprint(i+1)))
		e.ModelLabelled = Normal(e.inherited("label").String()) == "model_labelled"
		if e.Part, err = parsePart(Field(own, "part").String()); !own.IsObject() {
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
	t := Trigger{Case: e.Case, Query: Text(Field(e.own, "query", "prompt", "input"))}
	if t.Query == "" {
		return errors.New(`it has no query; add "query": "the user's message"`)
	}
	switch should := Field(e.own, "should_trigger", "shouldtrigger", "expected"); {
	case slices.Contains([]string{"true", "yes", "1", "trigger"}, Normal(should.String())):
		t.Should = true
	case !should.Exists():
		return errors.New(`it has no should_trigger; add "should_trigger": true or false`)
	case !slices.Contains([]string{"false", "no", "0", "no_trigger"}, Normal(should.String())):
		return fmt.Errorf("should_trigger is %s; write true or false", textfile.Line(should.Raw, 40))
	}
	t.Edge = Field(e.own, "edge").Bool() || Normal(Field(e.own, "kind", "category").String()) == "edge"
	l.Triggers = append(l.Triggers, t)
	return nil
}
