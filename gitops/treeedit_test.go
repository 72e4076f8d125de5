package gitops

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Git itself is the reference: a draft has the tree that `git add -A` would give, and the
// next one starts from its parent's files, however quickly the tree was put back.
func TestDraftsHaveTheTreesThatGitWouldMake(t *testing.T) {
	t.Parallel()
	names := []string{"a", "a.b", "a-b", "a/b", "a/b/c", "a0", "d/é f", "d/e/f", "d", "-x", "*", "z/\ttab"}
	contents := []string{"", "1", "2\r\n", "3\n", "$Id: 4 $\n", "exec:1", "link:nowhere", deleted, deleted}
	for i, setting := range []string{"", "core.autocrlf=true", "core.fileMode=false", "sha256", "text=auto", "ident", "eol=crlf"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			var init []string
			if setting == "sha256" {
				init = []string{"--object-format=sha256"}
			}
			c := newCheckout(t, files{"a": "2\r\n", "a.b": "exec:1", "d/e/f": "1", "keep/me": "1"}, init...)
			if name, value, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "core.") {
				c.git("config", name, value)
			} else {
				put(t, c.GitDir, files{"info/attributes": "[!a]* " + setting + "\n"})
			}
			random, parent := rand.New(rand.NewPCG(uint64(i), 1)), c.head()
			for round := range 15 {
				check(t, c.tree.Reset(parent))
				index := filepath.Join(t.TempDir(), "index")
				reference := func(args ...string) string {
					out, err := c.tree.gitWith(index, nil, args...)
					check(t, err)
					return strings.TrimSpace(string(out))
				}
				reference("read-tree", parent)
				reference("add", "-A")
				same(t, "the tree after a reset", reference("write-tree"), c.git("rev-parse", parent+"^{tree}"))

				edits := files{}
				for range 1 + random.IntN(4) {
					name := names[random.IntN(len(names))]
					edits[name] = contents[random.IntN(len(contents))]
				}
				if round%2 == 1 { // only the content, which is stored and taken back without git
					edits = files{"keep/me": contents[round/2%5]}
				}
				for _, name := range slices.Sorted(maps.Keys(edits)) {
					for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
						if info, err := os.Lstat(filepath.Join(c.tree.Root, dir)); err == nil && !info.IsDir() {
							put(t, c.tree.Root, files{dir: deleted})
						}
					}
					put(t, c.tree.Root, files{name: edits[name]})
				}
				reference("add", "-A")
				commit, err := c.tree.Finish(parent, "draft\n")
				check(t, err)
				same(t, fmt.Sprintf("the tree of %q", edits), c.git("rev-parse", commit+"^{tree}"), reference("write-tree"))
				fresh, err := Open(c.Root)
				check(t, err)
				remembered, err := c.Changes(parent, commit)
				check(t, err)
				found, err := fresh.Changes(parent, commit)
				check(t, err)
				same(t, "the changes", fmt.Sprint(remembered), fmt.Sprint(found))
				if c.tree.doubted = (time.Time{}); round%3 == 2 {
					parent = commit
				}
			}
			c.git("fsck", "--strict", "--no-dangling")
		})
	}
}

func TestAResetAfterAFinishLooksOnlyAtTheEdits(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1", "b": "1"})
	c.draft(c.head(), files{"a": "22", "new": "3"})
	before, err := os.Stat(c.tree.index)
	check(t, err)
	check(t, c.tree.Reset(c.head()))
	after, err := os.Stat(c.tree.index)
	check(t, err)
	same(t, "the index was left alone", os.SameFile(before, after) && before.ModTime().Equal(after.ModTime()), true)
	same(t, "the tree", listing(t, c.tree.Root), listing(t, c.Root))

	// A look at a draft that is still being written promises nothing.
	_, err = c.tree.Commit(c.head(), "unfinished\n")
	check(t, err)
	put(t, c.tree.Root, files{"b": "later"})
	check(t, c.tree.Reset(c.head()))
	same(t, "the tree", listing(t, c.tree.Root), listing(t, c.Root))
}

func TestANewFileIsFoundInADirectoryThatGitRemembers(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"d/e/f": "1", ".gitignore": "*.o\n"})
	check(t, c.tree.Reset(c.head()))
	put(t, c.tree.Root, files{"d/built.o": ""})
	for _, dir := range []string{"d", "d/e"} {
		age(t, filepath.Join(c.tree.Root, dir))
	}
	same(t, "a new file", c.changed(c.head(), c.draft(c.head(), files{"d/e/new": "2"})), "d/e/new")
	same(t, "the index lists directories", strings.Contains(read(t, c.tree.index), "UNTR"), true)
	same(t, "a file that is ignored no more", c.changed(c.head(), c.draft(c.head(), files{".gitignore": ""})), ".gitignore d/built.o")
}

// Git tells the age of a directory by the second, so these steps are fitted to the clock.
func TestWhatADraftAddedInTheSecondOfAResetIsForgotten(t *testing.T) {
	t.Parallel()
	nextSecond := func() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(1020 * time.Millisecond))) }
	t.Run("a file", func(t *testing.T) {
		t.Parallel()
		c := newCheckout(t, files{"src/a": "1"})
		nextSecond()
		check(t, c.tree.Reset(c.head()))
		put(t, c.tree.Root, files{"src/stray": "2"})
		nextSecond()
		check(t, c.tree.Reset(c.head()))
		same(t, "the tree", listing(t, c.tree.Root), listing(t, c.Root))
	})
	t.Run("an empty directory", func(t *testing.T) {
		t.Parallel()
		c := newCheckout(t, files{"src/a": "1", "b": "1"})
		nextSecond()
		kept := c.draft(c.head(), files{"b": "2"})
		check(t, os.Mkdir(filepath.Join(c.tree.Root, "src/empty"), 0o777))
		nextSecond()
		same(t, "the next draft", c.changed(kept, c.draft(kept, files{"src/empty/new": "3"})), "src/empty/new")
	})
	t.Run("a repository", func(t *testing.T) {
		t.Parallel()
		c := newCheckout(t, files{"src/a": "1", "b": "1"})
		check(t, c.tree.Reset(c.head()))
		nextSecond()
		gitIn(t, c.tree.Root, "init", "--template=", "src/nested")
		kept := c.draft(c.head(), files{"b": "2"})
		nextSecond()
		same(t, "the next draft", c.changed(kept, c.draft(kept, files{"b": "3"})), "b")
	})
}

func TestAnEditThatKeepsSizeAndTimeIsFoundWhateverTheUserTrusts(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1"})
	c.git("config", "core.trustctime", "false")
	c.git("config", "core.checkStat", "minimal")
	file := filepath.Join(c.tree.Root, "a")
	check(t, c.tree.Reset(c.head()))
	time.Sleep(1020 * time.Millisecond) // git doubts a file that is as young as its index
	check(t, c.tree.Reset(c.head()))
	was, err := os.Stat(file)
	check(t, err)
	check(t, os.WriteFile(file, []byte("2"), 0o666))
	check(t, os.Chtimes(file, time.Time{}, was.ModTime()))
	commit, err := c.tree.Commit(c.head(), "draft\n")
	check(t, err)
	same(t, "changes", c.changed(c.head(), commit), "a")
	check(t, c.tree.Reset(c.head()))
	same(t, "after a reset", read(t, file), "1")
}

func TestWhatGitDidInsideATreeIsForgotten(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1"})
	c.draft(c.head(), nil)
	fresh := listing(t, c.tree.Root+"/.git")
	for _, command := range []string{"tag mine", "config core.bare true", "hash-object -w --stdin", "rm --cached a"} {
		gitIn(t, c.tree.Root, strings.Fields(command)...)
		c.draft(c.head(), nil)
		same(t, "after "+command, listing(t, c.tree.Root+"/.git"), fresh)
	}
	for range 5 { // sooner than a file's times advance
		put(t, c.tree.Root, files{".git/refs/mine": ""})
		check(t, c.tree.disguise(c.tree.view.shown))
		_, err := os.Stat(c.tree.Root + "/.git/refs/mine")
		same(t, "a quick write is gone", os.IsNotExist(err), true)
	}
}

func TestATreeFollowsAKeepAndSeesItUndone(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1", "b": "1"})
	kept := c.draft(c.head(), files{"a": "2"})
	c.draft(c.head(), files{"b": "2"})
	check(t, c.tree.Reset(kept))
	same(t, "the files", read(t, c.tree.Root+"/a")+read(t, c.tree.Root+"/b"), "21")
	same(t, "git inside the tree", gitIn(t, c.tree.Root, "status", "--porcelain")+gitIn(t, c.tree.Root, "rev-parse", "HEAD"), kept)
	same(t, "what undoing the keep changes", c.changed(kept, c.draft(kept, files{"a": "1"})), "a")
}

func TestChangesAreRememberedOnlyForHashes(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1", "b": "1"})
	a := c.head()
	b := c.draft(a, files{"a": deleted, "c": "2"})
	forth, err := c.Changes(a, b)
	check(t, err)
	forth[0].Path = "spoilt by the caller"
	back, err := c.Changes(b, a)
	check(t, err)
	same(t, "the way back", fmt.Sprint(named(back), back[0].Old.Kind, back[1].New.Kind), fmt.Sprint("a c", Absent, Absent))
	same(t, "from the branch", c.changed("main", b), "a c")
	c.move(a, b)
	same(t, "from the branch that has moved", c.changed("main", b), "")
}
