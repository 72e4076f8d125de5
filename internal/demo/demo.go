// Package demo sets up the example project for a first study.
package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/examples"
	"autoresearch/internal/proc"
	"autoresearch/internal/study"
)

// Create writes the demo into dir, which must be empty or absent, and makes it a
// git repository with one commit on the branch main. Without Go, its model is in awk.
func Create(dir string) error {
	if err := try("git", "version"); err != nil {
		return fmt.Errorf("the demo needs git, which did not run (%w); install it from https://git-scm.com/downloads and put it on PATH", err)
	}
	write := writeGo
	if try("go", "version") != nil {
		if err := try("awk", "BEGIN {}"); err != nil {
			return fmt.Errorf("the demo needs go or awk, and neither ran (%w); install one and put it on PATH", err)
		}
		write = writeAwk
	}
	switch entries, err := os.ReadDir(dir); {
	case len(entries) > 0:
		return study.Refuse("%s is not empty; give the demo a new or empty directory", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return study.Refuse("%v; give the demo a new or empty directory", err)
	}

	if err := write(dir); err != nil {
		return fmt.Errorf("writing the demo: %w; give it a directory that you can write to", err)
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"symbolic-ref", "HEAD", "refs/heads/main"},
		{"add", "--", "."},
		{"commit", "--quiet", "--message", "Add a byte-level language model"},
	} {
		if _, err := (proc.Tool{Name: "git", Args: args, Dir: dir, Env: gitEnvironment()}).Output(); err != nil {
			return fmt.Errorf("git %s in %s: %w; empty that directory before you try again", args[0], dir, err)
		}
	}
	return nil
}

func try(name string, args ...string) error {
	_, err := proc.Tool{Name: name, Args: args}.Output()
	return err
}

func writeGo(dir string) error {
	if err := os.CopyFS(dir, examples.Demo()); err != nil {
		return err
	}
	return os.Rename(filepath.Join(dir, "go.mod.txt"), filepath.Join(dir, "go.mod"))
}

func writeAwk(dir string) error {
	for _, name := range []string{"train.txt", "heldout.txt"} {
		text, err := fs.ReadFile(examples.Demo(), name)
		if err := errors.Join(err, os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, name), text, 0o666)); err != nil {
			return err
		}
	}
	return os.CopyFS(dir, examples.DemoWithoutGo())
}

// gitEnvironment shuts out the user's hooks, signing and identity, and variables
// like GIT_DIR that would point git at another repository.
func gitEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_EXEC_PATH=")
	})
	return append(env,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		// Git before 2.32 finds the global config through these alone.
		"HOME="+os.DevNull, "XDG_CONFIG_HOME="+os.DevNull,
		"GIT_AUTHOR_NAME=autoresearch", "GIT_AUTHOR_EMAIL=autoresearch@localhost",
		"GIT_COMMITTER_NAME=autoresearch", "GIT_COMMITTER_EMAIL=autoresearch@localhost",
	)
}
