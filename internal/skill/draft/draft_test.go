package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"autoresearch/internal/llm"
	"autoresearch/internal/llm/llmtest"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
)

const skillText = "---\nname: dates\ndescription: Parses dates and converts them between the time zones of the world.\n---\nUse UTC.\n"

var everything = Options{Triggers: true, Tasks: 9}

func newSkill(t *testing.T, files map[string]string) skill.Skill {
	dir := t.TempDir()
	all := map[string]string{"SKILL.md": skillText}
	maps.Copy(all, files)
	for name, text := range all {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	s, err := skill.Load(filepath.Join(dir, "SKILL.md"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func filesOf(s skill.Skill) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(filepath.Join(s.Dir, name)); err == nil {
			files[name] = string(data)
		}
		return nil
	})
	return files
}

func run(t *testing.T, s skill.Skill, opts Options, model func(llmtest.Request) llmtest.Reply) (Result, []llmtest.Request, error) {
	server := llmtest.Serve(t, model)
	panel, err := ask.Models{Subject: "m", Endpoint: llm.Options{BaseURL: server.URL}}.Panel()
	if err != nil {
		t.Fatal(err)
	}
	result, err := Run(t.Context(), panel, s, opts)
	return result, server.Requests(), err
}

func asked(r llmtest.Request) int {
	n, _ := strconv.Atoi(regexp.MustCompile(`Write (\d+) new`).FindStringSubmatch(r.Last())[1])
	return n
}

// item is a case of the kind that a request asks for.
func item(r llmtest.Request, message string) string {
	rest := ""
	if strings.Contains(r.Last(), `"assertions"`) {
		rest = `, "assertions": ["It uses UTC", {"text": "It is short"}, "..."]`
	} else if strings.Contains(r.Last(), `"should_trigger"`) {
		rest = fmt.Sprintf(`, "should_trigger": %v`, strings.ContainsAny(message[len(message)-1:], "02468"))
	}
	return fmt.Sprintf(`{"message": %q%s}`, message, rest)
}

func list(items ...string) llmtest.Reply {
	return llmtest.Text(`{"cases": [` + strings.Join(items, ",") + `]}`)
}

// able gives the first numbered messages that it is not told are taken.
func able(r llmtest.Request) llmtest.Reply {
	var items []string
	for n := 1; len(items) < asked(r); n++ {
		if message := fmt.Sprint("request ", n); !strings.Contains(r.Last(), message+"\n") {
			items = append(items, item(r, message))
		}
	}
	return list(items...)
}

// whole checks that a skill's cases load, with that many distinct requests.
func whole(t *testing.T, s skill.Skill, triggers, tasks int) cases.Set {
	t.Helper()
	set, err := cases.Require(s, cases.All())
	requests := map[string]bool{}
	for _, c := range set.Triggers {
		requests[key(c.Query)] = true
	}
	for _, c := range set.Tasks {
		requests[key(c.Prompt)] = true
	}
	if err != nil || len(set.Triggers) != triggers || len(set.Tasks) != tasks || len(requests) != triggers+tasks {
		t.Fatalf("%d triggers and %d tasks, %d of them distinct; %v", len(set.Triggers), len(set.Tasks), len(requests), err)
	}
	return set
}

func TestDraftsLoad(t *testing.T) {
	s := newSkill(t, nil)
	r, requests, err := run(t, s, everything, able)
	if err != nil || filepath.Base(r.TriggerFile) != "trigger.json" || filepath.Base(r.TaskFile) != "evals.json" || len(requests) != 8 {
		t.Fatalf("got %+v, %v after %d calls", r, err, len(requests))
	}
	set := whole(t, s, 20, 9)
	for i, c := range set.Triggers {
		if should := i < 8 || i >= 16 && i%2 == 1; c.Should != should || c.Edge != (i >= 16) || !c.ModelLabelled {
			t.Errorf("trigger %d is %+v", i+1, c)
		}
	}
	for _, c := range set.Tasks {
		if !slices.Equal(c.Assertions, []string{"It uses UTC", "It is short"}) || !c.ModelLabelled {
			t.Errorf("a task is %+v", c)
		}
	}
	if !strings.Contains(requests[2].Last(), "near misses") || !strings.Contains(requests[7].Last(), "Use UTC.") {
		t.Errorf("the model was asked:\n%s\n%s", requests[2].Last(), requests[7].Last())
	}
}

func TestRunningAgainGrowsTheSet(t *testing.T) {
	s := newSkill(t, map[string]string{
		"Evals/Trigger.json": "[]",
		"Evals/evals.json":   `[{"prompt": "REQUEST, 1!"}]`,
	})
	for n, want := range []string{"trigger-drafted.json evals-drafted.json", "trigger-drafted-2.json evals-drafted-2.json"} {
		before := filesOf(s)
		r, _, err := run(t, s, everything, func(r llmtest.Request) llmtest.Reply {
			return list(item(r, "request 1"), item(r, fmt.Sprint("request ", r.Number+1)), item(r, fmt.Sprint("run ", n, " call ", r.Number)))
		})
		if got := filepath.Base(r.TriggerFile) + " " + filepath.Base(r.TaskFile); err != nil || got != want {
			t.Fatalf("wrote %s, %v", got, err)
		}
		whole(t, s, 20*(n+1), 1+9*(n+1))
		after := filesOf(s)
		delete(after, "Evals/"+filepath.Base(r.TriggerFile))
		if delete(after, "Evals/"+filepath.Base(r.TaskFile)); !maps.Equal(before, after) {
			t.Errorf("the files were %v, and the others are now %v", before, after)
		}
	}
}

func TestWeakModels(t *testing.T) {
	fresh := func(r llmtest.Request) string { return item(r, fmt.Sprint("request ", r.Number)) }
	for name, model := range map[string]func(llmtest.Request) llmtest.Reply{
		"one case without a list": func(r llmtest.Request) llmtest.Reply { return llmtest.Text("Sure!\n```json\n" + fresh(r) + "\n```") },
		"cut off":                 func(r llmtest.Request) llmtest.Reply { return llmtest.Text(`{"cases": [` + fresh(r) + `, {"mess`) },
		"other keys": func(r llmtest.Request) llmtest.Reply {
			return llmtest.Text(`{"tests": [` + strings.Replace(fresh(r), "message", "query", 1) + `]}`)
		},
		"junk among the cases": func(r llmtest.Request) llmtest.Reply {
			return list(item(r, "..."), "7", "null", item(r, "Parses dates and converts them between the time zones"), fresh(r), fresh(r))
		},
		"too many": func(r llmtest.Request) llmtest.Reply {
			var items []string
			for n := range 40 {
				items = append(items, item(r, fmt.Sprint("request ", n)))
			}
			return list(items...)
		},
		"garbles all but the shortest list": func(r llmtest.Request) llmtest.Reply {
			if asked(r) > 1 {
				return llmtest.Text("Here are some cases")
			}
			return list(fresh(r))
		},
		"keeps only to a schema": func(r llmtest.Request) llmtest.Reply {
			form := gjson.Get(r.Body, "response_format.json_schema.schema.properties.cases.items.required")
			if keys := gjson.Get(fresh(r), "@keys"); form.Raw != keys.Raw {
				return llmtest.Text("Gladly!")
			}
			return list(fresh(r))
		},
		"mostly repeats itself": func(r llmtest.Request) llmtest.Reply { return list(item(r, fmt.Sprint("request ", r.Number/3))) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSkill(t, nil)
			if _, _, err := run(t, s, everything, model); err != nil {
				t.Fatal(err)
			}
			for _, text := range whole(t, s, 20, 9).Texts() {
				if strings.Contains(text, "Parses") || text == "..." {
					t.Errorf("it kept %q", text)
				}
			}
		})
	}
}

func TestFailureWritesNothing(t *testing.T) {
	for want, reply := range map[string]llmtest.Reply{
		"1 of 9 task cases":   list(`{"message": "the same", "assertions": ["It is right"]}`),
		`has no "assertions"`: list(`{"message": "new"}`),
		"no JSON object":      llmtest.Text("I cannot."),
		"out of order":        llmtest.Error(400, "out of order"),
	} {
		s := newSkill(t, nil)
		_, requests, err := run(t, s, everything, func(r llmtest.Request) llmtest.Reply {
			if strings.Contains(r.Last(), `"assertions"`) {
				return reply
			}
			return able(r)
		})
		if entries, _ := os.ReadDir(s.Dir); err == nil || !strings.Contains(err.Error(), want) || len(entries) != 1 || len(requests) > 5+3*patience {
			t.Errorf("got %v and %v after %d calls, want %s", err, entries, len(requests), want)
		}
	}
}

func TestASetThatStopsLoadingIsLeftAsItWas(t *testing.T) {
	s := newSkill(t, map[string]string{"evals/evals.json": "[]"})
	_, _, err := run(t, s, everything, func(r llmtest.Request) llmtest.Reply {
		_ = os.WriteFile(filepath.Join(s.Dir, "evals/evals.json"), []byte("["), 0o666)
		return able(r)
	})
	if files := filesOf(s); err == nil || len(files) != 2 {
		t.Errorf("got %v and %v", err, files)
	}
}

func TestALabelAgainstItsKindIsDropped(t *testing.T) {
	s := newSkill(t, nil)
	_, _, err := run(t, s, Options{Triggers: true}, func(llmtest.Request) llmtest.Reply {
		return list(`{"message": "no", "should_trigger": false}`)
	})
	if err == nil || !strings.Contains(err.Error(), "0 of 8 positive") {
		t.Errorf("got %v", err)
	}
}

func TestRefusalsCostNothing(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"no description":      {"SKILL.md": "---\nname: dates\n---\n"},
		"evals.json, case 1":  {"evals/evals.json": "[{}]"},
		"not a directory":     {"evals": "a file"},
		"room for 10 more, n": {"evals/evals.json": "[" + strings.Repeat(`{"prompt": "p"},`, 989) + `{"prompt": "p"}]`},
	} {
		_, requests, err := run(t, newSkill(t, files), everything, able)
		if _, refused := errors.AsType[*skill.InputError](err); !refused || !strings.Contains(err.Error(), want) || len(requests) > 0 {
			t.Errorf("got %v after %d calls, want %s", err, len(requests), want)
		}
	}
}

func FuzzADraftedCaseIsUsable(f *testing.F) {
	f.Add(`{"cases": [{"message": "Plan it", "should_trigger": "no", "assertions": ["a", {"text": "b"}]}, "..."]}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []string{positive, negative, edge, task} {
			proposals, err := readProposals(gjson.Parse(text), kind)
			if (err == nil) != (len(proposals) > 0) {
				t.Errorf("%d %s cases, and the error %v", len(proposals), kind, err)
			}
			for _, p := range proposals {
				if key(p.request) == "" || (kind == task) != (len(p.assertions) > 0) || kind != edge && p.should != (kind == positive) {
					t.Errorf("%+v", p)
				}
			}
		}
	})
}
