package cluster

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/textfile"
	"autoresearch/internal/worktree"
	"autoresearch/loop"
)

// A Snapshot is a job's tree, before it is written anywhere.
type Snapshot struct {
	// parts are the commit, and then those of its submodules.
	parts   []part
	extra   []extra
	guarded []string
	// links lead to the same paths under home.
	links []string
	home  string
}

type part struct {
	repo        *gitops.Repo
	dir, commit string
}

// extra is a file as the checkout has it. Its mode is 0 if the checkout has none.
type extra struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func snapshotOf(setup loop.Setup, job loop.Job) (Snapshot, error) {
	var s Snapshot
	repo, err := gitops.Open(setup.Root)
	if err != nil {
		return s, err
	}
	names, err := s.add(setup, part{repo, ".", job.Commit})
	if err != nil {
		return s, fmt.Errorf("cannot read the commit %s: %w", job.Commit, err)
	}
	for _, name := range job.Extra {
		file, err := readExtra(setup.Root, name)
		if err != nil {
			return s, err
		}
		s.extra = append(s.extra, file)
	}
	names = append(names, job.Extra...)
	slices.Sort(names)
	s.guarded = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return job.Guarded == nil || !job.Guarded(name) })
	return s, nil
}

// add takes in a commit, with the submodules that the user has checked out, and lists
// their files.
func (s *Snapshot) add(setup loop.Setup, p part) (names []string, err error) {
	p.repo.Hold = setup.Hold
	entries, err := p.repo.Entries(p.commit)
	if err != nil {
		return nil, err
	}
	s.parts = append(s.parts, p)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, name := entries[name], path.Join(p.dir, name)
		if entry.Kind != gitops.Submodule {
			names = append(names, name)
			continue
		}
		if sub, err := gitops.Open(filepath.Join(setup.Home, name)); err == nil && sub.Prefix == "." {
			inner, err := s.add(setup, part{sub, name, entry.Hash})
			if err != nil {
				return nil, fmt.Errorf("the submodule %s lacks its commit; run git submodule update: %w", name, err)
			}
			names = append(names, inner...)
		}
	}
	return names, nil
}

// mostExtraBytes bounds a file that is sent beside the commit's, such as a harness script.
const mostExtraBytes = 256 << 20

func readExtra(root, name string) (extra, error) {
	file := extra{name: name}
	info, err := os.Stat(filepath.Join(root, name))
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return file, err
	}
	file.mode = info.Mode().Perm()
	file.content, err = textfile.ReadBytes(filepath.Join(root, name), mostExtraBytes)
	return file, err
}

// Beside returns the files that lie beside the tree, by name.
func (s Snapshot) Beside() map[string]string {
	return map[string]string{"worker.py": worker, "guarded": strings.Join(s.guarded, "\x00")}
}

// Digest is the same for two snapshots only if their files are.
func (s Snapshot) Digest() string {
	hash := sha256.New()
	for _, p := range s.parts {
		fmt.Fprintf(hash, "%q %s\n", p.dir, p.commit)
	}
	for _, file := range s.extra {
		fmt.Fprintf(hash, "%q %d %q\n", file.name, file.mode, file.content)
	}
	fmt.Fprintf(hash, "%q %q %q", s.Beside(), s.home, s.links)
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// Write makes the tree, in a directory that does not exist yet.
func (s Snapshot) Write(dir string) error {
	for _, p := range s.parts {
		if err := p.repo.Export(p.commit, filepath.Join(dir, p.dir)); err != nil {
			return err
		}
	}
	tree, err := os.OpenRoot(dir) // so that no link of the commit's leads a write out
	if err != nil {
		return err
	}
	defer tree.Close()
	for _, file := range s.extra {
		err := tree.RemoveAll(file.name)
		if file.mode != 0 {
			err = errors.Join(err, tree.MkdirAll(path.Dir(file.name), 0o777), tree.WriteFile(file.name, file.content, file.mode))
		}
		if err != nil {
			return fmt.Errorf("cannot add %s to the job's tree: %w", file.name, err)
		}
	}
	for _, name := range s.links {
		err := errors.Join(tree.MkdirAll(path.Dir(name), 0o777), tree.Symlink(filepath.Join(s.home, name), name))
		if err != nil && !errors.Is(err, fs.ErrExist) { // the commit's own files come first
			return fmt.Errorf("cannot link %s into the job's tree: %w", name, err)
		}
	}
	return nil
}

// linksOf lists what a job shares with the user's checkout, as a worktree would. Workers
// that need not see the checkout get only what the config names.
func linksOf(setup loop.Setup, shared bool) ([]string, error) {
	if !shared && len(setup.Config.Link) == 0 {
		return nil, nil
	}
	dir, err := filepath.Rel(setup.Root, setup.Dir)
	if err != nil {
		return nil, err
	}
	home, err := gitops.Open(setup.Home)
	if err != nil {
		return nil, err
	}
	untracked, ignored, err := home.Untracked()
	if err != nil {
		return nil, err
	}
	recipe, err := worktree.Source{Root: setup.Home, Untracked: untracked, Ignored: ignored}.Recipe(setup.Config, filepath.ToSlash(dir))
	return recipe.Links, err
}
