package gitops

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// files maps paths to contents. A content is text, "link:TARGET", "exec:TEXT"
// or deleted.
type files map[string]string

const deleted = "\x00"

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// checkout is a user's checkout of main, and the state that a study keeps.
type checkout struct {
	*Repo
	t     failer
	tree  *Tree
	stamp time.Time
	modes map[string]fs.FileMode
}

func newCheckout(t *testing.T, content files, initArgs ...string) *checkout {
	t.Helper()
	return newCheckoutIn(t, t.TempDir(), content, initArgs...)
}

func newCheckoutIn(t failer, dir string, content files, initArgs ...string) *checkout {
	t.Helper()
	root := filepath.Join(dir, "repo")
	gitIn(t, dir, slices.Concat([]string{"init", "--template=", "-b", "main"}, initArgs, []string{root})...)
	put(t, root, content)
	gitIn(t, root, "add", "-A")
	gitIn(t, root, "commit", "--allow-empty", "-m", "start")
	return openCheckout(t, root)
}

func openCheckout(t failer, root string) *checkout {
	t.Helper()
	repo, err := Open(root)
	check(t, err)
	tree, err := repo.NewTree(root + "-private")
	check(t, err)
	return &checkout{Repo: repo, t: t, tree: tree, modes: map[string]fs.FileMode{}}
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func gitIn(t failer, dir string, args ...string) string {
	t.Helper()
	own := []string{"-c", "user.name=User", "-c", "user.email=user@example.com", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(own, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func put(t failer, root string, content files) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(content)) {
		file, text := filepath.Join(root, name), content[name]
		check(t, os.RemoveAll(file))
		if text == deleted {
			continue
		}
		check(t, os.MkdirAll(filepath.Dir(file), 0o777))
		if target, ok := strings.CutPrefix(text, "link:"); ok {
			check(t, os.Symlink(target, file))
		} else if script, ok := strings.CutPrefix(text, "exec:"); ok {
			check(t, os.WriteFile(file, []byte(script), 0o777))
		} else {
			check(t, os.WriteFile(file, []byte(text), 0o666))
		}
	}
}

// listing describes everything under root but its .git, with modes.
func listing(t failer, root string) string {
	t.Helper()
	var out strings.Builder
	check(t, filepath.Walk(root, func(file string, info fs.FileInfo, err error) error {
		name := strings.TrimPrefix(file, root)
		if name == "/.git" && info.IsDir() {
			return fs.SkipDir
		}
		if err != nil || name == "" {
			return err
		}
		content, notLink := os.Readlink(file)
		if notLink != nil && !info.IsDir() {
			content = read(t, file)
		}
		fmt.Fprintf(&out, "%v %q %q\n", info.Mode(), name[1:], content)
		return nil
	}))
	return out.String()
}

func read(t failer, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	check(t, err)
	return string(data)
}

func same[T comparable](t failer, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}

func (c *checkout) git(args ...string) string {
	c.t.Helper()
	return gitIn(c.t, c.Root, args...)
}

func (c *checkout) head() string { return c.git("rev-parse", "HEAD") }

func (c *checkout) chmod(modes map[string]fs.FileMode) {
	c.t.Helper()
	for name, mode := range modes {
		check(c.t, os.Chmod(c.abs(name), mode))
	}
}

// draft commits edits on top of parent, by way of the private tree.
func (c *checkout) draft(parent string, edits files) string {
	c.t.Helper()
	check(c.t, c.tree.Reset(parent))
	put(c.t, c.tree.Root, edits)
	commit, err := c.tree.Finish(parent, "draft\n")
	check(c.t, err)
	c.tree.doubted = time.Time{} // as after a second, so that the next reset may be a quick one
	return commit
}

// plan returns a switch and the paths that are blocked, as one string.
func (c *checkout) plan(from, to string) (Switch, string) {
	c.t.Helper()
	plan, blocked, err := c.PlanSwitch(from, to, c.stamp)
	check(c.t, err)
	c.stamp = plan.Stamp
	maps.Copy(c.modes, plan.Modes)
	return plan, named(blocked)
}

// apply returns the paths that were spared, as one string.
func (c *checkout) apply(plan Switch) string {
	c.t.Helper()
	branch, err := c.Branch()
	check(c.t, err)
	spared, err := c.Apply(branch, plan, c.modes)
	check(c.t, err)
	return strings.Join(spared, " ")
}

// move switches where nothing is in the way.
func (c *checkout) move(from, to string) {
	c.t.Helper()
	plan, blocked := c.plan(from, to)
	same(c.t, "blocked", blocked, "")
	same(c.t, "spared", c.apply(plan), "")
}

// settled requires git itself to find the checkout clean and at that commit.
func (c *checkout) settled(commit string) {
	c.t.Helper()
	same(c.t, "HEAD", c.head(), commit)
	same(c.t, "git status", c.git("status", "--porcelain", "--untracked-files=no"), "")
}

// roundTrip switches to a draft, calls there, and switches back.
func (c *checkout) roundTrip(edits files, there func()) {
	c.t.Helper()
	a, before := c.head(), listing(c.t, c.Root)
	b := c.draft(a, edits)
	c.move(a, b)
	c.settled(b)
	there()
	c.move(b, a)
	c.settled(a)
	same(c.t, "files after the round trip", listing(c.t, c.Root), before)
}

func (c *checkout) changed(from, to string) string {
	c.t.Helper()
	changes, err := c.Changes(from, to)
	check(c.t, err)
	return named(changes)
}

func named(changes []Change) string { return strings.Join(pathsOf(changes), " ") }
