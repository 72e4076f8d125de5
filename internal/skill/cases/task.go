package cases

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
)

func (l *loader) readTask(e entry) (err error) {
	t := Task{
		Case: e.Case, Name: Text(Field(e.own, "name")),
		Prompt: Text(Field(e.own, "prompt", "query", "input")), Expected: Text(Field(e.own, "expected_output", "expected")),
		PairedWith: Text(e.inherited("paired_with", "session", "source")),
	}
	if t.Prompt == "" {
		return errors.New(`it has no prompt; add "prompt": "the user's request"`)
	}
	for _, key := range []string{"expectations", "assertions"} {
		for i, item := range Field(e.own, key).Array() {
			if err := t.addAssertion(item); err != nil {
				return fmt.Errorf("item %d of %s: %w", i+1, key, err)
			}
		}
	}
	for _, checks := range slices.Concat(Field(e.file, "checks").Array(), Field(e.own, "checks").Array()) {
		rules, err := parseRules(checks)
		if err != nil {
			return fmt.Errorf("checks: %w", err)
		}
		t.Rules = append(t.Rules, rules...)
	}
	if t.Rubric, err = parseRubric(e.inherited("rubric")); err != nil {
		return fmt.Errorf("rubric: %w", err)
	}
	if len(t.Assertions)+len(t.Rules)+len(t.Rubric) == 0 {
		return errors.New("nothing grades it; add assertions or checks, or leave the rubric on")
	}
	for _, name := range Field(e.own, "files").Array() {
		if err := l.attach(&t, name, filepath.Dir(e.path)); err != nil {
			return fmt.Errorf("files: %w", err)
		}
	}
	l.noteScripts(t.Rules)
	l.Tasks = append(l.Tasks, t)
	return nil
}

// noteScripts notes the files that checks name, since they may hold the answers.
func (l *loader) noteScripts(rules []Rule) {
	for _, rule := range rules {
		if rule.Kind != Script {
			continue
		}
		for word := range strings.FieldsSeq(rule.Value) {
			path := filepath.Join(l.skill.Dir, strings.Trim(word, `"'`))
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.EqualFold(info.Name(), skill.FileName) {
				l.note(path)
			}
		}
	}
}

// addAssertion takes a sentence, an {id, text}, or a rule written as {type, value}.
func (t *Task) addAssertion(item gjson.Result) error {
	kind, sentence := Field(item, "type").String(), Text(Field(item, "text", "description", "assertion"))
	if item.Type == gjson.String {
		sentence = Text(item)
	}
	if kind != "" && (sentence == "" || isRuleKind(kind) && Field(item, "value").Exists()) {
		rules, err := parseRules(item)
		t.Rules = append(t.Rules, rules...)
		return err
	}
	if sentence == "" {
		return errors.New(`it has no text; write a sentence, or {"text": "a sentence"}`)
	}
	t.Assertions = append(t.Assertions, sentence)
	return nil
}
