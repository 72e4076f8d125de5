package gitops

import (
	"errors"
	"testing"
)

func TestCommitFilesTakesOnlyTheNamedPaths(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{".gitignore": "*.tsv\n", "gone": "g", "staged": "s"})
	a := c.head()
	put(t, c.Root, files{"results.tsv": "r", "gone": deleted, "staged": "S", "untracked": "u"})
	c.git("add", "staged")
	index, paths := c.git("ls-files", "--stage"), []string{"results.tsv", "gone", "never-there"}
	b, err := c.CommitFiles(a, paths, "save\n")
	check(t, err)
	same(t, "changes", c.changed(a, b), "gone results.tsv")
	same(t, "HEAD", c.head(), a)
	same(t, "index", c.git("ls-files", "--stage"), index)

	again, err := c.CommitFiles(b, paths, "save\n")
	check(t, err)
	same(t, "a commit of nothing", again, b)

	check(t, c.Restage(a, b))
	check(t, c.Advance("main", a, b))
	check(t, c.Advance("main", a, b))
	same(t, "status", c.git("status", "--porcelain"), "M  staged\n?? untracked")
}

func TestCommitsUseTheUsersIdentityIfThereIsOne(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	c.git("config", "user.useConfigOnly", "true")
	same(t, "without", c.git("log", "-1", "--format=%an %cn", c.draft(c.head(), nil)), "autoresearch autoresearch")
	c.git("config", "user.name", "Ada")
	c.git("config", "user.email", "ada@example.com")
	c = openCheckout(t, c.Root)
	same(t, "with", c.git("log", "-1", "--format=%an %cn", c.draft(c.head(), nil)), "Ada Ada")
}

func TestRebase(t *testing.T) {
	t.Parallel()
	const lines = "1\n2\n3\n4\n5\n"
	for name, test := range map[string]struct{ ours, theirs, want files }{
		"other files":  {files{"f": "ours", "bin": deleted}, files{"g": "theirs"}, files{"f": "ours", "g": "theirs", "bin": deleted}},
		"other lines":  {files{"f": "x\n2\n3\n4\n5\n"}, files{"f": "1\n2\n3\n4\ny\n"}, files{"f": "x\n2\n3\n4\ny\n"}},
		"same change":  {files{"f": "x", "bin": deleted}, files{"f": "x", "bin": deleted}, files{"f": "x", "bin": deleted}},
		"their chmod":  {files{"f": "x"}, files{"f": "exec:" + lines}, files{"f": "exec:x"}},
		"our chmod":    {files{"f": "exec:" + lines}, files{"f": ""}, files{"f": "exec:"}},
		"same lines":   {ours: files{"f": "x\n"}, theirs: files{"f": "y\n"}},
		"deleted":      {ours: files{"f": "x\n"}, theirs: files{"f": deleted}},
		"both added":   {ours: files{"g": "x"}, theirs: files{"g": "y"}},
		"binary":       {ours: files{"bin": "\x00x"}, theirs: files{"bin": "\x00y"}},
		"link":         {ours: files{"f": "link:bin"}, theirs: files{"f": "y"}},
		"our folder":   {ours: files{"g/inner": "x"}, theirs: files{"g": "y"}},
		"their folder": {ours: files{"g": "x"}, theirs: files{"g/inner": "y"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, files{"f": lines, "bin": "\x00b"})
			a := c.head()
			ours, theirs := c.draft(a, test.ours), c.draft(a, test.theirs)
			rebased, err := c.Rebase(ours, theirs)
			if test.want == nil {
				if !errors.Is(err, ErrConflict) {
					t.Fatalf("got %v, want a conflict", err)
				}
				return
			}
			check(t, err)
			commit, err := c.ReadCommit(rebased)
			check(t, err)
			same(t, "commit", commit, Commit{Tree: c.git("rev-parse", c.draft(a, test.want)+"^{tree}"), Parent: theirs, Message: "draft\n"})
			again, err := c.Rebase(rebased, theirs)
			check(t, err)
			same(t, "rebased twice", again, rebased)
			c.settled(a)
		})
	}
}

func TestCommitChangesWritesOnlySoundTrees(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1", "b": "2"})
	blob := Entry{Regular, c.git("rev-parse", "HEAD:a")}
	for _, bad := range []Change{
		{Path: "d/", New: blob}, {Path: "../c", New: blob}, {Path: "d/.GIT/c", New: blob},
		{Path: "c", New: Entry{Regular, blob.Hash[:8]}}, {Path: "c", New: Entry{"644", blob.Hash}},
	} {
		if _, err := c.CommitChanges(c.head(), []Change{bad}, "bad\n"); err == nil {
			t.Errorf("%v was committed", bad)
		}
	}
	for _, parent := range []string{blob.Hash, c.git("rev-parse", "HEAD^{tree}")} {
		if _, err := c.CommitChanges(parent, nil, "bad\n"); err == nil {
			t.Errorf("%s was taken for a commit", parent)
		}
	}
	c.git("tag", "-m", "annotated", "v1")
	onTag, err := c.CommitChanges(c.git("rev-parse", "v1"), []Change{{Path: "a"}}, "good\n")
	check(t, err)
	same(t, "changes on top of a tag", c.changed(c.head(), onTag), "a")
	commit, err := c.CommitChanges("main", []Change{{Path: "b"}, {Path: "d/\xff", New: blob}}, "good\n")
	check(t, err)
	same(t, "changes", c.changed(c.head(), commit), "b d/\xff")
	c.git("fsck", "--strict", "--no-dangling")
}
