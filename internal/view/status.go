package view

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/seal"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// Status is the output of `autoresearch status`.
type Status struct {
	Tag       string      `json:"tag"`
	Branch    string      `json:"branch"`
	Worktree  string      `json:"worktree,omitempty"`
	Objective string      `json:"objective"`
	State     study.Phase `json:"state"`
	Reason    string      `json:"reason,omitempty"`
	// PID is set while there is a daemon, Step while it works, and Until while it waits.
	PID   int       `json:"pid,omitempty"`
	Step  string    `json:"step,omitempty"`
	Until time.Time `json:"wait_until,omitzero"`
	// Halting is paused or stopped, once the daemon has been told so.
	Halting     study.Phase `json:"halting,omitempty"`
	ExpectedEnd time.Time   `json:"expected_end,omitzero"`
	// ConfigError says why autoresearch.md, as it is saved, is not in force.
	ConfigError string `json:"config_error,omitempty"`
	// SetAside is the folder of the files that changed during a void run.
	SetAside string `json:"set_aside,omitempty"`

	Metric   metrics.Metric `json:"metric"`
	Baseline *Point         `json:"baseline"`
	Best     *Point         `json:"best"`
	// Artifacts is the folder that has the best's, if they are saved.
	Artifacts string `json:"artifacts,omitempty"`
	// Audit is set if the present best has been audited.
	Audit       *study.Audit `json:"audit,omitempty"`
	Experiments int          `json:"experiments"`
	Counts      study.Counts `json:"counts"`
	Seconds     float64      `json:"elapsed_seconds"`
	// A budget that is not set is null.
	MaxExperiments *int     `json:"budget_max_experiments"`
	MaxHours       *float64 `json:"budget_max_hours"`
	MaxCost        *float64 `json:"budget_max_cost_usd"`
	MaxWorkerHours *float64 `json:"budget_max_worker_hours"`
	WorkerSeconds  float64  `json:"worker_seconds"`
	study.Usage
	// Executor is set for a study with slots.
	Executor string `json:"executor,omitempty"`
	Slots    []Slot `json:"slots,omitempty"`
	// Flagged are the iterations of the keeps that ask for a review.
	Flagged  []int           `json:"flagged,omitempty"`
	Messages []study.Message `json:"messages,omitempty"`
}

// Point is a measured commit.
type Point struct {
	Iter   int     `json:"iter"`
	Commit string  `json:"commit"`
	Value  float64 `json:"value"`
}

func pointOf(row study.Row) *Point {
	value, _ := row.Value()
	return &Point{Iter: row.Iter, Commit: row.Commit, Value: value}
}

// StatusOf sums a study up.
func StatusOf(s study.Snapshot) Status {
	status := Status{
		Tag: s.Tag, Branch: s.Branch(), Objective: s.Plan.Objective, State: s.Phase, Reason: s.Reason,
		Metric: s.Plan.Primary, Experiments: s.Counts.Total(), Counts: s.Counts, Seconds: s.Seconds, Usage: s.Usage, Messages: s.Messages,
		WorkerSeconds: math.Round(1000*s.WorkerTime(s.Now)) / 1000, Executor: s.Plan.Executor, Slots: SlotsOf(s),
	}
	if s.Phase == study.Running || s.Phase == study.Waiting {
		status.PID, status.Step, status.Halting, status.ConfigError = s.PID, Step(s.State), s.Halting, s.Refused
		status.Seconds = study.Level(s.Seconds + s.Now.Sub(s.Time).Round(time.Millisecond).Seconds())
		status.ExpectedEnd = s.ExpectedEnd(s.Now).UTC()
	}
	if s.Void != nil && !seal.OnlyTouched(s.Void.Changes) {
		status.SetAside = seal.Swap{Dir: filepath.Join(s.Store.Dir(), s.Void.Dir)}.ChangedDir()
	}
	if s.Phase == study.Paused && s.Live {
		status.PID, status.ConfigError = s.PID, s.Refused
	}
	for _, row := range flagged(s.State) {
		status.Flagged = append(status.Flagged, row.Iter)
	}
	if s.Worktree != nil {
		status.Worktree = s.Worktree.Path
	}
	if s.Phase == study.Waiting {
		status.Until = s.Wait.Until
	}
	if len(s.Rows) > 0 {
		status.Baseline, status.Best, status.Audit = pointOf(s.Segment()[0]), pointOf(s.Best()), s.Audit()
		if s.Store.HasArtifacts(s.Best().Commit) {
			status.Artifacts = s.Store.ArtifactsDir(s.Best().Commit)
		}
	}
	if s.Plan.MaxExperiments != study.Unlimited {
		status.MaxExperiments = new(s.Plan.MaxExperiments)
	}
	if s.Plan.MaxSeconds > 0 {
		status.MaxHours = new(s.Plan.MaxSeconds / 3600)
	}
	if s.Plan.MaxWorkerSeconds > 0 {
		status.MaxWorkerHours = new(s.Plan.MaxWorkerSeconds / 3600)
	}
	if s.Plan.MaxCost > 0 {
		status.MaxCost = new(s.Plan.MaxCost)
	}
	return status
}

func flagged(s *study.State) (rows []study.Row) {
	for _, row := range s.Rows {
		if len(row.Flags) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// Step says what a daemon at work is doing, as far as the journal shows.
func Step(s *study.State) string {
	switch {
	case s.Void != nil:
		return "repeating a run during which " + s.Void.Changes[0].Path + " changed"
	case s.Unmeasured != "":
		return "measuring the baseline"
	case s.Auditing:
		return "auditing the baseline and the best"
	case s.Finalizing:
		return "finalizing"
	case s.Broken:
		return "trying the best again, in a broken environment"
	case len(s.Open) > 1 && s.Plan.Slots > 1:
		return fmt.Sprintf("measuring %d drafts", len(s.Open))
	case len(s.Open) > 0:
		e := s.Open[max(0, slices.IndexFunc(s.Open, func(e *study.Experiment) bool { return e.Commit == s.At }))]
		return fmt.Sprintf("measuring draft %d: %s", e.Draft, e.Description)
	case s.Plan.Slots > 1:
		return "writing drafts"
	}
	return fmt.Sprint("writing draft ", s.Drafts+1)
}

// Status writes where a study stands.
func (p Printer) Status(s study.Snapshot) {
	status := StatusOf(s)
	p.field("Study", "%s (%s)", line(status.Objective), status.Branch)
	if status.Worktree != "" {
		p.field("Worktree", "%s", status.Worktree)
	}
	switch s.Phase {
	case study.Running:
		p.field("State", "running as process %d, %s", status.PID, line(status.Step))
	case study.Waiting:
		p.field("State", "waiting until %s as process %d: %s", study.FormatMoment(status.Until, s.Now), status.PID, line(s.Reason))
	case study.Finished:
		p.field("State", "finished: %s", line(s.Reason))
	case study.Dead:
		p.field("State", "dead: %s; go on with `autoresearch %s`", line(s.Reason), map[bool]string{true: "finalize", false: "run"}[s.Finalizing])
	default:
		p.field("State", "%s: %s; go on with `autoresearch %s`", s.Phase, line(s.Reason), map[bool]string{true: "resume", false: "run"}[s.Live])
	}
	if status.Halting != "" {
		p.field("Next", "%s after this experiment", status.Halting)
	}
	if status.SetAside != "" {
		p.field("Set aside", "the change to %s, in %s, until it is known whose it is", line(strings.Join(seal.Paths(s.Void.Changes), ", ")), status.SetAside)
	}
	if status.ConfigError != "" {
		p.field("Warning", "the last good settings stay, since %s", line(status.ConfigError))
	}
	if status.Best != nil {
		p.field("Baseline", "%s", line(study.FormatValues(s.Segment()[0].Primary)))
		p.field("Best", "%s (%s), iteration %d, commit %.7s",
			line(study.FormatValues(s.Best().Primary)), s.Change(), status.Best.Iter, status.Best.Commit)
	}
	if status.Artifacts != "" {
		p.field("Artifacts", "%s", status.Artifacts)
	}
	if status.Audit != nil {
		p.field("Audit", "%s", headline(s.State))
	}
	p.field("Results", "%s", results(s.Counts))
	if len(status.Flagged) > 0 {
		p.field("Review", "%s flagged; see: autoresearch show %d", study.Plural(len(status.Flagged), "keep"), status.Flagged[0])
	}
	p.field("Budget", "%s", budgetUsed(s, status.Seconds))
	if end := status.ExpectedEnd; !end.IsZero() && status.Halting == "" && !s.Auditing && !s.Finalizing {
		p.field("Ends", "at about %s, in %s", study.FormatMoment(end, s.Now), study.FormatSeconds(max(0, end.Sub(s.Now).Seconds())))
	}
	if n := len(s.Messages); n > 0 {
		p.field("Message", "%s (after iteration %d)", line(s.Messages[n-1].Text), s.Messages[n-1].After)
	}
	p.slots(s, status.Slots)
}

func (p Printer) field(name, format string, args ...any) {
	p.printf("%-10s%s\n", name, fmt.Sprintf(format, args...))
}

func results(c study.Counts) string {
	return fmt.Sprintf("%d kept | %d discarded | %d crashed | %d checks_failed", c.Keep, c.Discard, c.Crash, c.ChecksFailed)
}
