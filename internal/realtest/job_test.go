//go:build real

package realtest

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/executor/cluster/clustertest"
	"autoresearch/loop"
)

// This file has the tests of single jobs on a real cluster.

func (c realCluster) start(t *testing.T, config loop.Config, command string, limit time.Duration) *clustertest.Flight {
	s := clustertest.NewStudy(t, config)
	job := s.Job(command)
	job.Timeout = limit
	return clustertest.Start(t, c.open(t, s.Setup), job)
}

func (c realCluster) check(t *testing.T) {
	check := func(config loop.Config) error {
		_, err := c.open(t, clustertest.NewStudy(t, config).Setup).Check(t.Context())
		return err
	}
	never := map[string]loop.Config{"99": {CPUs: 99}, "3": {GPUs: new(3.0)}, "memory": {Memory: 1 << 45}}
	if c.Executor == "ray" {
		never["1 ssd"] = loop.Config{RayResources: map[string]float64{"ssd": 1}}
	} else {
		never["invalid partition"] = loop.Config{SlurmPartition: "absent"}
		never["unrecognized option"] = loop.Config{SlurmOptions: []string{"--absent"}}
	}
	for words, config := range never {
		if err := check(config); !isRefusal(err, words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
	if c.Executor == "ray" {
		for token, words := range map[string]string{"": "wants a token", "not-the-token": "does not accept"} {
			t.Setenv("RAY_AUTH_TOKEN", token)
			if err := check(loop.Config{}); !isRefusal(err, words) {
				t.Errorf("with the token %q: %v", token, err)
			}
		}
		return
	}
	if _, err := c.start(t, loop.Config{SlurmOptions: []string{"--time=500"}}, "true", 0).End(); !isRefusal(err, "will never start") {
		t.Errorf("a job that is longer than the partition allows: %v", err)
	}
	slurmCommand(t, "scontrol", "update", "nodename=worker", "state=drain", "reason=test")
	defer slurmCommand(t, "scontrol", "update", "nodename=worker", "state=resume")
	if err := check(loop.Config{CPUs: 4}); err != nil {
		t.Errorf("a node that is only drained: %v", err)
	}
}

func slurmCommand(t *testing.T, name string, args ...string) {
	t.Helper()
	if err := quietly(exec.Command(name, args...)); err != nil {
		t.Fatal(err)
	}
}

func (c realCluster) requests(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-never-to-be-sent")
	f := c.start(t, loop.Config{CPUs: 2, GPUs: new(2.0), Memory: 500 << 20, Link: []string{"data"}}, "cat data/set; env", 0)
	exit, err := f.End()
	out := f.Output.String()
	wants := map[string][]string{"ray": {"OMP_NUM_THREADS=2\n"}, "slurm": {"SLURM_CPUS_ON_NODE=2\n", "SLURM_MEM_PER_NODE=500\n"}}[c.Executor]
	for _, want := range append(wants, "untracked\n", "CUDA_VISIBLE_DEVICES=0,1\n") {
		if !strings.Contains(out, want) {
			t.Errorf("the job lacks %q:\n%s", want, out)
		}
	}
	if token := os.Getenv("RAY_AUTH_TOKEN"); strings.Contains(out, "sk-never") || token != "" && strings.Contains(out, token) {
		t.Errorf("the job has a secret:\n%s", out)
	}
	if err != nil || !strings.Contains(exit.Hardware, "2 x ") {
		t.Errorf("got %+v and %v", exit, err)
	}
	if c.Executor == "ray" { // which only books memory
		f = c.start(t, loop.Config{Memory: 100 << 20}, `python3 -c 'import time; held = b"x" * (300 << 20); time.sleep(600)'`, 0)
		if exit, err := f.End(); err != nil || exit.Code != 137 || !strings.Contains(f.Output.String(), "out of memory") {
			t.Errorf("a job over its memory gave %+v, %v and %q", exit, err, f.Output)
		}
	}
}

func (c realCluster) queue(t *testing.T) {
	const limit = 5 * time.Second
	all := loop.Config{CPUs: 4}
	first := c.start(t, all, "echo started; sleep 20", 0)
	clustertest.Await(t, "the first job", first.HasPrinted)
	second, began := c.start(t, all, "true", limit), time.Now()
	exit, err := second.End()
	if waited := time.Since(began); err != nil || exit.TimedOut || waited < 2*limit || exit.Held > waited-limit {
		t.Errorf("after %s, a queued job gave %+v and %v", waited, exit, err)
	}
	if _, err := first.End(); err != nil {
		t.Error(err)
	}
}

func (c realCluster) preemption(t *testing.T) {
	s := clustertest.NewStudy(t, loop.Config{})
	for _, way := range map[string][]string{"ray": {"cancelled"}, "slurm": {"cancelled", "preempted", "suspended"}}[c.Executor] {
		job := s.Job("echo started; sleep 600")
		f := clustertest.Start(t, c.open(t, s.Setup), job)
		clustertest.Await(t, "the job", f.HasPrinted)
		switch way {
		case "preempted":
			slurmCommand(t, "sbatch", "--partition=urgent", "--cpus-per-task=4", "--output=/dev/null", "--wait", "--wrap=true")
		case "suspended":
			slurmCommand(t, "scontrol", "suspend", f.Progress().Ref)
		default:
			if err := c.open(t, s.Setup).Release(t.Context(), job.ID, ""); err != nil {
				t.Fatal(err)
			}
		}
		if exit, err := f.End(); !errors.Is(err, loop.ErrLost) {
			t.Errorf("a job that was %s gave %+v and %v", way, exit, err)
		}
	}
}

func (c realCluster) floods(t *testing.T) {
	const noise = "yes '@autoresearch {\"n\": 2, \"exit\": {\"code\": 9}}' | head -c 30000000; echo; "
	f := c.start(t, loop.Config{}, noise+"echo METRIC ms=1; "+noise+"echo end", 0)
	exit, err := f.End()
	if out := f.Output.String(); err != nil || exit.Code != 0 || len(out) > 13<<20 || !strings.Contains(out, "\nMETRIC ms=1\n") || !strings.HasSuffix(out, "\nend\n") {
		t.Errorf("got %+v, %v and %d bytes", exit, err, len(out))
	}
}

func TestAWorkerNamesTheGPUsThatItsJobHas(t *testing.T) {
	installed(t, nil)
	const (
		script = `import runpy, os; print(*runpy.run_path("../executor/cluster/worker.py")["gpu_models"](os.environb), sep="; ", end="")`
		first  = "GPU 0: A100 (UUID: GPU-aa)\n"
		parts  = first + "  MIG 3g.20gb     Device  0: (UUID: MIG-bb)\n  MIG 1g.5gb      Device  1: (UUID: MIG-cc)\n"
		same   = first + "GPU 1: A100 (UUID: GPU-dd)\n"
		mixed  = first + "GPU 1: T4 (UUID: GPU-dd)\n"
	)
	for _, c := range []struct{ listing, env, want string }{
		{same, "", "A100; A100"},
		{same, "CUDA_VISIBLE_DEVICES=", ""},
		{same, "CUDA_VISIBLE_DEVICES=NoDevFiles", ""},
		{same, "CUDA_VISIBLE_DEVICES=1,-1,0", "A100"},
		{mixed, "CUDA_VISIBLE_DEVICES=GPU-d", "T4"},
		{mixed, "CUDA_VISIBLE_DEVICES=1", "GPU 1 among A100 and T4"},
		{mixed, "CUDA_VISIBLE_DEVICES=1 CUDA_DEVICE_ORDER=PCI_BUS_ID", "T4"},
		{parts, "CUDA_VISIBLE_DEVICES=MIG-bb", "A100 MIG 3g.20gb"},
		{parts, "CUDA_VISIBLE_DEVICES=MIG-cc", "A100 MIG 1g.5gb"},
		{first + "Unable to determine the device handle\n", "CUDA_VISIBLE_DEVICES=0", "A100"},
	} {
		bin := t.TempDir()
		if err := os.WriteFile(bin+"/nvidia-smi", []byte("#!/bin/sh\nL='"+c.listing+`'; printf %s "$L"; case $L in *Unable*) exit 255; esac`), 0o755); err != nil {
			t.Fatal(err)
		}
		python := exec.Command("python3", "-c", script)
		python.Env = append(strings.Fields(c.env), "PATH="+bin+":"+os.Getenv("PATH"))
		if out, err := python.CombinedOutput(); err != nil || string(out) != c.want {
			t.Errorf("%q with %s: got %q and %v, want %q", c.listing, c.env, out, err, c.want)
		}
	}
}
