package clustertest

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/proc"
	"autoresearch/loop"
)

// Pace is for a stand-in, which may be asked often.
func Pace() cluster.Pace {
	return cluster.Pace{List: 50 * time.Millisecond, Hurry: 10 * time.Millisecond, Log: 10 * time.Millisecond, Settle: time.Second, Silence: time.Hour}
}

// Study is a repository with one commit, and an untracked file data/set.
type Study struct {
	loop.Setup
	commit string
}

// NewStudy makes one.
func NewStudy(t *testing.T, config loop.Config) Study {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const script = `git init -q; echo code >code; git add code; git -c maintenance.auto=false -c user.name=Test -c user.email=test@example.com commit -qm first
mkdir data; echo untracked >data/set; git rev-parse HEAD`
	out, err := proc.Tool{Name: "sh", Args: []string{"-ec", script}, Dir: root, Env: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}.Output()
	if err != nil {
		t.Fatal(err)
	}
	if config.OutageTimeout == 0 {
		config.OutageTimeout = 5 * time.Minute
	}
	return Study{loop.Setup{Config: config, Dir: root, Root: root, Home: root}, strings.TrimSpace(string(out))}
}

// Job returns a run of the study's baseline.
func (s Study) Job(command string) loop.Job {
	return loop.Job{
		Command: command, Dir: s.Dir, Commit: s.commit, Baseline: s.commit, Env: os.Environ(),
		Placement: loop.Placement{ID: "test-" + strings.ToLower(rand.Text())},
	}
}

// Flight is a job under way.
type Flight struct {
	// Output has both streams.
	Output *capture.Log
	// End waits for the job's end, and releases it.
	End func() (loop.Exit, error)

	mu       sync.Mutex
	progress loop.Progress
	waits    int
}

// Start runs a job until the test ends at the latest.
func Start(t *testing.T, pool loop.Pool, job loop.Job) *Flight {
	f := &Flight{Output: capture.New(64<<20, 1<<20, nil)}
	job.Stdout, job.Stderr = f.Output, f.Output
	job.Report = func(p loop.Progress) { f.mu.Lock(); f.progress = p; f.mu.Unlock() }
	job.Wait = func(error, time.Duration) { f.mu.Lock(); f.waits++; f.mu.Unlock() }
	var exit loop.Exit
	var err error
	var running sync.WaitGroup
	running.Go(func() { exit, err = pool.Run(t.Context(), job) })
	f.End = sync.OnceValues(func() (loop.Exit, error) {
		running.Wait()
		if err := pool.Release(context.Background(), job.ID, ""); err != nil {
			t.Errorf("releasing the job: %v", err)
		}
		return exit, err
	})
	t.Cleanup(func() { _, _ = f.End() }) // the test has seen the result, if it cares
	return f
}

// Progress is the last that was reported.
func (f *Flight) Progress() loop.Progress {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.progress
}

// Waits counts the outages that were reported.
func (f *Flight) Waits() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.waits
}

// HasPrinted reports whether the command has got as far as its first output.
func (f *Flight) HasPrinted() bool { return f.Output.String() != "" }

// Await fails the test unless something comes true within five minutes.
func Await(t *testing.T, what string, isTrue func() bool) {
	t.Helper()
	for began := time.Now(); !isTrue(); time.Sleep(10*time.Millisecond + time.Since(began)/50) {
		if time.Since(began) > 5*time.Minute {
			t.Fatal("waited in vain for " + what)
		}
	}
}
