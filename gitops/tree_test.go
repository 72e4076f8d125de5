package gitops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestTreeCommitsWhatDiffersAndForgetsIt(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		edits   files
		git     []string
		changed string
	}{
		"nothing":            {},
		"edits":              {edits: files{"a": "x", "src/b": deleted, "new/c": "c"}, changed: "a new/c src/b"},
		"ignored and forced": {edits: files{"kept.log": "x"}, changed: "kept.log"},
		"file to directory":  {edits: files{"a": deleted, "a/inner": "x"}, changed: "a a/inner"},
		"directory to file":  {edits: files{"src": "x"}, changed: "src src/b"},
		"directory to link":  {edits: files{"src": "link:copy", "copy/b": "other"}, changed: "copy/b src src/b"},
		"hidden stray":       {edits: files{"src/.gitignore": "stray\n", "src/stray": "x"}, changed: "src/.gitignore"},
		"stray hides itself": {edits: files{"a": "x", "src/.gitignore": "*\n", "src/stray": "x"}, changed: "a"},
		"deleted .git":       {edits: files{".git": deleted, "a": "x"}, changed: "a"},
		"deleted tree":       {edits: files{"": deleted}, changed: ".gitignore a kept.log src/b"},
		"commit inside":      {edits: files{"a": "x", "c": "y"}, git: []string{"add -A", "commit -m mine", "branch -f main", "gc --prune=now"}, changed: "a c"},
		"stash inside":       {edits: files{"a": "x"}, git: []string{"stash"}},
		"flag inside":        {edits: files{"a": "x"}, git: []string{"update-index --assume-unchanged a"}, changed: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, files{"a": "1", "src/b": "2", "kept.log": "3"})
			put(t, c.Root, files{".gitignore": "*.log\n"})
			c.git("add", ".gitignore")
			c.git("commit", "-m", "ignore")
			a, before, refs := c.head(), listing(t, c.Root), c.git("for-each-ref")
			check(t, c.tree.Reset(a))
			put(t, c.tree.Root, test.edits)
			for _, command := range test.git {
				gitIn(t, c.tree.Root, strings.Fields(command)...)
			}
			b, err := c.tree.Finish(a, "draft\n")
			check(t, err)
			same(t, "changes", c.changed(a, b), test.changed)
			c.tree.doubted = time.Time{}

			same(t, "changes of the next draft", c.changed(a, c.draft(a, nil)), "")
			same(t, "the tree", listing(t, c.tree.Root), before)
			same(t, "status in the tree", gitIn(t, c.tree.Root, "status", "--porcelain"), "")
			same(t, "the user's files", listing(t, c.Root), before)
			same(t, "the user's refs", c.git("for-each-ref"), refs)
			c.settled(a)
		})
	}
}

func TestTreeForgetsWhatAFailedDraftHid(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1"})
	a := c.head()
	check(t, c.tree.Reset(a))
	put(t, c.tree.Root, files{".gitignore": "stray\n", "stray": "x"})
	same(t, "changes of the next draft", c.changed(a, c.draft(a, nil)), "")
}

func TestTreeKeepsIgnoredFilesAndNeverCommitsThem(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitignore": "cache/\n"})
	put(t, c.GitDir, files{"info/exclude": "*.tmp\n"})
	a := c.head()
	same(t, "changes", c.changed(a, c.draft(a, files{"cache/x": "built", "y.tmp": "t", "z": "z"})), "z")
	check(t, c.tree.Reset(a))
	same(t, "cache", read(t, filepath.Join(c.tree.Root, "cache/x")), "built")
}

func TestTreeRefusesWhatACommitMustNotHold(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(t *testing.T, root string){
		"nested/ is a git repository": func(t *testing.T, root string) { gitIn(t, root, "init", "nested") },
		"a is not a regular file": func(t *testing.T, root string) {
			put(t, root, files{"a": deleted})
			check(t, syscall.Mkfifo(filepath.Join(root, "a"), 0o600))
		},
		"a is not readable": func(t *testing.T, root string) {
			if os.Geteuid() == 0 {
				t.Skip("root reads every file")
			}
			put(t, root, files{"a": "longer"})
			check(t, os.Chmod(filepath.Join(root, "a"), 0))
		},
		"exceed 32 MB": func(t *testing.T, root string) { check(t, os.Truncate(filepath.Join(root, "a"), maxChangedBytes+1)) },
		"1001 files changed": func(t *testing.T, root string) {
			for i := range maxChangedPaths + 1 {
				put(t, root, files{fmt.Sprint("file", i): ""})
			}
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, files{"a": "1"})
			a := c.head()
			check(t, c.tree.Reset(a))
			spoil(t, c.tree.Root)
			if _, err := c.tree.Commit(a, "draft\n"); !errors.Is(err, ErrUncommittable) || !strings.Contains(err.Error(), cause) {
				t.Fatalf("got %v", err)
			}
			check(t, c.tree.Reset(a))
			same(t, "the tree", listing(t, c.tree.Root), listing(t, c.Root))
		})
	}
}

func TestTreeRecoversFromWhatGitCannotUndo(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"src/a": "1"})
	a := c.head()
	check(t, c.tree.Reset(a))
	put(t, c.tree.Root, files{"src/a": "changed", "src/stray": "s"})
	check(t, os.Chmod(filepath.Join(c.tree.Root, "src"), 0o500))
	put(t, c.tree.home, files{"index": "damaged"})
	check(t, c.tree.Reset(a))
	same(t, "the tree", listing(t, c.tree.Root), listing(t, c.Root))
	check(t, c.tree.remove())
	if _, err := os.Stat(c.tree.home); err == nil {
		t.Error("Remove left the tree")
	}
}

func TestTreeSeesSameSizeEditsWithinASecond(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"f": "0"})
	a, file := c.head(), filepath.Join(c.tree.Root, "f")
	for content := range strings.FieldsSeq("1 2 3 4 5 6") {
		check(t, c.tree.Reset(a))
		same(t, "after Reset", read(t, file), "0")
		info, err := os.Stat(file)
		check(t, err)
		check(t, os.WriteFile(file, []byte(content), 0o666))
		check(t, os.Chtimes(file, time.Time{}, info.ModTime()))
		b, err := c.tree.Commit(a, "draft\n")
		check(t, err)
		same(t, "committed", c.git("cat-file", "blob", b+":f"), content)
	}
}

func TestTreeLeavesSubmodulesAsTheyAre(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1"})
	c.git("update-index", "--add", "--cacheinfo", "160000,"+c.head()+",vendor")
	c.git("commit", "-m", "submodule")
	a := c.head()
	same(t, "changes", c.changed(a, c.draft(a, files{"a": "2"})), "a")
	listed, err := c.Files(a)
	check(t, err)
	same(t, "Files", fmt.Sprint(listed), "[a]")

	for _, end := range []func(parent, message string) (string, error){c.tree.Finish, c.tree.Commit} {
		check(t, c.tree.Reset(a))
		gitIn(t, c.tree.Root, "init", "--template=", "vendor")
		gitIn(t, c.tree.Root, "-C", "vendor", "commit", "--allow-empty", "-m", "another version")
		moved, err := end(a, "draft\n")
		check(t, err)
		same(t, "a draft that moves it", c.changed(a, moved), "vendor")
		c.tree.doubted = time.Time{}
		same(t, "the next draft", c.changed(a, c.draft(a, files{"a": "2"})), "a")
	}
}

func TestTreeKeepsHiddenFilesFromItsUserAndInItsCommits(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1", "b": "kept", "cases/key": "the answer"})
	c.tree.Hidden = func(name string) bool { return strings.HasPrefix(name, "cases/") }
	best := c.head()
	for _, content := range []string{"2", "3", "1"} {
		next := c.draft(best, files{"a": content})
		same(t, "changes", c.changed(best, next), "a")
		best = next
		check(t, c.tree.Reset(best))
		same(t, "status in the tree", gitIn(t, c.tree.Root, "status", "--porcelain"), "")
		same(t, "its history", gitIn(t, c.tree.Root, "show", "HEAD:a", "HEAD:b"), content+"kept")
		if seen := listing(t, c.tree.Root) + gitIn(t, c.tree.Root, "cat-file", "--batch-all-objects", "--batch"); strings.Contains(seen, "the answer") {
			t.Fatalf("the tree has the hidden file:\n%s", seen)
		}
	}
	same(t, "a write to it", c.changed(best, c.draft(best, files{"cases/key": "mine"})), "cases/key")
	check(t, c.tree.remove())
	check(t, c.tree.Reset(best))
	same(t, "after its loss", gitIn(t, c.tree.Root, "show", "HEAD:b"), "kept")
}

func TestTreeStoresNoNewKey(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"had": "s3cret 1", "a": "1"})
	c.tree.Keys = []string{"s3cret"}
	objects := c.git("count-objects")
	for _, edits := range []files{{"a": "\x00s3cret"}, {"had": "s3cret s3cret"}, {"new": "link:s3cret"}, {"d/s3cret": ""}} {
		check(t, c.tree.Reset(c.head()))
		put(t, c.tree.Root, edits)
		_, err := c.tree.Finish(c.head(), "draft\n")
		same(t, "refused", errors.Is(err, ErrUncommittable), true)
	}
	same(t, "objects", c.git("count-objects"), objects)
	same(t, "an edit beside an old one", c.changed(c.head(), c.draft(c.head(), files{"had": "s3cret 2"})), "had")
}
