package local

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autoresearch/gitops"
	"autoresearch/internal/seal"
	"autoresearch/internal/study"
	"autoresearch/internal/worktree"
	"autoresearch/loop"
)

// tree is a slot's worktree, and what is known to be in it.
type tree struct {
	record
	growth
	repo     *gitops.Repo
	worktree worktree.Tree
	recipe   worktree.Recipe
	// checkout is the root that extra files come from.
	checkout string
	// whole says that setup is done.
	whole bool

	// entries are the files of the commit At.
	entries map[string]gitops.Entry
	// seal covers the paths that are watched, and finds new ones that are guarded.
	// pointer covers .git, which decides what a git command here would write to.
	seal, pointer *seal.Seal
	watched       map[string]bool
	guarded       func(path string) bool
	// dirty are the paths that the next job must not find as they are, and spoiled
	// says that there may be others.
	dirty   []string
	spoiled bool
}

func (s *slot) newTree(repo *gitops.Repo, r record) (*tree, error) {
	repo.Hold = s.Hold
	entries, err := repo.Entries(r.At)
	maps.DeleteFunc(entries, func(_ string, entry gitops.Entry) bool { return entry.Kind == gitops.Submodule })
	return &tree{
		record: r, repo: repo, worktree: worktree.Tree{Root: repo.Root, GitDir: repo.GitDir}, recipe: s.recipe, checkout: s.Root,
		entries: entries, pointer: sealAll(repo.Root, []string{".git"}),
	}, err
}

func (t *tree) abs(name string) string { return filepath.Join(t.Root, name) }

func (t *tree) isAttached() bool {
	changes, _ := t.pointer.Check() // only the search for new files can fail
	return len(changes) == 0
}

// serves reports whether what is known of the tree is enough to fill it for a job.
func (t *tree) serves(job loop.Job) bool {
	return !t.spoiled && t.Baseline == baselineOf(job) && t.isAttached()
}

// isLink reports whether a path is the recipe's link to the user's checkout.
func (t *tree) isLink(name string) bool {
	target, _ := os.Readlink(t.abs(name))
	return target == filepath.Join(t.recipe.Source, name)
}

// fill undoes what the last run did, and switches to a job's commit and extra files.
func (t *tree) fill(job loop.Job) error {
	t.guarded = job.Guarded
	extra, err := t.digestExtra(job.Extra)
	if err != nil {
		return err
	}
	if !maps.Equal(extra, t.Extra) {
		t.seal = nil // it holds their old content
	}
	stale, err := t.stale(job.Commit, extra)
	if err != nil {
		return err
	}
	if len(stale) > 0 || t.At != job.Commit {
		err = t.repo.Overwrite(job.Commit, stale, t.Stamp, func(stamp time.Time) error {
			t.At, t.Written, t.Stamp, t.Extra = job.Commit, slices.Sorted(maps.Keys(stale)), stamp, extra
			return t.save(t.record)
		})
		if err != nil {
			return err
		}
	}
	if err := t.copyExtra(stale); err != nil {
		return err
	}
	if t.dirty = nil; t.reseal(stale) {
		return nil
	}
	if _, _, err := t.worktree.Furnish(t.recipe); err != nil {
		return err
	}
	t.makeSeal()
	return nil
}

// stale returns the paths to overwrite for a commit, with what it has there, and moves
// the entries on to it.
func (t *tree) stale(commit string, extra map[string]string) (map[string]gitops.Entry, error) {
	changes, err := t.repo.Changes(t.At, commit)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range t.dirty {
		if t.Installed[name] == "" {
			names = append(names, name)
		} else if t.guarded(name) {
			return nil, fmt.Errorf("only setup can bring %s back", name)
		}
	}
	for _, change := range changes {
		if t.entries[change.Path] = change.New; change.New.Kind == gitops.Absent || change.New.Kind == gitops.Submodule {
			delete(t.entries, change.Path)
		}
		if change.Old.Kind != gitops.Submodule || change.New.Kind != gitops.Submodule {
			names = append(names, change.Path)
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(extra)), slices.Collect(maps.Keys(t.Extra))) {
		if extra[name] != t.Extra[name] {
			names = append(names, name)
		}
	}
	stale := map[string]gitops.Entry{}
	for _, name := range names {
		// A submodule is as setup left it.
		if _, err := os.Lstat(t.abs(name + "/.git")); err != nil || t.entries[name] != (gitops.Entry{}) {
			stale[name] = t.entries[name]
		}
	}
	return stale, nil
}

// digestExtra leaves out the files that the checkout lacks, and those that the tree has
// through a link.
func (t *tree) digestExtra(names []string) (map[string]string, error) {
	digests := map[string]string{}
	for _, name := range names {
		from := filepath.Join(t.checkout, name)
		info, err := os.Stat(from)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() || !filepath.IsLocal(name) {
			continue
		}
		if slices.ContainsFunc(t.recipe.Links, func(link string) bool { return strings.HasPrefix(name, link+"/") }) {
			continue
		}
		file, err := os.Open(from)
		if err != nil {
			return nil, err
		}
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		digests[name] = fmt.Sprintf("%.16x %v", hash.Sum(nil), info.Mode())
	}
	return digests, nil
}

func (t *tree) copyExtra(stale map[string]gitops.Entry) error {
	for name := range t.Extra {
		if _, is := stale[name]; !is || t.worktree.BehindLink(name) {
			continue
		}
		if err := os.RemoveAll(t.abs(name)); err != nil { // the commit may have a link there
			return err
		}
		if err := errors.Join(study.CopyFiles(t.checkout, t.Root, []string{name}), os.Chtimes(t.abs(name), t.Stamp, t.Stamp)); err != nil {
			return err
		}
	}
	return nil
}

// reseal brings the seal up to date if files were only rewritten, and reports whether
// it has. That saves a look at every other file.
func (t *tree) reseal(written map[string]gitops.Entry) bool {
	var touched []seal.Change
	for name, entry := range written {
		if !t.watched[name] || entry == (gitops.Entry{}) && t.Extra[name] == "" {
			return false
		}
		touched = append(touched, seal.Change{Path: name, Kind: seal.Touched})
	}
	if t.seal != nil {
		t.seal.Accept(touched)
	}
	return t.seal != nil
}

func (t *tree) makeSeal() {
	links := slices.DeleteFunc(slices.Clone(t.recipe.Links), func(name string) bool { return !t.isLink(name) })
	names := slices.Concat(slices.Collect(maps.Keys(t.entries)), slices.Collect(maps.Keys(t.Extra)), slices.Collect(maps.Keys(t.Installed)), t.recipe.Copies, links)
	t.watched = make(map[string]bool, len(names))
	for _, name := range names {
		t.watched[name] = true
	}
	t.seal = seal.New(t.Root, seal.Rules{
		Guarded:   func(name string) bool { return t.watched[name] || name != ".git" && t.guarded(name) },
		Committed: t.committed, Ignored: t.repo.Ignored,
	}, names, slices.Collect(maps.Keys(t.Extra)))
}

// committed reads only guarded files, since any write to another is simply undone.
func (t *tree) committed(name string) ([]byte, error) {
	if _, tracked := t.entries[name]; !tracked || !t.guarded(name) {
		return unread(name)
	}
	return t.repo.ReadFile(t.At, name)
}

// inspect notes what a run has changed, and returns the guarded part of it. The touched
// files are known to have their old content.
func (t *tree) inspect() (changed, touched []string) {
	if !t.isAttached() {
		t.seal.Blind()
		t.spoiled = true
	}
	changes, err := t.seal.Check()
	if err != nil { // the files that are known can still be compared
		t.seal.Blind()
		changes, _ = t.seal.Check()
		t.spoiled = true
	}
	t.dirty = seal.Paths(changes)
	for _, change := range changes {
		switch _, tracked := t.entries[change.Path]; {
		case !t.guarded(change.Path):
		case change.Kind == seal.Touched && (tracked || t.Extra[change.Path] != ""):
			touched = append(touched, change.Path)
		default:
			changed = append(changed, change.Path)
		}
	}
	return changed, touched
}
