package skill

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"mvdan.cc/sh/v3/shell"
)

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// folder writes a skill named demo, and loads it.
func folder(t *testing.T, files map[string]string) Skill {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "demo")
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	path, err := Find(filepath.Dir(dir), "demo")
	if err != nil {
		t.Fatal(err)
	}
	s, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFrontMatterIsReadAsItsAuthorMeantIt(t *testing.T) {
	for text, description := range map[string]string{
		"---\nname: demo\ndescription: Plain.\n---\nBody":                                      "Plain.",
		"\ufeff---\r\nname: demo\r\ndescription: Plain.\r\n---\r\nBody":                        "Plain.",
		"---\nname: demo\ndescription: Use when: asked. Not for: code\n---\nBody":              "Use when: asked. Not for: code",
		"---\nname: demo\nargument-hint: [a] [b]\ndescription: >-\n  Two\n  lines.\n---\nBody": "Two lines.",
		"---\nname: demo\ndescription: First: one\n  and more\nx: {\n---\nBody":                "First: one and more",
		"---\nname: demo\ndescription: \"Say \"hi\" first\"\n---\nBody":                        `Say "hi" first`,
		"---\nname: demo\ndescription: [one, two]\nallowed-tools:\n- Read\nodd: 1\n---\nBody":  "one, two",
		"---\nname: demo\ndescription:\n  Use when: asked\n---\nBody":                          "Use when: asked",
		"---\nname: demo\ndescription: |\n  a\n  ---\n  b\n---\nBody":                          "a\n---\nb",
		"# Title\n\n--- \nName: demo\nDESCRIPTION: Plain.\n---\t\nBody":                        "Plain.",
		"---\nname:demo\ndescription:Plain.\n---\nBody":                                        "Plain.",
	} {
		s := folder(t, map[string]string{"SKILL.md": text})
		equal(t, text, []any{s.Name, s.Description, s.Body, s.Lint().Errors}, []any{"demo", description, "Body", []string{}})
	}
}

func TestLintCountsCharactersAndNamesEachRule(t *testing.T) {
	long := strings.Repeat("é", 64)
	for _, test := range []struct{ folder, header, want string }{
		{long, "name: " + long + "\ndescription: " + strings.Repeat("字", 1024), ""},
		{"cafe\u0301-2", "name: café-2\ndescription: d", ""},
		{long + "e", "name: " + long + "e\ndescription: d", "name has 65 characters"},
		{"a", "name: a\ndescription: " + strings.Repeat("字", 1025), "description has 1025"},
		{"Ab", "name: Ab\ndescription: d", `name has 'A'`},
		{"a_b", "name: a_b\ndescription: d", `name has '_'`},
		{"a--b", "name: a--b\ndescription: d", "single hyphens"},
		{"a-", "name: a-\ndescription: d", "single hyphens"},
		{"a", "name: b\ndescription: d", `the folder is "a"`},
		{"a", "description: d", "`name: a`"},
		{"a", "name: a\ndescription: ' '", "description is missing"},
		{"a", "name: a\ndescription: d\n---\n<!-- protected -->", "line 5 begins a protected passage"},
	} {
		found := Skill{Dir: filepath.Join(t.TempDir(), test.folder)}.With("---\n" + test.header + "\n---\n").Lint().Errors
		if test.want == "" && len(found) > 0 || test.want != "" && (len(found) != 1 || !strings.Contains(found[0], test.want)) {
			t.Errorf("%.40q: %q, want %q", test.header, found, test.want)
		}
	}
	for text, want := range map[string]string{"": "no front matter", "Text\n---\nname: a\n---": "no front matter", "---\nname: a\n": "never ends"} {
		if found := (Skill{Dir: t.TempDir()}).With(text).Lint().Errors; len(found) != 1 || !strings.Contains(found[0], want) {
			t.Errorf("%q: %q, want %q", text, found, want)
		}
	}
}

func TestASubjectGetsReferencesAndNeverCasesOrSecrets(t *testing.T) {
	s := folder(t, map[string]string{
		"skill.md":    "---\nname: demo\n---\nSee [forms](my%20forms.md#top), `scripts/run.py`, references/gone.md, evals/evals.json, [key](.env) and [up](../secret.md). Also linked.md.",
		"my forms.md": "f", "scripts/run.py": "r", "references/deep/api.md": "a", "references/logo.png": "\x00\x01\x00\x00\x02", "unnamed.md": "u",
		"evals/evals.json": "[]", ".env": "k", "../secret.md": "s", "autoresearch.md": "m", "SKILL.proposed.md": "p", "next.md": "---\nname: demo\n---\n",
	})
	if err := os.Symlink("evals/evals.json", filepath.Join(s.Dir, "linked.md")); err != nil {
		t.Fatal(err)
	}
	paths := func(files []File) (names []string) {
		for _, file := range files {
			names = append(names, file.Path)
		}
		return names
	}
	equal(t, "references", paths(s.References().Files), []string{"my forms.md", "scripts/run.py", "references/deep/api.md"})
	equal(t, "warnings", s.References().Warnings, []string{"the body names files that its folder lacks: references/gone.md; add them, or correct the paths"})
	bundle, _ := s.Bundle()
	equal(t, "bundle", paths(bundle), []string{"SKILL.md", "my forms.md", "references/deep/api.md", "references/logo.png", "scripts/run.py", "unnamed.md"})
	equal(t, "an emptied skill's", s.Emptied().References().Files, []File(nil))
}

func TestLengthCountsCJKCharactersPlusWords(t *testing.T) {
	for text, want := range map[string]int{
		"## Don't count marks - or this: *":             5,
		"用Python写，很快。See also":                          7,
		"コーヒー 한국":                                       6,
		"```markdown\n# 标题\n\n正文\n```":                  4,
		"```markdown\n文\n```python\nx = 1\n```\n文\n```": 5,
		"\n~~~\none two\n~~~\n":                         2,
		"```go\na\n```\nbetween\n```go\nb\n```":         5,
	} {
		equal(t, text, Length(text), want)
	}
}

func TestShapeLooksInsideAWrapperAndNotInsideCode(t *testing.T) {
	for text, want := range map[string]Shape{
		"```markdown\n# T\n## A\n```":                    {Headings: []int{1, 2}},
		"```md\n## A\n```go\nx\n```\n```":                {Headings: []int{2}, Code: []string{"go"}},
		"```\n## A\ntext\n```":                           {Headings: []int{2}},
		"```python\n## a comment\n```":                   {Code: []string{"python"}},
		"```\na\n```\n\n- b\n\n```\nc\n```":              {Code: []string{"", ""}, Lists: 1},
		"A\n---\n\n| a |\n| - |\n| 1 |\n\n`not a block`": {Headings: []int{2}, Tables: 1},
	} {
		equal(t, text, ShapeOf(text), want)
	}
}

func TestDeletedIgnoresMovesAndWrapping(t *testing.T) {
	before := "# Title\n\nFirst rule. Second rule is\nwrapped. Third rule.\n\n- Gone one\n- Gone two\n\n旧句子。保留。\n"
	after := "Second rule is wrapped.\n\n**First** rule.\n\n# Title\n保留。Third rules."
	equal(t, "deleted", Deleted(before, after), []string{"Third rule.", "- Gone one - Gone two", "旧句子。"})
}

func TestCopiedNeedsAStretchThatIsNew(t *testing.T) {
	const request = "Please write me a Python function that parses JSON files quickly."
	for _, test := range []struct{ text, source, original, want string }{
		{"Not for: WRITE me a python function,\nthat parses JSON!", request, "", "write me a python function that parses json"},
		{"Not for a Python function that parses JSON.", request, "", ""},
		{request, request, request, ""},
		{`Skip "fix my failing test".`, "Fix my failing test", "", "fix my failing test"},
		{"Use it to bump the version.", "bump the version", "", ""},
		{"不用于帮我写一个解析函数。", "帮我写一个解析函数", "", "帮 我 写 一 个 解 析 函 数"},
		{"用于写文章。", "写文章", "", ""},
	} {
		equal(t, test.text, Copied(test.text, test.source, test.original), test.want)
	}
}

func TestTheGuardHoldsWhatNoCaseMeasures(t *testing.T) {
	original := folder(t, map[string]string{"SKILL.md": "---\nname: demo\ndescription: Old.\n---\nBody."})
	described, rewritten := original.With(strings.Replace(original.Text, "Old", "New", 1)), original.With(original.Text+" More.")
	guard := Guard{Original: original, MaxTokens: 100}
	count := func() []int { return []int{len(guard.Objections(described)), len(guard.Objections(rewritten))} }
	equal(t, "both measured", count(), []int{0, 0})
	guard.FixedBody = true
	equal(t, "no tasks", count(), []int{0, 1})
	guard.FixedBody, guard.FixedSummary = false, true
	equal(t, "no triggers", count(), []int{1, 0})
	guard.FixedSummary = false
	equal(t, "broken YAML", guard.Objections(original.With(strings.Replace(original.Text, "Old", "Use: when", 1))),
		[]string{"description is no longer valid YAML; put its value in quotes"})
}

func TestTheGuardQuotesOnlyCasesThatWereShown(t *testing.T) {
	guard := Guard{Shown: []string{"plan my trip to Rome"}, Unseen: []string{"book me a night train"}}
	for text, quoted := range map[string]bool{"plan my trip to rome": true, "book me a night train": false} {
		why := guard.Copying("As in: "+text, "")
		equal(t, text, []bool{why != "", strings.Contains(why, text)}, []bool{true, quoted})
	}
}

func TestAReferenceThatLeadsOutIsReported(t *testing.T) {
	s := folder(t, map[string]string{"SKILL.md": "See references/style.md.", "references/own.md": "a", "../style.md": "b"})
	if err := os.Symlink("../../style.md", filepath.Join(s.Dir, "references", "style.md")); err != nil {
		t.Fatal(err)
	}
	equal(t, "references", s.References(), References{
		[]File{{Path: "references/own.md", Content: "a"}},
		[]string{"references/style.md is a link that leads out of the skill, so a model is not given it; put a copy in its place"},
	})
}

func TestARunOfUnclosedLinksHidesNoHeading(t *testing.T) {
	equal(t, "headings", ShapeOf(strings.Repeat("[a](", 200000)+"\n## End").Headings, []int{2})
}

func TestStrayBlanksAreNoTokens(t *testing.T) {
	const plain = "---\nname: a\n---\n- one two\n- 三"
	equal(t, "plain", Tokens(plain), 8)
	equal(t, "with blanks", Tokens("\n\n"+strings.NewReplacer("\n", " \t\n\n  ", " ", "   ").Replace(plain)+" \n"), 8)
}

func TestACommandNamesTheSkillsFolderInOneWord(t *testing.T) {
	for _, dir := range []string{"plain", "my skills/é", "a*b", "`x`", "a|b>c", `a\b`, "it's", "~x", "#x", "{a,b}", "a\nb", "-x"} {
		words, err := shell.Fields(Skill{Path: dir + "/" + FileName}.Command("init"), func(string) string { return "" })
		if err != nil || len(words) != 6 || filepath.Clean(words[3]) != dir || words[3][0] == '-' {
			t.Errorf("%q is read back as %q, %v", dir, words, err)
		}
	}
}

// FuzzText drives every reader of a skill's text and of an answer's.
func FuzzText(f *testing.F) {
	f.Add("---\nname: a\ndescription: &x [*x]\n---\n```md\n<!-- protected -->文<!-- /protected -->\n```")
	f.Add("# Title\n---\nName: 'a\n  b: >-\n---\nSee [one](references/a%20b.md), then `scripts/b.sh`. Do it twice.\n> - ~~~md\n>\t\t## c\n")
	f.Fuzz(func(t *testing.T, text string) {
		s := Skill{Dir: "absent"}.With(text)
		s.Lint()
		ShapeOf(text)
		if prose, _ := SplitTemplates(text); !strings.HasSuffix(text, s.Body) || Length(text) > len(text) || len(prose) > len(text) {
			t.Errorf("body %q, length %d, prose %q", s.Body, Length(text), prose)
		}
		guard := Guard{Original: s, MaxTokens: Tokens(text), Shown: []string{text}, FixedSummary: true, FixedBody: true}
		equal(t, "objections to no change", guard.Objections(s), s.Faults())
		if len(Words(text)) >= 8 && Copied(text, text, "") == "" {
			t.Error("it is no copy of itself")
		}
		if utf8.ValidString(text) {
			equal(t, "deleted by no change", Deleted(text, text), []string(nil))
		}
	})
}

func TestALaterFileOfAWorkspaceBringsItsMode(t *testing.T) {
	given := File{Path: "run.sh", Content: "true"}
	changed := File{Path: "run.sh", Content: "true", Executable: true}
	t.Setenv("TMPDIR", t.TempDir())
	dir, err := Workspace([]File{given, changed})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "what differs from the first", Written(dir, []File{given}, 100), []File{changed})
}
