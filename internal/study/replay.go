package study

import (
	"io/fs"
	"maps"
	"slices"

	"autoresearch/internal/notes"
)

// apply folds one event in.
func (s *State) apply(e Event) {
	s.seq, s.Time, s.Seconds = e.Seq, e.Time, max(s.Seconds, e.Elapsed)
	if e.Verdict != nil || e.Spend != nil {
		s.worked = s.Seconds
	}
	s.follow(e)
	switch {
	case e.Start != nil:
		s.start(*e.Start)
		s.Began = e.Time
	case e.Session != nil:
		if !e.Session.Errand {
			s.BeforeErrand = nil
		}
		s.PID, s.Flags, s.Plan, s.Stop, s.Wait = e.Session.PID, e.Session.Flags, e.Session.Plan, nil, nil
		s.Until, s.Auditing, s.Finalizing, s.Halting = e.Session.Until, false, false, ""
		s.errand = e.Session.Errand
	case e.Rebaseline != "":
		s.Unmeasured, s.Baseline = e.Rebaseline, Experiment{}
		for _, open := range s.Open {
			open.Runs, open.Checks, open.Against = nil, nil, 0
		}
		if e.Rebaseline != NewYardstick {
			s.Measured = ""
		}
	case e.Reinstate != nil:
		s.Unmeasured, s.Baseline = "", Experiment{}
	case e.Adopt != "":
		s.Tip, s.At, s.Moving = e.Adopt, e.Adopt, nil
	case e.Move != nil:
		s.move(e.Move)
	case e.Moved:
		s.Moving = nil
	case e.Spend != nil:
		s.Usage = s.Usage.Plus(e.Spend.Usage)
		s.spent[e.Spend.Draft] = s.spent[e.Spend.Draft].Plus(e.Spend.Usage)
	case e.Wait != nil:
		s.Wait = e.Wait
	case e.Candidate != nil:
		s.note(*e.Candidate)
		s.candidate(*e.Candidate)
	case e.Run != nil:
		s.run(*e.Run)
	case e.Excuse != nil:
		s.excuse(*e.Excuse)
	case e.Auditing:
		s.Auditing = true
	case e.Audit != nil:
		s.audit = e.Audit
	case e.Checks != nil:
		if open := s.Experiment(e.Checks.Draft); open != nil {
			open.Checks, open.Seconds = e.Checks, open.Seconds+e.Checks.Seconds
		}
	case e.Verdict != nil:
		s.verdict(*e.Verdict)
		s.Memory.settle(*e.Verdict)
		s.pace(*e.Verdict)
	default:
		s.attend(e)
	}
}

// mostMessages is how many of the user's messages a brief has.
const mostMessages = 20

// attend folds in an event that bears on no measurement.
func (s *State) attend(e Event) {
	switch {
	case e.Void != nil, e.Cleared:
		s.Void = e.Void
	case e.Habits != nil:
		s.Habits = *e.Habits
	case e.Sealed != nil:
		s.Sealed = *e.Sealed
	case e.Message != nil:
		s.Messages = append(s.Messages[max(0, len(s.Messages)+1-mostMessages):], *e.Message)
		s.Unheard = s.Drafts
	case e.Finalizing:
		s.Finalizing = true
	case e.Hooked != 0:
		s.Hooked = e.Hooked
	case e.Refused != nil:
		s.Refused = *e.Refused
	case e.Halting == Running:
		s.Halting = ""
	case e.Halting != "":
		s.Halting = e.Halting
	case e.Stop != nil:
		s.stop(e.Stop)
	}
}

func (s *State) stop(stop *Stop) {
	// What held an errand up is over when the next one ends in order.
	if heldUp := s.errand && s.Stop == nil && (stop.Phase == Paused || stop.Phase == Failed); !heldUp {
		s.BeforeErrand = stop
	}
	s.Stop = stop
}

func (s *State) start(start Start) {
	*s = State{
		Tag: start.Tag, Dir: start.Dir, Base: start.Base, Origin: start.Origin, Worktree: start.Worktree, Carried: start.Carried,
		Tip: start.Base, Unmeasured: "the study is new",
		Modes: map[string]fs.FileMode{}, spent: map[int]Usage{}, seq: s.seq, worked: start.Seconds,
		Memory: recollect(start.Rows),
	}
	for _, row := range start.Rows {
		s.verdict(row)
	}
	s.At, s.Crashes = s.Tip, nil
}

func (s *State) move(move *Move) {
	s.Moving, s.At = move, move.To
	if move.Rest {
		s.Tip = move.To
	}
	if move.Stamp.After(s.Stamp) {
		s.Stamp = move.Stamp
	}
	maps.Copy(s.Modes, move.Modes)
}

// note takes in what a candidate has that its earlier version had not.
func (s *State) note(candidate Candidate) {
	if candidate.Unheard {
		s.Unheard = max(s.Unheard, candidate.Draft)
	}
	if open := s.Experiment(candidate.Draft); open != nil {
		candidate.Notes = notes.Since(open.Notes, candidate.Notes)
	}
	s.Memory.take(candidate.Notes)
}

func (s *State) candidate(candidate Candidate) {
	for skipped := max(s.Drafts+1, candidate.Draft-mostSlots); skipped < candidate.Draft; skipped++ {
		s.Gaps = append(s.Gaps, skipped)
	}
	s.number(candidate.Draft)
	if open := s.Experiment(candidate.Draft); open != nil {
		if open.Candidate, open.Checks = candidate, nil; !candidate.SameCode {
			open.Runs, open.Against = nil, 0
		}
		return
	}
	s.Open = append(s.Open, &Experiment{Candidate: candidate})
}

// number notes that a draft's number is used.
func (s *State) number(draft int) {
	s.Drafts = max(s.Drafts, draft)
	s.Gaps = slices.DeleteFunc(s.Gaps, func(gap int) bool { return gap == draft })
}

func (s *State) run(run Run) {
	if run.Fault == nil {
		s.Crashes, s.Broken = nil, false
	}
	if open := s.Experiment(run.Draft); open != nil && (run.Draft != 0 || s.Unmeasured != "") {
		open.Runs, open.Seconds = append(open.Runs, run), open.Seconds+run.Seconds
	}
}

func (s *State) excuse(excuse Excuse) {
	s.Rows = slices.Clone(s.Rows) // a proposer may be reading the old ones
	for _, iter := range excuse.Iters {
		s.Rows[iter-1].Reason = ReasonEnvironment
		s.Counts.Crash--
	}
	s.Crashes, s.Broken = nil, true
	for _, open := range s.Open {
		open.Runs = slices.DeleteFunc(open.Runs, func(run Run) bool { return run.Fault != nil })
	}
	for _, candidate := range excuse.Candidates {
		s.candidate(candidate)
	}
	slices.SortFunc(s.Open, func(a, b *Experiment) int { return a.Draft - b.Draft })
}

func (s *State) verdict(row Row) {
	s.Rows = append(s.Rows, row)
	s.number(row.Draft)
	s.Open = slices.DeleteFunc(s.Open, func(open *Experiment) bool { return open.Draft == row.Draft })
	delete(s.spent, row.Draft)
	if row.Status == Keep {
		s.best, s.Tip = len(s.Rows)-1, row.Commit
	}
	switch {
	case row.Reason == ReasonBaseline:
		s.baseline, s.Unmeasured, s.Baseline = len(s.Rows)-1, "", Experiment{}
		s.Measured = s.Plan.Yardstick
	case row.Reason == ReasonEnvironment:
	case row.Status == Keep:
		s.Counts.Keep++
	case row.Status == Crash:
		s.Counts.Crash++
		s.Crashes = append(s.Crashes, len(s.Rows))
	case row.Status == ChecksFailed:
		s.Counts.ChecksFailed++
	default:
		s.Counts.Discard++
	}
}
