package optimize

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/study"
)

// links are what a worktree must share with this checkout to score the skill as it
// would be scored here. A skill's own files cannot be links.
func links(repo *gitops.Repo, dir string, s skill.Skill, set cases.Set) (string, error) {
	var own, names []string
	for _, file := range s.References().Files {
		own = append(own, filepath.Join(s.Dir, file.Path))
	}
	if lacking := untracked(repo, own); len(lacking) > 0 {
		return "", study.Refuse("a worktree would lack the skill's untracked files, such as %s; commit them, or leave --worktree out", relative(dir, lacking[0]))
	}
	shared := slices.Clone(set.Paths)
	for _, other := range s.Neighbours() {
		shared = append(shared, other.Path)
	}
	for _, name := range untracked(repo, shared) {
		if filepath.IsLocal(relative(repo.Root, name)) {
			names = append(names, listed(relative(dir, name)))
		}
	}
	return strings.Join(names, ", "), nil
}

// untracked picks the paths that hold something which a worktree would lack.
func untracked(repo *gitops.Repo, paths []string) []string {
	tracked, _ := repo.Files("HEAD") // without a commit, the loop refuses
	return slices.DeleteFunc(slices.Clone(paths), func(root string) bool {
		return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !slices.Contains(tracked, relative(repo.Root, name)) {
				return fs.ErrNotExist
			}
			return nil
		}) == nil
	})
}
