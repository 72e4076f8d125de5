package local_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/executor/local"
	"autoresearch/internal/proc"
	"autoresearch/loop"
)

// project is a checkout with data that is not tracked. Its two commits differ in code.txt,
// but not in size.
type project struct {
	*testing.T
	root, baseline, candidate string
	config                    loop.Config
	pool                      loop.Pool
}

func newProject(t *testing.T, config loop.Config) *project {
	t.Helper()
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	config.Parallel, config.DiskCap = 2, cmp.Or(config.DiskCap, 1<<30)
	p := &project{T: t, root: root, config: config}
	commits := strings.Fields(p.shell(`git init -q; mkdir eval data; echo input >data/in.txt; echo case >eval/case.txt
printf 'data\nout\n' >.gitignore
for word in old new; do echo $word >code.txt; git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm $word; git rev-parse HEAD; done`))
	p.baseline, p.candidate = commits[0], commits[1]
	p.restart()
	return p
}

// shell runs a script in the checkout.
func (p *project) shell(script string) string {
	p.Helper()
	out, err := proc.Tool{Name: "sh", Args: []string{"-ec", script}, Dir: p.root, Env: os.Environ()}.Output()
	if err != nil {
		p.Fatal(err)
	}
	return string(out)
}

// restart gives the project the pool of another daemon.
func (p *project) restart() {
	p.pool = local.NewPool(loop.Setup{Config: p.config, Dir: p.root, Root: p.root, Home: p.root})
}

func (p *project) job(commit, command string) loop.Job {
	return loop.Job{
		Commit: commit, Baseline: p.baseline, Command: command, Dir: p.root, Env: []string{"PATH=" + os.Getenv("PATH")},
		Placement: loop.Placement{Guarded: func(name string) bool { return strings.HasPrefix(name, "eval") }},
	}
}

// run returns a job's words.
func (p *project) run(job loop.Job) string {
	p.Helper()
	var out, stderr strings.Builder
	job.Stdout, job.Stderr = &out, &stderr
	if exit, err := p.pool.Run(p.Context(), job); err != nil || exit.Code != 0 {
		p.Fatalf("%s: got %+v, %v and %q", job.Command, exit, err, &stderr)
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func (p *project) want(job loop.Job, words string) {
	p.Helper()
	if got := p.run(job); got != words {
		p.Errorf("%s: got %q, want %q", job.Command, got, words)
	}
}

// counted is a setup command that adds a line to the checkout's .git/setups.
const counted = `cat code.txt >>"$AUTORESEARCH_CHECKOUT/.git/setups"; mkdir out`

func (p *project) wantSetups(n int) {
	p.Helper()
	if got := p.shell("cat .git/setups"); got != strings.Repeat("old\n", n) {
		p.Errorf("setup ran on %q, want %d times on the baseline", got, n)
	}
}

func TestEverySwitchShowsInTheTimeOfAFile(t *testing.T) {
	p := newProject(t, loop.Config{})
	dir := p.run(p.job(p.baseline, "pwd"))
	second := func(name string) int64 {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return info.ModTime().Unix()
	}
	untouched := second("eval/case.txt")
	for n := range 6 {
		if n == 3 {
			p.restart()
		}
		before := second("code.txt")
		p.want(p.job([]string{p.candidate, p.baseline}[n%2], "cat code.txt"), []string{"new", "old"}[n%2])
		if after := second("code.txt"); after <= before {
			t.Errorf("switch %d took the time from %d to %d", n, before, after)
		}
	}
	if second("eval/case.txt") != untouched {
		t.Error("a file that no commit changes was written, so a build would start afresh")
	}
}

func TestSetupRunsOnceInEachSlot(t *testing.T) {
	p := newProject(t, loop.Config{Setup: counted})
	job := p.job(p.candidate, "echo $(ls out) $(cat code.txt data/in.txt); touch out/cache")
	p.want(job, "new input")
	p.restart()
	p.want(job, "cache new input")
	p.wantSetups(1)
	job.Slot = 1
	p.want(job, "new input")
	p.wantSetups(2)
	p.config.Setup += " && touch out/more"
	p.restart()
	p.want(job, "more new input")
	p.wantSetups(3)
}

func TestTheNextJobFindsNoDamage(t *testing.T) {
	for _, damage := range []string{
		"cp -p code.txt was; echo bad >code.txt; touch -r was code.txt",
		"echo more >eval/new.txt; rm data",
		"rm -r eval; ln -s data eval",
		"echo >.git; echo bad >code.txt",
		"git -c user.name=Test -c user.email=test@example.com commit -qm more --allow-empty; git rm -qf code.txt",
	} {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(damage, restarts), func(t *testing.T) {
				p := newProject(t, loop.Config{})
				if p.run(p.job(p.candidate, damage)); restarts {
					p.restart()
				}
				p.want(p.job(p.candidate, "cat code.txt eval/* data/*; git rev-parse HEAD"), "new case input "+p.candidate)
				if got := p.shell("cat data/*; git status --short"); got != "input\n" {
					t.Errorf("the checkout has %q", got)
				}
			})
		}
	}
}

func TestAJobWhoseSlotIsDeletedIsLostOnlyOnce(t *testing.T) {
	p := newProject(t, loop.Config{})
	job := p.job(p.candidate, `rm -r "$PWD"`)
	job.Stdout, job.Stderr = io.Discard, io.Discard
	if _, err := p.pool.Run(t.Context(), job); !errors.Is(err, loop.ErrLost) {
		t.Errorf("got %v", err)
	}
	if exit, err := p.pool.Run(t.Context(), job); err != nil || len(exit.Changed) == 0 {
		t.Errorf("the second time, got %+v and %v", exit, err)
	}
	p.want(p.job(p.candidate, "cat code.txt data/*"), "new input")
}

func TestATreeThatKeepsGrowingIsMadeAnew(t *testing.T) {
	p := newProject(t, loop.Config{Setup: counted, DiskCap: 10_000})
	for range 4 {
		p.run(p.job(p.baseline, "head -c 50000 /dev/zero >out/same"))
	}
	p.wantSetups(1)
	for n := 0; p.run(p.job(p.baseline, fmt.Sprintf("ls out; head -c 50000 /dev/zero >out/%d", n))) != ""; n++ {
		if n == 500 {
			t.Fatal("the tree has 500 files of as many runs")
		}
	}
	p.wantSetups(2)
}

func TestATreeIsColdUntilTheHarnessHasPassed(t *testing.T) {
	p := newProject(t, loop.Config{Harness: "grep -q old code.txt"})
	for n, c := range []struct {
		commit, command string
		cold            bool
	}{
		{p.baseline, "true", true}, {p.candidate, p.config.Harness, true}, {p.baseline, p.config.Harness, true}, {p.baseline, "sleep 600", false},
	} {
		job := p.job(c.commit, c.command)
		job.Stdout, job.Stderr, job.Timeout, job.Grace = io.Discard, io.Discard, time.Microsecond, time.Hour
		if exit, err := p.pool.Run(t.Context(), job); err != nil || exit.Cold != c.cold || exit.TimedOut == c.cold {
			t.Errorf("job %d: got %+v and %v", n, exit, err)
		}
		p.restart()
	}
}

func TestSetupMayNotChangeTrackedFiles(t *testing.T) {
	p := newProject(t, loop.Config{Setup: "echo more >>code.txt"})
	_, err := p.pool.Run(t.Context(), p.job(p.baseline, "true"))
	if _, refused := errors.AsType[*loop.ConfigError](err); !refused || !strings.Contains(err.Error(), "code.txt") {
		t.Errorf("got %v", err)
	}
}

func TestSetupMayNotInstallIntoASharedEnvironment(t *testing.T) {
	p := newProject(t, loop.Config{})
	for setup, refused := range map[string]bool{
		"pip install -e .": true, "python3.12 -m pip install -q --editable '.[test]' && make": true,
		"uv pip install -e .": true, ".venv/bin/pip3 install -r needs.txt -e .": true,
		"python3 -m venv .venv && .venv/bin/pip install -e .": false, "pip install --extra-index-url URL numpy; make -e": false,
		"pip install -e . --prefix env": false, "~/envs/$AUTORESEARCH_SLOT/bin/pip install -e .": false, "uv sync --frozen": false,
	} {
		p.config.Setup = setup
		p.restart()
		if _, err := p.pool.Check(t.Context()); (err != nil) != refused {
			t.Errorf("%s: got %v", setup, err)
		}
	}
	p.shell("mkdir .venv; touch .venv/pyvenv.cfg")
	p.config.Link = []string{".venv"}
	for setup, refused := range map[string]bool{"python3 -m venv .venv && .venv/bin/pip install -e .": true, "uv sync": true, ".venv/bin/python fetch.py": false} {
		p.config.Setup = setup
		p.restart()
		if _, err := p.pool.Check(t.Context()); (err != nil) != refused {
			t.Errorf("%s, with a link: got %v", setup, err)
		}
	}
}

func TestAJobHasOnlyItsSlotsShare(t *testing.T) {
	if len(proc.AllowedCPUs()) < 2 {
		t.Skip("there are no two CPUs to give")
	}
	const show = "echo $CUDA_VISIBLE_DEVICES $(grep Cpus_allowed_list /proc/self/status)"
	t.Setenv("CUDA_VISIBLE_DEVICES", "MIG-GPU-a,MIG-GPU-b")
	p := newProject(t, loop.Config{CPUs: 1, Setup: show + " >out"})
	seen := map[string]bool{}
	for slot, gpu := range []string{"MIG-GPU-a", "MIG-GPU-b"} {
		job := p.job(p.baseline, show)
		job.Slot, job.Env = slot, append(job.Env, "CUDA_VISIBLE_DEVICES=MIG-GPU-a,MIG-GPU-b")
		got := p.run(job)
		cpu, hasGPU := strings.CutPrefix(got, gpu+" Cpus_allowed_list: ")
		if !hasGPU || seen[cpu] || strings.ContainsAny(cpu, ",-") {
			t.Errorf("slot %d has %q", slot, got)
		}
		seen[cpu], job.Command = true, "cat out"
		p.want(job, got)
	}
}

func TestAFencedRunWritesOnlyToItsSlot(t *testing.T) {
	if proc.Confinement().Name == "" {
		t.Skip("there is no sandbox")
	}
	p := newProject(t, loop.Config{Caches: []string{"data/cache"}})
	other := p.job(p.baseline, "pwd")
	other.Slot = 1
	slots := []string{p.run(p.job(p.baseline, "pwd")), p.run(other)}
	job := p.job(p.baseline, fmt.Sprintf("for dir in . data data/cache '%s' '%s'; do touch $dir/made && echo $dir; done; true", p.root, slots[1]))
	job.Fence = &loop.Fence{Closed: true, Writable: []string{p.root}, Guarded: slots}
	p.want(job, ". data/cache")
}

func TestARunThatNamesAThreadAsCUDADoesIsToldWhatToAllow(t *testing.T) {
	if proc.Confinement().Name != proc.Landlock {
		t.Skip("only Landlock guards /proc")
	}
	p := newProject(t, loop.Config{})
	job := p.job(p.baseline, "printf cuda >/proc/self/task/$$/comm || { echo 'Error 304: OS call failed or operation not supported on this OS' >&2; exit 1; }")
	var stderr strings.Builder
	job.Fence, job.Stdout, job.Stderr = &loop.Fence{Closed: true, Writable: []string{p.root}}, io.Discard, &stderr
	if _, err := p.pool.Run(t.Context(), job); err != nil || !strings.Contains(stderr.String(), "/proc to `caches`] Error 304") {
		t.Errorf("got %v and %q", err, &stderr)
	}
	job.Fence.Writable = append(job.Fence.Writable, "/proc")
	p.want(job, "")
}
