package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/proc"
	"autoresearch/internal/study"
)

// requestOf returns the options of sbatch that the config asks for.
func requestOf(c study.Config) ([]string, error) {
	if hasOption(c.SlurmOptions, "-M", "--clusters", "--cluster") {
		return nil, study.Refuse("slurm_options names a cluster, which squeue and scancel would not know of; set the variable SLURM_CLUSTERS instead")
	}
	const reserved = "-J --job-name -o --output -e --error -D --chdir -a --array -W --wait --wrap --export --export-file --get-user-env --requeue --open-mode --test-only"
	for option := range strings.FieldsSeq(reserved) {
		if hasOption(c.SlurmOptions, option) {
			return nil, study.Refuse("slurm_options has %s, and autoresearch must decide that itself; take it out", option)
		}
	}
	var request []string
	add := func(wanted bool, option string, value ...any) {
		if wanted {
			request = append(request, fmt.Sprintf(option, value...))
		}
	}
	gpus := *cmp.Or(c.GPUs, new(0.0))
	if c.SlurmGres == "" && gpus > 0 && gpus < 1 {
		return nil, study.Refuse("Slurm gives out whole GPUs; set gpus: 1, or ask for a share as your cluster offers it, such as slurm_gres: shard:1")
	}
	add(c.SlurmPartition != "", "--partition=%s", c.SlurmPartition)
	add(c.SlurmGres != "", "--gres=%s", c.SlurmGres)
	add(c.SlurmGres == "" && gpus > 0, "--gres=gpu:%v", gpus)
	add(c.CPUs > 0, "--cpus-per-task=%d", c.CPUs)
	add(c.Memory > 0, "--mem=%dM", (c.Memory+1<<20-1)>>20)
	return append(request, c.SlurmOptions...), nil
}

// hasOption also finds one whose value is attached.
func hasOption(words []string, options ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(options, name) || slices.Contains(options, word[:min(2, len(word))])
	})
}

// jobID is what --parsable prints, perhaps after a site's own lines.
var jobID = regexp.MustCompile(`(?m)^(?:Submitted batch job )?(\d+)(;\S+)?$`)

func jobIn(out string) string {
	if match := jobID.FindStringSubmatch(out); match != nil {
		return match[1]
	}
	return ""
}

// sbatch submits a script, and returns the job's id if it is printed. The job gets the
// environment of sbatch, which has only what is carried.
func (e *engine) sbatch(ctx context.Context, script string, options ...string) (string, error) {
	out, err := e.call(ctx, script, slices.Concat([]string{"sbatch"}, e.request, []string{"--parsable", "--no-requeue", "--export=ALL"}, options)...)
	return jobIn(out), err
}

func (e *engine) explainRejection(err error) error {
	if !isRejection(err) {
		return err
	}
	return study.Refuse("%v\nThe request was: %s\nChange slurm_partition, slurm_gres, slurm_options, cpus, gpus or memory; `sinfo -o '%%P %%c %%m %%G'` lists what the nodes have",
		err, e.describe())
}

func (e *engine) describe() string {
	return cmp.Or(strings.Join(e.request, " "), "the cluster's defaults")
}

func (e *engine) Check(ctx context.Context) ([]string, error) {
	for _, name := range []string{"sbatch", "squeue", "scancel"} {
		if !proc.Installed(name) {
			return nil, study.Refuse("%s is not on PATH; start the study on a login node of the Slurm cluster", name)
		}
	}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, study.Refuse("there is no place for the jobs' files: %v; set slurm_dir to a directory that the nodes share", err)
	}
	terms := []string{fmt.Sprintf("Runs go to Slurm, with %s. Their files are in %s.", e.describe(), e.dir)}
	_, err := e.sbatch(ctx, emptyScript, "--test-only")
	if isRejection(err) && strings.Contains(err.Error(), "node configuration is not available") {
		if err = e.probe(ctx, err); err == nil {
			terms = append(terms, "Warning: no node that could run them is up, so they will wait for one.")
		}
	}
	if cluster.IsOutage(err) {
		err = errors.Join(err, errors.New("see whether `sinfo` works here"))
	}
	return terms, e.explainRejection(err)
}

const emptyScript = "#!/bin/sh\n"

// probe returns a doubt if a real job bears it out. A test also fails for nodes that
// are only down.
func (e *engine) probe(ctx context.Context, doubt error) error {
	name := "autoresearch-probe-" + strings.ToLower(rand.Text())
	if _, err := e.sbatch(ctx, emptyScript, "--job-name="+name, "--output=/dev/null"); err != nil {
		return err
	}
	jobs, err := e.List(ctx)
	if err := cmp.Or(e.Cancel(context.WithoutCancel(ctx), name, jobs[name]), err); err != nil || jobs[name].Phase != cluster.Stuck {
		return err
	}
	return doubt
}
