package slurm

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/executor/cluster/clustertest"
	"autoresearch/internal/executor/executortest"
	"autoresearch/loop"
)

func TestPool(t *testing.T) {
	executortest.RunPool(t, executortest.Pools{Open: newStandIn(t).open, Cluster: true})
}

func isRefusal(err error, words string) bool {
	_, refused := errors.AsType[*loop.ConfigError](err)
	return refused && strings.Contains(err.Error(), words)
}

func complain(text string) string { return fmt.Sprintf("echo '%s' >&2; exit 1", text) }

const (
	unreachable = "Unable to contact slurm controller (connect failure)"
	noSuchNode  = "Requested node configuration is not available"
)

func TestAConfigThatCannotWorkIsRefused(t *testing.T) {
	for words, config := range map[string]loop.Config{
		"has -o":         {SlurmOptions: []string{"-A", "lab", "-oout"}},
		"has --export":   {SlurmOptions: []string{"--export=ALL"}},
		"SLURM_CLUSTERS": {SlurmOptions: []string{"-M", "other"}},
		"whole GPUs":     {GPUs: new(0.5)},
		"jobs is not":    {SlurmDir: "jobs"},
		"/r/jobs is not": {SlurmDir: "/r/jobs"},
	} {
		if _, err := New(loop.Setup{Config: config, Root: "/r"}, Pace()); !isRefusal(err, words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		hook    string
		refused bool
		words   string
	}{
		{"", false, "with --partition=gpu. Their files"},
		{complain("Invalid partition name specified"), true, "Invalid partition name specified\nThe request was: --partition=gpu"},
		{"cp hook.$$ sbatch.before; " + complain(noSuchNode), true, noSuchNode},
		{": >full; echo reason=PartitionConfig >sbatch.before; " + complain(noSuchNode), true, noSuchNode},
		{complain(noSuchNode), false, "so they will wait for one"},
		{complain(unreachable), false, unreachable},
	} {
		s := newStandIn(t)
		s.write("sbatch.before", c.hook)
		terms, err := s.open(t, clustertest.NewStudy(t, loop.Config{SlurmPartition: "gpu"}).Setup).Check(t.Context())
		if isRefusal(err, "") != c.refused || !strings.Contains(fmt.Sprint(terms, err), c.words) {
			t.Errorf("got %q and %v, want %q", terms, err, c.words)
		}
	}
	pool := newStandIn(t).open(t, clustertest.NewStudy(t, loop.Config{Link: []string{"data"}}).Setup)
	git, _ := exec.LookPath("git") // it has just been run
	t.Setenv("PATH", t.TempDir())
	if err := os.Symlink(git, filepath.Join(os.Getenv("PATH"), "git")); err != nil {
		t.Fatal(err)
	}
	if _, err := pool.Check(t.Context()); !isRefusal(err, "login node") {
		t.Errorf("without sbatch: %v", err)
	}
}

func TestAJobCarriesItsRequestItsLinksAndNoSecret(t *testing.T) {
	s := newStandIn(t)
	for _, name := range []string{"OPENAI_API_KEY", "GITHUB_TOKEN", "SBATCH_EXPORT", "SLURM_MEM_PER_CPU", "SQUEUE_STATES"} {
		t.Setenv(name, "not-for-the-job")
	}
	t.Setenv("VIRTUAL_ENV", "/tools")
	f := s.start(loop.Config{
		SlurmPartition: "gpu", GPUs: new(2.0), CPUs: 4, Memory: 3<<20 + 1, SlurmOptions: []string{"-C", "a100|h100"}, PassEnv: []string{"OPENAI_API_KEY"},
	}, "cat data/set; env")
	_, err := f.End()
	if out := f.Output.String(); err != nil || !strings.HasPrefix(out, "untracked\n") || !strings.Contains(out, "VIRTUAL_ENV=/tools") || strings.Contains(out, "not-for") {
		t.Errorf("got %v and\n%s", err, out)
	}
	if want := "sbatch --partition=gpu --gres=gpu:2 --cpus-per-task=4 --mem=4M -C a100|h100 --parsable --no-requeue"; !strings.HasPrefix(s.read("calls"), want) {
		t.Errorf("got %s, want %s", s.read("calls"), want)
	}
}

func TestAScriptInALinkedFolderLeavesTheLinkWhole(t *testing.T) {
	s, study := newStandIn(t), clustertest.NewStudy(t, loop.Config{})
	if err := os.WriteFile(filepath.Join(study.Root, "data", "score.sh"), []byte("cat data/set"), 0o666); err != nil {
		t.Fatal(err)
	}
	job := study.Job("sh data/score.sh")
	job.Extra = []string{"data/score.sh"}
	f := clustertest.Start(t, s.open(t, study.Setup), job)
	if _, err := f.End(); err != nil || f.Output.String() != "untracked\n" {
		t.Errorf("got %v and %q", err, f.Output)
	}
}

func TestHowAJobEnds(t *testing.T) {
	for _, c := range []struct {
		state, account string
		forgotten      bool
		want           string
	}{
		{state: "PREEMPTED", want: "lost: Slurm ended it as PREEMPTED"},
		{state: "NODE_FAIL", want: "lost: Slurm ended it as NODE_FAIL"},
		{state: "TIMEOUT", want: "137 true <nil> started\n\n[Slurm ended the job at its time limit"},
		{state: "OUT_OF_MEMORY", want: "137 false <nil> started\n\n[out of memory"},
		{forgotten: true, want: "the job was lost"},
		{forgotten: true, account: "CANCELLED by 0", want: "lost: Slurm ended it as CANCELLED"},
		{forgotten: true, account: "TIMEOUT", want: "137 true <nil>"},
	} {
		t.Run(c.state+c.account, func(t *testing.T) {
			s := newStandIn(t)
			f := s.start(loop.Config{}, "echo started; sleep 600")
			clustertest.Await(t, "the job", f.HasPrinted)
			job := "jobs/" + f.Progress().Ref + "/"
			if s.write(job+"account", c.account); c.forgotten {
				s.write(job+"forgotten", "")
			} else {
				s.write(job+"cancelled", c.state)
			}
			exit, err := f.End()
			if got := fmt.Sprintln(exit.Code, exit.TimedOut, err, f.Output); !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAJobWhoseWorkerFallsSilentIsLost(t *testing.T) {
	s, pace := newStandIn(t), clustertest.Pace()
	pace.Silence = 300 * time.Millisecond
	study := clustertest.NewStudy(t, loop.Config{SlurmDir: s.shared})
	pool, err := New(study.Setup, pace)
	if err != nil {
		t.Fatal(err)
	}
	// A failure is not believed until Slurm has ended the job, which here it never does.
	for _, command := range []string{"sleep 600", "exit 3"} {
		s.write("sbatch.before", "afterwards='sleep 600'")
		if _, err := clustertest.Start(t, pool, study.Job(command)).End(); !errors.Is(err, loop.ErrLost) || !strings.Contains(err.Error(), "no sign of life") {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestWhatAStateMeans(t *testing.T) {
	for line, want := range map[string]cluster.Phase{
		"PENDING|main|Priority":                          cluster.Queued,
		"PENDING|main|QOSMaxJobsPerUserLimit":            cluster.Queued,
		"PENDING|main|ReqNodeNotAvail, UnavailableNodes": cluster.Queued,
		"PENDING|short,long|PartitionTimeLimit":          cluster.Queued,
		"PENDING|short|PartitionTimeLimit":               cluster.Stuck,
		"PENDING|main|QOSMaxWallDurationPerJobLimit":     cluster.Stuck,
		"PENDING|main|launch failed requeued held":       cluster.Interrupted,
		"SUSPENDED|main|None":                            cluster.Interrupted,
		"COMPLETING|main|None":                           cluster.Running,
	} {
		if fields := strings.Split(line, "|"); statusOf("1", fields[0], "", fields[1], fields[2]).Phase != want {
			t.Errorf("%s is not in phase %d", line, want)
		}
	}
}

func TestTimeInTheQueueIsNotRunTimeAndOnePollServesAll(t *testing.T) {
	const jobs, limit = 8, 2 * time.Second
	s := newStandIn(t)
	s.write("full", "")
	study := clustertest.NewStudy(t, loop.Config{})
	pool, began := s.open(t, study.Setup), time.Now()
	var flights []*clustertest.Flight
	for range jobs {
		job := study.Job("true")
		job.Timeout = limit
		flights = append(flights, clustertest.Start(t, pool, job))
	}
	for _, f := range flights {
		clustertest.Await(t, "the queue", func() bool { return f.Progress().Reason == "Resources" })
	}
	time.Sleep(limit)
	if polls := strings.Count(s.read("calls"), "squeue"); polls > 1+int(time.Since(began)/clustertest.Pace().List) || flights[0].Progress().Started {
		t.Errorf("%d polls in %s, and %+v", polls, time.Since(began), flights[0].Progress())
	}
	released := time.Now()
	if err := os.Remove(filepath.Join(s.dir, "full")); err != nil {
		t.Fatal(err)
	}
	for _, f := range flights {
		if exit, err := f.End(); err != nil || exit.TimedOut || exit.Held > time.Since(released) {
			t.Errorf("got %+v and %v", exit, err)
		}
	}
}

func TestAnOutageIsWaitedOutAndNothingIsSubmittedTwice(t *testing.T) {
	s := newStandIn(t)
	s.write("sbatch.before", complain(unreachable))
	s.write("sbatch.after", complain("Socket timed out on send/recv operation"))
	s.write("squeue.before", complain("something new"))
	f := s.start(loop.Config{}, "echo once")
	if _, err := f.End(); err != nil || f.Output.String() != "once\n" || len(s.ids()) != 1 || f.Waits() != 3 {
		t.Errorf("got %v and %q from the jobs %q, after %d waits", err, f.Output, s.ids(), f.Waits())
	}
}

func TestAJobThatSlurmStartsTwiceRunsOnce(t *testing.T) {
	s := newStandIn(t)
	s.write("sbatch.after", "cp -R jobs/$$ twin; mv twin jobs/1")
	f := s.start(loop.Config{}, "echo run >>"+s.dir+"/runs; sleep 0.5; exit 3")
	if exit, err := f.End(); err != nil || exit.Code != 3 || s.read("runs") != "run\n" {
		t.Errorf("got %+v and %v after %q", exit, err, s.read("runs"))
	}
}

func TestANodeIsAvoidedOnlyIfAnotherWillDo(t *testing.T) {
	s := newStandIn(t)
	s.write("sbatch.before", complain(noSuchNode))
	study := clustertest.NewStudy(t, loop.Config{})
	job := study.Job("true")
	job.Avoid = []string{"node2", "node1"}
	_, err := clustertest.Start(t, s.open(t, study.Setup), job).End()
	if calls := s.read("calls"); err != nil || strings.Count(calls, "--exclude=node1,node2 ") != 1 || strings.Count(calls, "sbatch") != 2 {
		t.Errorf("got %v after\n%s", err, calls)
	}
}

func TestStorageThatIsNotSharedIsNamed(t *testing.T) {
	s := newStandIn(t)
	s.write("sbatch.before", "elsewhere=absent/log")
	if _, err := s.start(loop.Config{}, "true").End(); !isRefusal(err, "set slurm_dir") {
		t.Errorf("got %v", err)
	}
}
