package cases

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
)

// Script is the kind of rule that a shell command decides. [Rule.Check] does not.
const Script = "script"

// Rule is a check that needs no model.
type Rule struct {
	Kind  string `json:"type"`
	Value string `json:"value,omitempty"`
}

func (r Rule) String() string { return strings.TrimSpace(r.Kind + " " + r.Value) }

func ruleKinds() []string {
	return []string{"min_length", "max_length", "code_block", "headings", "contains", "not_contains", "regex", "not_regex", "json", Script}
}

func ruleKind(word string) string {
	others := map[string]string{
		"min_words": "min_length", "max_words": "max_length", "heading": "headings", "min_headings": "headings",
		"matches": "regex", "is_json": "json", "valid_json": "json", "command": Script,
	}
	if kind, ok := others[Normal(word)]; ok {
		return kind
	}
	return Normal(word)
}

func isRuleKind(word string) bool { return slices.Contains(ruleKinds(), ruleKind(word)) }

// parseRules reads {kind: value, ...} or {"type": kind, "value": value}.
func parseRules(object gjson.Result) (rules []Rule, err error) {
	add := func(kind string, values gjson.Result) bool {
		all := values.Array()
		if !values.Exists() {
			all = []gjson.Result{{Type: gjson.True}}
		}
		for _, value := range all {
			rule := Rule{Kind: ruleKind(kind), Value: value.String()}
			if value.Type == gjson.True {
				rule.Value = ""
			}
			if value.Type == gjson.False {
				continue
			}
			if err = rule.valid(); err != nil {
				return false
			}
			rules = append(rules, rule)
		}
		return true
	}
	switch kind := Field(object, "type"); {
	case !object.IsObject():
		err = errors.New(`write an object such as {"min_length": 300, "code_block": true}`)
	case kind.Exists():
		add(kind.String(), Field(object, "value"))
	default:
		object.ForEach(func(key, value gjson.Result) bool { return add(key.Str, value) })
	}
	return rules, err
}

func (r Rule) valid() error {
	n, notNumber := strconv.Atoi(r.Value)
	switch r.Kind {
	case "min_length", "max_length", "headings":
		if (notNumber != nil || n < 1) && r != (Rule{Kind: "headings"}) {
			return fmt.Errorf("%s needs a whole number above zero, not %q", r.Kind, r.Value)
		}
	case "contains", "not_contains", "regex", "not_regex", Script:
		if r.Value == "" {
			return fmt.Errorf("%s needs a text", r.Kind)
		}
		if _, err := regexp.Compile(r.Value); err != nil && strings.HasSuffix(r.Kind, "regex") {
			return fmt.Errorf("%w; the syntax is RE2, which has no lookaround or backreference", err)
		}
	case "code_block", "json":
	default:
		return fmt.Errorf("%q is not a check; use one of %s", r.Kind, strings.Join(ruleKinds(), ", "))
	}
	return nil
}

// Check says whether an answer meets the rule, and what was found.
func (r Rule) Check(answer string) (passed bool, evidence string) {
	inner, _, _ := skill.Unwrap(answer)
	n, _ := strconv.Atoi(r.Value) // valid has seen to it, where one is needed
	negated := strings.HasPrefix(r.Kind, "not_")
	found := map[bool]string{true: "found", false: "not found"}
	switch r.Kind {
	case "min_length":
		return skill.Length(answer) >= n, fmt.Sprint("the length is ", skill.Length(answer))
	case "max_length":
		return skill.Length(answer) <= n, fmt.Sprint("the length is ", skill.Length(answer))
	case "code_block":
		has := slices.ContainsFunc(skill.ShapeOf(answer).Code, func(language string) bool { return r.Value == "" || strings.EqualFold(language, r.Value) })
		return has, found[has]
	case "headings":
		sections := len(slices.DeleteFunc(skill.ShapeOf(answer).Headings, func(level int) bool { return level == 1 }))
		return sections >= max(n, 1), fmt.Sprint("section headings (## or deeper): ", sections)
	case "contains", "not_contains":
		has := strings.Contains(strings.ToLower(answer), strings.ToLower(r.Value))
		return has != negated, found[has]
	case "regex", "not_regex":
		pattern := regexp.MustCompile(r.Value)
		has := pattern.MatchString(strings.TrimSpace(inner)) || pattern.MatchString(answer)
		return has != negated, found[has]
	}
	if err := json.Unmarshal([]byte(inner), new(json.RawMessage)); err != nil {
		return false, err.Error()
	}
	has := r.Value == "" || gjson.Get(inner, r.Value).Exists()
	return has, found[has]
}
