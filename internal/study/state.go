package study

import (
	"io/fs"
	"slices"
	"time"
)

const branchPrefix = "autoresearch/"

// ReasonBaseline marks a row that measures the code as it stood.
const ReasonBaseline = "baseline"

// ReasonEnvironment marks a crash at a time when the best failed too. Such a row
// counts for nothing, and its candidate is measured again.
const ReasonEnvironment = "environment"

// NewYardstick is why a study is unmeasured after a change of its harness or metric.
const NewYardstick = "the harness or the metric changed"

// State is a journal, replayed.
type State struct {
	Tag, Dir, Base, Origin string
	Worktree               *Worktree
	Carried
	PID   int
	Until Until
	// Began and Time are those of the first and the latest event.
	Began, Time time.Time

	Rows   []Row
	Counts Counts
	Memory Memory
	// Unmeasured says why the best has no baseline, and is empty once it has.
	Unmeasured string
	// Measured is the yardstick of the last segment, for as long as the code is its best.
	Measured string
	// Baseline is what has been measured towards one.
	Baseline Experiment
	// Open are the experiments that have a candidate and no verdict.
	Open []*Experiment
	// BeforeErrand is how an errand leaves the study: the last stop, but for an errand's own pause or failure.
	BeforeErrand *Stop
	// Jobs are those that have not been released.
	Jobs []Job
	// Proven stands for the slots that validation last passed.
	Proven string
	// Gaps are the drafts below Drafts that have no candidate yet, in order.
	Gaps []int

	// Tip is where the branch rests: the best, plus later commits of study
	// files. At is where the study last put it.
	Tip, At string
	// Moving is a move that was announced and may be incomplete.
	Moving *Move
	Stamp  time.Time
	Modes  map[string]fs.FileMode

	// Crashes are the iterations that have crashed since the last good run.
	Crashes []int
	// Broken says that the best has failed since then too.
	Broken bool
	// Auditing and Finalizing say that the latest daemon has begun that.
	Auditing, Finalizing bool

	// Void is a run that changed guarded files, until it is known who did that.
	Void   *Void
	Sealed map[string]string
	// Unheard is the last draft whose brief lacked the user's latest message.
	Unheard int
	// Hooked is the last iteration whose after_experiment hook has run.
	Hooked int
	// Refused says why autoresearch.md, as it is saved, is not in force.
	Refused string

	Wait    *Wait
	Halting Phase
	Stop    *Stop

	audit          *Audit
	errand         bool
	seq            int
	worked         float64 // Seconds at the latest verdict or model call
	baseline, best int     // indexes into Rows
	spent          map[int]Usage
	recent         []milestone
}

// Experiment is a candidate and what has been measured of it.
type Experiment struct {
	Candidate
	Runs   []Run
	Checks *Checks
	// Against is the iteration that was the best when its first run in a slot began, or 0.
	Against int
	// Seconds includes the runs of earlier versions of the candidate.
	Seconds float64
}

// Fault is why the experiment's last run failed, or nil.
func (e *Experiment) Fault() *Fault {
	if len(e.Runs) == 0 {
		return nil
	}
	return e.Runs[len(e.Runs)-1].Fault
}

// Counts are the experiments by status. Baselines are not experiments.
type Counts struct {
	Keep         int `json:"keep"`
	Discard      int `json:"discard"`
	Crash        int `json:"crash"`
	ChecksFailed int `json:"checks_failed"`
}

// Total is the number of experiments.
func (c Counts) Total() int { return c.Keep + c.Discard + c.Crash + c.ChecksFailed }

// Branch is the study's branch.
func (s *State) Branch() string { return branchPrefix + s.Tag }

// Segment returns the rows that are comparable with the best, baseline first.
func (s *State) Segment() []Row { return slices.Clip(s.Rows[s.baseline:]) }

// Best returns the row of the best. There must be a row.
func (s *State) Best() Row { return s.Rows[s.best] }

// Audit returns the latest audit, if it is of the present baseline and best.
func (s *State) Audit() *Audit {
	if s.audit == nil || s.audit.Baseline != s.baseline+1 || s.audit.Best != s.best+1 || s.Unmeasured != "" {
		return nil
	}
	return s.audit
}

// LastAudit returns the latest audit, whatever has been kept or measured since.
func (s *State) LastAudit() *Audit { return s.audit }

// Spent is what a draft has cost so far.
func (s *State) Spent(draft int) Usage { return s.spent[draft] }

// Experiment returns the open experiment of a draft, or nil. Draft 0 is the
// baseline.
func (s *State) Experiment(draft int) *Experiment {
	if draft == 0 {
		return &s.Baseline
	}
	for _, open := range s.Open {
		if open.Draft == draft {
			return open
		}
	}
	return nil
}
