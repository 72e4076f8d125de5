package llm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autoresearch/internal/llm"
	"autoresearch/internal/llm/llmtest"
)

// stageOf returns a stage whose study is in repo/study. Links are named
// "PATH -> TARGET", and nothing named "fixed" may be edited.
func stageOf(t *testing.T, tree files) *stage {
	t.Helper()
	root := filepath.Join(t.TempDir(), "repo")
	for name, text := range tree {
		name, target, isLink := strings.Cut(name, " -> ")
		name = filepath.Join(root, "study", name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	opened, err := openTree(root, filepath.Join(root, "study"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.close)
	return newStage(opened, func(name string) error {
		if name == "fixed" {
			return os.ErrPermission
		}
		return nil
	})
}

// use returns what the model would be told.
func use(t *testing.T, s *stage, call llmtest.Call) string {
	t.Helper()
	result, err := runTool(t.Context(), s, llm.Call{Name: call.Name, Arguments: call.Arguments})
	if err != nil {
		return "Error: " + err.Error()
	}
	return result
}

func TestAPackageNamedCredentialsIsOpen(t *testing.T) {
	s := stageOf(t, files{"credentials/tls.go": "open\n"})
	for _, dir := range []string{".", "credentials"} {
		if got := use(t, s, llmtest.Tool("search", args{"path": dir, "pattern": "."})); got != "credentials/tls.go:1:open" {
			t.Errorf("search in %s gave %q", dir, got)
		}
	}
}

func TestToolsAreConfined(t *testing.T) {
	s := stageOf(t, files{
		"a.py": "open\n", "../README": "open above\n", "alias -> a.py": "",
		"../../outside": "hidden\n", "../.git/config": "hidden\n", ".env.local": "hidden\n", "tls/site.PEM": "hidden\n", "id_rsa": "hidden\n", "secrets/db": "hidden\n",
		"credentials.csv": "hidden\n", "res/secrets.xml": "hidden\n", "credentials": "hidden\n", "app/.credentials.json": "hidden\n", ".envs/production": "hidden\n",
		"out -> ../../outside": "", "up -> ../..": "", "git -> ../.git": "", "notes -> .env.local": "", "dangling -> ../../new": "",
	})
	for _, name := range []string{
		"../../outside", filepath.Join(s.tree.top, "../outside"), "../.git/config", ".env.local", "tls/site.PEM", "id_rsa", "secrets/db", "credentials.csv", "res/secrets.xml",
		"credentials", "app/.credentials.json", ".envs/production", "out", "up/outside", "up/new", "git/config", "git/new", "notes", "dangling",
	} {
		for _, call := range []llmtest.Call{
			llmtest.Tool("read", args{"path": name}),
			llmtest.Tool("delete", args{"path": name}),
			llmtest.Tool("create", args{"path": name, "content": "x"}),
			editCall(name, "hiden", "x"),
		} {
			if got := use(t, s, call); !strings.HasPrefix(got, "Error: ") || strings.Contains(got, "hidden") {
				t.Errorf("%s %s gave %q", call.Name, name, got)
			}
		}
		if got := use(t, s, llmtest.Tool("search", args{"path": name, "pattern": "."})); strings.Contains(got, "hidden") {
			t.Errorf("search in %s gave %q", name, got)
		}
	}
	if got, want := use(t, s, llmtest.Tool("search", args{"path": "..", "pattern": "."})), "../README:1:open above\na.py:1:open"; got != want {
		t.Errorf("search gave %q, want %q", got, want)
	}
	wantText(t, use(t, s, llmtest.Tool("read", args{"path": "alias"})), "open")
	wantText(t, use(t, s, editCall("alias", "open", "shut")), "name the file itself, a.py")
}

func TestACommittedModelKeyIsNotSent(t *testing.T) {
	const key, standIn = "sk-0123456789abcdefgh", "not-needed"
	t.Setenv("ANTHROPIC_API_KEY", key)
	t.Setenv("OPENAI_API_KEY", standIn)
	text := "key: " + key + "\nproxy: " + standIn + "\n"
	r := newRig(t, files{"config/app.yml": text}, llmtest.Script(t,
		llmtest.Calls(llmtest.Tool("read", args{"path": "config/app.yml"}), llmtest.Tool("search", args{"pattern": "key"})),
		llmtest.Text("Try\nconfig/app.yml\n"+marked("key: sk-0123456789abcdefXY\n", "key:\n")),
		llmtest.Text("Try\nconfig/app.yml\n"+marked("proxy: "+standIn+"\n", "proxy: none\n")),
	))
	r.req.Brief = "Improve it." // the loop masks a brief
	r.propose()
	sent := r.server.Requests()[2].Body
	if strings.Contains(sent, key) || strings.Count(sent, "key: [masked]") != 3 {
		t.Errorf("the endpoint got %s", sent)
	}
	wantText(t, sent, `[masked]\nproxy: `+standIn)
	r.wantTree(files{"config/app.yml": "key: " + key + "\nproxy: none\n"})
}

func TestACutLeavesNoPartOfAKey(t *testing.T) {
	const key = "sk-0123456789abcdefgh"
	t.Setenv("OPENAI_API_KEY", key)
	before := func(cut int) string { return strings.Repeat(" ", cut-len(key)+1) + key + " and so on and so on\n" }
	s := stageOf(t, files{"short": before(maxMatchLine), "long": before(maxResult)})
	for _, call := range []llmtest.Call{llmtest.Tool("read", args{"path": "long"}), llmtest.Tool("search", args{"pattern": "so on"})} {
		if got := use(t, s, call); strings.Contains(got, "sk-0") || !strings.Contains(got, "[masked]") {
			t.Errorf("%s gave %q", call.Name, strings.Fields(got))
		}
	}
}

func TestToolErrors(t *testing.T) {
	s := stageOf(t, files{"a.py": "aaa\n", "dir/b.py": "b\n", "blob": "\x00\x01", "fixed": "f\n"})
	use(t, s, llmtest.Tool("create", args{"path": "new", "content": "n\n"}))
	for want, call := range map[string]llmtest.Call{
		"no tool \"shell\"":          llmtest.Tool("shell", nil),
		"valid JSON object":          {Name: "edit", Arguments: `{"path":"a.py","old":"aaa","new":"b`},
		"needs a string for new":     llmtest.Tool("edit", args{"path": "a.py", "old": "aaa"}),
		"2 matches, on lines 1, 1":   editCall("a.py", "aa", "b"),
		"old is empty":               editCall("a.py", "", "b"),
		"would not be a text file":   editCall("a.py", "aaa", "\x00"),
		"fixed may not be changed":   llmtest.Tool("delete", args{"path": "../study/fixed"}),
		"gone does not exist":        llmtest.Tool("delete", args{"path": "gone"}),
		"dir is a directory":         llmtest.Tool("delete", args{"path": "dir"}),
		"not a directory":            llmtest.Tool("create", args{"path": "a.py/c", "content": ""}),
		"cannot both be files":       llmtest.Tool("create", args{"path": "new/c", "content": ""}),
		"not a valid path":           llmtest.Tool("create", args{"path": "x/" + strings.Repeat("y", 300), "content": ""}),
		"not UTF-8 text":             llmtest.Tool("read", args{"path": "blob"}),
		"a.py has only 1 lines":      {Name: "read", Arguments: `"{\"path\":\"a.py\",\"start\":\"5\"}"`},
		"there are no files at none": llmtest.Tool("list", args{"path": "none"}),
	} {
		wantText(t, use(t, s, call), "Error: ", want)
	}
	use(t, s, llmtest.Tool("delete", args{"path": "new"}))
	use(t, s, llmtest.Tool("delete", args{"path": "a.py"}))
	use(t, s, llmtest.Tool("create", args{"path": "a.py", "content": "aaa"}))
	if changed := s.changed(); len(changed) > 0 {
		t.Errorf("failed and undone edits changed %v", changed)
	}
}

func TestToolOutputIsBounded(t *testing.T) {
	tree := files{"long.txt": strings.Repeat("call(x)\n", 10000), "wide.txt": strings.Repeat("é", maxResult)}
	for i := range maxEntries + 5 {
		tree[fmt.Sprintf("many/%03d", i)] = ""
	}
	s := stageOf(t, tree)
	for want, call := range map[string]llmtest.Call{
		"long.txt\nmany/\nwide.txt":               llmtest.Tool("list", nil),
		"many/199\n(and 5 more)":                  llmtest.Tool("list", args{"path": "many/"}),
		"lines 1 to 3072 of 10000":                llmtest.Tool("read", args{"path": "long.txt"}),
		"lines 7 to 8 of 10000":                   llmtest.Tool("read", args{"path": "long.txt", "start": 7, "lines": 2}),
		"é [cut]":                                 llmtest.Tool("read", args{"path": "wide.txt"}),
		"long.txt:100:call(x)\n(There are more. ": llmtest.Tool("search", args{"pattern": "call("}),
	} {
		if got := use(t, s, call); !strings.Contains(got, want) || len(got) > maxResult+100 {
			t.Errorf("%s gave %d bytes, want %q: %s", call.Arguments, len(got), want, clip(got, 100))
		}
	}
}
