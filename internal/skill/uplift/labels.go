package uplift

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/textfile"
)

const maxLabels = 1000

// labels is a calibration file, ready to be graded.
type labels struct {
	path   string
	exists bool
	// matches are those with a labelled answer.
	matches []*match
	given   []label
	empty   int
}

// label is the user's score for one answer of a match.
type label struct {
	number int
	match  *match
	answer int
	score  float64
}

// readLabels reads the named file, or else the usual one if it exists.
func readLabels(s skill.Skill, named string, tasks []cases.Task) (labels, error) {
	l := labels{path: cmp.Or(named, filepath.Join(home(s), "calibration.json"))}
	text, err := textfile.Read(l.path, maxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist) && named != "":
		return l, skill.Refuse("there is no %s; correct --calibration, or leave it out to have a file written for you to label", named)
	case errors.Is(err, fs.ErrNotExist):
		return l, nil
	case err != nil:
		return l, skill.Refuse("%v", err)
	}
	return parseLabels(l.path, text, tasks)
}

func parseLabels(path, text string, tasks []cases.Task) (labels, error) {
	l := labels{path: path, exists: true}
	list, err := cases.Parse(l.path, text)
	if err != nil {
		return l, err
	}
	if !list.IsArray() {
		list = cases.Field(list, "answers")
	}
	if !list.IsArray() {
		return l, skill.Refuse(`%s has no list of answers; write [{"request": "...", "answer": "...", "label": 1}]`, l.path)
	}
	if count := list.Get("#").Int(); count > maxLabels {
		return l, skill.Refuse("%s has %d answers, and the limit is %d; remove some", l.path, count, maxLabels)
	}
	alone := map[string]*match{}
	for i, item := range list.Array() {
		if err := l.add(i+1, item, tasks, alone); err != nil {
			return l, skill.Refuse("%s, answer %d: %v", l.path, i+1, err)
		}
	}
	return l, nil
}

// add pairs answers to one request as they come, since the grader is to be tried
// on the question that it will get. One that stays alone stands in both places.
func (l *labels) add(number int, item gjson.Result, tasks []cases.Task, alone map[string]*match) error {
	task, err := taskOf(item, tasks)
	if err != nil {
		return err
	}
	answer := generation{Answer: ask.Answer{Text: cases.Text(cases.Field(item, "answer"))}}
	if answer.Text == "" {
		return errors.New(`it has no text; add "answer": "what the assistant said"`)
	}
	if checks := cases.Field(item, "checks"); checks.Exists() && json.Unmarshal([]byte(checks.Raw), &answer.Checks) != nil {
		return errors.New(`"checks" is not a list of {"text", "passed", "evidence"}; correct it, or remove it`)
	}
	key, place := digest(task), 1
	m := alone[key]
	if delete(alone, key); m == nil {
		task.Where = fmt.Sprintf("%s, answer %d", l.path, number)
		m, place = &match{task: task, answers: [2]generation{answer, answer}}, 0
		alone[key] = m
	}
	m.answers[place] = answer
	value := cases.Field(item, "label")
	if strings.TrimSpace(value.String()) == "" {
		l.empty++
		return nil
	}
	score, ok := ask.Number(value, 0, 1)
	if word, is := ask.Choice(value, "true", "pass", "false", "fail"); is {
		score, ok = map[string]float64{"true": 1, "pass": 1}[word], true
	}
	if !ok {
		return fmt.Errorf("its label is %s; write a number from 0 to 1, true or false, or null for none", textfile.Line(value.Raw, 40))
	}
	if l.given = append(l.given, label{number, m, place, score}); !slices.Contains(l.matches, m) {
		l.matches = append(l.matches, m)
	}
	return nil
}

// taskOf is the task that an entry answers. If the set has no such request any
// more, the entry's own words serve, so that labels outlive their tasks.
func taskOf(item gjson.Result, tasks []cases.Task) (cases.Task, error) {
	id, request := cases.Field(item, "task").String(), cases.Text(cases.Field(item, "request"))
	for _, is := range []func(cases.Task) bool{
		func(t cases.Task) bool { return t.ID == id && (request == "" || t.Prompt == request) },
		func(t cases.Task) bool { return t.Prompt == request },
	} {
		if at := slices.IndexFunc(tasks, is); at >= 0 {
			return tasks[at], nil
		}
	}
	if request == "" {
		return cases.Task{}, fmt.Errorf(`it names no request; add "request": "what the user asked", or a task's id such as "task": %q`, tasks[0].ID)
	}
	t := cases.Task{Prompt: request, Expected: cases.Text(cases.Field(item, "expected_output"))}
	for _, assertion := range cases.Field(item, "assertions").Array() {
		t.Assertions = append(t.Assertions, assertion.String())
	}
	return t, nil
}
