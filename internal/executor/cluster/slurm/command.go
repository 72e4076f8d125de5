package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/proc"
	"autoresearch/internal/textfile"
)

// callTime is longer than the two minutes for which sbatch itself retries.
const callTime = 3 * time.Minute

// carried names the variables that Slurm's commands get, and that a job inherits from
// sbatch: who the user is, where the tools are, and the defaults of sbatch that are
// safe. Those that filter squeue or scancel would hide a job.
var carried = regexp.MustCompile(`^(HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|SCRATCH|` +
	`PATH|(LD_)?LIBRARY_PATH|CPATH|PKG_CONFIG_PATH|VIRTUAL_ENV|CONDA_(PREFIX|DEFAULT_ENV|EXE)|(CUDA|ROCM|JAVA)_(HOME|PATH)|` +
	`MODULEPATH|MODULESHOME|LOADEDMODULES|_LMFILES_|LMOD_\w+|BASH_FUNC_(module|ml|_module_raw)%%|` +
	`SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT)|SBATCH_(ACCOUNT|PARTITION|QOS|RESERVATION|CONSTRAINT|TIMELIMIT|WCKEY))=`)

// passing matches the complaints that waiting may cure.
var passing = regexp.MustCompile(`(?i)unable to (contact|establish|resolve)|timed out|zero bytes|standby|try again|temporar|` +
	`communication \w+ failure|connection re|unexpected (message|missing)|munge|authentication|MaxSubmit|required (node|partition) not available|i/o error`)

// call runs one of Slurm's commands. A failure that looks passing is an outage.
func (e *engine) call(ctx context.Context, input string, words ...string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = textfile.ShellWord(word)
	}
	var stdout, stderr strings.Builder
	result, err := proc.Run(ctx, proc.Command{
		Shell: "exec " + strings.Join(quoted, " "), Dir: "/", Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr,
		Env:     slices.DeleteFunc(capture.WithoutModelKeys(os.Environ()), func(entry string) bool { return !carried.MatchString(entry) }),
		Timeout: callTime, Hold: e.hold,
	})
	complaint := cmp.Or(strings.ReplaceAll(capture.Tail(stderr.String(), 3, 1000), "\n", "; "), fmt.Sprint("it exited ", result.Code))
	switch {
	case err != nil:
		return "", err
	case result.TimedOut:
		return "", cluster.Outage(&failure{words[0], fmt.Sprint("it did not answer within ", callTime)})
	case result.Code == 0:
		return stdout.String(), nil
	case passing.MatchString(complaint):
		return "", cluster.Outage(&failure{words[0], complaint})
	}
	return "", &failure{words[0], complaint}
}

// A failure is what a command has complained of.
type failure struct{ command, complaint string }

func (r *failure) Error() string {
	return fmt.Sprintf("Slurm's %s failed: %s", r.command, r.complaint)
}

// isRejection reports whether a command has failed in a way that is not known to pass.
func isRejection(err error) bool {
	_, is := errors.AsType[*failure](err)
	return is && !cluster.IsOutage(err)
}

// ask is call for a command whose words are all ours, so that any failure is Slurm's.
func (e *engine) ask(ctx context.Context, words ...string) (string, error) {
	out, err := e.call(ctx, "", words...)
	if isRejection(err) {
		err = cluster.Outage(err)
	}
	return out, err
}

// mine limits a command to this user's jobs.
func mine() string { return fmt.Sprint("--user=", os.Getuid()) }
