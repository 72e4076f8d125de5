// Package review turns a study's branch into one that is fit to merge: a commit for each
// change that still pays, measured and checked again.
package review

import (
	"fmt"
	"path/filepath"
	"slices"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/weave"
	"autoresearch/loop"
)

// Options say what to make of a study.
type Options struct {
	// Pick, unless it is nil, is not empty and names the keeps to take by iteration. None of those is dropped.
	Pick []int
	// Branch names the result. It may be empty.
	Branch              string
	Split, SkipAblation bool
	// Fresh forgets the runs of an earlier finalize.
	Fresh bool
	// DryRun stops at the cost, and Agreed says that the user has seen that.
	DryRun, Agreed bool
	OnNotice       func(text string)
	// Censor, if set, makes what commit messages and pull requests quote fit to be posted.
	Censor func(text string) string
}

// Result is what a finalize found and wrote.
type Result struct {
	// Study is the study's branch, and Base the commit on which the new ones start.
	Study   string    `json:"study_branch"`
	Base    string    `json:"base"`
	Changes []*Change `json:"changes"`
	// Undone are the keeps of which nothing is left in the best.
	Undone []int `json:"undone"`
	// Proof is of all the kept changes, and Dropped is what the others would add to them.
	Proof    *Proof         `json:"result"`
	Dropped  *study.Finding `json:"dropped,omitempty"`
	Branches []*Branch      `json:"branches"`
	Warnings []string       `json:"warnings"`
	Cost     Cost           `json:"expected_cost"`
	// Runs counts those of the harness that it took.
	Runs   int  `json:"runs"`
	DryRun bool `json:"dry_run,omitempty"`

	state  *study.State
	config loop.Config
	censor func(string) string
	// origin is the branch that the study left, if that is known and still there.
	origin string
	// pairs is the most that a noisy comparison took.
	pairs int
}

type finalizer struct {
	Options
	repo   *gitops.Repo
	state  *study.State
	store  study.Store
	config loop.Config

	result *Result
	// needs and common are by change. Those that are common to all comparisons and all
	// branches are the fixed ones that need no keep.
	needs  [][]weave.Need
	common selection
	trees  *trees
	bench  *bench
	memo   *memo
	// unpicked are the keeps that a picked one may rely on, since they came before it.
	unpicked []int
	// footing is the base with the common changes, on which every branch starts.
	footing *Branch
}

// Finalize works on a study that the lab holds still.
func Finalize(lab *loop.Lab, repo *gitops.Repo, snapshot study.Snapshot, opts Options) (*Result, error) {
	state := snapshot.State
	f := &finalizer{
		Options: opts, repo: repo, state: state, store: snapshot.Store, config: lab.Config, bench: newBench(lab, state),
		result: &Result{
			Study: state.Branch(), Undone: []int{}, Branches: []*Branch{}, Warnings: []string{}, DryRun: opts.DryRun,
			state: state, config: lab.Config, censor: opts.Censor,
		},
	}
	if err := f.plan(); err != nil || !f.keepsAny() {
		return f.result, err
	}
	name, err := f.chooseName()
	if f.result.Cost = f.cost(); err != nil || f.DryRun {
		return f.result, err
	}
	if !f.Agreed {
		f.notice("%s", f.result.headline())
		f.notice("%s", f.result.Cost)
	}
	err = f.work(name)
	f.result.Runs, f.result.pairs = f.bench.runs, f.bench.pairs
	return f.result, err
}

// plan finds the changes.
func (f *finalizer) plan() error {
	h, err := readHistory(f.repo, f.state)
	if err != nil {
		return err
	}
	w := h.weave
	if f.Pick != nil {
		if w, err = h.pick(f.Pick, f.state); err != nil {
			return err
		}
		f.unpicked = h.unpicked(f.Pick)
	}
	w, groups := w.Squash(h.isFixed)
	f.result.Base, f.result.Changes, f.needs = h.base, h.changesOf(w, groups), w.Needs()
	f.result.Undone = append(f.result.Undone, f.undone(h)...)
	f.common = make(selection, len(groups))
	for i, c := range f.result.Changes {
		f.common[i] = c.isFixed() && !slices.ContainsFunc(f.needs[i], func(n weave.Need) bool { return !f.common[n.Step] })
		if c.isFixed() && !f.common[i] {
			f.warn("%s builds on a keep, so what it gains or loses is part of the result.", study.Capital(c.lead.name()))
		}
	}
	if f.trees, err = newTrees(f.repo, f.state, h.base, w); err != nil || !f.bench.exact {
		return err
	}
	// What the study saw spares a run that would only show that the metric is exact.
	for _, row := range []study.Row{f.state.Segment()[0], f.state.Best()} {
		if t, missing := f.trees.trialAt(row.Commit); missing == nil {
			f.bench.seen[t.tree] = row.Values()
		}
	}
	return nil
}

// undone lists the keeps of the branch that are in no change.
func (f *finalizer) undone(h *history) (iters []int) {
	for _, iter := range h.keeps {
		wanted := f.Pick == nil || slices.Contains(f.Pick, iter)
		if wanted && !slices.ContainsFunc(f.result.Changes, func(c *Change) bool { return slices.Contains(c.Iters, iter) }) {
			iters = append(iters, iter)
		}
	}
	return iters
}

func (f *finalizer) work(name string) error {
	if !f.SkipAblation && f.result.Cost.AblationRuns > 0 {
		f.memo = openMemo(f.dir(), fmt.Sprint(f.state.Best().Iter, f.state.Best().Commit, f.state.Plan.Yardstick, f.config.Required()), f.Fresh)
		if err := f.ablate(); err != nil {
			return err
		}
	}
	if !f.keepsAny() {
		return f.weighDropped()
	}
	var err error
	if f.result.Proof, err = f.verify(f.kept(), "the result"); err != nil {
		return err
	}
	if err := f.weighDropped(); err != nil {
		return err
	}
	var parts [][]int
	if f.Split {
		if parts, err = f.split(); err != nil {
			return err
		}
	}
	if len(parts) < 2 {
		if f.Split {
			f.notice("No part stands on its own, so there is one branch.")
		}
		branch := &Branch{Name: name, Proof: f.result.Proof}
		if err := f.commit(branch, f.kept()); err != nil {
			return err
		}
		return f.publish([]*Branch{branch})
	}
	return f.publishParts(name, parts)
}

func (f *finalizer) publishParts(name string, parts [][]int) (err error) {
	var branches []*Branch
	for i, part := range parts {
		branch, selected := &Branch{Name: partName(name, i+1)}, f.common.with(part...)
		if branch.Proof, err = f.verify(selected, fmt.Sprint("part ", i+1)); err != nil {
			return err
		}
		if err := f.commit(branch, selected); err != nil {
			return err
		}
		branches = append(branches, branch)
	}
	return f.publish(branches)
}

func (f *finalizer) kept() selection {
	kept := make(selection, len(f.result.Changes))
	for i, c := range f.result.Changes {
		kept[i] = c.Kept
	}
	return kept
}

func (f *finalizer) keepsAny() bool {
	return slices.ContainsFunc(f.result.Changes, func(c *Change) bool { return c.Kept && !c.isFixed() })
}

func (f *finalizer) sides(before, after selection) (sides [2]trial, err error) {
	if sides[0], err = f.trees.trialOf(before); err == nil {
		sides[1], err = f.trees.trialOf(after)
	}
	return sides, err
}

func (f *finalizer) dir() string { return filepath.Join(f.store.Dir(), "finalize") }

func (f *finalizer) notice(format string, args ...any) { f.OnNotice(fmt.Sprintf(format, args...)) }

func (f *finalizer) warn(format string, args ...any) {
	f.result.Warnings = append(f.result.Warnings, fmt.Sprintf(format, args...))
}
