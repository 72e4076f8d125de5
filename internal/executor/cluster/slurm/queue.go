package slurm

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"autoresearch/internal/capture"
	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/proc"
)

// hopeless matches the reasons for which a job is accepted and then never starts.
var hopeless = regexp.MustCompile(`^(PartitionTimeLimit|PartitionConfig|DependencyNeverSatisfied|InvalidAccount|InvalidQOS|(Account|QOS)NotAllowed|MaxMemPerLimit|` +
	`(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?|QOSMin\w+)$`)

func (e *engine) List(ctx context.Context) (map[string]cluster.Status, error) {
	out, err := e.ask(ctx, "squeue", mine(), "--all", "--states=all", "--noheader", "--format=%i|%T|%N|%P|%r|%j")
	return parseQueue(out), err
}

func parseQueue(out string) map[string]cluster.Status {
	jobs := map[string]cluster.Status{}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 6)
		if len(fields) < 6 {
			continue
		}
		// Of two jobs with one name, the second has ended at once.
		name, status := fields[5], statusOf(fields[0], fields[1], fields[2], fields[3], fields[4])
		if other, known := jobs[name]; !known || other.Phase == cluster.Ended && (status.Phase != cluster.Ended || other.State == "FAILED") {
			jobs[name] = status
		}
	}
	return jobs
}

func statusOf(id, state, nodes, partitions, reason string) cluster.Status {
	s := cluster.Status{Phase: cluster.Running, Ref: id, State: state, Reason: reason, Place: nodes}
	if strings.ContainsAny(nodes, "[,") { // the log says which of them runs the script
		s.Place = ""
	}
	switch state {
	case "PENDING", "CONFIGURING":
		s.Phase, s.Place = cluster.Queued, ""
	case "SUSPENDED", "STOPPED", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD", "SPECIAL_EXIT":
		s.Phase, s.Reason = cluster.Interrupted, "Slurm has it as "+state
	case "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE", "REVOKED":
		s.Phase = cluster.Ended
	}
	switch {
	case s.Phase != cluster.Queued:
	case reason == "None":
		s.Reason = ""
	case strings.Contains(strings.ReplaceAll(reason, "_", " "), "requeued held"):
		s.Phase = cluster.Interrupted
	case hopeless.MatchString(reason) && !strings.Contains(partitions, ","): // or the reason is that of only one
		s.Phase, s.Reason = cluster.Stuck, fmt.Sprintf("Slurm will never start the job %s, for the reason %s; change slurm_options, slurm_partition or cpus", id, reason)
	}
	return s
}

func (e *engine) Explain(ctx context.Context, name string, status cluster.Status, remarks string) cluster.Ending {
	state := status.State
	if status.Phase == cluster.Absent {
		state = e.recall(ctx, name, status.Ref, remarks)
	}
	switch state {
	case "":
		return cluster.Ending{Cause: cluster.Forgotten, Words: "Slurm no longer knows it"}
	case "COMPLETED":
		return cluster.Ending{Cause: cluster.Finished, Words: "a job has ended, and its log has not arrived in " + e.dir + "; set slurm_dir to a directory that the nodes share"}
	case "OUT_OF_MEMORY":
		return cluster.Ending{Cause: cluster.OutOfMemory, Words: "out of memory: Slurm ended the job for holding more than it asked for"}
	case "TIMEOUT":
		return cluster.Ending{Cause: cluster.OutOfTime, Words: "Slurm ended the job at its time limit, which --time in slurm_options sets"}
	case "FAILED":
		advice := "See that it has Python 3.6 or later on PATH. It said: " + capture.Tail(strings.TrimSpace(remarks), 3, 1000)
		if remarks == "" {
			advice = "It wrote no log in " + e.dir + "; set slurm_dir to a directory that the nodes share"
		}
		return cluster.Ending{Cause: cluster.Unfit, Words: fmt.Sprintf("the node %s could not start the job. %s", status.Place, advice)}
	}
	return cluster.Ending{Cause: cluster.Lost, Words: "Slurm ended it as " + state}
}

// recall finds the last state of a job that squeue has forgotten, in the accounts or
// else in what Slurm wrote into its log.
func (e *engine) recall(ctx context.Context, name, ref, remarks string) string {
	if ref != "" && proc.Installed("sacct") {
		out, _ := e.ask(ctx, "sacct", "--jobs="+ref, "--allocations", "--noheader", "--parsable2", "--format=JobName,State") // many clusters keep none
		if state := lastState(out, name); state != "" {
			return state
		}
	}
	for _, sign := range [][2]string{
		{"DUE TO TIME LIMIT", "TIMEOUT"}, {"DUE TO PREEMPTION", "PREEMPTED"}, {"DUE TO NODE FAILURE", "NODE_FAIL"},
		{"oom-kill event", "OUT_OF_MEMORY"}, {"oom_kill event", "OUT_OF_MEMORY"}, {"Exceeded job memory limit", "OUT_OF_MEMORY"},
		{"CANCELLED AT", "CANCELLED"},
	} {
		if strings.Contains(remarks, sign[0]) {
			return sign[1]
		}
	}
	return ""
}

// lastState finds in what sacct has printed how the job of a name ended.
func lastState(accounts, name string) string {
	for line := range strings.Lines(accounts) {
		if rest, found := strings.CutPrefix(strings.TrimSpace(line), name+"|"); found {
			// It may be "CANCELLED by 1000", or out of date.
			if state, _, _ := strings.Cut(rest, " "); statusOf("", state, "", "", "").Phase == cluster.Ended {
				return state
			}
		}
	}
	return ""
}
