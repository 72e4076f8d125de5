package cases

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"autoresearch/internal/skill"
)

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// load reads files, named from the folder of the skill .claude/skills/demo.
func load(t *testing.T, files map[string]string) (Set, error) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), ".claude", "skills", "demo")
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Load(skill.Skill{Path: "SKILL.md", Dir: dir}, All())
}

func TestEveryFormOfATaskReadsAlike(t *testing.T) {
	for _, text := range []string{
		`{"skill_name": "demo", "evals": [{"id": 1, "prompt": "p", "assertions": ["a", "b"], "files": []}]}`,
		`[{"id": "1", "prompt": "p", "trap": "t", "assertions": [{"id": "1.1", "text": "a"}, {"id": "1.2", "text": "b"}]}]`,
		"\ufeff\r\n[{\"Prompt\": \" p \",\r\n\"Expectations\": [\"a\"], \"assertions\": \"b\", \"files\": null}]\r\n",
	} {
		set, err := load(t, map[string]string{"evals/evals.json": text})
		if err != nil || len(set.Tasks) != 1 {
			t.Fatalf("%s: %v", text, err)
		}
		task := set.Tasks[0]
		equal(t, text, []any{task.ID, task.Prompt, task.Assertions, task.Rubric}, []any{"evals:1", "p", []string{"a", "b"}, DefaultRubric()})
	}
}

func TestAllSourcesMakeOneSet(t *testing.T) {
	set, err := load(t, map[string]string{
		"evals/trigger-a.json": `[{"query": "q", "should_trigger": true}, {"query": "r", "should_trigger": "No", "edge": true}]`,
		"evals/Trigger b.JSON": `{"label": "model-labelled", "queries": [{"id": "x=y", "query": "s", "should_trigger": false}]}`,
		"evals/evals.json": `[{"id": 1, "prompt": "p", "files": ["evals/files/a.txt", "files/b.txt", "data", {"path": "c", "content": "C"}]},
			{"id": 1, "prompt": "q", "files": ["gone.txt"]}]`,
		"evals/files/a.txt": "A", "evals/files/b.txt": "B", "data/d.csv": "D",
		"../../regression/demo/inputs/one.md": "Do it.\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range set.Triggers {
		got = append(got, fmt.Sprint(c.ID, " ", c.Should, c.Edge, c.ModelLabelled))
	}
	for _, c := range set.Tasks {
		got = append(got, fmt.Sprint(c.ID, " ", c.Prompt, " ", c.Files))
	}
	equal(t, "cases", got, []string{
		"Trigger-b:x-y false false true", "trigger-a:1 true false false", "trigger-a:2 false true false",
		"evals:1 p [{evals/files/a.txt A false} {files/b.txt B false} {data/d.csv D false} {c C false}]", "evals:1~2 q []", "input:one Do it. []",
	})
	equal(t, "paths to hide", []string{filepath.Base(set.Paths[0]), filepath.Base(set.Paths[1]), filepath.Base(set.Paths[2])}, []string{"evals", "data", "demo"})
	equal(t, "missing", set.Complete().Error(), "evals/evals.json, case 2 (line 2): it names what does not exist: gone.txt; add that, or take it out of files")
}

func TestABadCaseIsNamedByFileAndPosition(t *testing.T) {
	for bad, want := range map[string]string{
		`{"promt": "p"}`: "it has no prompt",
		`"p"`:            `it is "p", and not an object`,
		`{"prompt": "p", "assertions": ["a", {"id": 2}]}`:  "item 2 of assertions: it has no text",
		`{"prompt": "p", "checks": {"length": 3}}`:         `checks: "length" is not a check; use one of min_length`,
		`{"prompt": "p", "checks": {"min_length": "a"}}`:   "checks: min_length needs a whole number",
		`{"prompt": "p", "checks": {"regex": "(?=a)"}}`:    "checks: error parsing regexp",
		`{"prompt": "p", "rubric": {"tone": -1}}`:          "rubric: tone needs a weight above zero",
		`{"prompt": "p", "rubric": false}`:                 "nothing grades it",
		`{"prompt": "p", "files": ["../../../etc/hosts"]}`: `files: "../../../etc/hosts" is not a path inside`,
		`{"prompt": "p", "part": "test"}`:                  `"test" is not a part`,
	} {
		_, err := load(t, map[string]string{"evals/evals.json": "\n[{\"prompt\": \"p\"},\n" + bad + "]"})
		if want = "evals/evals.json, case 2 (line 3): " + want; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: %v, want %s", bad, err, want)
		}
	}
	for text, want := range map[string]string{
		"[{\"query\": \"q\"},\n{\"query\": \"q\", \"should_trigger\": \"maybe\"}]": "case 1 (line 1): it has no should_trigger; add \"should_trigger\": true or false\n" +
			`evals/trigger.json, case 2 (line 2): should_trigger is "maybe"`,
		"[\n{\"query\": \"q\",}\n]": "trigger.json, line 2: this is not JSON",
		"":                          "this is not JSON",
		`{"query": "q"}`:            "it has no list of cases",
	} {
		if _, err := load(t, map[string]string{"evals/trigger.json": text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}

func TestEachRuleCanPassAndFail(t *testing.T) {
	article := "```markdown\n# 类型注解\n\n## 入门\n\n" + strings.Repeat("类型注解让代码更容易读。", 30) + "\n\n```python\nx: int = 1\n```\n```"
	for checks, answers := range map[string][2]string{
		`{"min_length": 300}`:                  {article, strings.Repeat("word ", 299)},
		`{"max_length": 2}`:                    {"```text\n两字\n```", "三个字"},
		`{"code_block": true, "json": false}`:  {article, "```markdown\nprose\n```"},
		`{"code_block": "go"}`:                 {"```Go\nx\n```", article},
		`{"headings": true}`:                   {article, "# Title\n```sh\n## comment\n```"},
		`[{"type": "headings", "value": 2}]`:   {"## a\n### b", article},
		`{"contains": "Redis"}`:                {"use REDIS", "use files"},
		`{"type": "not-contains", "value": 7}`: {"six", "7"},
		`{"regex": "^\\d+$"}`:                  {"```\n42\n```", "42 or so"},
		`{"not_regex": "!"}`:                   {"calm", "wow!"},
		`{"json": true}`:                       {"```json\n[1]\n```", "Here: [1]"},
		`{"json": "a.b"}`:                      {`{"a": {"b": 0}}`, `{"a": 0}`},
	} {
		set, err := load(t, map[string]string{"evals/evals.json": `[{"prompt": "p", "checks": ` + checks + `}]`})
		if err != nil || len(set.Tasks[0].Rules) != 1 {
			t.Fatalf("%s: %v, %+v", checks, err, set)
		}
		good, _ := set.Tasks[0].Rules[0].Check(answers[0])
		bad, _ := set.Tasks[0].Rules[0].Check(answers[1])
		equal(t, checks, []bool{good, bad}, []bool{true, false})
	}
}

func TestRubricsAreWeighted(t *testing.T) {
	equal(t, "the default", DefaultRubric().Score(map[string]float64{"technical_accuracy": 4, "depth": 3, "clarity": 5, "practical_value": 4}), 3.95)
	for _, rubric := range []string{`{"Plain Tone": 3, "b": 1}`, `[{"name": "plain_tone", "weight": 0.75}, {"name": "b", "weight": 0.25}]`} {
		set, _ := load(t, map[string]string{"evals/evals.json": `{"rubric": ` + rubric + `, "evals": [{"prompt": "p"}]}`})
		equal(t, rubric, set.Tasks[0].Rubric.Score(map[string]float64{"plain_tone": 5, "b": 1}), 4.0)
	}
}

func TestTheSplitIsEvenAndSurvivesNewCases(t *testing.T) {
	var queries []string
	parts := map[string]Part{}
	for n := range 40 {
		queries = append(queries, fmt.Sprintf(`{"query": "q%d", "should_trigger": %t}`, n, n%3 == 0))
		set, _ := load(t, map[string]string{"evals/trigger.json": "[" + strings.Join(queries, ",") + "]"})
		counts := map[bool]map[Part]int{true: {}, false: {}}
		for _, c := range set.Triggers {
			if earlier := parts[c.ID]; earlier != "" && earlier != c.Part {
				t.Fatalf("%s moved from %s to %s", c.ID, earlier, c.Part)
			}
			parts[c.ID] = c.Part
			counts[c.Should][c.Part]++
		}
		for _, c := range counts {
			if max(c[Practice], c[Verdict], c[Sealed])-min(c[Practice], c[Verdict], c[Sealed]) > 1 {
				t.Fatalf("%d cases are split %v", n+1, counts)
			}
		}
	}
	set, _ := load(t, map[string]string{"evals/evals.json": `[{"prompt": "a", "part": "Sealed"}, {"prompt": "b"}, {"prompt": "a"}]`})
	equal(t, "a named part, and a twin", []Part{set.Tasks[0].Part, set.Tasks[1].Part, set.Tasks[2].Part}, []Part{Sealed, Verdict, Sealed})
}

func TestASetAboveALimitIsRefusedForThat(t *testing.T) {
	many := func(item string, n int) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }
	for want, files := range map[string]map[string]string{
		"there are 200000 cases, and the limit is 1000": {"evals/evals.json": "[" + many("{}", 200000) + "]"},
		"b.md there are 1001 cases": {
			"evals/trigger.json":                "[" + many("1", 999) + "]",
			"../../regression/demo/inputs/a.md": "a", "../../regression/demo/inputs/b.md": "b", "../../regression/demo/inputs/c.md": "c",
		},
		"over the limit of 8388608": {"evals/evals.json": strings.Repeat(" ", maxFileBytes+1)},
		"big the cases and their attachments exceed 128 MiB": {
			"evals/evals.json": "[" + many(`{"prompt": "p", "files": ["big"]}`, 16) + "]", "big": strings.Repeat(" ", maxFileBytes),
		},
		"for every case exceed 64 KiB": {"evals/evals.json": `{"checks": {"contains": [` + many(`"a"`, 17000) + `]}, "evals": []}`},
		"over 100 criteria":            {"evals/evals.json": `[{"prompt": "p", "rubric": [` + many(`"a"`, 101) + `]}]`},
	} {
		if _, err := load(t, files); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want only %q", err, want)
		}
	}
}

func TestTwoSpellingsOfTheFolderAreRefused(t *testing.T) {
	set, err := load(t, map[string]string{"Evals/evals.json": `[{"prompt": "a"}]`, "evals/evals-more.json": `[{"prompt": "b"}]`})
	if len(set.Tasks) == 2 {
		t.Skip("this file system takes them for one folder")
	}
	if err == nil || !strings.Contains(err.Error(), "Evals and evals differ only in letter case") {
		t.Errorf("%d tasks, and the error %v", len(set.Tasks), err)
	}
}

func TestTriggerCasesThatAllExpectOneDecisionAreDoubted(t *testing.T) {
	yes, no := Trigger{Should: true}, Trigger{}
	for want, triggers := range map[string][]Trigger{"every": {yes, yes}, "no": {no}, "": {yes, no}} {
		first, _, _ := strings.Cut(Set{Triggers: triggers}.OneSided(), " ")
		equal(t, "the warning's first word", first, want)
	}
	equal(t, "without any", Set{}.OneSided(), "")
}

func FuzzTasks(f *testing.F) {
	f.Add(`{"checks": [{"regex": "a"}], "rubric": ["x"], "evals": [{"prompt": ["p"], "assertions": [{"type": "json"}], "files": ["."]}]}`)
	f.Add(`[{"id": "a b", "query": "q", "should_trigger": "no", "part": "sealed", "rubric": {"a": {"weight": 2}}, "files": [{"path": "a", "content": ""}]}]`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		l, path := loader{skill: skill.Skill{Dir: dir}}, filepath.Join(dir, "evals.json")
		l.readFile(path, text, l.readTrigger)
		l.readFile(path, text, l.readTask)
		l.deal()
		set := l.Set
		for _, task := range set.Tasks {
			for _, rule := range task.Rules {
				rule.Check(text)
			}
			if task.Prompt == "" || task.Part == "" || strings.ContainsAny(task.ID, " =\n") {
				t.Errorf("%+v", task)
			}
		}
	})
}
