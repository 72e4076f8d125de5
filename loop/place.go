package loop

import (
	"fmt"
	"slices"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// This file keeps the score of the places where jobs run.

// mostStrikes is how many runs in a row may fail in one place and pass elsewhere.
const mostStrikes = 3

// A place is a cluster's node, or a slot of this machine.
type place struct {
	node string
	slot int
}

func (p place) String() string {
	if p.node != "" {
		return "the node " + p.node
	}
	return fmt.Sprint("slot ", p.slot)
}

func (s *session) siteOf(o outcome) place { return s.placeAt(s.line(o.Place), o.slot) }

func (s *session) placeAt(node string, slot int) place {
	if s.config.IsOnCluster() {
		return place{node: node}
	}
	return place{slot: slot}
}

// doubtsPlace reports whether a failure is to be tried once more, elsewhere, since it
// may be the machine's. It also keeps the score of each place.
func (s *session) doubtsPlace(f *flight, o outcome) bool {
	here := s.siteOf(o)
	if s.slots.strikes == nil {
		s.slots.strikes = map[place]int{}
	}
	strikes, known := s.slots.strikes[here]
	if !o.failed() {
		if strikes < mostStrikes {
			s.slots.strikes[here] = 0
		}
		// If the environment may have been to blame, a run under way there will tell.
		if f.failedAt != nil && *f.failedAt != here && !s.isRetired(here) && (f.doubted == 0 || !s.isAtWork(*f.failedAt)) {
			s.strike(*f.failedAt)
		}
		return false
	}
	// Checks that are run twice would pass twice as often by luck.
	trusted := s.kindOf(f.task) != "run" && known && strikes == 0 && !o.InSetup && !noSpace.MatchString(o.output)
	if trusted || f.failedAt != nil || f.exactly || s.outage.open() || s.journal.Unmeasured != "" {
		return false
	}
	// A failure of the best gives up every other run.
	ofBest := f.draft == metrics.Best && !s.isAside(f.task)
	if !s.doubtsEnvironment(f, o) && o.TimedOut && !ofBest {
		return false
	}
	// With another seed, code that fails on some would pass for a fault of the place.
	f.failedAt, f.slot, f.seed = &here, nil, &o.seed
	return true
}

func (s *session) isAtWork(p place) bool {
	return slices.ContainsFunc(s.journal.Jobs, func(job study.Job) bool {
		return !job.Over && !job.Started.IsZero() && s.placeAt(job.Place, job.Slot) == p
	})
}

func (s *session) strike(bad place) {
	if s.slots.strikes[bad]++; s.slots.strikes[bad] != mostStrikes {
		return
	}
	if !s.config.IsOnCluster() {
		s.evidence.slots.Retire(bad.slot)
	}
	s.notice("Warning: %d runs in a row failed on %s and passed elsewhere, so it gets no more until the next start.", mostStrikes, bad)
}

func (s *session) isRetired(p place) bool { return s.slots.strikes[p] >= mostStrikes }

// placesToAvoid leaves a cluster at least one node that is known to work.
func (s *session) placesToAvoid(f *flight) (nodes []string) {
	sound := false
	for p := range s.slots.strikes {
		sound = sound || !s.isRetired(p) && (f.failedAt == nil || p != *f.failedAt)
		if s.isRetired(p) && p.node != "" {
			nodes = append(nodes, p.node)
		}
	}
	if f.failedAt != nil && f.failedAt.node != "" {
		nodes = append(nodes, f.failedAt.node)
	}
	if !sound {
		return nil
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// suits reports whether a flight may have a free slot.
func (s *session) suits(f *flight, slot int) bool {
	switch {
	case f.slot != nil && !s.isRetired(place{slot: *f.slot}):
		return slot == *f.slot
	case s.config.IsOnCluster():
		return true
	}
	fits := func(slot int) bool {
		here := place{slot: slot}
		return !s.isRetired(here) && (f.failedAt == nil || *f.failedAt != here) &&
			(f.hardware == nil || *f.hardware == "" || s.evidence.slots.MayHave(slot, *f.hardware))
	}
	for other := range s.config.Parallel {
		if fits(other) {
			return fits(slot)
		}
	}
	return true
}
