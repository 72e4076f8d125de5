package loop_test

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

// farm is a lab whose runs go to a scripted pool. Its jobs outlive a daemon.
type farm struct {
	*lab
	// onJob is called once a job has left the queue, and may change its words or end it otherwise.
	onJob func(ctx context.Context, job *farmJob) error
	// onQueued is called before that.
	onQueued func(ctx context.Context, job *farmJob)
	// onRelease is called with jobsMu held.
	onRelease func()
	// refusal is what Check says, and outage what Release does.
	refusal, outage error
	// codes has the answers of codeAt.
	codes sync.Map

	jobsMu sync.Mutex
	// live are the jobs that were submitted and not released, and all is every one.
	live      map[string]*farmJob
	all       []*farmJob
	inSlot    map[int]string
	pickedUp  int
	released  int
	mostAtOne int
}

type farmJob struct {
	loop.Job
	loop.Exit
	// code is the commit's words, and words are those that count.
	code, words string
}

func newFarm(t *testing.T, code string, settings ...string) *farm {
	f := &farm{lab: newLab(t, code, append([]string{"parallel: 4"}, settings...)...), live: map[string]*farmJob{}, inSlot: map[int]string{}}
	f.adjust = func(opts *loop.Options) {
		opts.Connect = func(loop.Setup) (loop.Proposer, loop.Executor, error) { return f.lab, f, nil }
	}
	return f
}

func (f *farm) Check(context.Context) ([]string, error) { return nil, f.refusal }

func (f *farm) Release(_ context.Context, id, _ string) error {
	f.jobsMu.Lock()
	defer f.jobsMu.Unlock()
	if f.onRelease != nil {
		f.onRelease()
	}
	if f.outage == nil {
		delete(f.live, id)
	}
	return f.outage
}

// codeAt is the words of the target in a commit.
func (f *farm) codeAt(commit string) string {
	if words, known := f.codes.Load(commit); known {
		return words.(string)
	}
	text, err := exec.Command("git", "-C", f.dir, "grep", "-h", "", commit, "--", "src").Output()
	f.check(err)
	words := strings.Join(strings.Fields(string(text)), " ")
	f.codes.Store(commit, words)
	return words
}

func (f *farm) submit(job loop.Job) *farmJob {
	f.jobsMu.Lock()
	defer f.jobsMu.Unlock()
	j := &farmJob{Job: job, code: f.codeAt(job.Commit), Exit: loop.Exit{Wall: time.Second, Site: loop.Site{Held: time.Minute, Place: fmt.Sprint("node", job.Slot)}}}
	if other := f.inSlot[job.Slot]; other != "" {
		f.Errorf("slot %d is given to %s while it has %s", job.Slot, job.ID, other)
	}
	switch f.inSlot[job.Slot], j.words = job.ID, j.code; {
	case f.live[job.ID] != nil && job.Resumed:
		f.pickedUp++
	case slices.ContainsFunc(f.all, func(other *farmJob) bool { return other.ID == job.ID }):
		f.Errorf("%s is submitted twice", job.ID)
	default:
		f.live[job.ID], f.all = j, append(f.all, j)
	}
	f.mostAtOne = max(f.mostAtOne, len(f.inSlot))
	return j
}

func (f *farm) Run(ctx context.Context, job loop.Job) (loop.Exit, error) {
	j := f.submit(job)
	defer func() {
		f.jobsMu.Lock()
		defer f.jobsMu.Unlock()
		delete(f.inSlot, job.Slot)
	}()
	if f.onQueued != nil {
		job.Report(loop.Progress{Ref: "ref-" + job.ID, Reason: "Priority"})
		if f.onQueued(ctx, j); ctx.Err() != nil {
			return loop.Exit{}, ctx.Err()
		}
	}
	job.Report(loop.Progress{Ref: "ref-" + job.ID, Started: true, Place: j.Place})
	if f.onJob != nil {
		if err := cmp.Or(f.onJob(ctx, j), ctx.Err()); err != nil {
			return loop.Exit{}, err
		}
	}
	f.note(&f.ran, job.Command+" "+j.code)
	f.perform(job, j.words, &j.Exit)
	return j.Exit, ctx.Err()
}

// jobsOf counts the jobs that were submitted for a command on some code.
func (f *farm) jobsOf(command, code string) (n int) {
	f.jobsMu.Lock()
	defer f.jobsMu.Unlock()
	for _, j := range f.all {
		if j.Command == command && j.code == code {
			n++
		}
	}
	return n
}

// study runs the study, after which each draft must have that reason, the branch must be
// one line of keeps, and no job may be left.
func (f *farm) study(reasons string) *study.State {
	f.Helper()
	state := f.work(f.Context(), loop.Run)
	rows := slices.SortedFunc(slices.Values(state.Rows[1:]), func(a, b loop.Row) int { return a.Draft - b.Draft })
	f.expectReasons(&study.State{Rows: append([]loop.Row{{}}, rows...)}, reasons)
	f.expect("open experiments and jobs", []int{len(state.Open), len(state.Jobs), len(f.live)}, []int{0, 0, 0})
	best := state.Rows[0]
	for _, row := range state.Rows[1:] {
		if row.Status == study.Keep {
			f.expect("a keep's parent", row.Parent, best.Commit)
			f.expect("a keep was measured as it is", f.jobsOf("measure", f.codeAt(row.Commit)) > 0, true)
			best = row
		}
	}
	f.expectCode(f.codeAt(best.Commit))
	return state
}

// together holds the first runs of that many drafts back until all of them are under way.
func (f *farm) together(n int, baseline string) {
	earlier, seen, all := f.onJob, map[string]bool{}, newGate()
	f.onJob = func(ctx context.Context, j *farmJob) error {
		if j.code != baseline && !strings.Contains(j.code, "junk") {
			f.jobsMu.Lock()
			if seen[j.code] = true; len(seen) == n {
				all.open()
			}
			f.jobsMu.Unlock()
			all.wait(ctx)
		}
		if earlier != nil {
			return earlier(ctx, j)
		}
		return nil
	}
}

func hasRows(n int) func(*study.State) bool {
	return func(state *study.State) bool { return len(state.Rows) >= n }
}
