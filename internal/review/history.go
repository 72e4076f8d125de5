package review

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/internal/weave"
)

const (
	// mostOthers bounds the commits on a study's branch that are not keeps.
	mostOthers = 20000
	// largestText is the size above which a file is only replaced whole.
	largestText = 4 << 20
)

// history is the study's branch, less its study files.
type history struct {
	base  string
	steps []step
	// keeps are the iterations of the keeps on it, undone or not.
	keeps []int
	weave *weave.Weave
}

// A step is a commit that changes code.
type step struct {
	from, commit string
	subject      string
	// row is nil unless it is a keep. Any other step is carried over as it is.
	row *study.Row
	// setUp marks one that the study made by itself. Its code was untracked before.
	setUp   bool
	changes []gitops.Change
}

func (h *history) isFixed(step int) bool { return h.steps[step].row == nil }

// name says which step it is, in a message.
func (s step) name() string {
	if s.row == nil {
		return fmt.Sprintf("the commit %.7s (%s)", s.commit, s.subject)
	}
	return fmt.Sprintf("experiment %d (%s)", s.row.Iter, s.subject)
}

func readHistory(repo *gitops.Repo, state *study.State) (*history, error) {
	all, err := studyCommits(repo, state)
	if err != nil || len(all) == 0 {
		return &history{base: state.Tip, weave: weave.New(nil)}, err
	}
	h, bests := &history{base: all[0].from}, map[int]best{}
	for _, s := range all {
		if s.row != nil {
			h.keeps = append(h.keeps, s.row.Iter)
			h.goBack(&s, state.WentBackTo(*s.row), bests)
		}
		if s.changes, err = codeChanges(repo, state, s.from, s.commit); err != nil {
			return nil, err
		}
		if len(s.changes) > 0 {
			h.steps = append(h.steps, s)
		}
		if s.row != nil {
			bests[s.row.Iter] = best{s.commit, slices.Clip(h.steps)}
		} else if len(s.changes) > 0 {
			clear(bests) // they lack this step, which must stay
		}
	}
	return h, h.load(repo)
}

// best is the branch as a keep left it.
type best struct {
	commit string
	steps  []step
}

// goBack has a keep that started from the best of an earlier iteration follow that one's
// steps. It undoes those since, and brings back any that had been undone.
func (h *history) goBack(s *step, iter int, bests map[int]best) {
	if iter == 0 {
		return
	}
	subject, _, _ := strings.Cut(s.subject, study.UndoNote)
	if earlier, known := bests[iter]; known {
		s.from, s.subject, h.steps = earlier.commit, subject, earlier.steps
		return
	}
	for n := len(h.steps) - 1; n >= 0 && h.steps[n].row != nil && h.steps[n].row.Iter > iter; n-- {
		s.from, s.subject, h.steps = h.steps[n].from, subject, slices.Clip(h.steps[:n])
	}
}

func codeChanges(repo *gitops.Repo, state *study.State, from, to string) ([]gitops.Change, error) {
	changes, err := repo.Changes(from, to)
	return slices.DeleteFunc(changes, func(change gitops.Change) bool { return study.IsFile(state.Dir, change.Path) }), err
}

// studyCommits lists the commits since the study began, oldest first, but for those that
// the branch which it left has by now. A rebase leaves only their messages to go by.
func studyCommits(repo *gitops.Repo, state *study.State) ([]step, error) {
	origin := state.Origin
	if origin == state.Branch() {
		origin = ""
	}
	hashes, err := repo.FirstParents(state.Tip, origin, len(state.Rows)+mostOthers)
	if err != nil {
		return nil, err
	}
	keeps := map[int]*study.Row{}
	for i, row := range state.Rows {
		if row.Status == study.Keep && row.Reason != study.ReasonBaseline {
			keeps[row.Draft] = &state.Rows[i]
		}
	}
	var steps []step
	// The study began at the older of these. In a clone, its Base is where that was cloned.
	ours, unseen := 0, map[string]bool{state.Base: true, state.Rows[0].Commit: true}
	for _, hash := range hashes {
		commit, err := repo.ReadCommit(hash)
		if err != nil {
			return nil, err
		}
		s := stepOf(hash, commit, state.Tag, keeps)
		if delete(unseen, hash); len(unseen) == 0 && !s.setUp {
			ours = len(steps)
			break
		}
		if steps = append(steps, s); s.row != nil || s.setUp {
			ours = len(steps)
		}
	}
	if len(steps) > 0 && steps[len(steps)-1].from != "" {
		if _, err := repo.ReadCommit(steps[len(steps)-1].from); err != nil && (ours == len(steps) || len(keeps) > 0) {
			return nil, study.Refuse("this shallow clone lacks the study's first commits; fetch them: git fetch --unshallow")
		}
	}
	slices.Reverse(steps[:ours])
	return steps[:ours], nil
}

// stepOf takes a keep out of keeps when it finds it, so an earlier study's commit cannot pass for it.
func stepOf(hash string, commit gitops.Commit, tag string, keeps map[int]*study.Row) step {
	subject, _, _ := strings.Cut(commit.Message, "\n")
	s := step{from: commit.Parent, commit: hash, subject: subject}
	s.setUp = slices.Contains([]string{study.SetUpMessage + tag, study.TargetMessage + tag, study.SaveMessage + tag}, subject)
	candidate, is := study.ParseCandidate(commit.Message)
	if row := keeps[candidate.Draft]; is && row != nil && (row.Commit == hash || row.Description == candidate.Description) {
		s.row, s.subject = row, row.Description
		delete(keeps, candidate.Draft)
	}
	s.subject = textfile.Line(s.subject, 200)
	return s
}

// load weaves the steps. Only the text files that a keep touches are read.
func (h *history) load(repo *gitops.Repo) error {
	touched := map[string]bool{}
	for _, s := range h.steps {
		for _, change := range s.changes {
			touched[change.Path] = touched[change.Path] || s.row != nil
		}
	}
	steps, read := make([][]weave.Change, len(h.steps)), map[gitops.Entry]weave.File{}
	for i, s := range h.steps {
		for _, change := range s.changes {
			var files [2]weave.File
			for side, entry := range []gitops.Entry{change.Old, change.New} {
				file, known := read[entry] // a step's old text is the last one's new text
				if !known || !touched[change.Path] {
					var err error
					if file, err = fileOf(repo, entry, touched[change.Path]); err != nil {
						return err
					}
				}
				if files[side] = file; touched[change.Path] {
					read[entry] = file
				}
			}
			steps[i] = append(steps[i], weave.Change{Path: change.Path, Old: files[0], New: files[1]})
		}
	}
	h.weave = weave.New(steps)
	return nil
}

func fileOf(repo *gitops.Repo, entry gitops.Entry, read bool) (weave.File, error) {
	whole := weave.File{Mode: string(entry.Kind), Hash: entry.Hash}
	switch {
	case entry.Kind == gitops.Absent:
		return weave.File{}, nil
	case !read, entry.Kind == gitops.Link, entry.Kind == gitops.Submodule:
		return whole, nil
	}
	content, err := repo.ReadBlob(entry.Hash)
	if len(content) > largestText || bytes.IndexByte(content, 0) >= 0 {
		return whole, err
	}
	return weave.File{Mode: whole.Mode, Text: string(content)}, err
}
