package loop

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
)

// trees are the proposers' private trees, one for each draft that has been written at
// the same time. They lie outside the checkout, where the user's tools would find them,
// and outside the git directory, which coding agents refuse to edit.
type trees struct {
	dir  string
	made map[int]*gitops.Tree
}

func (t *trees) remove() error {
	dir := t.dir
	if *t = (trees{}); dir == "" {
		return nil
	}
	return proc.RemoveAll(dir)
}

// privateTree makes a tree on first use.
func (s *session) privateTree(index int) (_ *gitops.Tree, err error) {
	t := &s.trees
	if t.dir == "" {
		if t.dir, err = s.clearTrees(); err != nil {
			return nil, err
		}
		t.made = map[int]*gitops.Tree{}
	}
	if t.made[index] == nil {
		tree, err := s.repo.NewTree(filepath.Join(t.dir, strconv.Itoa(index)))
		if err != nil {
			return nil, err
		}
		t.made[index] = tree
	}
	t.made[index].Keys = capture.ModelKeys() // an edit of the config may name more
	return t.made[index], nil
}

// clearTrees returns the directory for the trees, without what a killed daemon left there.
func (s *session) clearTrees() (string, error) {
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.repo.GitDir)))
	places := []string{filepath.Join(os.TempDir(), fmt.Sprintf("autoresearch-%d-%s", os.Getuid(), name))}
	cache, err := os.UserCacheDir()
	if err == nil {
		places = []string{filepath.Join(cache, "autoresearch", "trees", name), places[0]}
	}
	for _, dir := range places {
		if err = proc.RemoveAll(dir); err == nil {
			err = os.MkdirAll(dir, 0o700)
		}
		if err == nil {
			return dir, nil
		}
	}
	return "", err
}
