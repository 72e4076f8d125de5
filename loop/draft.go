package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/internal/notes"
	"autoresearch/internal/study"
	"autoresearch/internal/study/brief"
	"autoresearch/internal/study/strategy"
	"autoresearch/internal/textfile"
)

// assignment is one job for the proposer. Its Commit, if set, is where the draft starts.
type assignment struct {
	study.Candidate
	// propose is the proposer's Propose, unless it is set.
	propose func(context.Context, Request) (Draft, error)
	plan    strategy.Plan
	// carries ends the description of a draft that starts from other code than the best.
	carries string
	// crashed is set for a repair, conflict for a rewrite, and history for a point of a sweep.
	crashed  *study.Experiment
	conflict *study.Candidate
	history  []Row
	// overtaken is set, beside conflict, for a point that is made anew.
	overtaken *Overtaken
	// heard is how many messages there had been at its start, and spent the draft's dollars by then.
	heard int
	spent float64
	// told is the brief that the proposer has.
	told *brief.Brief
	tree *gitops.Tree
}

func (a assignment) start() string { return cmp.Or(a.Commit, a.Parent) }

// isPoint reports whether it is the tuner's, for a sweep.
func (a assignment) isPoint() bool { return a.history != nil }

func (a assignment) briefRecord() study.Record {
	if a.crashed != nil {
		return study.RepairRecord
	}
	return study.BriefRecord
}

// write has a draft written, and makes it a candidate.
func (s *session) write(ctx context.Context, job assignment) error {
	if job.Parent = cmp.Or(job.Parent, s.journal.Tip); job.propose == nil {
		job.propose = s.proposer.Propose
	}
	return s.ask(ctx, job, func(job assignment, draft Draft) error {
		job.Notes, job.Model = notes.Join(job.Notes, s.notesOf(job, draft)), cmp.Or(s.line(draft.Model), job.Model)
		candidate := job.Candidate
		candidate.Unheard = job.heard < s.news.said
		if candidate.Description, candidate.Params = s.line(draft.Description), draft.Params; candidate.Description == "" {
			candidate.Description = s.describeEdits(job)
		}
		said := candidate.Description
		candidate.Description = s.line(said + job.carries)
		edited, err := s.commitDraft(&candidate, job)
		switch {
		case err != nil:
			return err
		case edited:
		case len(job.Tune) > 0 && job.Sweep == 0 && s.maySweep():
			return s.draftFirstPoint(ctx, job)
		case notes.Declines(said):
			candidate.Description, candidate.Rejected = said, &study.Fault{Reason: study.ReasonNoIdea}
		default:
			candidate.Description, candidate.Rejected = said, &study.Fault{Reason: study.ReasonNoChange, Detail: s.line(draft.Problem)}
		}
		return s.admit(candidate)
	})
}

// notesOf makes a draft's notes fit for the journal.
func (s *session) notesOf(job assignment, draft Draft) Notes {
	within := func(longest int) func(string) string {
		return func(text string) string { return textfile.Line(capture.Mask(text, s.secrets), longest) }
	}
	const longest = 300
	return notes.Tidy(job.told.Resolve(notes.Tidy(draft.Notes, within(longest))), within(study.LongestIdea))
}

// describeEdits stands in for a description that the proposer did not give.
func (s *session) describeEdits(job assignment) string {
	var changes []gitops.Change
	commit, err := job.tree.Commit(job.Parent, "undescribed")
	if err == nil {
		changes, err = s.repo.Changes(job.start(), commit)
	}
	switch {
	case err != nil: // committing the draft will say why
		return "An edit without a description"
	case len(changes) == 0 && job.Sweep != 0:
		return "The sweep could not be done"
	case len(changes) == 0:
		return "The proposer made no edit"
	}
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return s.line("Edit " + s.names(paths))
}

// repair gives a candidate that crashed on a slip back to the proposer.
func (s *session) repair(ctx context.Context, e *study.Experiment) error {
	job := assignment{Candidate: e.Candidate, propose: s.proposer.(Repairer).Repair, crashed: new(*e)}
	job.Repairs, job.SameCode, job.Took = e.Repairs+1, false, 0
	return s.ask(ctx, job, func(job assignment, _ Draft) error {
		candidate := job.Candidate
		mended, err := s.commitDraft(&candidate, job)
		if err != nil {
			return err
		}
		if !mended || candidate.Rejected != nil {
			s.finding(job.crashed).repair, s.finding(job.crashed).beyondRepair = false, true
			return nil
		}
		return s.admit(candidate)
	})
}

// ask starts the proposer on an assignment in a private tree.
func (s *session) ask(ctx context.Context, job assignment, then func(assignment, Draft) error) error {
	if err := s.checkDisk(); err != nil {
		return err
	}
	idle := s.drafting.idle()
	if err := s.begins(&job, idle); err != nil {
		return err
	}
	request, err := s.request(job, idle)
	if err != nil {
		return err
	}
	key, earlier := s.recordKey(job.Draft), ""
	if job.crashed != nil || job.Sweep == job.Draft {
		earlier, _ = s.store.ReadRecord(key, study.ProposerRecord) // may have been pruned
	}
	if request.Brief != "" {
		if err := s.records.Write(key, job.briefRecord(), request.Brief); err != nil {
			return err
		}
	}
	log := s.newLog()
	request.Log, idle.assigned = log, job
	delay, streak := s.slowDown(job)
	s.start(ctx, &idle.job, func(ctx context.Context) func() error {
		if delay > 0 {
			request.Wait(fmt.Errorf("the last %d drafts gave nothing new to measure", streak), delay)
			if !sleep(ctx, delay) {
				return nil
			}
		}
		defer s.showStep(job.kind(), job.Draft, log)()
		began := time.Now()
		draft, failure := job.propose(ctx, request)
		job.Took += time.Since(began).Seconds()
		return func() error {
			if err := s.records.Write(key, study.ProposerRecord, earlier+log.String()); err != nil {
				return err
			}
			if over, err := s.hasNoDraft(job, failure); over || err != nil {
				return err
			}
			if failure != nil {
				draft.Problem = failure.Error()
			}
			return then(job, draft)
		}
	})
	return nil
}

// begins gives an assignment its tree, and notes how things stand at its start.
func (s *session) begins(job *assignment, by *draftJob) (err error) {
	if !s.running.busy() {
		if err := s.guard(); err != nil {
			return err
		}
	}
	if job.told == nil { // a first point goes on from the draft that asked for it
		job.heard = s.news.said
	}
	job.told, job.spent = new(brief.Brief), s.journal.Spent(job.Draft).CostUSD
	job.tree, err = s.privateTree(by.index)
	return err
}

// hasNoDraft acts on a proposer's failure, and reports whether that ends the assignment.
// An open experiment needs its row even if the proposer is exhausted.
func (s *session) hasNoDraft(job assignment, failure error) (bool, error) {
	if err := s.diskIsFull(); err != nil { // the draft may be half written
		return true, err
	}
	switch open := s.journal.Experiment(job.Draft) != nil; {
	case errors.Is(failure, ErrSpent) && open && !s.config.HasSlots():
		s.end(study.Finished, s.whySpent())
	case errors.Is(failure, ErrSpent): // the other drafts and candidates are paid for
		s.exhausted, s.broke = s.whySpent(), true
	case !errors.Is(failure, ErrExhausted):
		if s.failsLater(failure) {
			break
		}
		return false, failure
	case open:
		return false, nil
	case job.Sweep != 0:
		s.swept = append(s.swept, job.Sweep)
	default:
		s.exhausted = failure.Error()
	}
	return true, nil
}

// dropDoomedDraft stops each draft whose edits so far conflict with a new best, so
// that it starts again now and not when it is finished. A point is finished in a moment.
func (s *session) dropDoomedDraft() {
	s.drafting.stopIf(func(j *draftJob) bool {
		if j.assigned.crashed != nil || j.assigned.propose == nil || j.assigned.isPoint() || s.onlyTunes() {
			return false
		}
		// The proposer is at work, so any failure here only means that it is too early to tell.
		commit, err := j.assigned.tree.Commit(j.assigned.Parent, "unfinished")
		if err == nil {
			_, err = s.repo.Rebase(commit, s.journal.Tip)
		}
		return errors.Is(err, gitops.ErrConflict)
	})
}

// commitDraft commits the private tree, even if it holds nothing that may run,
// so that every row has a commit. It reports whether the tree differs from its start.
func (s *session) commitDraft(candidate *study.Candidate, job assignment) (edited bool, err error) {
	candidate.Commit, err = job.tree.Finish(candidate.Parent, candidate.CommitMessage())
	if errors.Is(err, gitops.ErrUncommittable) {
		candidate.Rejected = &study.Fault{Reason: outOfScope, Detail: s.line(err.Error())}
		if err = job.tree.Reset(candidate.Parent); err == nil {
			candidate.Commit, err = job.tree.Commit(candidate.Parent, candidate.CommitMessage())
		}
		return true, err
	}
	if err != nil {
		return false, err
	}
	if candidate.Rejected, err = s.objection(*candidate); err != nil {
		return false, err
	}
	before, err := s.repo.ReadCommit(job.start())
	after, failure := s.repo.ReadCommit(candidate.Commit)
	return before.Tree != after.Tree, errors.Join(err, failure)
}
