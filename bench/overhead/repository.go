package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"autoresearch/internal/proc"
	"autoresearch/internal/study"
)

//go:embed project
var project embed.FS

// A repository is the project among so many other files, in a home of its own.
type repository struct {
	home, binary string
	env          []string
	// drafts counts those so far.
	drafts int
}

func (r *repository) dir() string { return filepath.Join(r.home, "project") }

func (r *repository) call(name string, args ...string) error {
	env := append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "GIT_CONFIG_NOSYSTEM=1", "AUTORESEARCH_KEEP_AWAKE=false",
		"GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@localhost", "GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@localhost",
	}, r.env...)
	if _, err := (proc.Tool{Name: name, Args: args, Dir: r.dir(), Env: env}).Output(); err != nil {
		return fmt.Errorf("%s %v: %w", name, args, err)
	}
	return nil
}

// newRepository has 25 files in a folder. A tenth of them are in the target, and a fifth off limits.
func newRepository(parent, binary string, files int) (*repository, error) {
	home, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	r := &repository{home: home, binary: binary}
	own, _ := fs.Sub(project, "project") // it is there
	if err := os.CopyFS(r.dir(), own); err != nil {
		return nil, err
	}
	old := time.Now().Add(-time.Hour) // or git doubts its index
	for i := range files - 6 {
		top := [10]string{"src", "tests", "tests", "lib", "lib", "lib", "lib", "lib", "docs", "docs"}[i/25%10]
		name := filepath.Join(r.dir(), top, fmt.Sprint("part", i/2500), fmt.Sprint("module", i/25), fmt.Sprint("file", i, ".py"))
		text := strings.Repeat(fmt.Sprintf("def f%d(x):\n    return x + %d\n", i, i), 10)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666), os.Chtimes(name, old, old)); err != nil {
			return nil, err
		}
	}
	return r, r.call("sh", "-ec", "git init -q; git add .; git -c gc.auto=0 commit -qm Start; git gc -q")
}

// copyTo goes on from the same state in a new home.
func (r *repository) copyTo(parent string) (*repository, error) {
	home, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	other := &repository{home: home, binary: r.binary, env: r.env, drafts: r.drafts}
	return other, errors.Join(r.call("cp", "-pR", r.dir(), other.dir()), other.call("git", "status"))
}

// loop has the shell do that many experiments, and returns the time of one.
func (r *repository) loop(experiments int) (time.Duration, error) {
	began := time.Now()
	err := r.call("sh", "loop.sh", fmt.Sprint(r.drafts+1), fmt.Sprint(r.drafts+experiments))
	r.drafts += experiments
	return time.Since(began) / time.Duration(experiments), err
}

// study has the daemon do that many experiments after ten more, which pay for its start, and
// returns the time of one.
func (r *repository) study(experiments int) (time.Duration, error) {
	const warmUp = 10
	r.drafts += warmUp + experiments
	if err := r.call(r.binary, "run", "--budget", fmt.Sprint(r.drafts)); err != nil {
		return 0, err
	}
	journal, err := os.ReadFile(filepath.Join(r.dir(), ".git", "autoresearch", "overhead", "journal.jsonl"))
	if err != nil {
		return 0, err
	}
	var verdicts []time.Time
	keeps := 0
	for line := range strings.Lines(string(journal)) {
		var event study.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			return 0, err
		}
		if event.Verdict != nil {
			if verdicts = append(verdicts, event.Time); event.Verdict.Status == study.Keep {
				keeps++
			}
		}
	}
	if len(verdicts) != r.drafts+1 || keeps != r.drafts/10+1 {
		return 0, fmt.Errorf("%d drafts gave %d rows and %d keeps", r.drafts, len(verdicts), keeps)
	}
	return verdicts[r.drafts].Sub(verdicts[r.drafts-experiments]) / time.Duration(experiments), nil
}
