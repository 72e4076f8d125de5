// Package slurm runs jobs on a Slurm cluster, through sbatch, squeue, sacct and scancel.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/proc"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/internal/worktree"
	"autoresearch/loop"
)

// Pace is the one for a real cluster. Most is learnt from the logs, which costs the
// controller nothing.
func Pace() cluster.Pace {
	return cluster.Pace{List: 30 * time.Second, Hurry: 2 * time.Second, Log: 500 * time.Millisecond, Settle: 90 * time.Second, Silence: 15 * time.Minute}
}

type engine struct {
	config study.Config
	hold   *os.File
	// dir is on shared storage, and has a directory for each job.
	dir     string
	request []string
}

// New returns the pool of the cluster that this machine's sbatch speaks to.
func New(setup loop.Setup, pace cluster.Pace) (loop.Pool, error) {
	request, err := requestOf(setup.Config)
	if err != nil {
		return nil, err
	}
	dir, err := dirOf(setup)
	if err != nil {
		return nil, study.Refuse("there is no place for the jobs' files: %v; set slurm_dir", err)
	}
	return cluster.New(setup, &engine{config: setup.Config, hold: setup.Hold, dir: dir, request: request}, pace), nil
}

func dirOf(setup loop.Setup) (string, error) {
	switch dir := setup.Config.SlurmDir; {
	case dir == "":
		place, err := worktree.Place(setup.Home, "")
		return place + "-jobs", err
	case strings.HasPrefix(dir+"/", "~/"):
		home, err := os.UserHomeDir()
		return filepath.Join(home, dir[1:]), err
	case !filepath.IsAbs(dir), proc.Within(filepath.Clean(dir), setup.Root):
		// A job's tools would find the checkout's files above their own.
		return "", fmt.Errorf("%s is not an absolute path outside the checkout", dir)
	default:
		return filepath.Clean(dir), nil
	}
}

func (*engine) SharesFiles() bool { return true }

// These lie in a job's directory. The mark is written before sbatch is called.
const logFile, markFile = "log", "submitted"

func (e *engine) path(name string, file ...string) string {
	return filepath.Join(append([]string{e.dir, name}, file...)...)
}

// Submit looks for a job that has its mark, since sbatch can fail for one that it has queued.
func (e *engine) Submit(ctx context.Context, parcel cluster.Parcel) (string, error) {
	if _, err := os.Stat(e.path(parcel.Name, markFile)); err == nil {
		jobs, err := e.List(ctx)
		_, unstarted := os.Stat(e.path(parcel.Name, logFile))
		if job, known := jobs[parcel.Name]; err != nil || known || unstarted == nil {
			return job.Ref, err
		}
	} else if err := e.write(parcel); err != nil {
		return "", fmt.Errorf("cannot write the job's files: %w", err)
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	ctx, cancel := cluster.Lingering(ctx)
	defer cancel()
	if len(parcel.Avoid) > 0 && !hasOption(e.config.SlurmOptions, "-x", "--exclude") {
		// If no other node will do, it is turned down.
		if ref, err := e.queue(ctx, parcel.Name, "--exclude="+strings.Join(parcel.Avoid, ",")); !isRejection(err) {
			return ref, err
		}
	}
	ref, err := e.queue(ctx, parcel.Name)
	return ref, e.explainRejection(err)
}

func (e *engine) write(parcel cluster.Parcel) error {
	dir := e.path(parcel.Name)
	if err := errors.Join(proc.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	if err := parcel.Write(e.path(parcel.Name, "tree")); err != nil {
		return err
	}
	files := parcel.Beside()
	files["order"] = parcel.Order.Encode()
	for name, text := range files {
		if err := os.WriteFile(e.path(parcel.Name, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(e.path(parcel.Name, markFile), nil, 0o600)
}

// queue submits a script that runs at most once, however often Slurm may start it.
func (e *engine) queue(ctx context.Context, name string, more ...string) (string, error) {
	script := fmt.Sprintf("#!/bin/sh\ncd %s && mkdir started || exit 1\n%s\n", textfile.ShellWord(e.path(name)), cluster.Launch)
	log := strings.ReplaceAll(e.path(name, logFile), "%", "%%")
	return e.sbatch(ctx, script, append(more, "--job-name="+name, "--output="+log, "--open-mode=append")...)
}

func (e *engine) Log(_ context.Context, name string, _ cluster.Status, from int64) ([]byte, error) {
	// NFS shows the latest content only to a new open.
	file, err := textfile.Open(e.path(name, logFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var more []byte
	if err == nil {
		defer file.Close()
		more, err = io.ReadAll(io.NewSectionReader(file, from, cluster.MostLogBytes))
	}
	if err != nil {
		return nil, cluster.Outage(fmt.Errorf("cannot read the job's log: %w", err))
	}
	return more, nil
}

func (e *engine) Cancel(ctx context.Context, name string, _ cluster.Status) error {
	_, err := e.ask(ctx, "scancel", mine(), "--name="+name)
	return err
}

// Delete may fail for a while on NFS, where an open file cannot be removed.
func (e *engine) Delete(_ context.Context, name string) error {
	if err := proc.RemoveAll(e.path(name)); err != nil {
		return cluster.Outage(err)
	}
	return nil
}
