package strategy

import (
	"cmp"
	"slices"

	"autoresearch/internal/bandit"
	"autoresearch/internal/notes"
	"autoresearch/internal/study"
)

// Sweeping is a sweep that is under way.
type Sweeping struct {
	// Asker is the row whose draft asked for it. Without an edit of its own, it is the
	// first point too.
	Asker study.Row
	// Origin is the row at whose code it began.
	Origin study.Row
	// History is a starting row and the points, with each that the files then held
	// marked as a keep.
	History []study.Row
	// From is the row whose code the next point changes, unless that is the best's.
	From *study.Row
}

// NextPoint returns the sweep that the next draft belongs to, or nil. A sweep goes on
// from the edit that came with it even if that was discarded, since a good idea may
// only have had a bad constant.
func NextPoint(s Situation) *Sweeping {
	for _, asker := range s.askers() {
		if !s.mayRun(asker) {
			continue
		}
		if sweep := s.sweepOf(asker); sweep != nil {
			return sweep
		}
	}
	return nil
}

// mayRun reports whether a row has asked for a sweep that can run. A message of the owner's
// ends one, to be read at once.
func (s Situation) mayRun(asker study.Row) bool {
	said := s.State.Messages
	if len(asker.Tune) == 0 || s.State.Unheard >= asker.Draft || len(said) > 0 && said[len(said)-1].After >= asker.Iter || slices.Contains(s.Swept, asker.Draft) {
		return false
	}
	return asker.Sweep != 0 || asker.Status == study.Keep || asker.Status == study.Discard && asker.Primary != nil && !study.SaysNothing(asker)
}

// pointsOf returns the rows of a sweep, and whether it has room for another point.
func (s Situation) pointsOf(asker study.Row) (points []study.Row, room bool) {
	since, open := s.State.Rows[asker.Iter-1:], 0
	points = study.LastRows(since, len(since), func(row *study.Row) bool { return row.Sweep == asker.Draft && row.Reason != study.ReasonEnvironment })
	for _, e := range s.State.Open {
		if e.Sweep == asker.Draft {
			open++
		}
	}
	// More points at once would be chosen with nothing learnt.
	return points, len(points)+open < s.sweepLength(len(asker.Tune)) && open < 2+len(asker.Tune)
}

// sweepOf returns the sweep that a row asked for, unless that is over or must wait.
func (s Situation) sweepOf(asker study.Row) *Sweeping {
	points, room := s.pointsOf(asker)
	if !room {
		return nil
	}
	// A point that carries an edit loses its params if it is moved on top of a later keep.
	start := study.LastRows(s.State.Segment(), 1, func(row *study.Row) bool {
		return row.Status == study.Keep && (row.Sweep != asker.Draft || row.Params == nil || row.Reason == study.ReasonBaseline)
	})[0]
	sweep := &Sweeping{Asker: asker}
	switch from, found := s.row(asker.From); {
	case asker.Sweep == 0 && asker.Status != study.Keep:
		start, sweep.From = asker, &asker
	case asker.Sweep != 0 && found && from.Iter < asker.Iter && start.Iter < asker.Iter:
		start, sweep.From = from, &from
	}
	sweep.Origin, sweep.History = start, Start(s.State.Rows[:asker.Iter-1], start, asker.Tune)
	misses, older := 0, s.replacedBy(start)
	for _, point := range points {
		if point.Reason == study.ReasonNoChange && point.Params == nil {
			return nil // the tuner could not follow the ranges
		}
		if point.Params == nil {
			continue
		}
		if misses++; point.Status == study.Keep {
			misses = 0
		}
		if point.Iter < start.Iter || older[point.Parent] {
			continue
		}
		switch {
		case point.Status == study.Keep:
			sweep.From = nil
		case sweep.From != nil && isSound(point) && (sweep.From.Reason == "limit" || s.direction().Gain(valueOf(*sweep.From), valueOf(point)) > 0):
			sweep.From, misses = new(point), 0
			point.Status = study.Keep
		}
		sweep.History = append(sweep.History, point)
	}
	if s.Config.SweepExperiments == 0 && misses >= 4+2*len(asker.Tune) {
		return nil
	}
	return sweep
}

// replacedBy has the commits of the last bests before a keep. In a slot, a run on top of
// one of them may end after it.
func (s Situation) replacedBy(keep study.Row) map[string]bool {
	older := map[string]bool{}
	if keep.Status == study.Keep && s.Config.HasSlots() {
		for _, row := range study.LastRows(s.State.Rows[:keep.Iter-1], s.Config.Parallel, func(row *study.Row) bool { return row.Status == study.Keep }) {
			older[row.Commit] = row.Commit != keep.Commit
		}
	}
	return older
}

// Start is the history of a sweep that begins at a row's code. It has the points that
// sweeps of the same constants have lately tried there, so that none is drafted again.
func Start(rows []study.Row, origin study.Row, ranges []notes.Range) []study.Row {
	start := origin
	start.Status, start.Params = study.Keep, nil
	history := []study.Row{start}
	if origin.Status != study.Keep || origin.Iter > len(rows) {
		return history
	}
	same := map[int]bool{}
	for _, row := range rows[max(0, len(rows)-bandit.Memory):] {
		if row.Status == study.Keep && row.Iter > origin.Iter {
			break
		}
		same[row.Draft] = slices.Equal(names(row.Tune), names(ranges))
		if same[row.Sweep] && row.Iter > origin.Iter && row.From == 0 && row.Params != nil && !study.SaysNothing(row) {
			history = append(history, row)
		}
	}
	return history
}

func names(ranges []notes.Range) (names []string) {
	for _, r := range ranges {
		names = append(names, r.Name)
	}
	slices.Sort(names)
	return names
}

// askers are the rows whose sweeps may go on. That is the proposer's last draft. With slots,
// where other drafts go on beside a sweep, it is all that asked lately, oldest first.
func (s Situation) askers() []study.Row {
	rows := s.State.Segment()[1:]
	if !s.allows(Sweep) {
		return nil
	}
	if s.Config.HasSlots() {
		rows = rows[max(0, len(rows)-bandit.Memory-2*s.Config.Parallel):]
		return study.LastRows(rows, len(rows), func(row *study.Row) bool { return len(row.Tune) > 0 && row.Reason != study.ReasonEnvironment })
	}
	// Close calls get their verdicts late, so the last draft need not be the last row.
	const overtaken = 8
	drafts := study.LastRows(rows, overtaken, func(row *study.Row) bool { return row.Strategy != Sweep })
	if len(drafts) == 0 {
		return nil
	}
	slices.Reverse(drafts) // of a draft's rows, an earlier one was the environment's fault
	last := slices.MaxFunc(drafts, func(a, b study.Row) int { return a.Draft - b.Draft })
	if slices.ContainsFunc(s.State.Open, func(e *study.Experiment) bool { return e.Draft > last.Draft && e.Sweep != last.Draft }) {
		return nil
	}
	return []study.Row{last}
}

// sweepLength leaves most of a small budget to the proposer, unless the owner chose.
func (s Situation) sweepLength(constants int) int {
	most := min(10*constants, 40)
	if budget := s.Config.MaxExperiments; budget != study.Unlimited {
		most = min(most, max(4, budget/3))
	}
	return cmp.Or(s.Config.SweepExperiments, most)
}
