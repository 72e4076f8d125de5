package study

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"time"
)

// Snapshot is a study as a reader sees it, with or without a daemon.
type Snapshot struct {
	*State
	Store  Store
	Phase  Phase
	Reason string
	// Live says that there is a daemon. A paused study may have one.
	Live bool
	// Now is when the snapshot was taken.
	Now time.Time
}

// CutOff reports whether the study's experiments ended without being asked to, by a kill, a crash
// or a shutdown.
func (s Snapshot) CutOff() bool {
	return s.Phase == Dead && !s.errand || !s.Live && s.Stop != nil && s.Stop.CutOff
}

// Checkout is where a command was given.
type Checkout struct {
	Root, CommonDir string
	// Prefix is the directory relative to Root.
	Prefix string
	Branch string
}

// Look finds the study with that tag, or else the one on the checked-out
// branch, or else the latest. It writes nothing.
func Look(at Checkout, tag string) (Snapshot, error) {
	tag = cmp.Or(TagOf(tag), tag, TagOf(at.Branch), LatestTag(at.CommonDir))
	if !validTag(tag) {
		return Snapshot{}, Refuse("there is no study here; start one: autoresearch run src/ \"./bench.sh\" --metrics ms:lower")
	}
	snapshot := Snapshot{Store: StoreOf(at.CommonDir, tag), Now: time.Now()}
	state, live, err := snapshot.Store.Read()
	if errors.Is(err, fs.ErrNotExist) {
		state, err = recalled(at, tag)
	}
	if err != nil {
		return Snapshot{}, err
	}
	snapshot.State, snapshot.Live = state, live
	if state.Worktree != nil && !isFile(filepath.Join(state.Worktree.Path, ".git")) {
		state.Worktree = nil // it is gone, until a daemon makes it again
	} else if state.Worktree != nil {
		state.Worktree.Home = state.Worktree.HomeIn(at.CommonDir)
	}
	snapshot.Phase, snapshot.Reason = snapshot.standing()
	return snapshot, nil
}

func (s Snapshot) standing() (_ Phase, reason string) {
	switch {
	case s.Stop != nil:
		return s.Stop.Phase, s.Stop.Reason
	case !s.Live && (s.Finalizing || s.Auditing):
		return Dead, "the daemon ended without warning while it measured older code, which may still be on the branch, so do not merge that yet"
	case !s.Live && (s.At != s.Tip || s.Moving != nil && !s.Moving.Rest):
		return Dead, "the daemon ended without warning, and the branch may hold a candidate that is not kept, so do not merge it yet"
	case !s.Live:
		return Dead, "the daemon ended without warning"
	case s.Wait != nil && s.Now.Before(s.Wait.Until):
		return Waiting, s.Wait.Cause
	}
	return Running, ""
}

// recalled reads a study that has its files here and no journal.
func recalled(at Checkout, tag string) (*State, error) {
	dir := filepath.Join(at.Root, at.Prefix)
	doc, err := ReadDocument(dir)
	if tag != TagOf(at.Branch) || errors.Is(err, fs.ErrNotExist) {
		return nil, Refuse("there is no study %s here; go to its directory, or list the studies: git branch --all --list '*%s*'", tag, branchPrefix)
	}
	if err != nil {
		return nil, err
	}
	start := Start{Tag: tag, Dir: at.Prefix, Carried: Carried{Plan: Plan{MaxExperiments: Unlimited}}}
	if err := start.Recall(dir, doc); err != nil {
		return nil, err
	}
	state := start.State()
	state.Stop = &Stop{Phase: Stopped, Reason: "it has not run in this clone"}
	return state, nil
}
