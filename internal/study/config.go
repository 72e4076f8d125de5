// Package study holds what a study is made of on disk: its config, its journal
// and the files derived from the journal.
package study

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// The study files, all in the study's directory.
const (
	DocumentFile = "autoresearch.md"
	RowsFile     = "autoresearch.jsonl"
	TableFile    = "results.tsv"
	HarnessFile  = "autoresearch.sh"
	ChecksFile   = "autoresearch.checks.sh"
	IdeasFile    = "autoresearch.ideas.md"
)

// The study files that hold another loop's, as they were when its study was taken over.
const (
	OldDocumentFile = "autoresearch.old.md"
	OldRowsFile     = "autoresearch.old.jsonl"
	OldTableFile    = "autoresearch.old.tsv"
	OldAutoLogFile  = "autoresearch.old.auto.jsonl"
)

// The files of pi-autoresearch's folder that it writes as it goes.
const (
	AutoLogFile      = ".auto/log.jsonl"
	AutoDocumentFile = ".auto/prompt.md"
	AutoIdeasFile    = ".auto/ideas.md"
)

// Files lists the study files.
func Files() []string {
	return []string{DocumentFile, RowsFile, TableFile, HarnessFile, ChecksFile, IdeasFile, OldDocumentFile, OldRowsFile, OldTableFile, OldAutoLogFile}
}

// Unlimited is the value of [Config.MaxExperiments] without a budget.
const Unlimited = -1

// LeastBriefTokens is the smallest budget in which a brief makes sense.
const LeastBriefTokens = 1000

// Config is a study's settings, from all sources. docs/config.md describes
// each under its key, which a comment gives where the field is named otherwise.
type Config struct {
	Objective   string
	Constraints []string
	Tag         string

	Target []string
	// OffLimits is nil when the defaults apply.
	OffLimits []string
	Hidden    []string

	Harness       string        // eval_harness
	TimeLimit     time.Duration // time_budget; 0: follows from the baseline
	Checks        string        // checks_script
	ChecksTimeout time.Duration
	Precheck      string // precheck_script
	Profile       string // profile_command
	PassEnv       []string

	metrics.Rule
	Formats map[string]metrics.Source // metric_format
	// Checkpoint, from checkpoint_mode, is the share of gain between two checkpoints, or 0.
	Checkpoint     float64
	ValidateTarget bool
	// Setup and Link prepare a worktree.
	Setup        string
	Link         []string
	MetricLast   []string
	BaselineRuns int
	AuditRuns    int    // 0: follows from the length of a run
	Holdout      string // holdout_harness
	// Overlap is nil when the proposer decides.
	Overlap *bool

	// Executor says where runs happen, and Parallel how many at once.
	Executor                 string
	Parallel, ParallelDrafts int
	// CPUs, GPUs and Memory, in bytes, are what each slot asks for. Without them, the executor chooses.
	CPUs   int
	GPUs   *float64
	Memory int64

	RayAddress                          string
	RayResources                        map[string]float64
	SlurmPartition, SlurmGres, SlurmDir string
	SlurmOptions                        []string

	MaxExperiments int           // budget_max_experiments; -1: unlimited
	MaxWorkerTime  time.Duration // budget_max_worker_hours; 0: unlimited
	MaxTime        time.Duration // budget_max_hours; 0: unlimited
	MaxCost        float64       // budget_max_cost_usd; 0: unlimited
	Prices         Prices
	// Until is a time of day or a date with one, as the user wrote it.
	Until                string
	DiskCap, MinFreeDisk int64 // in bytes
	Artifacts            []string

	// Sandbox is agent, strict or off, and Caches are what a confined process may
	// write to besides its tree.
	Sandbox string
	Caches  []string

	KeepAwake                   bool
	NotifyURLs, NotifyOn        []string
	NotifyFormat, NotifyCommand string
	BeforeHook, AfterHook       string // before_experiment, after_experiment
	HookTimeout                 time.Duration

	BriefTokens      int
	Strategies       []string
	ExploreAfter     int
	SweepExperiments int // 0: follows from the number of constants

	Proposer        string
	ProposerCommand string
	ProposerTimeout time.Duration
	AgentArgs       string
	AgentSilence    time.Duration
	Model           string
	Models          []ModelEntry
	FallbackModels  []ModelEntry
	BaseURL         string
	API             string
	ModelTimeout    time.Duration
	OutageTimeout   time.Duration

	// The models that evaluate a skill.
	SubjectModel, SubjectCommand, SubjectAgent string
	JudgeModel, JudgeCommand, JudgeAgent       string
	TriggerMode                                string
	Concurrency                                int
}

// Agents lists the coding agents that can draft, and evaluate a skill.
func Agents() []string { return []string{"claude", "codex", "gemini", "opencode", "pi", "aider"} }

// ConfigError is a fault in what the user asked for, found before anything was
// changed.
type ConfigError struct{ Message string }

func (e *ConfigError) Error() string { return e.Message }

// Refuse returns a [*ConfigError].
func Refuse(format string, args ...any) error {
	return &ConfigError{Message: fmt.Sprintf(format, args...)}
}

// complete fills in what follows from other keys or from the files in dir, and
// refuses a config that cannot run.
func (c *Config) complete(dir string) error {
	if c.Harness == "" && isFile(filepath.Join(dir, HarnessFile)) {
		c.Harness = HarnessFile
	}
	c.completeSkill()
	for _, required := range []struct {
		missing      bool
		key, example string
	}{
		{len(c.Target) == 0, "target", "`target: src/`"},
		{c.Harness == "", "eval_harness", "`eval_harness: ./bench.sh`"},
		{c.Primary.Name == "" && c.Primary.Direction != "", "primary_metric", "`primary_metric: ms`, or pass --metrics ms:lower"},
		{c.Primary.Name != "" && c.Primary.Direction == "", "metric_direction", "`metric_direction: lower_is_better`, or pass --metrics " + c.Primary.Name + ":lower"},
	} {
		if required.missing {
			return Refuse("%s is not set; give %s, between two `---` lines at its top, a line such as %s", required.key, DocumentFile, required.example)
		}
	}
	if err := cmp.Or(c.completeRule(), c.completeSlots()); err != nil {
		return err
	}
	c.Harness, c.Holdout = runnable(dir, c.Harness), runnable(dir, c.Holdout)
	c.Checks, c.Precheck, c.Profile = runnable(dir, c.Checks), runnable(dir, c.Precheck), runnable(dir, c.Profile)
	c.BeforeHook, c.AfterHook, c.NotifyCommand = runnable(dir, c.BeforeHook), runnable(dir, c.AfterHook), runnable(dir, c.NotifyCommand)
	if isFile(filepath.Join(dir, ChecksFile)) && !strings.Contains(c.Checks, ChecksFile) {
		script := runnable(dir, ChecksFile)
		if c.Checks != "" {
			script += " && (\n" + c.Checks + "\n)"
		}
		c.Checks = script
	}
	if c.Objective == "" && c.Primary.Name == "" {
		c.Objective = "Improve " + strings.Join(c.Target, ", ")
	} else if c.Objective == "" {
		verb := map[metrics.Direction]string{metrics.Lower: "Lower", metrics.Higher: "Raise"}
		c.Objective = verb[c.Primary.Direction] + " " + c.Primary.Name
	}
	return nil
}

// runnable turns the bare path of a script into a command that runs it. Any
// other command is returned as it is.
func runnable(dir, command string) string {
	info, err := os.Stat(filepath.Join(dir, command))
	if err != nil || !info.Mode().IsRegular() || filepath.IsAbs(command) {
		return command
	}
	script := "./" + strings.TrimPrefix(command, "./")
	switch {
	case info.Mode()&0o100 != 0:
		return textfile.ShellWord(script)
	case strings.HasSuffix(script, ".sh"):
		return "bash " + textfile.ShellWord(script)
	}
	return command
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
