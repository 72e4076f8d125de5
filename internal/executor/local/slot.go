package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"autoresearch/internal/seal"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

// mostChanged bounds [loop.Site.Changed] and [loop.Site.Touched].
const mostChanged = 100

// slot runs one job at a time.
type slot struct {
	*plan
	root  string
	share share

	busy sync.Mutex
	// tree is nil until the first job, and whenever it has to be looked at afresh.
	tree *tree
	// deletedUnder has the commits during whose jobs the tree went.
	deletedUnder []string
}

// share is a slot's part of the machine.
type share struct {
	place, hardware string
	cpus            []int
	env             []string
}

// with adds a share of the GPUs to one of the CPUs.
func (s share) with(gpus share) share {
	if gpus.hardware != "" {
		s.hardware = gpus.hardware + ", " + s.hardware
	}
	s.place, s.env = cmp.Or(gpus.place, s.place), gpus.env
	return s
}

func (s *slot) run(ctx context.Context, job loop.Job) (loop.Exit, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	job.Env = slices.Concat(job.Env, s.share.env)
	if job.Guarded == nil {
		job.Guarded = func(string) bool { return false }
	}
	if job.Report != nil {
		job.Report(loop.Progress{Started: true, Place: s.share.place})
	}
	if err := s.ready(ctx, job); err != nil {
		return s.explain(job, err)
	}
	job.Dir, job.Fence = filepath.Join(s.root, s.recipe.Dir), s.fence(job.Fence)
	cold := !s.tree.Warm
	if cold && job.Timeout > 0 {
		job.Timeout += job.Grace
	}
	written := watchArtifacts(job)
	exit, err := Executor{Hold: s.Hold, cpus: s.share.cpus}.Run(ctx, job)
	changed, touched := s.tree.inspect()
	exit.Cold, exit.Changed, exit.Touched = cold, changed[:min(len(changed), mostChanged)], touched[:min(len(touched), mostChanged)]
	if err = cmp.Or(s.deleted(job), err); err != nil {
		return exit, err
	}
	exit.Sizes = sizesOf(job)
	if exit.Code == 0 && !exit.TimedOut {
		err = study.CopyFiles(job.Dir, job.ArtifactsDir, written())
		if cold && job.Command == s.Config.Harness && !s.tree.spoiled {
			s.tree.Warm = true
			err = errors.Join(err, s.tree.save(s.tree.record))
		}
	}
	return exit, errors.Join(err, s.tree.weigh(s.Config.DiskCap))
}

// deleted is an error if the tree went during a job, unless the slot has lost it under
// that commit before. Then it is the commit's doing.
func (s *slot) deleted(job loop.Job) error {
	if _, err := os.Lstat(filepath.Join(s.root, ".git")); err == nil {
		return nil
	}
	if slices.Contains(s.deletedUnder, job.Commit) {
		return nil
	}
	s.deletedUnder = append(s.deletedUnder, job.Commit)
	return fmt.Errorf("%w: its slot %s was deleted", loop.ErrLost, s.root)
}

// ready fills the slot's tree for a job. Whatever cannot be mended goes with the tree.
func (s *slot) ready(ctx context.Context, job loop.Job) (err error) {
	switch {
	case s.tree != nil && s.tree.outgrown:
		s.tree = nil
	case s.tree == nil || !s.tree.serves(job):
		s.tree = s.adopt(job)
	}
	if s.tree != nil && s.tree.fill(job) == nil {
		return nil
	}
	if s.tree, err = s.make(ctx, job); err == nil {
		err = s.tree.fill(job)
	}
	if err != nil {
		s.tree = nil
	}
	return err
}

// explain turns a failure to get ready into a job's result. The setup command runs on
// the baseline, so its failure is no other commit's exit.
func (s *slot) explain(job loop.Job, err error) (loop.Exit, error) {
	failed, is := errors.AsType[*setupFailure](err)
	switch {
	case !is:
		return loop.Exit{}, fmt.Errorf("preparing the slot %s: %w", s.root, err)
	case job.Commit != baselineOf(job):
		return loop.Exit{}, study.Refuse("%v in the slot %s. Its output ends with:\n%s\nMend it, then resume with: autoresearch run", failed, s.root, failed.output)
	}
	_, err = io.WriteString(job.Stderr, failed.output+"\n")
	return loop.Exit{Code: failed.Code, Site: loop.Site{InSetup: true}}, err
}

func baselineOf(job loop.Job) string { return cmp.Or(job.Baseline, job.Commit) }

func sizesOf(job loop.Job) map[string]int64 {
	sizes := map[string]int64{}
	for _, name := range job.Sizes {
		if bytes, err := study.SizeOf(filepath.Join(job.Dir, name)); err == nil {
			sizes[name] = bytes
		}
	}
	return sizes
}

// watchArtifacts returns a function that lists the artifacts written since.
func watchArtifacts(job loop.Job) (written func() []string) {
	find := func() (files []string) {
		for _, artifact := range study.FindArtifacts(job.Dir, job.Artifacts) {
			files = append(files, artifact.Files...)
		}
		slices.Sort(files)
		return slices.Compact(files)
	}
	inherited := find()
	before := sealAll(job.Dir, inherited)
	return func() []string {
		changes, _ := before.Check() // only the search for new files can fail
		changed := seal.Paths(changes)
		return slices.DeleteFunc(find(), func(name string) bool { return has(inherited, name) && !has(changed, name) })
	}
}

// sealAll notices any write to some files, and nothing else.
func sealAll(root string, names []string) *seal.Seal {
	sealed := seal.New(root, seal.Rules{Guarded: func(string) bool { return true }, Committed: unread}, names, nil)
	sealed.Blind()
	return sealed
}

// unread spares a seal the reading of files, where any write counts as a change.
func unread(string) ([]byte, error) { return nil, errors.ErrUnsupported }

func has(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
