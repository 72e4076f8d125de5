package loop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rs/zerolog"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// Locate returns the directory of the study that a command in opts.Dir means.
// That is opts.Dir, unless this checkout has started a study in a worktree and
// the flags, the goal and the template's tag describe no other. A worktree that
// is gone is made again.
func Locate(opts Options, goal, template string) (string, error) {
	repo, err := gitops.Open(opts.Dir)
	if err != nil {
		return opts.Dir, nil //nolint:nilerr // the session says what is wrong with it
	}
	branch, err := repo.Branch()
	if err = cmp.Or(err, refuseNewer(repo, branch, opts.Flags["tag"])); err != nil {
		return "", err
	}
	here, wanted := study.TagOf(branch), cmp.Or(study.TagOf(opts.Flags["tag"]), opts.Flags["tag"])
	if here != "" && (wanted == here || wanted == "" && !hasLeft(repo, branch)) {
		return opts.Dir, nil
	}
	for _, state := range study.InWorktrees(repo.CommonDir) {
		meant := wanted == state.Tag || wanted == "" && state.Worktree.HomeIn(repo.CommonDir) == repo.Root && describes(state, opts.Flags, goal, template)
		if !meant {
			continue
		}
		if tip, err := repo.Tip(state.Branch()); err != nil {
			return "", err
		} else if tip == "" {
			continue // the user has removed it
		}
		s := &session{Options: opts, repo: repo, log: zerolog.Nop()}
		tree, err := s.findWorktree(state)
		if err != nil {
			return "", err
		}
		return filepath.Join(tree.Root, state.Dir), nil
	}
	return opts.Dir, nil
}

// describes reports whether a command line could be the one that began a study.
func describes(state *study.State, flags map[string]string, goal, template string) bool {
	if goal != "" {
		return strings.EqualFold(cmp.Or(flags["objective"], strings.Join(strings.Fields(goal), " ")), state.Plan.Objective)
	}
	if flags["target"] != "" && flags["eval_harness"] != "" {
		return flags["target"] == state.Flags["target"].Value && flags["eval_harness"] == state.Flags["eval_harness"].Value
	}
	return strings.HasPrefix(state.Tag, template)
}

// findWorktree opens a study's worktree from another checkout.
func (s *session) findWorktree(state *study.State) (*gitops.Repo, error) {
	path := textfile.ShellWord(state.Worktree.Path)
	tree, err := s.repo.OpenWorktree(state.Worktree.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if tree, err = s.makeWorktree(state); err != nil {
			return nil, err
		}
		s.notice("The study's worktree was gone or unfinished, and is made again from its branch.")
	case err != nil:
		return nil, fmt.Errorf("%w, and the study %s runs there. If you have moved the repository: git worktree repair %s\n"+
			"Otherwise move that folder aside, or start another study with --tag NAME", err, state.Tag, path)
	}
	if branch, err := tree.Branch(); err != nil {
		return nil, err
	} else if branch != state.Branch() {
		return nil, fmt.Errorf("the study's worktree has left its branch; go back: git -C %s switch %s", path, state.Branch())
	}
	s.notice("The study is in the worktree %s.", tree.Root)
	if _, err := os.Lstat(filepath.Join(s.Dir, study.DocumentFile)); err == nil {
		s.notice("It reads the %s there, and not the one here. --tag NAME starts another study.", study.DocumentFile)
	}
	return tree, nil
}

// makeWorktree checks a study's branch out in its worktree.
func (s *session) makeWorktree(state *study.State) (*gitops.Repo, error) {
	lock, err := study.StoreOf(s.repo.CommonDir, state.Tag).LockWorktree()
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	defer func(hold *os.File) { s.repo.Hold = hold }(s.repo.Hold)
	s.repo.Hold = lock.Children
	return s.repo.AddWorktree(state.Worktree.Path, state.Branch())
}
