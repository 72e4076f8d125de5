package executortest

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"autoresearch/loop"
)

// Pools is a kind of pool to test. Its workers must have room for two jobs at once.
type Pools struct {
	// Open returns a pool for a study, after adding its own settings to the config.
	Open func(t *testing.T, setup loop.Setup) loop.Pool
	// Cluster says that a job outlives its pool, has no fence, and gets the worker's
	// environment with only AUTORESEARCH_* and pass_env of its own.
	Cluster bool
}

// RunPool checks the contracts of [loop.Executor] and [loop.Pool]. It releases every
// job that it runs, so the caller can then see that nothing is left.
func RunPool(t *testing.T, pools Pools) {
	s := suite{Pools: pools, repository: newRepository(t)}.open(t, "")
	t.Run("says where jobs will run", s.check)
	s.common(t)
	t.Run("fills the tree from the commit alone", s.tree)
	t.Run("runs two commits at once", s.concurrent)
	t.Run("adds the extra files as they are now", s.extra)
	t.Run("runs setup first, apart from the command", s.setup)
	t.Run("reports a failed setup as the exit", s.failedSetup)
	t.Run("measures sizes", s.sizes)
	t.Run("copies the artifacts that a passing job wrote", s.artifacts)
	t.Run("tells edits of guarded files from touches, and passes none on", s.changed)
	t.Run("reports progress, the place and the hardware", s.site)
	t.Run("releases a job twice, or one that never was", s.releases)
	t.Run("runs a resumed job that was never submitted", s.unsubmitted)
	if pools.Cluster {
		t.Run("picks a job up without running it twice", s.pickUp)
	}
}

// open returns the suite with a pool of its own, as another daemon would have.
func (s suite) open(t *testing.T, setup string) suite {
	t.Helper()
	s.pool = s.Open(t, loop.Setup{
		Config: loop.Config{Tag: "suite", Parallel: 2, Setup: setup, PassEnv: []string{"GIVEN"}, OutageTimeout: time.Minute},
		Dir:    s.dir, Root: s.root, Home: s.root,
	})
	s.executor = s.pool
	return s
}

// hearing is what a job has reported.
type hearing struct {
	ref string
	all []loop.Progress
}

// follow gives a job an ID if it has none, and listens to it.
func follow(job *loop.Job) *hearing {
	if job.ID == "" {
		job.ID = "suite-" + strings.ToLower(rand.Text())
	}
	heard, report := &hearing{ref: job.Ref}, job.Report
	job.Report = func(p loop.Progress) {
		if heard.all = append(heard.all, p); p.Ref != "" {
			heard.ref = p.Ref
		}
		report(p)
	}
	return heard
}

func (s suite) release(t *testing.T, id, ref string) {
	t.Helper()
	if err := s.pool.Release(context.WithoutCancel(t.Context()), id, ref); err != nil {
		t.Errorf("releasing %s: %v", id, err)
	}
}

func (s suite) check(t *testing.T) {
	if terms, err := s.pool.Check(t.Context()); err != nil || len(terms) == 0 {
		t.Fatalf("got %q and %v", terms, err)
	}
}

func (s suite) tree(t *testing.T) {
	s.write(t, "data.txt", "edited\n", 0o644)
	s.write(t, "loose.txt", "loose\n", 0o644)
	s.write(t, "ignored", "ignored\n", 0o644)
	job := s.job(`./tool.sh; readlink link.txt; cat ../top.txt kept.txt *\ t.txt data.txt gone.txt new/file.txt loose.txt ignored`)
	const shared = "script\ndata.txt\ntop\nkept\naccents\n"
	want := map[string]string{s.commit: shared + "committed\nold\n", s.other: shared + "candidate\nnew\n"}
	for _, job.Commit = range []string{s.commit, s.other, s.commit} {
		if out, _ := s.run(t, job); out != want[job.Commit] {
			t.Errorf("got %q, want %q", out, want[job.Commit])
		}
	}
}

// chunks passes on what is written, until its context ends.
type chunks struct {
	ctx  context.Context
	next chan string
}

func (c chunks) Write(p []byte) (int, error) {
	select {
	case c.next <- string(p):
	case <-c.ctx.Done():
	}
	return len(p), nil
}

func (s suite) concurrent(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	out, ended := chunks{ctx, make(chan string, 1<<16)}, make(chan error, 1)
	first := s.job("while cat data.txt; do sleep 0.1; done")
	first.Stdout = out
	go func() {
		_, err := s.try(ctx, t, first)
		close(out.next)
		ended <- err
	}()
	defer func() {
		if cancel(); !errors.Is(<-ended, context.Canceled) {
			t.Error("the first job ended by itself")
		}
	}()
	pieces := []string{<-out.next}
	second := s.job("cat data.txt; echo $AUTORESEARCH_SLOT")
	second.Commit, second.Slot, second.Env = s.other, 1, append(second.Env, "AUTORESEARCH_SLOT=1")
	if got, _ := s.run(t, second); got != "candidate\n1\n" {
		t.Errorf("the second job printed %q", got)
	}
	for range len(out.next) + 2 {
		pieces = append(pieces, <-out.next)
	}
	if seen := strings.Join(pieces, ""); !strings.HasPrefix(strings.Repeat("committed\n", len(seen)), seen) || seen == "" {
		t.Errorf("the first job printed %q", seen)
	}
}

func (s suite) extra(t *testing.T) {
	job := s.job("./extra.sh; cat data.txt")
	job.Extra = []string{"study/extra.sh", "study/data.txt"}
	for _, word := range []string{"one", "two"} {
		s.write(t, "extra.sh", "#!/bin/sh\necho "+word+"\n", 0o755)
		s.write(t, "data.txt", word+"\n", 0o644)
		if out, _ := s.run(t, job); out != word+"\n"+word+"\n" {
			t.Errorf("got %q, want %s twice", out, word)
		}
	}
	job.Extra = nil
	if out, _ := s.run(t, job); out != "committed\n" {
		t.Errorf("a job without them got %q", out)
	}
}

func (s suite) setup(t *testing.T) {
	const pause, limit = time.Second, 300 * time.Millisecond
	s = s.open(t, "echo METRIC ms=1; echo METRIC ms=2 >&2; sleep 1; cat data.txt >ignored")
	job := s.job("sleep 600")
	job.Timeout = limit
	if _, exit := s.run(t, job); !exit.TimedOut || exit.Wall < limit/2 || exit.Held < exit.Wall+pause {
		t.Errorf("setup counts towards the run, or not towards the time held: %+v", exit)
	}
	var stderr strings.Builder
	job = s.job("cat ignored")
	job.Stderr = &stderr
	// What setup prints would be read as the harness's metrics.
	if out, _ := s.run(t, job); out != "committed\n" || stderr.Len() > 0 {
		t.Errorf("got %q and %q", out, &stderr)
	}
}

func (s suite) failedSetup(t *testing.T) {
	s = s.open(t, "echo no such package; exit 4")
	for range 2 {
		var stderr strings.Builder
		job := s.job("echo started")
		job.Stderr = &stderr
		out, exit := s.run(t, job)
		if out += stderr.String(); exit.Code != 4 || !exit.InSetup || !strings.HasSuffix(out, "no such package\n") || strings.Contains(out, "started") {
			t.Errorf("got %+v and %q", exit, out)
		}
	}
}

func (s suite) sizes(t *testing.T) {
	job := s.job("mkdir -p out/deep; printf 123 >out/a; printf 4567 >'out/deep/b c'; ln -sf ../data.txt out/link; : >empty")
	job.Sizes = []string{"out", "data.txt", "../top.txt", "empty", "absent"}
	want := map[string]int64{"out": 7, "data.txt": 10, "../top.txt": 4, "empty": 0}
	if _, exit := s.run(t, job); !maps.Equal(exit.Sizes, want) {
		t.Errorf("got %v, want %v", exit.Sizes, want)
	}
}

func (s suite) artifacts(t *testing.T) {
	const write = `mkdir -p model/deep; printf 'w\377' >'model/deep/w 1'; printf last >last.txt; printf no >other.log`
	for _, c := range []struct {
		command string
		want    map[string]string
	}{
		{write, map[string]string{"model/deep/w 1": "w\xff", "last.txt": "last"}},
		{"true", nil},
		{write + "; exit 1", nil},
		{"printf last >last.txt", map[string]string{"last.txt": "last"}},
	} {
		job := s.job(c.command)
		job.Artifacts, job.ArtifactsDir = []string{"model", "*.txt", "**/*.absent"}, t.TempDir()+"/artifacts"
		s.run(t, job)
		if got := filesIn(job.ArtifactsDir); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.command, got, c.want)
		}
	}
}

func filesIn(dir string) map[string]string {
	root, files := os.DirFS(dir), map[string]string{}
	_ = fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, _ error) error { // dir need not exist
		if content, err := fs.ReadFile(root, name); err == nil {
			files[name] = string(content)
		}
		return nil
	})
	return files
}

func (s suite) changed(t *testing.T) {
	s.write(t, "extra.sh", "true\n", 0o755)
	guard := func(command string) loop.Job {
		job := s.job(command)
		job.Extra = []string{"study/extra.sh"}
		job.Guarded = func(path string) bool { return strings.HasPrefix(path, "study/eval") || path == "study/extra.sh" }
		return job
	}
	// The edit keeps the file's size and its time of modification.
	_, exit := s.run(t, guard(`cp -p eval/one.txt was; echo ONE >eval/one.txt; touch -r was eval/one.txt
rm eval/two.txt; echo three >eval/three.txt; echo exit >extra.sh; echo unguarded >data.txt`))
	want := []string{"study/eval/one.txt", "study/eval/three.txt", "study/eval/two.txt", "study/extra.sh"}
	if s.Cluster {
		want = slices.Delete(want, 1, 2)
	}
	if got := slices.Sorted(slices.Values(exit.Changed)); !slices.Equal(got, want) || len(exit.Touched) > 0 {
		t.Errorf("changed %q and touched %q, want %q and none", got, exit.Touched, want)
	}
	for _, c := range []struct{ command, changed, touched string }{
		{"chmod +x eval/one.txt extra.sh; touch eval/two.txt data.txt", "", "study/eval/one.txt study/eval/two.txt study/extra.sh"},
		{"echo no >eval/one.txt; echo one >eval/one.txt; cp -p extra.sh was; echo exit >extra.sh; touch -r was extra.sh", "study/extra.sh", "study/eval/one.txt"},
	} {
		_, exit := s.run(t, guard(c.command))
		if slices.Sort(exit.Touched); strings.Join(exit.Changed, " ") != c.changed || strings.Join(exit.Touched, " ") != c.touched {
			t.Errorf("%s: changed %q and touched %q, want %q and %q", c.command, exit.Changed, exit.Touched, c.changed, c.touched)
		}
	}
	out, exit := s.run(t, guard("cat eval/* extra.sh data.txt; test ! -x eval/one.txt || echo executable"))
	if out != "one\ntwo\ntrue\ncommitted\n" || len(exit.Changed)+len(exit.Touched) > 0 {
		t.Errorf("the next job got %q, changed %q and touched %q", out, exit.Changed, exit.Touched)
	}
}

func (s suite) site(t *testing.T) {
	kinds := map[string]string{}
	for range 2 {
		job := s.job("true")
		heard := follow(&job)
		_, exit := s.run(t, job)
		if exit.Place == "" || exit.Hardware == "" || exit.Held < exit.Wall {
			t.Fatalf("got %+v", exit)
		}
		if n := len(heard.all); n == 0 || !heard.all[n-1].Started || heard.all[n-1].Place != exit.Place {
			t.Errorf("heard %+v of a job on %s", heard.all, exit.Place)
		}
		if was, known := kinds[exit.Place]; known && was != exit.Hardware {
			t.Errorf("%s was %q, and is now %q", exit.Place, was, exit.Hardware)
		}
		kinds[exit.Place] = exit.Hardware
	}
}

func (s suite) releases(t *testing.T) {
	job := s.job("true")
	heard := follow(&job)
	s.release(t, job.ID+"-never", "")
	s.run(t, job)
	s.release(t, job.ID, heard.ref)
	s.open(t, "").release(t, job.ID, heard.ref)
}

func (s suite) unsubmitted(t *testing.T) {
	job := s.job("cat data.txt")
	job.Resumed = true
	if out, exit := s.run(t, job); out != "committed\n" || exit.Code != 0 {
		t.Errorf("got %q and %+v", out, exit)
	}
}

// pickUp tells two runs of a job apart by its first line: a process id and random bytes.
func (s suite) pickUp(t *testing.T) {
	for _, heardOfIt := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		first := &cancelOnWrite{cancel: cancel}
		job := s.job(`trap 'echo end; exit 3' USR1; echo $$ $(od -An -N16 -tx1 /dev/urandom); while sleep 0.1; do :; done`)
		heard := follow(&job)
		job.Stdout = first
		_, err := s.pool.Run(ctx, job)
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Fatalf("the job ended by itself: %v", err)
		}
		if job.Resumed = true; heardOfIt {
			job.Ref = heard.ref
		}
		ended := ""
		for _, state := range []string{"under way", "finished"} {
			out, exit, err := s.open(t, "").rejoin(t, job, ended)
			if ended = string(first.written); err != nil || exit.Code != 3 || out != ended+"end\n" {
				t.Errorf("a job that was %s and began with %q gave %q, %+v and %v", state, first.written, out, exit, err)
			}
		}
		s.open(t, "").release(t, job.ID, job.Ref)
	}
}

// rejoin follows the job of pickUp. Once its first line has come, another job tells it
// to end, unless that is the line of a run that has ended.
func (s suite) rejoin(t *testing.T, job loop.Job, ended string) (out string, exit loop.Exit, err error) {
	pieces := chunks{t.Context(), make(chan string, 1<<10)}
	job.Stdout = pieces
	go func() {
		defer close(pieces.next)
		exit, err = s.pool.Run(t.Context(), job)
	}()
	out = <-pieces.next
	if pid, _, printed := strings.Cut(out, " "); printed && (ended == "" || !strings.HasPrefix(out, ended)) {
		s.run(t, s.job("kill -USR1 "+pid))
	}
	for piece := range pieces.next {
		out += piece
	}
	return out, exit, err
}
