package demo

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"autoresearch/internal/study"
)

func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestCreatesAProjectThatRunsWhateverGitsConfig(t *testing.T) {
	home, dir := t.TempDir(), filepath.Join(t.TempDir(), "new", "demo")
	write(t, filepath.Join(home, "pre-commit"), "#!/bin/sh\nexit 1\n")
	write(t, filepath.Join(home, "ignore"), "*.txt\n")
	write(t, filepath.Join(home, "config"), "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[gpg]\nprogram = false\n"+
		"[init]\ndefaultBranch = trunk\n[core]\nhooksPath = "+home+"\nexcludesFile = "+home+"/ignore\n")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config"))
	if err := Create(dir); err != nil {
		t.Fatal(err)
	}
	if got := run(t, dir, "git", "status", "--short", "--branch", "--ignored"); got != "## main" {
		t.Errorf("status is %q", got)
	}
	if got := run(t, dir, "git", "rev-list", "--count", "HEAD"); got != "1" {
		t.Errorf("%s commits", got)
	}
	first, second := run(t, dir, "go", "run", "."), run(t, dir, "go", "run", ".")
	if !regexp.MustCompile(`^METRIC bits_per_byte=[23]\.\d+$`).MatchString(first) || first != second {
		t.Errorf("the harness printed %q, then %q", first, second)
	}
}

func TestWithoutGoTheModelIsInAwk(t *testing.T) {
	bin, dir := t.TempDir(), filepath.Join(t.TempDir(), "new", "demo")
	write(t, filepath.Join(bin, "go"), "#!/bin/sh\nexit 127\n")
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	if err := Create(dir); err != nil {
		t.Fatal(err)
	}
	if got := run(t, dir, "git", "ls-files"); got != "autoresearch.md\nheldout.txt\nmodel.awk\nscore.awk\nsettings.toml\ntrain.txt" {
		t.Errorf("the files are %q", got)
	}
	// The score is honest only if the probabilities of all bytes add up to 1. awk has no byte 0.
	write(t, filepath.Join(dir, "sum.awk"), `END { for (b = 1; b < 256; b++) sum += probability(sprintf("%c", b)); printf "%.6f", sum + probability("\001") }`)
	got := run(t, dir, "env", "LC_ALL=C", "awk", "-f", "model.awk", "-f", "score.awk", "-f", "sum.awk", "train.txt", "heldout.txt")
	if !regexp.MustCompile(`^METRIC bits_per_byte=[23]\.\d+\n1\.000000$`).MatchString(got) {
		t.Errorf("the harness printed %q", got)
	}
}

func TestRefusesADirectoryInUse(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "notes"), "mine")
	for name, cause := range map[string]string{".": "not empty", "notes": "not a directory"} {
		refusal, is := errors.AsType[*study.ConfigError](Create(filepath.Join(dir, name)))
		if entries, _ := os.ReadDir(dir); !is || !strings.Contains(refusal.Message, cause) || len(entries) != 1 {
			t.Errorf("%s: the refusal is %v, and the directory holds %v", name, refusal, entries)
		}
	}
}

func TestNamesTheMissingTool(t *testing.T) {
	for present, missing := range map[string]string{"go": "git", "git": "go or awk"} {
		bin, dir := t.TempDir(), filepath.Join(t.TempDir(), "demo")
		write(t, filepath.Join(bin, present), "#!/bin/sh\n")
		t.Setenv("PATH", bin)
		err := Create(dir)
		if _, statErr := os.Stat(dir); err == nil || !strings.Contains(err.Error(), "needs "+missing+",") || statErr == nil {
			t.Errorf("without %s: error %v, directory made: %v", missing, err, statErr == nil)
		}
	}
}
