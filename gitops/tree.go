package gitops

import (
	"os"
	"path/filepath"
	"time"

	"autoresearch/internal/proc"
)

// Tree is a private copy of a commit, outside the user's checkout. It looks
// like a repository of its own, so git commands run inside it cannot reach the
// user's refs or index.
type Tree struct {
	// Root is the top of the copy.
	Root string
	// Hidden, if set, picks files that the copy lacks. Git inside it then has no
	// history, and no object but those of the files that it holds or held.
	Hidden func(path string) bool
	// Keys are the values of models' keys. Edits that add one are not stored at all.
	Keys []string

	repo  *Repo
	view  view
	home  string
	index string

	// edits is what differs from the index, if nothing has happened since [Tree.Finish].
	edits *edits
	// unruled are the paths of the .gitignore files that the commit's folders lack.
	unruled []string
	// stale counts the files that were put back without telling the index.
	stale int
	// Git reads every file that is as young as the index, each time, until it writes the
	// index in a later second. doubted is when the tree was filled, until that has happened.
	doubted time.Time
	// disguised is the state of its .git when that was written.
	disguised string
}

// edits are paths of a [Tree] that its commit has, and paths that it lacks.
type edits struct{ tracked, added []string }

// NewTree makes an empty private tree in dir, replacing whatever is there.
func (r *Repo) NewTree(dir string) (*Tree, error) {
	t := &Tree{Root: filepath.Join(dir, "tree"), repo: r, home: dir, index: filepath.Join(dir, "index")}
	if err := t.remove(); err != nil {
		return nil, err
	}
	return t, os.MkdirAll(t.Root, 0o700)
}

func (t *Tree) remove() error {
	return forceRemove(t.home)
}

// git runs on the user's objects, attributes and ignore rules, with the tree's
// files and index.
func (t *Tree) git(stdin []byte, args ...string) ([]byte, error) {
	return t.gitWith(t.index, stdin, args...)
}

func (t *Tree) gitWith(index string, stdin []byte, args ...string) ([]byte, error) {
	return t.repo.run(t.call(index, stdin), args...)
}

func (t *Tree) call(index string, stdin []byte) call {
	// Whatever the user's checkout needs, here no edit may hide behind its old size and time.
	config := []string{"core.trustctime=true", "core.checkStat=default"}
	return call{dir: t.Root, stdin: stdin, config: config, env: []string{
		"GIT_DIR=" + t.repo.GitDir, "GIT_WORK_TREE=" + t.Root, "GIT_INDEX_FILE=" + index,
		"GIT_LFS_SKIP_SMUDGE=1",
	}}
}

// search lists the files that differ from the tree's index, ignored ones aside. Git reads
// only the directories that have changed since a search that it was told to remember.
func (t *Tree) search(remember bool) (added, changed []string, err error) {
	c := t.call(t.index, nil)
	if remember {
		c.env = append(c.env, "GIT_OPTIONAL_LOCKS=1")
	}
	c.config = append(c.config, "core.untrackedCache=true", "status.showUntrackedFiles=all")
	out, err := t.repo.run(c, "status", "--porcelain=v1", "-z", "--no-branch", "--no-renames", "--ignore-submodules=dirty")
	added, changed = readUnstaged(out)
	return added, changed, err
}

// readUnstaged reads a short status. Its first column compares with the user's HEAD, which
// is nothing to a tree.
func readUnstaged(out []byte) (added, changed []string) {
	for _, line := range splitNUL(out) {
		switch {
		case len(line) < len("XY p"), line[1] == ' ':
		case line[1] == '?':
			added = append(added, line[3:])
		default:
			changed = append(changed, line[3:])
		}
	}
	return added, changed
}

// areCopies reports whether these paths were and are plain files, which git would only copy.
func (t *Tree) areCopies(paths []string, old map[string]Entry) bool {
	for _, name := range paths {
		info, err := os.Lstat(filepath.Join(t.Root, name))
		if err != nil || !info.Mode().IsRegular() || behindNonDirectory(t.Root, name) ||
			old[name].Kind != map[bool]Kind{false: Regular, true: Executable}[info.Mode()&0o100 != 0] {
			return false
		}
	}
	return t.repo.verbatim(t.call(t.index, nil), paths...)
}

func forceRemove(root string) error { return proc.RemoveAll(root) }
