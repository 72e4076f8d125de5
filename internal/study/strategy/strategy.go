// Package strategy decides what the next draft is asked to try. It does no I/O and
// keeps no state: all follows from the rows, so a resumed study asks what an
// unbroken one would have.
package strategy

import (
	"cmp"
	"slices"

	"autoresearch/internal/bandit"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// The strategies. Own leaves the choice to the proposer, and is always allowed.
const (
	Own      = "own"
	Refine   = "refine"
	Backlog  = "backlog"
	Combine  = "combine"
	Simplify = "simplify"
	Radical  = "radical"
	Explore  = "explore"
	Sweep    = "sweep"
)

const (
	// opening is how many drafts go to the proposer's own first thoughts.
	opening = 4
	// stuck is how many misses in a row make a radical change an option. From twice
	// as many, one is due that often.
	stuck = 3
	// heeded is for how many experiments a message of the owner's is the only strategy.
	heeded = 3
	// mostUses is how often one row is refined or combined.
	mostUses = 2
	// mostCombined is how many near misses go into one draft.
	mostCombined = 3
)

// Situation is a study as it stands before a draft.
type Situation struct {
	Config study.Config
	State  *study.State
	// Draft is the number of the next one.
	Draft int
	// Ideas are those of the backlog.
	Ideas []string
	// Writing are the other drafts that have no candidate yet.
	Writing []Writing
	// Swept are the drafts whose sweeps have ended early.
	Swept []int
}

// Plan is what one draft is to do.
type Plan struct {
	Name string
	// On are the rows that it builds on.
	On []study.Row
	// From is the row whose code it starts from, unless that is the best's.
	From *study.Row
	// Step counts the drafts of an excursion from 1.
	Step int

	// The rest is set only where drafts are written at once. Idea is the one of the backlog
	// to carry out. Angle, from 1 to [Angles], narrows the task to a kind of change, and
	// Rivals counts the drafts under way with the same task and angle.
	Idea          string
	Angle, Rivals int
}

// Lineage is the plan as a row records it.
func (p Plan) Lineage() study.Lineage {
	lineage := study.Lineage{Strategy: p.Name}
	for _, row := range p.On {
		lineage.BuildsOn = append(lineage.BuildsOn, row.Iter)
	}
	if p.From != nil {
		lineage.From = p.From.Iter
	}
	return lineage
}

// Choose returns the plans that fit, the most promising first. [Own] is among them,
// so there is one that cannot fail.
func Choose(s Situation) []Plan {
	if s.Config.ParallelDrafts <= 1 {
		return s.rank()
	}
	s.Ideas = FreeIdeas(s.Ideas, s.Writing)
	return s.apart(s.rank())
}

// heeds reports whether a message of the owner's is still the only strategy. With slots,
// the first verdicts after it are of drafts that never heard it.
func (s Situation) heeds() bool {
	said := s.State.Messages
	return len(said) > 0 && (len(s.State.Rows)-said[len(said)-1].After < heeded ||
		s.Config.HasSlots() && s.Draft-len(s.Writing) <= s.State.Unheard+heeded)
}

func (s Situation) rank() []Plan {
	recent, own := s.recent(), Plan{Name: Own}
	switch {
	case s.heeds():
		return []Plan{own}
	case len(recent) < opening && len(s.Ideas) > 0 && s.allows(Backlog) && len(recent)%2 == 0:
		return []Plan{{Name: Backlog}, own}
	case len(recent) < opening && !s.declined(Own):
		return append(s.explore(), own)
	}
	options := s.options(recent)
	var arms []string
	for _, plan := range options {
		arms = append(arms, plan.Name)
	}
	ranked := bandit.Rank(arms, s.pulls(recent), uint64(s.Draft))
	overdue := s.misses(recent) >= 2*stuck && !slices.ContainsFunc(recent[len(recent)-2*stuck:], is(Radical))
	place := func(plan Plan) int {
		switch {
		case s.declined(plan.Name):
			return len(ranked)
		case plan.Name == Radical && overdue:
			return -1
		}
		return slices.Index(ranked, plan.Name)
	}
	slices.SortFunc(options, func(a, b Plan) int { return place(a) - place(b) })
	return append(s.explore(), options...)
}

// pulls values each keep by its gain beside the mean, or a run of tiny ones would
// keep the study timid.
func (s Situation) pulls(recent []study.Row) []bandit.Pull {
	const least = 0.15
	var total, gains float64
	for _, row := range recent {
		if gain := row.Gain(s.direction()); row.Status == study.Keep && gain > 0 {
			total, gains = total+gain, gains+1
		}
	}
	var pulls []bandit.Pull
	for _, row := range recent {
		reward := study.Reward(row, s.direction())
		if gain := row.Gain(s.direction()); reward == 1 && gain > 0 {
			reward = min(1, max(least, gain/(total/gains)))
		}
		if row.Iter != 0 {
			pulls = append(pulls, bandit.Pull{Arm: row.Strategy, Reward: reward})
		}
	}
	return pulls
}

// options lists the plans that are allowed and have something to work on.
func (s Situation) options(recent []study.Row) []Plan {
	misses := s.misses(recent)
	options := []Plan{{Name: Own}}
	offer := func(name string, fits bool, on ...study.Row) {
		if fits && s.allows(name) {
			options = append(options, Plan{Name: name, On: on})
		}
	}
	keeps, near := s.refinable(recent), s.combinable(recent)
	offer(Refine, len(keeps) > 0, keeps[:min(1, len(keeps))]...)
	offer(Backlog, len(s.Ideas) > 0)
	offer(Combine, len(near) > 1, near...)
	offer(Simplify, s.Config.Simplicity && !s.Config.Greedy && s.State.Counts.Keep >= stuck && misses >= stuck)
	offer(Radical, misses >= stuck || s.declined(Own))
	return options
}

func (s Situation) allows(name string) bool { return slices.Contains(s.Config.Strategies, name) }

func (s Situation) direction() metrics.Direction { return s.Config.Primary.Direction }

func is(name string) func(study.Row) bool {
	return func(row study.Row) bool { return row.Strategy == name }
}

// declined reports whether the last draft had that strategy and no idea for it.
func (s Situation) declined(name string) bool {
	last := s.State.Rows[len(s.State.Rows)-1]
	return last.Reason == study.ReasonNoIdea && last.Strategy == name
}

// recent is the latest drafts of the segment, without the later points of sweeps that
// were not kept. Those that have no verdict yet come last, with no iteration.
func (s Situation) recent() []study.Row {
	return s.withOpen(study.LastRows(s.State.Segment()[1:], bandit.Memory, func(row *study.Row) bool {
		return row.Reason != study.ReasonEnvironment && (row.Strategy != Sweep || row.Status == study.Keep)
	}))
}

func (s Situation) withOpen(rows []study.Row) []study.Row {
	for _, e := range s.State.Open {
		rows = append(rows, study.Row{Draft: e.Draft, Lineage: e.Lineage})
	}
	for _, w := range s.Writing {
		rows = append(rows, study.Row{Draft: w.Draft, Lineage: w.Plan.Lineage()})
	}
	return rows
}

// misses counts the drafts with a verdict since the last keep.
func (s Situation) misses(recent []study.Row) (n int) {
	for _, row := range recent {
		if row.Iter > s.State.Best().Iter {
			n++
		}
	}
	return n
}

// uses counts the drafts of a strategy that built on each iteration.
func uses(rows []study.Row, name string) map[int]int {
	counts := map[int]int{}
	for _, row := range rows {
		if row.Strategy == name {
			for _, iter := range row.BuildsOn {
				counts[iter]++
			}
		}
	}
	return counts
}

// refinable ranks the last keeps by their gain and by how little they have been refined.
func (s Situation) refinable(recent []study.Row) []study.Row {
	const latest = 5
	used := uses(recent, Refine)
	keeps := slices.DeleteFunc(s.State.Standing(latest), func(row study.Row) bool {
		return row.Sweep != 0 || used[row.Iter] >= mostUses || row.Gain(s.direction()) <= 0 || len(recent) > 0 && row.Iter < recent[0].Iter
	})
	promise := func(row study.Row) float64 { return row.Gain(s.direction()) / float64(1+used[row.Iter]) }
	slices.SortStableFunc(keeps, func(a, b study.Row) int { return cmp.Compare(promise(b), promise(a)) })
	return keeps
}

// combinable picks the best near misses that only lacked size, unless they have been
// tried together.
func (s Situation) combinable(recent []study.Row) []study.Row {
	used := uses(recent, Combine)
	near := slices.DeleteFunc(NearMisses(recent, s.direction()), func(row study.Row) bool {
		return !study.LackedSize(row) || row.Strategy == Combine || row.From != 0 || used[row.Iter] >= mostUses ||
			slices.ContainsFunc(recent, func(other study.Row) bool { return other.Iter == 0 && slices.Contains(other.BuildsOn, row.Iter) })
	})
	fresh := slices.IndexFunc(near, func(row study.Row) bool { return used[row.Iter] == 0 })
	if fresh < 0 {
		return nil
	}
	if fresh >= mostCombined {
		near[mostCombined-1] = near[fresh]
	}
	near = near[:min(len(near), mostCombined)]
	slices.SortFunc(near, func(a, b study.Row) int { return a.Iter - b.Iter })
	return near
}

// NearMisses lists those among rows, the greatest gain first, but for the ones that a
// later keep has taken in.
func NearMisses(rows []study.Row, direction metrics.Direction) []study.Row {
	taken := map[int]bool{}
	for _, row := range rows {
		if row.Status == study.Keep {
			for _, iter := range row.BuildsOn {
				taken[iter] = true
			}
		}
	}
	near := study.LastRows(rows, len(rows), func(row *study.Row) bool {
		return row.Sweep == 0 && !taken[row.Iter] && study.IsNearMiss(*row, direction)
	})
	slices.SortStableFunc(near, func(a, b study.Row) int { return cmp.Compare(b.Gain(direction), a.Gain(direction)) })
	return near
}
