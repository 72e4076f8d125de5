package loop

import (
	"time"

	"github.com/rs/zerolog"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/study/brief"
	"autoresearch/internal/study/foreign"
)

// session is one daemon's work on a study.
type session struct {
	Options
	repo  *gitops.Repo
	lock  *study.Lock
	store study.Store
	// prefix is the study's directory relative to the repository's root, and
	// dir its absolute path.
	prefix, dir string

	arrangement
	secrets []string
	journal *study.Journal
	derived study.Derived
	records *study.Records
	log     zerolog.Logger
	trees   trees
	// undo is set while a set-up made by this session has no baseline.
	undo *setUp
	// left is another loop's study, which this session takes over. earlier is the log of
	// one, whenever that was.
	left    *foreign.Study
	earlier brief.Earlier

	jobs
	orders   <-chan Order
	unlisten func()
	// began is when the daemon first went to work.
	began    time.Time
	evidence evidence
	settings settings
	news     news
	hooks    hooks
	purpose  purpose
	lab      *Lab
	// sparesFiles says that the study files are up to date, and are to stay as they are.
	sparesFiles bool
	// validation outlasts a pause, since its steps may cost money.
	validation validation
	// unpaid is what has been spent and could not be journalled yet.
	unpaid []study.Spend
	// stalls counts the pauses for want of disk since the last verdict.
	stalls int

	sitting
}

// sitting is the part of a session that starts afresh after a pause.
type sitting struct {
	editable fileList
	profile  profile
	briefing briefing
	// briefLimit, if set, is a lower budget that the model has been found to need.
	briefLimit int
	// swept are the drafts whose sweeps have ended early.
	swept []int
	// slowed says that the user knows of a streak of drafts that gave nothing to measure.
	slowed bool
	// guarded says that the checkout was found in order since the last wait.
	guarded bool
	// dirty are the tracked files with uncommitted changes then, study files aside.
	dirty []string
	seal  sealing
	// unwatched is the candidate that the last daemon had checked out when it was killed.
	unwatched string
	artifacts artifacts
	// findings has what is known of each open candidate, by commit.
	findings map[string]*finding
	// latest is the draft that ran last.
	latest int
	outage outage
	slots  slots
	audit  *audit

	closing
	// exhausted is why the proposer has no further draft.
	exhausted string
	// broke says that the dollars have run out in the middle of a draft.
	broke bool
}

// purpose is what a session is for.
type purpose int

const (
	forExperiments purpose = iota
	forAudit
	forReview
	forSetUp
	forValidation
)

// looksBack reports whether the session only measures what the study has found.
func (p purpose) looksBack() bool { return p == forAudit || p == forReview }

// verb is the command of a session that looks back.
func (p purpose) verb() string {
	return map[purpose]string{forAudit: "audit", forReview: "finalize"}[p]
}
