package loop

import (
	"context"
	"errors"
	"time"
)

// A Pool is an [Executor] with slots. It runs each job in a tree of its own, which it
// fills with the job's commit, so [Job.Dir] is only where [Placement.Extra] comes from.
// Run is called for several jobs at once, and never for two with one slot.
//
// A job on a cluster outlives the daemon. Run picks up a job whose ID it finds there,
// and writes all of its output again. When its context ends, Run returns at once and
// may leave the job be. Run and Release wait out an outage, for outage_timeout at most.
type Pool interface {
	Executor
	// Check says in sentences where jobs will run, for the start screen. Its error is a
	// [*ConfigError] if no job could ever run as it asks. It does not wait out an outage.
	Check(ctx context.Context) (terms []string, err error)
	// Release ends a job if it is under way, and deletes what is kept of it. Once it
	// has returned nil, no process of the job is left. The job need not exist.
	Release(ctx context.Context, id, ref string) error
}

// ErrLost is what a [Pool] returns, at most wrapped, for a job that was preempted or
// cancelled by others, or whose worker is gone. It is run again under another ID.
var ErrLost = errors.New("the job was lost")

// Placement is the part of a [Job] that only a [Pool] reads.
type Placement struct {
	// ID is unique, has only lower-case letters, digits and hyphens, and is in the
	// journal before Run is called. Resumed says that an earlier daemon may have
	// submitted the job, and Ref is the last that it heard in a [Progress].
	ID, Ref string
	Resumed bool
	// Slot counts from 0. The command gets it as AUTORESEARCH_SLOT, in [Job.Env].
	Slot int
	// Extra are files to add to the tree as the checkout has them, such as scripts that
	// are not committed. Like all of the tree's paths, they are from the repository's root.
	Extra []string
	// Grace adds to the time limit of a job that is [Site.Cold].
	Grace time.Duration
	// Avoid are places on which runs keep failing.
	Avoid []string
	// Sizes are paths from the study's directory, for [Exit.Sizes].
	Sizes []string
	// Artifacts are patterns from the study's directory. If the command exits 0, the
	// files that they cover and that it wrote are copied into the directory ArtifactsDir.
	Artifacts    []string
	ArtifactsDir string
	// Guarded reports whether a run has no business with a path. It may be called from
	// any goroutine.
	Guarded func(path string) bool
	// Report is called from Run's goroutine whenever the job gets further, and returns
	// once that is journalled.
	Report func(Progress)
}

// Progress is how far a job has got.
type Progress struct {
	// Ref is the cluster's own name for the job, if it has one.
	Ref string
	// Started says that it has left the queue. Place is then its node or its device.
	Started bool
	Place   string
	// Reason is why it is queued, in the cluster's words.
	Reason string
}

// Site is the part of an [Exit] that only a [Pool] fills in.
type Site struct {
	// Place is as in a [Progress]. Hardware names its kind, by the models and numbers of
	// processors that the job had. Runs are compared only within a kind.
	Place, Hardware string
	// Held is how long the job had a worker. Unlike [Exit.Wall] and the time limit, it
	// includes the setup command, whose failure is the job's exit.
	Held time.Duration
	// InSetup says that the exit is that of the setup command.
	InSetup bool
	// Cold says that the tree is used again, and that the harness had yet to pass in it.
	Cold bool
	// Sizes has the bytes of the regular files at or under each of [Placement.Sizes] that exists.
	Sizes map[string]int64
	// Changed lists at most 100 guarded files that the command gave another content or deleted.
	// Where a tree is used again, it also has those that it added, and all that is undone.
	Changed []string
	// Touched lists at most 100 others, which have their old content although the command
	// wrote to them or set their mode or time.
	Touched []string
}
