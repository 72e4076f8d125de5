package loop

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"autoresearch/gitops"
	"autoresearch/internal/study"
)

// CancelJobs ends the jobs that a study without a daemon has left on a cluster, and
// returns how many it ended. Of the options, it reads Dir and Connect.
func CancelJobs(ctx context.Context, opts Options, tag string) (ended int, err error) {
	repo, journal, err := openIdle(opts.Dir, tag)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	jobs := jobsOnCluster(journal.State)
	if len(jobs) == 0 {
		return 0, nil
	}
	pool, err := poolOf(opts, repo, journal.State, jobs[0].Executor)
	if err != nil {
		return 0, err
	}
	return releaseAll(ctx, pool, journal, jobs)
}

// cancelAtRest ends the jobs that could not be cancelled before a pause.
func (s *session) cancelAtRest() {
	if jobs := jobsOnCluster(s.journal.State); len(jobs) > 0 && s.pool() != nil {
		if _, err := releaseAll(context.Background(), s.pool(), s.journal, jobs); err != nil {
			s.notice("Warning: %v", err)
		}
	}
}

func jobsOnCluster(state *study.State) []study.Job {
	return slices.DeleteFunc(slices.Clone(state.Jobs), func(job study.Job) bool { return job.Executor == study.Local })
}

func releaseAll(ctx context.Context, pool Pool, journal *study.Journal, jobs []study.Job) (ended int, err error) {
	const atOnce = 16
	ctx, cancel := context.WithTimeout(ctx, releaseTime)
	defer cancel()
	failures, group := make([]error, len(jobs)), errgroup.Group{}
	group.SetLimit(atOnce)
	for i, job := range jobs {
		group.Go(func() error {
			failures[i] = pool.Release(ctx, job.ID, job.Ref)
			return failures[i]
		})
	}
	failure := group.Wait()
	for i, job := range jobs {
		if failures[i] != nil {
			continue
		}
		if err := journal.Append(study.Event{Released: &study.Released{ID: job.ID, Seconds: journal.HeldBy(job, time.Now())}}); err != nil {
			return ended, err
		}
		ended++
	}
	if failure != nil {
		return ended, fmt.Errorf("%s could not be cancelled: %w; try again with: autoresearch stop --now", study.Plural(len(jobs)-ended, "job"), failure)
	}
	return ended, nil
}

// poolOf reaches a study's cluster, whichever branch is checked out.
func poolOf(opts Options, repo *gitops.Repo, state *study.State, executor string) (Pool, error) {
	dir := filepath.Join(repo.Root, state.Dir)
	doc, err := study.ReadDocument(dir)
	if branch, _ := repo.Branch(); branch != state.Branch() || err != nil {
		committed, _ := repo.ReadFile(state.Tip, path.Join(state.Dir, study.DocumentFile)) // a set-up may have only its flags
		if doc, err = study.ParseDocument(string(committed)); err != nil {
			return nil, err
		}
	}
	config, err := study.LoadConfig(dir, doc, state.Flags.With(map[string]string{"executor": executor}, doc))
	if err != nil {
		return nil, err
	}
	setup := Setup{Config: config, Dir: dir, Root: repo.Root, Home: repo.Root, NoDrafts: true}
	if state.Worktree != nil { // the place of a job's files follows from it
		setup.Home = state.Worktree.HomeIn(repo.CommonDir)
	}
	_, connected, err := opts.Connect(setup)
	if pool, is := connected.(Pool); is || err != nil {
		return pool, err
	}
	return nil, fmt.Errorf("the executor %s has no jobs to cancel", executor)
}
