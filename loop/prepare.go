package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/internal/worktree"
)

// inWorktree reports whether the session is in the study's own worktree. The
// user may also check the branch out elsewhere, once that is removed.
func (s *session) inWorktree() bool {
	return s.journal != nil && s.journal.Worktree != nil && s.journal.Worktree.Path == s.repo.Root
}

// home is the root of the user's own checkout.
func (s *session) home() string {
	if s.inWorktree() {
		return s.journal.Worktree.HomeIn(s.repo.CommonDir)
	}
	return s.repo.Root
}

// prepare makes the study's worktree fit to run the harness in.
func (s *session) prepare(ctx context.Context) error {
	if !s.inWorktree() {
		return nil
	}
	tree, recipe, err := s.furnish()
	if err != nil || !tree.NeedsSetup(recipe) {
		return err
	}
	return s.runSetup(ctx, tree, recipe)
}

// furnish makes the links and copies that the worktree lacks.
func (s *session) furnish() (worktree.Tree, worktree.Recipe, error) {
	tree := worktree.Tree{Root: s.repo.Root, GitDir: s.repo.GitDir}
	recipe, err := s.recipe()
	if err != nil {
		return tree, recipe, &validationError{err}
	}
	linked, copied, err := tree.Furnish(recipe)
	if err != nil {
		return tree, recipe, invalid("preparing the worktree: %w", err)
	}
	if len(linked) > 0 {
		s.notice("Linked to your checkout: %s", s.names(linked))
	}
	if len(copied) > 0 {
		s.notice("Copied from your checkout: %s", s.names(copied))
	}
	return tree, recipe, nil
}

func (s *session) recipe() (worktree.Recipe, error) {
	source, err := sourceAt(s.home())
	if err != nil {
		return worktree.Recipe{}, err
	}
	recipe, err := source.Recipe(s.config, s.prefix)
	recipe.Env, recipe.Hold = s.environment(), s.lock.Children
	return recipe, err
}

func sourceAt(root string) (worktree.Source, error) {
	home, err := gitops.Open(root)
	if err != nil {
		return worktree.Source{}, fmt.Errorf("the checkout that the worktree is linked to is gone: %w", err)
	}
	untracked, ignored, err := home.Untracked()
	return worktree.Source{Root: root, Untracked: untracked, Ignored: ignored}, err
}

// runSetup ends at the first Ctrl-C, and the next start does it again.
func (s *session) runSetup(ctx context.Context, tree worktree.Tree, recipe worktree.Recipe) error {
	s.notice("Running setup: %s", recipe.Setup)
	outer := ctx
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.Finish:
			cancel()
		case <-ctx.Done():
		}
	}()
	log := s.newLog()
	err := tree.SetUp(ctx, recipe, log)
	s.guarded = false
	if outer.Err() != nil {
		s.cutOff()
		return nil
	}
	if ctx.Err() != nil {
		s.interrupt()
		return nil
	}
	if _, failed := errors.AsType[*worktree.SetupError](err); failed {
		const lines, bytes = 40, 4 << 10
		return invalid("%w. Its output ends with:\n%s\nMend it, then give the same command again.",
			err, capture.Tail(textfile.Printable(log.String()), lines, bytes))
	}
	if err != nil {
		return err
	}
	status, err := s.repo.Status()
	if changed := slices.DeleteFunc(status.Changed, s.scope.IsStudyFile); len(changed) > 0 && s.undo != nil {
		s.guarded = true // the changes are not the user's
		return &validationError{worktree.SetupChanged(s.names(changed))}
	}
	return err
}

// situate adds to a failure what it takes to mend it in a worktree.
func (s *session) situate(failure error) error {
	if failure == nil || !s.inWorktree() {
		return failure
	}
	if _, err := os.Lstat(filepath.Join(s.repo.Root, ".git")); err != nil {
		return fmt.Errorf("the worktree %s was deleted; make it again and go on with: autoresearch run", s.repo.Root)
	}
	failure = fmt.Errorf("%w\nThe study and its %s are in the worktree %s", failure, study.DocumentFile, s.dir)
	if len(s.journal.Rows) > 0 {
		return failure
	}
	return fmt.Errorf("%w\nTo start afresh from your checkout, first remove it: git worktree remove --force %s && git branch -D %s",
		failure, textfile.ShellWord(s.repo.Root), s.journal.Branch())
}

// lacking names what the user's checkout has and the worktree or a slot has not, for a
// harness that fails there.
func (s *session) lacking() string {
	root, tree := s.repo.Root, "The worktree"
	if folder := s.slotsFolder(); folder != nil {
		root, tree = filepath.Join(folder[0], worktree.SlotName(0)), "A slot"
	} else if !s.inWorktree() {
		return ""
	}
	source, _ := sourceAt(s.home()) // the message stands without it
	missing := slices.DeleteFunc(source.Untracked, func(name string) bool {
		_, err := os.Lstat(filepath.Join(root, name))
		return err == nil || filepath.Base(name) == "__pycache__" || s.scope.IsStudyFile(name)
	})
	if len(missing) == 0 {
		return ""
	}
	return "\n" + tree + " lacks these from your checkout: " + s.names(missing) +
		". Share data with --link PATH, and install dependencies with --setup COMMAND."
}
