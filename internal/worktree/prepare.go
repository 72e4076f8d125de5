package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"autoresearch/internal/proc"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// Recipe says how worktrees are prepared. Its paths are relative to the
// repository's root.
type Recipe struct {
	// Source is the root of the user's checkout.
	Source string
	// Links are shared with the source, and Copies taken from it once.
	Links, Copies []string
	// Setup is a shell command that runs in Dir, with Env. It may be empty.
	Setup, Dir string
	Env        []string
	// Hold stays open until the command's last process is dead.
	Hold *os.File
	// CPUs, if there are any, are the only ones that it runs on.
	CPUs []int
}

// Recipe is that of a study in dir, less what the command's process gets.
func (s Source) Recipe(config study.Config, dir string) (recipe Recipe, err error) {
	recipe = Recipe{Source: s.Root, Setup: config.Setup, Dir: dir}
	if config.Link == nil {
		recipe.Links = s.Usual(config.Setup == "")
	} else if recipe.Links, err = s.Named(dir, config.Link); err != nil {
		return recipe, study.Refuse("%v", err)
	}
	// The study writes its own files, and must not do so through a link.
	recipe.Links = slices.DeleteFunc(recipe.Links, func(name string) bool { return study.IsFile(dir, name) })
	// A script is copied, since an interpreter would follow a link to the user's code.
	recipe.Copies = study.Scripts(config, dir, s.IsLooseScript)
	return recipe, nil
}

// Tree is a linked worktree.
type Tree struct{ Root, GitDir string }

// SetupError is the setup command's non-zero exit.
type SetupError struct{ Code int }

func (e *SetupError) Error() string { return fmt.Sprintf("setup exited %d", e.Code) }

// SetupChanged refuses a setup command that changed these tracked files.
func SetupChanged(names string) error {
	return fmt.Errorf("setup changed tracked files, so the runs would not measure the commit: %s\n"+
		"Commit those changes in your checkout, or use a command that leaves them alone, such as `npm ci` or `uv sync --frozen`", names)
}

// receipt is what has been done to a worktree. It lies in the worktree's git
// directory, so it goes when the worktree is made anew.
type receipt struct {
	// Links has every link that may exist, with where it leads.
	Links map[string]string `json:"links"`
	// Setup is the command that last succeeded.
	Setup string `json:"setup"`
}

func (t Tree) receiptPath() string { return filepath.Join(t.GitDir, "autoresearch.prepared") }

func (t Tree) receipt() receipt {
	var done receipt
	content, _ := textfile.ReadBytes(t.receiptPath(), 64<<20)
	if json.Unmarshal(content, &done) != nil {
		return receipt{} // all is done again
	}
	return done
}

func (t Tree) save(done receipt) error {
	content, err := json.Marshal(done)
	if err != nil {
		return err
	}
	return textfile.Replace(t.receiptPath(), content)
}

// Furnish brings a worktree's links and copies in line with a recipe, and
// returns the paths that it added. It writes over nothing.
func (t Tree) Furnish(r Recipe) (linked, copied []string, err error) {
	done, wanted := t.receipt(), map[string]string{}
	for _, name := range r.Links {
		wanted[name] = filepath.Join(r.Source, name)
	}
	// A link that is left would let a new setup command write into the source.
	for name, old := range done.Links {
		if now, _ := os.Readlink(filepath.Join(t.Root, name)); now == old && old != wanted[name] {
			if err := os.Remove(filepath.Join(t.Root, name)); err != nil {
				return nil, nil, err
			}
		}
	}
	if err := t.save(receipt{wanted, done.Setup}); err != nil {
		return nil, nil, err
	}
	if linked, err = t.add(r.Source, r.Links, os.Symlink); err != nil {
		return nil, nil, err
	}
	copied, err = t.add(r.Source, r.Copies, copyFile)
	return linked, copied, err
}

func (t Tree) add(source string, names []string, put func(from, to string) error) (added []string, err error) {
	for _, name := range names {
		to := filepath.Join(t.Root, name)
		if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) || t.BehindLink(name) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return nil, err
		}
		if err := put(filepath.Join(source, name), to); err != nil {
			return nil, err
		}
		added = append(added, name)
	}
	return added, nil
}

// BehindLink reports whether the way to a path leads through a link.
func (t Tree) BehindLink(name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if _, err := os.Readlink(filepath.Join(t.Root, dir)); err == nil {
			return true
		}
	}
	return false
}

// copyFile makes a file that is whole, with its mode, or absent.
func copyFile(from, to string) error {
	source, err := textfile.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	part := to + ".part"
	out, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, source)
	if err = errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close()); err != nil {
		return err
	}
	return os.Rename(part, to)
}

// NeedsSetup reports whether the recipe's command has yet to succeed here.
func (t Tree) NeedsSetup(r Recipe) bool { return r.Setup != "" && t.receipt().Setup != r.Setup }

// SetUp runs the recipe's command, with the source's counterpart of its
// directory in AUTORESEARCH_CHECKOUT.
func (t Tree) SetUp(ctx context.Context, r Recipe, output io.Writer) error {
	done := t.receipt()
	if err := t.save(receipt{Links: done.Links}); err != nil {
		return err
	}
	result, err := proc.Run(ctx, proc.Command{
		Shell: r.Setup, Dir: filepath.Join(t.Root, r.Dir), Stdout: output, Stderr: output, Hold: r.Hold, CPUs: r.CPUs,
		Env: append(slices.Clip(r.Env), "AUTORESEARCH_CHECKOUT="+filepath.Join(r.Source, r.Dir)),
	})
	if err != nil {
		return err
	}
	if result.Code != 0 {
		return &SetupError{result.Code}
	}
	return t.save(receipt{done.Links, r.Setup})
}
