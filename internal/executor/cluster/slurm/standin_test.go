package slurm

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"autoresearch/internal/executor/cluster/clustertest"
	"autoresearch/internal/proc"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
)

func TestMain(m *testing.M) { clustertest.Main(m) }

// standIn is the controller behind testdata/slurm.sh. It starts no job while it has a
// file "full".
type standIn struct {
	t           *testing.T
	dir, shared string
}

func newStandIn(t *testing.T) standIn {
	s := standIn{t, t.TempDir(), filepath.Join(t.TempDir(), "it's shared")}
	script, err := os.ReadFile("testdata/slurm.sh")
	for _, name := range []string{"sbatch", "squeue", "scancel", "sacct"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.dir, name), script, 0o755))
	}
	if err := errors.Join(err, os.Mkdir(filepath.Join(s.dir, "jobs"), 0o755)); err != nil {
		t.Fatal(err)
	}
	s.installPython()
	t.Setenv("PATH", s.dir+":"+os.Getenv("PATH"))
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	running.Go(func() {
		for seen := map[string]bool{}; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			for _, id := range s.ids() {
				if !seen[id] {
					seen[id] = true
					running.Go(func() { s.run(ctx, "jobs/"+id+"/") })
				}
			}
		}
	})
	t.Cleanup(func() {
		stop()
		running.Wait()
		if left, _ := os.ReadDir(s.shared); len(left) > 0 {
			t.Errorf("files are left: %v", left)
		}
	})
	return s
}

var findPython = sync.OnceValues(func() ([]byte, error) {
	const probe = `import ctypes, sys; assert sys.platform == "linux" and sys.version_info >= (3, 6); print(sys.executable)`
	return exec.Command("python3", "-c", probe).Output()
})

// installPython has the real worker's program run where this machine can run it. The
// tests of Ray always use its stand-in.
func (s standIn) installPython() {
	if python, err := findPython(); err != nil {
		s.t.Log("there is no Python on Linux here, so a stand-in runs in place of worker.py")
		clustertest.Python(s.t, s.dir)
	} else if err := os.Symlink(strings.TrimSpace(string(python)), filepath.Join(s.dir, "python3")); err != nil {
		s.t.Fatal(err)
	}
}

func (s standIn) ids() (ids []string) {
	jobs, _ := os.ReadDir(filepath.Join(s.dir, "jobs")) // it was made
	for _, job := range jobs {
		ids = append(ids, job.Name())
	}
	return ids
}

func (s standIn) has(name string) bool {
	_, err := os.Stat(filepath.Join(s.dir, name))
	return err == nil
}

func (s standIn) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name)) // it need not exist
	return string(text)
}

func (s standIn) write(name, text string) {
	if err := textfile.Replace(filepath.Join(s.dir, name), []byte(text)); err != nil {
		s.t.Error(err)
	}
}

// run takes a job to its end. A file "cancelled" ends it, in the state that it names.
func (s standIn) run(ctx context.Context, job string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for ctx.Err() == nil && !s.has(job+"cancelled") {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
	}()
	for s.has("full") && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	state := "COMPLETED"
	if ctx.Err() == nil {
		s.write(job+"state", "RUNNING|node1|main|None")
		result, err := proc.Run(ctx, proc.Command{
			Shell: "exec sh script >>" + textfile.ShellWord(s.read(job+"output")) + " 2>&1", Dir: filepath.Join(s.dir, job), Env: []string{"PATH=" + os.Getenv("PATH"), "SLURMD_NODENAME=node1"},
		})
		if err != nil || result.Code != 0 {
			state = "FAILED"
		}
	}
	if ctx.Err() != nil {
		state = cmp.Or(s.read(job+"cancelled"), "CANCELLED")
	}
	s.write(job+"state", state+"|node1|main|None")
}

func (s standIn) open(t *testing.T, setup loop.Setup) loop.Pool {
	setup.Config.SlurmDir = s.shared
	pool, err := New(setup, clustertest.Pace())
	if err != nil {
		t.Fatal(err)
	}
	return pool
}

func (s standIn) start(config loop.Config, command string) *clustertest.Flight {
	study := clustertest.NewStudy(s.t, config)
	return clustertest.Start(s.t, s.open(s.t, study.Setup), study.Job(command))
}
