package slurm

import (
	"cmp"
	"strings"
	"testing"

	"autoresearch/internal/executor/cluster"
)

// A job that still runs is never taken for ended, whatever else is listed.
func FuzzWhatSlurmPrints(f *testing.F) {
	f.Add("7|PENDING||a,b|PartitionConfig|one\n8|FAILED|n[1-2]|a|None|mine\n9|RUNNING|n1|a|None|x|y\n")
	f.Add("mine|CANCELLED by 1000\nmine|RUNNING\n")
	f.Add("sbatch: 3 projects\nSubmitted batch job 12\n13;east\n")
	f.Fuzz(func(t *testing.T, out string) {
		id := jobIn(out)
		if strings.Trim(id, "0123456789") != "" || !strings.Contains(out, id) {
			t.Errorf("the job's id is %q", id)
		}
		if got := jobIn(out + "\n77;east\n"); got != cmp.Or(id, "77") {
			t.Errorf("after a site's own lines, the id is %q", got)
		}
		for name, job := range parseQueue(out) {
			if job.Phase == cluster.Absent || !strings.Contains(out, "|"+name) || strings.ContainsAny(job.Place, "[,|\n") {
				t.Errorf("%q is %+v", name, job)
			}
		}
		if job := parseQueue(out + "\n1|RUNNING|n1|a|None|mine\n")["mine"]; job.Phase == cluster.Absent || job.Phase == cluster.Ended {
			t.Errorf("a running job is %+v", job)
		}
		if state := lastState(out, "mine"); state != "" && (state == "RUNNING" || !strings.Contains(out, "mine|"+state)) {
			t.Errorf("the accounts say %q", state)
		}
	})
}
