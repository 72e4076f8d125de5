package study

import (
	"io/fs"
	"time"

	"autoresearch/internal/seal"
	"autoresearch/metrics"
)

// Event is one line of the journal. Exactly one of the fields after Elapsed is
// set, or none for a line that only records that time has passed.
type Event struct {
	Seq  int       `json:"seq"`
	Time time.Time `json:"time"`
	// Elapsed is how long the study has had a daemon, in seconds.
	Elapsed float64 `json:"elapsed"`

	Start   *Start   `json:"start,omitempty"`
	Session *Session `json:"session,omitempty"`
	// Rebaseline says why the best must be measured afresh, in a new segment.
	Rebaseline string `json:"rebaseline,omitempty"`
	// Reinstate takes a Rebaseline back, since the yardstick is the old one again.
	Reinstate *Reinstate `json:"reinstate,omitempty"`
	// Adopt is a commit that the user put the branch on.
	Adopt string `json:"adopt,omitempty"`
	Move  *Move  `json:"move,omitempty"`
	// Moved says that the last Move is complete.
	Moved     bool       `json:"moved,omitempty"`
	Spend     *Spend     `json:"spend,omitempty"`
	Wait      *Wait      `json:"wait,omitempty"`
	Candidate *Candidate `json:"candidate,omitempty"`
	Run       *Run       `json:"run,omitempty"`
	Checks    *Checks    `json:"checks,omitempty"`
	Job       *Job       `json:"job,omitempty"`
	Released  *Released  `json:"released,omitempty"`
	// Proven stands for the slots that validation has just passed.
	Proven   string  `json:"proven,omitempty"`
	Excuse   *Excuse `json:"excuse,omitempty"`
	Auditing bool    `json:"auditing,omitempty"`
	Audit    *Audit  `json:"audit,omitempty"`
	// Finalizing says that the daemon measures parts of the best.
	Finalizing bool  `json:"finalizing,omitempty"`
	Verdict    *Row  `json:"verdict,omitempty"`
	Void       *Void `json:"void,omitempty"`
	// Cleared says that the last Void is settled.
	Cleared bool         `json:"cleared,omitempty"`
	Habits  *seal.Habits `json:"habits,omitempty"`
	// Sealed has a digest of each guarded file that is not as a commit has it.
	Sealed  *map[string]string `json:"sealed,omitempty"`
	Message *Message           `json:"message,omitempty"`
	// Hooked is the iteration whose after_experiment hook has run.
	Hooked int `json:"hooked,omitempty"`
	// Refused says why a save of autoresearch.md is not in force, and is empty
	// once the file is in order again.
	Refused *string `json:"refused,omitempty"`
	// Halting is how the daemon was told to end after the experiment under way. The
	// phase [Running] takes that back.
	Halting Phase `json:"halting,omitempty"`
	Stop    *Stop `json:"stop,omitempty"`
}

// Start opens every journal.
type Start struct {
	Format int    `json:"format"`
	Tag    string `json:"tag"`
	// Dir is the study's directory, relative to the repository's root.
	Dir string `json:"dir"`
	// Base is the commit that the branch was at, and Origin the branch that the
	// study left, if it is known.
	Base   string `json:"base"`
	Origin string `json:"origin,omitempty"`
	// Worktree is set if the study was given one of its own.
	Worktree *Worktree `json:"worktree,omitempty"`
	// Carried is what the study files held beside their rows.
	Carried
	Rows []Row `json:"rows,omitempty"`
}

// Carried is the part of the state that the rows do not hold. autoresearch.md
// carries it to a clone.
type Carried struct {
	Flags   Overrides `json:"flags,omitempty"`
	Plan    Plan      `json:"plan,omitzero"`
	Seconds float64   `json:"seconds,omitempty"`
	// WorkerSeconds leaves out the jobs under way.
	WorkerSeconds float64     `json:"worker_seconds,omitempty"`
	Drafts        int         `json:"drafts,omitempty"`
	Usage         Usage       `json:"usage,omitzero"`
	Habits        seal.Habits `json:"habits,omitzero"`
	// Messages are the latest, oldest first.
	Messages []Message `json:"messages,omitempty"`
}

// Message is what the user said to the proposer.
type Message struct {
	Text string `json:"text"`
	// After is the iteration that the study had reached.
	After int `json:"after_iter"`
}

// Session is the start of a daemon, the end of its pause, or a change of its settings.
type Session struct {
	PID   int       `json:"pid"`
	Flags Overrides `json:"flags,omitempty"`
	Plan  Plan      `json:"plan"`
	Until Until     `json:"until,omitzero"`
	// Errand marks a set-up, a validation, an audit or a finalize, which does no experiment.
	Errand bool `json:"errand,omitempty"`
}

// Until is the key until as it was written, and the moment that it was taken to mean.
type Until struct {
	Text   string    `json:"text"`
	Moment time.Time `json:"moment"`
}

// Plan is the part of the config that readers of the journal need.
type Plan struct {
	Objective      string         `json:"objective"`
	Primary        metrics.Metric `json:"primary"`
	MaxExperiments int            `json:"max_experiments"`
	MaxSeconds     float64        `json:"max_seconds,omitempty"`
	MaxCost        float64        `json:"max_cost_usd,omitempty"`
	// Yardstick identifies the harness and the metric. Results under different
	// ones are not comparable.
	Yardstick string `json:"yardstick"`
	// Slots is 0 where runs happen in the checkout.
	Slots            int     `json:"slots,omitempty"`
	Executor         string  `json:"executor,omitempty"`
	MaxWorkerSeconds float64 `json:"max_worker_seconds,omitempty"`
	// Secondary are the other metrics that have a direction.
	Secondary []metrics.Metric `json:"secondary,omitempty"`
}

// Reinstate goes on with the last segment.
type Reinstate struct {
	// Drafts are the open ones, whose runs the Rebaseline has dropped.
	Drafts []int `json:"drafts,omitempty"`
}

// Move announces that the checkout and the branch are about to change commit.
type Move struct {
	From  string                 `json:"from"`
	To    string                 `json:"to"`
	Stamp time.Time              `json:"stamp,omitzero"`
	Modes map[string]fs.FileMode `json:"modes,omitempty"`
	// Rest makes To the commit that the branch returns to between runs.
	Rest bool `json:"rest,omitempty"`
}

// Spend is the cost of one model call, to write a draft or to measure it.
type Spend struct {
	Draft int `json:"draft"`
	Usage
}

// Wait is a failure that is being waited out.
type Wait struct {
	Cause string    `json:"cause"`
	Until time.Time `json:"until"`
}

// Candidate is a committed draft. A later one with the same Draft, repaired or
// rebased, replaces it.
type Candidate struct {
	Draft  int    `json:"draft"`
	Commit string `json:"commit"`
	// Parent is the commit's parent in git.
	Parent      string             `json:"parent"`
	Description string             `json:"description"`
	Params      map[string]float64 `json:"params,omitempty"`
	Repairs     int                `json:"repairs,omitempty"`
	// Rewrites counts how often it was drafted again after a conflict.
	Rewrites int `json:"rewrites,omitempty"`
	// Took is the seconds that the proposer took, and 0 after a rebase.
	Took float64 `json:"took,omitempty"`
	// SameCode marks a rebase past study files alone, so its runs still count.
	SameCode bool `json:"same_code,omitempty"`
	// Unheard says that a message of the user's came after its brief.
	Unheard bool `json:"unheard,omitempty"`
	// Rejected is set when the candidate must not run.
	Rejected *Fault `json:"rejected,omitempty"`
	Lineage
}

// Fault is why a candidate or a run gave no result.
type Fault struct {
	Reason string `json:"reason"`
	Detail string `json:"detail"`
	// Slip marks a crash that a small repair may cure.
	Slip bool `json:"slip,omitempty"`
}

// Run is one finished run of the harness.
type Run struct {
	// Draft is the candidate that ran, or 0 for the best.
	Draft   int            `json:"draft"`
	Seed    int32          `json:"seed"`
	Seconds float64        `json:"seconds"`
	Values  metrics.Values `json:"values,omitempty"`
	Cases   metrics.Values `json:"cases,omitempty"`
	Fault   *Fault         `json:"fault,omitempty"`
	// Job is the id of a run in a slot, and Hardware the kind that it had.
	Job      string `json:"job,omitempty"`
	Hardware string `json:"hardware,omitempty"`
}

// Checks is one finished run of the checks.
type Checks struct {
	Draft   int     `json:"draft"`
	Seconds float64 `json:"seconds"`
	Fault   *Fault  `json:"fault,omitempty"`
	Job     string  `json:"job,omitempty"`
}

// Void is a run during which guarded files changed. They are restored, and the run
// is repeated to see who changed them.
type Void struct {
	Draft   int     `json:"draft"`
	Commit  string  `json:"commit"`
	Command string  `json:"command"`
	Limit   float64 `json:"limit_seconds"`
	// Dir, in the store, holds both versions of the files.
	Dir     string        `json:"dir"`
	Changes []seal.Change `json:"changes"`
}

// Excuse says that the best fails too, so recent crashes were not their ideas'
// fault. Their rows get [ReasonEnvironment], and their candidates open again.
type Excuse struct {
	Iters      []int       `json:"iters,omitempty"`
	Candidates []Candidate `json:"candidates,omitempty"`
}

// Audit is the result of fresh runs of the baseline and the best.
type Audit struct {
	// Baseline and Best are the iterations that were compared.
	Baseline int `json:"baseline_iter"`
	Best     int `json:"best_iter"`
	// Real says that the whole interval of the quantity to improve, or in the
	// pareto mode of any metric, is a gain.
	Real bool `json:"real"`
	Finding
	// Holdout is the same for holdout_harness. It is in no study file.
	Holdout *Finding `json:"holdout,omitempty"`
}

// Finding is what one harness showed in an audit.
type Finding struct {
	// Pairs is how often each side ran.
	Pairs   int                       `json:"pairs"`
	Effects map[string]metrics.Effect `json:"effects,omitempty"`
	// Cases are those that changed by more than their noise.
	Cases []metrics.CaseChange `json:"cases,omitempty"`
	// Failure says why there are no effects.
	Failure string `json:"failure,omitempty"`
}

// Phase is what a study is doing.
type Phase string

// A study has a live daemon in the first two phases, may have one while it is
// paused, and has none in the others.
const (
	Running  Phase = "running"
	Waiting  Phase = "waiting"
	Finished Phase = "finished"
	Stopped  Phase = "stopped"
	Paused   Phase = "paused"
	Failed   Phase = "failed"
	// Dead is a study whose daemon ended without saying so.
	Dead Phase = "dead"
)

// Stop is the orderly end of a daemon, or the start of its pause.
type Stop struct {
	Phase  Phase  `json:"phase"`
	Reason string `json:"reason"`
	// CutOff says that nobody asked for it: the daemon was terminated, as at a shutdown.
	CutOff bool `json:"cut_off,omitempty"`
}
