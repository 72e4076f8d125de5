package loop

import (
	"context"
	"errors"
	"io"
	"time"

	"autoresearch/internal/llm"
	"autoresearch/internal/notes"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// Row is one finished experiment.
type Row = study.Row

// Status is the coarse outcome in a [Row]: "keep", "discard", "crash" or "checks_failed".
type Status = study.Status

// Flag is a reason, in a [Row], for a person to look at a keep before trusting it.
type Flag = study.Flag

// Usage is the tokens and the dollars of model calls.
type Usage = study.Usage

// Notes are what a proposer writes down beside its edits.
type Notes = notes.Notes

// Lesson is what an earlier experiment taught.
type Lesson = notes.Lesson

// Range names a constant and the values to try.
type Range = notes.Range

// Lineage is the part of a [Row] that says how its draft came about.
type Lineage = study.Lineage

// A Proposer drafts one change by editing files under [Request.Dir]. The loop
// works out the diff, commits it and measures it.
//
// An error is never a result: it stops the study, so a proposer waits out what
// is temporary before it returns one. A proposer that worked but has no usable
// edit leaves the files alone and says why in [Draft.Problem].
//
// With parallel_drafts it is called for several drafts at once, each in a tree of its own.
type Proposer interface {
	Propose(ctx context.Context, req Request) (Draft, error)
}

// A Repairer is a [Proposer] that can mend a candidate that crashed on a slip.
// The tree holds that candidate, and the brief ends with the tail of its log.
// Changing nothing gives the candidate up.
type Repairer interface {
	Repair(ctx context.Context, req Request) (Draft, error)
}

// A Tuner is a [Proposer] that searches the values of constants. It reads no brief,
// so it is given no strategy. It drafts one point at a time, and so knows all the others.
type Tuner interface {
	Proposer
	// Sweep drafts the next values of the constants that another proposer has
	// named. The request's history is a starting point and the sweep's rows, in
	// which a keep is any row that the files then held. A range that cannot be
	// followed is the draft's Problem, and [ErrExhausted] ends only the sweep.
	Sweep(ctx context.Context, req Request, ranges []Range) (Draft, error)
}

// A Remote [Proposer] says whether it does its work on another machine. Only
// then does it draft during a run by default, since local work would disturb a
// timing.
type Remote interface {
	IsRemote() bool
}

// ErrExhausted is what a proposer returns when it has nothing left to try. The
// study then finishes normally.
var ErrExhausted = errors.New("the proposer has nothing left to try")

// ErrSpent is what a proposer or an [Evaluator] returns, at most wrapped, once its
// allowance is gone. The study then finishes normally.
var ErrSpent = llm.ErrSpent

// A Payer is a [Proposer] or an [Executor] whose work costs money.
type Payer interface {
	// Payment says in a sentence who pays, and at what price, for the start screen.
	Payment() string
}

// Request is what a proposer is given for one draft. The loop fills in every
// function and writer.
type Request struct {
	// Number counts the study's drafts from 1. A draft that was interrupted is
	// asked for again under the same number.
	Number int
	// Brief tells a reader the objective, the scope and the results so far,
	// and quotes the target's files as far as they fit.
	Brief string
	// Stable is the length of the brief's start that changes only at a keep.
	Stable int
	// Shorten, if set, returns the brief within half its budget, which then holds
	// for later drafts too. It reports false if the brief can be no shorter.
	Shorten func() (brief string, ok bool)
	// Root is the top of the private tree, which holds the best commit. Dir is
	// the study's directory in it.
	Root, Dir string
	// Files are the existing files that may be edited, sorted, with forward
	// slashes and relative to Dir.
	Files []string
	// MayEdit says why a path relative to Dir may not be created, changed or
	// deleted, or returns nil if it may.
	MayEdit func(path string) error
	// Primary is the metric to improve.
	Primary metrics.Metric
	// History holds the rows since the latest baseline, that one first. It
	// must not be modified.
	History []Row
	// Pending are the params of the candidates that have no verdict yet.
	Pending []map[string]float64
	// Overtaken, if set, asks a [Tuner] for the change of an earlier draft, made to a
	// later best, in place of a new point.
	Overtaken *Overtaken

	// Log takes the proposer's own output, which is saved with the draft.
	Log io.Writer
	// Fence confines a process that works for the proposer. It may be nil.
	Fence *Fence
	// Spend adds to the study's bill, and returns once that is journalled, so
	// that it counts even if the draft is never finished.
	Spend func(Usage)
	// Allowance returns the dollars that are left, or +Inf without a cap. No call
	// may start unless they are above zero.
	Allowance func() float64
	// Wait reports that the proposer is about to wait out a failure.
	Wait func(cause error, delay time.Duration)
	// Reset puts the private tree back as it was handed over.
	Reset func() error
}

// Overtaken is a point that was drafted for an earlier best.
type Overtaken struct {
	Params map[string]float64
	// Before has the files that it changed as they were without it, by their paths from
	// the study's directory.
	Before map[string][]byte
}

// Draft describes the edits that a proposer made.
type Draft struct {
	// Description is one line that says what changed. Without an edit, it may
	// start with "No good idea".
	Description string
	// Problem says why there is no edit, when there is none.
	Problem string
	// Params are the values of the constants under search. They come back in
	// the experiment's row.
	Params map[string]float64
	// Notes count with or without an edit.
	Notes Notes
	// Model names what wrote the draft. It comes back in the row.
	Model string
}
