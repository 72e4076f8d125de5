// Package schedule decides what a study does next: which commit runs, which
// candidate gets its verdict, and when a draft starts. It does no I/O and reads
// no clock, so the loop and the simulated night share it.
package schedule

import "autoresearch/metrics"

const (
	// maxUndecided is how many close calls may wait for spare time.
	maxUndecided = 3
	// freshWorth is the worth of a run on a draft that has had none.
	freshWorth = 1.0
	// leastWorth is the price of a run in time that would otherwise be idle.
	leastWorth = 0.05
	// thoroughWorth is the price of a run that nobody minds and no budget counts.
	thoroughWorth = 0.02
	// maxSpareBest bounds the runs of the best that one wait for a draft may fill.
	maxSpareBest = 2
	// quickRun is the seconds below which nobody minds a few more runs.
	quickRun = 10
)

// Schedule orders the work on one harness.
type Schedule struct {
	*metrics.Judge
	// Overlap lets a draft be written while the harness runs.
	Overlap bool
	// ByCount says that the budget counts experiments and not time, so that a
	// run never takes the place of a draft.
	ByCount bool
	// Paid says that runs cost money, so that none is free, however quick it is and
	// however idle the harness.
	Paid bool

	draftTime, runTime average
	bestInARow         int
}

// average follows the recent values of a duration.
type average struct{ value, count float64 }

func (a *average) add(value float64) {
	a.count = min(a.count+1, 10)
	a.value += (value - a.value) / a.count
}

// Drafted records how many seconds a draft took.
func (s *Schedule) Drafted(took float64) { s.draftTime.add(took) }

// Ran records a run that took that many seconds, and began idle seconds after
// the last one ended.
func (s *Schedule) Ran(id int, idle, took float64, values metrics.Values) {
	s.ranOn("", id, max(0, idle), took, values)
}

func (s *Schedule) ranOn(hardware string, id int, idle, took float64, values metrics.Values) {
	s.runTime.add(max(took, 1e-6))
	if s.bestInARow++; id != metrics.Best {
		s.bestInARow = 0
	}
	s.Observe(id, metrics.Run{Values: values, Hardware: hardware, Gap: idle / s.runTime.value})
}

// Calibrated reports whether the baseline has had enough runs. Three equal runs
// pass for an exact metric; a count can repeat by chance, so a harness that
// takes no time gives two more. Most false keeps come while the noise is still
// little known, so a noisy baseline gets up to 20 runs where they cost little.
func (s *Schedule) Calibrated(greedy bool) bool {
	const instant, exactRuns, noisyRuns, patience = 0.25, 5, 20, 60
	runs, took := s.Runs(metrics.Best), s.runTime.value
	switch {
	case s.NeedsBest():
		return false
	case greedy, s.Paid:
		return true
	case s.Exact():
		return took > instant || runs >= exactRuns
	}
	return took > instant && !s.free() || runs >= noisyRuns || float64(runs)*took >= patience
}

// Forecast is the seconds that an experiment is likely to take, given those of
// a draft until one has been timed.
func (s *Schedule) Forecast(draft float64) float64 {
	const noisyRuns = 3
	runs := s.runTime.value
	if !s.Exact() {
		runs *= noisyRuns
	}
	if s.draftTime.count > 0 {
		draft = s.draftTime.value
	}
	if s.Overlap {
		return max(draft, runs)
	}
	return draft + runs
}

// Candidate is an open experiment that is ready to run on top of the best.
type Candidate struct {
	ID int
	// Lines is the net number of lines of code that it adds.
	Lines int
	// Stale says that it is on top of an earlier best, and Checking that it is to be kept
	// if its checks pass. Only [Slots] takes such candidates.
	Stale, Checking bool
}

// Step is the next thing to do.
type Step struct {
	// Run asks for a run of ID, which may be [metrics.Best].
	Run bool
	ID  int
	// Slot is where [Slots] wants the run. A stale candidate is first rebased, and forgotten.
	Slot int
	// Verdict ends the experiment ID. With neither, there is nothing to do.
	Verdict *metrics.Verdict
}

// WantsDraft reports whether a draft should start, given the open candidates
// and the one that is running, if any. Only one waits unmeasured, because it
// knows nothing of the verdicts that come after it was written. Where drafts are
// slow, those that will have run before the next is written do not hold it up.
func (s *Schedule) WantsDraft(open []Candidate, running int) bool {
	if !s.Overlap {
		return len(open) == 0
	}
	waiting := 0
	for _, c := range open {
		if s.Runs(c.ID) == 0 && c.ID != running {
			waiting++
		}
	}
	return waiting == 0 || s.spare() && float64(waiting+1) <= s.pace()
}

// Next chooses the step for an idle harness. open is oldest first, and drafting
// says whether a draft is being written.
func (s *Schedule) Next(open []Candidate, drafting bool) Step {
	if s.NeedsBest() && (len(open) > 0 || drafting) {
		return Step{Run: true, ID: metrics.Best}
	}
	var undecided []pending
	fresh := Step{}
	for _, c := range open {
		if s.Runs(c.ID) == 0 {
			if !fresh.Run {
				fresh = Step{Run: true, ID: c.ID}
			}
			continue
		}
		p := pending{c.ID, s.Assess(c.ID, c.Lines)}
		if p.Keep || p.Worth < s.price() {
			return p.settle()
		}
		undecided = append(undecided, p)
	}
	if len(undecided) == 0 {
		if !fresh.Run && drafting && s.spare() && !s.Exact() && s.bestInARow < maxSpareBest {
			return Step{Run: true, ID: metrics.Best}
		}
		return fresh
	}
	most, least := extremes(undecided)
	switch {
	case len(undecided) > maxUndecided:
		return least.settle()
	case fresh.Run && (most.Worth < freshWorth || s.spare()):
		return fresh
	case most.RunBest && s.bestInARow < maxSpareBest:
		return Step{Run: true, ID: metrics.Best}
	}
	return Step{Run: true, ID: most.id}
}

// pace is how many runs fit in the time of one draft.
func (s *Schedule) pace() float64 { return s.draftTime.value / s.runTime.value }

// spare reports whether the harness has time to spare while drafts are written.
func (s *Schedule) spare() bool { return !s.Paid && s.Overlap && s.pace() >= 2 }

// free reports whether a run is quick and costs nothing of the budget.
func (s *Schedule) free() bool { return !s.Paid && s.ByCount && s.runTime.value < quickRun }

// price is the worth below which a run would be better spent on new drafts.
func (s *Schedule) price() float64 {
	if s.free() {
		return thoroughWorth
	}
	if s.spare() {
		return leastWorth
	}
	// A draft takes its own time and some runs. The figures are the simulated night's.
	const dearest, runsPerDraft = 0.4, 3
	if s.Paid {
		return dearest
	}
	return min(dearest, max(leastWorth, 2*freshWorth/(runsPerDraft+s.pace())))
}

type pending struct {
	id int
	metrics.Assessment
}

func (p pending) settle() Step { return Step{ID: p.id, Verdict: &p.Verdict} }

func extremes(undecided []pending) (most, least pending) {
	most, least = undecided[0], undecided[0]
	for _, p := range undecided[1:] {
		if p.Worth > most.Worth {
			most = p
		}
		if p.Worth < least.Worth {
			least = p
		}
	}
	return most, least
}
