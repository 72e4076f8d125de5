package local

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"autoresearch/gitops"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
)

// record is what the next daemon needs to take a tree over. It is first written when the
// tree is whole, and then before every change.
type record struct {
	// Root tells a slot's own git directory from any other that its .git may name.
	Root string `json:"root"`
	// Baseline and Setup are what the tree was set up with.
	Baseline string `json:"baseline"`
	Setup    string `json:"setup"`
	// Installed has the size and time of each guarded file that setup left.
	Installed map[string]string `json:"installed,omitempty"`
	// At is the tree's commit, except perhaps at the paths that were Written last.
	At      string    `json:"at"`
	Written []string  `json:"written,omitempty"`
	Stamp   time.Time `json:"stamp"`
	// Extra has the digest of each file that is from the checkout.
	Extra map[string]string `json:"extra,omitempty"`
	// Warm says that the harness has passed here.
	Warm bool `json:"warm,omitempty"`
	// Size is the tree's bytes after its first run.
	Size int64 `json:"size,omitempty"`
}

func recordPath(repo *gitops.Repo) string { return filepath.Join(repo.GitDir, "autoresearch.slot") }

func (t *tree) save(r record) error {
	if !t.whole {
		return nil
	}
	content, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return textfile.Replace(recordPath(t.repo), content)
}

// finish takes the tree as it is now to be whole.
func (t *tree) finish() error {
	loose, err := t.guardedLoose()
	if err != nil {
		return err
	}
	t.Installed, t.whole, t.seal = map[string]string{}, true, nil
	for _, name := range loose {
		t.Installed[name] = t.signature(name)
	}
	return t.save(t.record)
}

func (t *tree) signature(name string) string {
	info, err := os.Lstat(t.abs(name))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// adopt returns the tree that an earlier daemon left, or nil if it is of no use. A run
// may have done anything to it, so every file is looked at.
func (s *slot) adopt(job loop.Job) *tree {
	s.registry.Lock()
	repo, err := s.repo.OpenWorktree(s.root)
	s.registry.Unlock()
	if err != nil {
		return nil
	}
	var r record
	content, _ := textfile.ReadBytes(recordPath(repo), 64<<20) // a tree without one is not whole
	if json.Unmarshal(content, &r) != nil || r.Root != s.root || r.Baseline != baselineOf(job) || r.Setup != s.recipe.Setup {
		return nil
	}
	t, err := s.newTree(repo, r)
	if err != nil {
		return nil
	}
	t.whole, t.guarded = true, job.Guarded
	if t.findDirty() != nil {
		return nil
	}
	return t
}

func (t *tree) findDirty() error {
	differing, err := t.repo.Differing(t.At)
	if err != nil {
		return err
	}
	loose, err := t.guardedLoose()
	t.dirty = slices.Concat(differing, t.Written, t.recipe.Copies, loose)
	for name := range t.Extra {
		t.dirty = append(t.dirty, name)
	}
	t.dirty = slices.DeleteFunc(t.dirty, func(name string) bool { return t.Installed[name] != "" })
	for name, was := range t.Installed {
		if t.signature(name) != was {
			t.dirty = append(t.dirty, name)
		}
	}
	return err
}

// guardedLoose lists the untracked files that a seal would notice if they were new.
func (t *tree) guardedLoose() ([]string, error) {
	loose, err := t.repo.Loose()
	dirs := map[string]bool{".": true}
	for name := range t.entries {
		for dir := path.Dir(name); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	return slices.DeleteFunc(loose, func(name string) bool {
		if t.Extra[name] != "" || t.isLink(name) {
			return true
		}
		for ; !dirs[name]; name = path.Dir(name) {
			if !t.guarded(name) {
				return true
			}
		}
		return false
	}), err
}
