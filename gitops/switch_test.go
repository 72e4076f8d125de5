package gitops

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSwitchResumesFromEveryPartialState(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"edit": "old", "old/deep/gone": "x"})
	a := c.head()
	b := c.draft(a, files{"edit": "new", "old/deep/gone": deleted, "new/deep/added": "y"})
	c.move(a, b)
	want := listing(t, c.Root)
	// What Apply does, in its order, as a kill would leave it.
	steps := []func(){
		func() { put(t, c.Root, files{".autoresearch-tmp": "ne"}) },
		func() { put(t, c.Root, files{".autoresearch-tmp": deleted, "edit": "new"}) },
		func() { check(t, os.Mkdir(c.abs("new"), 0o777)) },
		func() { put(t, c.Root, files{"new/deep/.autoresearch-tmp": ""}) },
		func() { put(t, c.Root, files{"new/deep/.autoresearch-tmp": deleted, "new/deep/added": "y"}) },
		func() { put(t, c.Root, files{"old/deep/gone": deleted}) },
		func() { put(t, c.Root, files{"old/deep": deleted}) },
		func() { put(t, c.Root, files{"old": deleted}) },
		func() { c.git("read-tree", b) },
		func() { c.git("update-ref", "refs/heads/main", b) },
	}
	for done := range len(steps) + 1 {
		c.move(b, a)
		plan, _ := c.plan(a, b)
		for _, step := range steps[:done] {
			step()
		}
		same(t, "spared", c.apply(plan), "")
		same(t, fmt.Sprint("files after a kill at step ", done), listing(t, c.Root), want)
		c.settled(b)
	}
}

func TestSwitchSparesWorkAtChangedPaths(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		work   files
		git    string
		spared string
	}{
		"unstaged":         {work: files{"edit": "mine"}, spared: "edit"},
		"staged":           {work: files{"edit": "mine"}, git: "add edit", spared: "edit"},
		"staged deletion":  {git: "rm edit", spared: "edit"},
		"taken from git":   {git: "rm --cached edit", spared: "edit"},
		"deleted":          {work: files{"edit": deleted}, spared: "edit"},
		"assume-unchanged": {work: files{"edit": "min"}, git: "update-index --assume-unchanged edit", spared: "edit"},
		"skip-worktree":    {work: files{"edit": "min"}, git: "update-index --skip-worktree edit", spared: "edit"},
		"edited and gone":  {work: files{"gone": "mine"}, spared: "gone"},
		"untracked":        {work: files{"dir/added": "mine"}, spared: "dir/added"},
		"directory":        {work: files{"dir/added/file": "mine"}, spared: "dir/added"},
		"file as parent":   {work: files{"dir": "mine"}, spared: "dir/added"},
		"link as parent":   {work: files{"dir": "link:elsewhere", "elsewhere/file": "mine"}, spared: "dir/added"},
		"dangling link":    {work: files{"dir/added": "link:nowhere"}, spared: "dir/added"},
		"link for a file":  {work: files{"edit": "link:copy", "copy": "old"}, spared: "edit"},
		"ignored":          {work: files{"dir/added": "mine", ".gitignore": "dir"}, spared: "dir/added"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, files{"edit": "old", "gone": "x"})
			a := c.head()
			edits := files{"edit": "new", "gone": deleted, "dir/added": "y"}
			b := c.draft(a, files{test.spared: edits[test.spared]})
			put(t, c.Root, test.work)
			if test.git != "" {
				c.git(strings.Fields(test.git)...)
			}
			before, index := listing(t, c.Root), c.git("ls-files", "--stage")
			plan, blocked := c.plan(a, b)
			if name != "taken from git" { // a plan reads files only
				same(t, "blocked", blocked, test.spared)
			}
			same(t, "spared", c.apply(plan), test.spared)
			same(t, "files", listing(t, c.Root), before)
			same(t, "HEAD", c.head(), b)
			if strings.HasPrefix(name, "staged") {
				same(t, "index", c.git("ls-files", "--stage"), index)
			}
		})
	}
}

func TestSwitchLeavesOtherWorkAlone(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitignore": ".env\n", "src/a": "1", "src/b": "2", "staged": "s", "unstaged": "u", "hidden": "h"})
	a := c.head()
	b := c.draft(a, files{"src/a": deleted, "src/b": deleted, "top": "3"})
	put(t, c.Root, files{"staged": "S", "unstaged": "U", "hidden": "H", "src/.env": "secret", "notes": "n"})
	c.git("add", "staged")
	c.git("update-index", "--assume-unchanged", "hidden")
	state := func() string {
		return listing(t, c.Root) + c.git("status", "--porcelain") + c.git("ls-files", "-v", "--stage")
	}
	before := state()
	c.move(a, b)
	same(t, "status at the draft", c.git("status", "--porcelain"), "M  staged\n M unstaged\n?? notes")
	same(t, ".env", read(t, c.abs("src/.env")), "secret")
	c.move(b, a)
	same(t, "state", state(), before)
}

func TestSwitchKeepsTheUsersEmptyDirectories(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	check(t, os.MkdirAll(c.abs("out/logs"), 0o777))
	c.roundTrip(files{"out/logs/new/file": "1", "out/file": "2"}, func() {})
}

func TestSwitchKeepsModes(t *testing.T) {
	t.Parallel()
	start := files{"a/b/private": "1", "tool": "exec:2", "odd": "exec:3", "read-only": "4"}
	for name, edits := range map[string]files{
		"edit":   {"a/b/private": "x", "tool": "exec:x", "odd": "exec:x", "read-only": "x"},
		"delete": {"a/b/private": deleted, "tool": deleted, "odd": deleted, "read-only": deleted},
		"chmod":  {"a/b/private": "exec:1", "tool": "2", "odd": "3", "read-only": "exec:4"},
		"link":   {"a/b/private": "link:x", "tool": "link:x", "odd": "link:x"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, start)
			c.chmod(map[string]fs.FileMode{
				"a": 0o770 | fs.ModeSticky, "a/b": 0o700, "a/b/private": 0o600, "tool": 0o700, "odd": 0o744, "read-only": 0o444,
			})
			c.roundTrip(edits, func() {
				if info, err := os.Lstat(c.abs("a/b/private")); err == nil && info.Mode().IsRegular() {
					same(t, "others' access at the draft", info.Mode()&0o077, 0)
				}
			})
		})
	}
}

func TestSwitchKeepsModesThatGitOverlooks(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"edit": "1", "gone": "2"})
	c.git("config", "core.fileMode", "false")
	c.chmod(map[string]fs.FileMode{"edit": 0o755, "gone": 0o755})
	c.roundTrip(files{"edit": "x", "gone": deleted}, func() {})
}

func TestDirectoryDoesNotInheritAFormerFilesMode(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"name": "1"})
	a := c.head()
	b := c.draft(a, files{"name": deleted})
	c.move(a, b)
	c.move(b, c.draft(b, files{"name/file": "2"}))
	same(t, "files", listing(t, c.Root), "drwxr-xr-x \"name\" \"\"\n-rw-r--r-- \"name/file\" \"2\"\n")
}

func TestSwitchReplacesLinksWithoutFollowingThem(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"data": "keep", "moved": "link:data", "filled": "link:data", "gone": "link:data", "file": "f"})
	c.roundTrip(files{"moved": "link:file", "filled": "text", "gone": deleted, "file": "link:data"}, func() {
		same(t, "data", read(t, c.abs("data")), "keep")
	})
}

func TestSwitchRefusesToSwapAFileAndADirectory(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"file": "1", "dir/inner": "2"})
	a := c.head()
	_, blocked := c.plan(a, c.draft(a, files{"file": deleted, "file/inner": "3", "dir": "4"}))
	same(t, "blocked", blocked, "dir file/inner")
}

func TestSwitchTakesOddNamesLiterally(t *testing.T) {
	t.Parallel()
	start, edits := files{"bystander.go": "b"}, files{}
	for _, name := range []string{"-", "--all", "*.go", ":(top)x", "[a]", "a b", " lead", "tab\there", "new\nline", `"q"`, `back\slash`, "日本語", "HEAD", strings.Repeat("n", 255)} {
		start[name], edits[name] = "old", "new"
	}
	c := newCheckout(t, start)
	c.roundTrip(edits, func() {
		for name := range edits {
			same(t, name, read(t, c.abs(name)), "new")
		}
	})
}

func TestSwitchConvertsContentAsGitDoes(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		attributes string
		config     map[string]string
		disk, blob string
	}{
		"autocrlf": {config: map[string]string{"core.autocrlf": "true", "core.safecrlf": "true"}, disk: "new\r\n", blob: "new"},
		"eol":      {attributes: "f text eol=crlf\n", disk: "new\r\n", blob: "new"},
		"filter": {
			attributes: "f filter=shout\n", disk: "NEW\n", blob: "new",
			config: map[string]string{"filter.shout.smudge": "tr a-z A-Z", "filter.shout.clean": "tr A-Z a-z"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, files{"f": "old\n", ".gitattributes": test.attributes})
			for key, value := range test.config {
				c.git("config", key, value)
			}
			put(t, c.Root, files{"f": deleted})
			c.git("checkout", "f")
			c.roundTrip(files{"f": test.disk}, func() {
				same(t, "on disk", read(t, c.abs("f")), test.disk)
				same(t, "in git", c.git("cat-file", "blob", "HEAD:f"), test.blob)
				content, err := c.ReadFile(c.head(), "f")
				check(t, err)
				same(t, "ReadFile", string(content), test.disk)
			})
		})
	}
}

func TestSwitchInEveryKindOfRepository(t *testing.T) {
	t.Parallel()
	start := files{"src/edit": "old", "src/link": "link:edit", "docs/page": "p"}
	for name, prepare := range map[string]func(*testing.T) *checkout{
		"sha256": func(t *testing.T) *checkout { return newCheckout(t, start, "--object-format=sha256") },
		"sparse": func(t *testing.T) *checkout {
			c := newCheckout(t, start)
			c.git("sparse-checkout", "set", "--cone", "--sparse-index", "src")
			return c
		},
		"linked worktree": func(t *testing.T) *checkout {
			c := newCheckout(t, start)
			c.git("worktree", "add", "-b", "other", c.Root+"-linked")
			return openCheckout(t, c.Root+"-linked")
		},
		"shallow clone": func(t *testing.T) *checkout {
			c := newCheckout(t, start)
			c.git("commit", "--allow-empty", "-m", "second")
			c.git("clone", "--depth=1", "file://"+c.Root, c.Root+"-clone")
			return openCheckout(t, c.Root+"-clone")
		},
		"unusual config": func(t *testing.T) *checkout {
			c := newCheckout(t, start)
			for _, key := range []string{"core.splitIndex", "core.ignoreStat", "core.untrackedCache", "commit.gpgSign", "user.useConfigOnly"} {
				c.git("config", key, "true")
			}
			c.git("update-index", "--split-index")
			put(t, c.GitDir, files{"hooks/reference-transaction": "exec:#!/bin/sh\nexit 1\n"})
			return c
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := prepare(t)
			a := c.head()
			c.roundTrip(files{"src/edit": "new", "src/link": "link:added", "src/added": "a"}, func() {
				same(t, "changes", c.changed(a, c.head()), "src/added src/edit src/link")
				same(t, "content", read(t, c.abs("src/edit")), "new")
				commit, err := c.ReadCommit(c.head())
				check(t, err)
				same(t, "parent", commit.Parent, a)
				same(t, "git inside the private tree", gitIn(t, c.tree.Root, "log", "-1", "--format=%H"), a)
			})
			put(t, c.Root, files{"notes": "n"})
			saved, err := c.CommitFiles(a, []string{"notes"}, "save\n")
			check(t, err)
			same(t, "saved", c.changed(a, saved), "notes")
			c.git("fsck", "--strict")
		})
	}
}

func TestSwitchNeverRepeatsAWholeSecond(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"f": "0", "other": "o"})
	a := c.head()
	edited, gone := c.draft(a, files{"f": "1"}), c.draft(a, files{"f": deleted})
	mtime := func(name string) int64 {
		info, err := os.Stat(c.abs(name))
		check(t, err)
		return info.ModTime().Unix()
	}
	check(t, os.Chtimes(c.abs("f"), time.Time{}, time.Now().Add(time.Hour)))
	last, other, at := mtime("f"), mtime("other"), a
	for _, to := range []string{edited, a, gone, edited, gone, a} {
		c.move(at, to)
		if at = to; to != gone {
			if mtime("f") <= last {
				t.Fatalf("mtime %d follows %d", mtime("f"), last)
			}
			last = mtime("f")
		}
	}
	same(t, "mtime of an unchanged file", mtime("other"), other)
}

func TestSwitchDoesNotMoveABranchThatTheUserMoved(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"f": "0"})
	a := c.head()
	plan, _ := c.plan(a, c.draft(a, files{"f": "1"}))
	c.git("commit", "--allow-empty", "-m", "mine")
	mine := c.head()
	if _, err := c.Apply("main", plan, nil); err == nil {
		t.Error("no error")
	}
	same(t, "HEAD", c.head(), mine)
}

func TestSwitchThereAndBackRestoresEverything(t *testing.T) {
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		check(t, checks.Value.Set("20"))
	}
	names := rapid.SampledFrom([]string{"a", "b c", "d/e", "d/f/g", "h/i"})
	contents := []string{"", "1", "2\r\n", "exec:1", "exec:3", "link:a", "link:../nowhere"}
	newDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		c := newCheckoutIn(t, newDir(), rapid.MapOfN(names, rapid.SampledFrom(contents), 2, 5).Draw(t, "start"))
		put(t, c.Root, rapid.MapOf(rapid.SampledFrom([]string{"u", "d/u", "d/f/u"}), rapid.Just("mine")).Draw(t, "untracked"))
		check(t, filepath.Walk(c.Root, func(file string, info fs.FileInfo, err error) error {
			switch {
			case err != nil || info.Mode()&fs.ModeSymlink != 0:
				return err
			case info.Name() == ".git":
				return fs.SkipDir
			}
			others := fs.FileMode(rapid.IntRange(0, 0o77).Draw(t, "mode"))
			return os.Chmod(file, info.Mode()&0o700|others)
		}))
		c.roundTrip(rapid.MapOfN(names, rapid.SampledFrom(append(contents, deleted, deleted, deleted)), 1, 5).Draw(t, "edits"), func() {})
	})
}
