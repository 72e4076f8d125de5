package worktree

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lay makes files from "name", "name=content" and "name->target", with the
// directory's own path for $ROOT.
func lay(t *testing.T, files ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, file := range files {
		file, target, isLink := strings.Cut(strings.ReplaceAll(file, "$ROOT", root), "->")
		name, content, _ := strings.Cut(file, "=")
		name = filepath.Join(root, name)
		check(t, os.MkdirAll(filepath.Dir(name), 0o777))
		if isLink {
			check(t, os.Symlink(target, name))
		} else {
			check(t, os.WriteFile(name, []byte(content), 0o755))
		}
	}
	return root
}

func TestUsualLinks(t *testing.T) {
	const site = ".venv/lib/python3.12/site-packages/"
	for name, c := range map[string]struct {
		entry   string
		files   []string
		ignored bool
		// alone is without a setup command.
		alone, withSetup bool
	}{
		"data":               {"data", []string{"data/x"}, true, true, true},
		"data, not ignored":  {"ml/train_data", []string{"ml/train_data/x"}, false, true, true},
		"beside a .gitkeep":  {"data/raw/train.bin", []string{"data/raw/train.bin"}, true, true, true},
		"new code":           {"src/data/load.go", []string{"src/data/load.go"}, false, false, false},
		"bytecode":           {"data/__pycache__", []string{"data/__pycache__/x"}, true, false, false},
		"a program":          {"load_data", []string{"load_data"}, true, false, false},
		"a similar name":     {"metadata", []string{"metadata/x"}, true, false, false},
		"output":             {"checkpoints", []string{"checkpoints/x"}, true, false, false},
		"secrets":            {".env", []string{".env"}, true, false, false},
		"pnpm":               {"node_modules", []string{"node_modules/.pnpm/a/x", "node_modules/a->.pnpm/a"}, true, true, false},
		"npm workspaces":     {"node_modules", []string{"packages/a/x", "node_modules/@s/a->../../packages/a"}, true, false, false},
		"a venv":             {".venv", []string{".venv/pyvenv.cfg", site + "other.pth=import x"}, true, true, false},
		"a venv of uv":       {".venv", []string{".venv/pyvenv.cfg", "uv.lock"}, true, false, false},
		"an editable":        {".venv", []string{".venv/pyvenv.cfg", site + "__editable__.shop.pth=$ROOT/src"}, true, false, false},
		"a hook too large":   {".venv", []string{".venv/pyvenv.cfg", site + "other.pth=" + strings.Repeat("x", maxScriptBytes+1)}, true, false, false},
		"an editable finder": {".venv", []string{".venv/pyvenv.cfg", site + "__editable___shop_finder.py={'shop': '$ROOT/shop'}"}, true, false, false},
	} {
		source := Source{Root: lay(t, c.files...), Untracked: []string{c.entry}}
		if c.ignored {
			source.Ignored = source.Untracked
		}
		if alone, withSetup := len(source.Usual(true)) == 1, len(source.Usual(false)) == 1; alone != c.alone || withSetup != c.withSetup {
			t.Errorf("%s: linked is %v, and %v with setup; want %v and %v", name, alone, withSetup, c.alone, c.withSetup)
		}
	}
}

func TestNamedLinks(t *testing.T) {
	source := Source{
		Root:      lay(t, "a[1]/x.bin", "a[1]/y.bin", "a[1]/tracked.bin", "data/.gitkeep", "data/raw/one", "data/raw/two", "data/z"),
		Untracked: []string{"a[1]/x.bin", "a[1]/y.bin", "data/raw", "data/z"},
	}
	for entry, want := range map[string]string{
		"*.bin": "a[1]/x.bin a[1]/y.bin", "../data/": "data/raw data/z", "../data/raw/one": "data/raw/one", "../data/raw/t*": "data/raw/two",
		"tracked.bin": "", "typo": "", "../../out": "", "../*/../../*": "",
	} {
		links, err := source.Named("a[1]", []string{entry})
		if got := strings.Join(links, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", entry, got, err, want)
		}
	}
}

func TestOnlyScriptsAreCopied(t *testing.T) {
	source := Source{
		Root:      lay(t, "bench.sh", "tools/run.py", "app=\x7fELF\x00", "dist/bench.js", "tracked.sh"),
		Untracked: []string{"bench.sh", "tools", "app", "dist"}, Ignored: []string{"dist"},
	}
	for name, want := range map[string]bool{
		"bench.sh": true, "tools/run.py": true, "tools": false, "app": false, "dist/bench.js": false, "tracked.sh": false, "absent": false,
	} {
		if got := source.IsLooseScript(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestANewSetupCannotWriteThroughAnOldLink(t *testing.T) {
	tree := Tree{Root: lay(t, "data=ours"), GitDir: t.TempDir()}
	recipe := Recipe{Source: lay(t, "node_modules/a", "data/x"), Links: []string{"data", "node_modules"}, Dir: ".", Env: os.Environ()}
	linked, _, err := tree.Furnish(recipe)
	check(t, err)
	if !slices.Equal(linked, []string{"node_modules"}) {
		t.Fatalf("linked %v", linked)
	}
	recipe.Links, recipe.Setup = nil, "rm -rf node_modules/* && grep ours data"
	_, _, err = tree.Furnish(recipe)
	check(t, err)
	check(t, tree.SetUp(t.Context(), recipe, io.Discard))
	_, err = os.Stat(filepath.Join(recipe.Source, "node_modules/a"))
	check(t, err)
}

func TestAFailedSetupSpoilsTheOneBefore(t *testing.T) {
	tree := Tree{Root: t.TempDir(), GitDir: t.TempDir()}
	good, bad := Recipe{Setup: "true"}, Recipe{Setup: "exit 3"}
	check(t, tree.SetUp(t.Context(), good, io.Discard))
	if tree.NeedsSetup(good) || !tree.NeedsSetup(bad) {
		t.Error("only the command that ran should count as done")
	}
	if err := tree.SetUp(t.Context(), bad, io.Discard); err == nil || !tree.NeedsSetup(good) || !tree.NeedsSetup(bad) {
		t.Errorf("after %v, neither command should count as done", err)
	}
}
