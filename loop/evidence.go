package loop

import (
	"maps"
	"time"

	"autoresearch/internal/schedule"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// evidence feeds the journal's events to the schedule. A resume replays them
// through the same function.
type evidence struct {
	schedule.Schedule
	// slots extends it. It follows every study, since any may have had slots, or get them.
	slots *schedule.Slots
	// taken has the slot of each job that holds one.
	taken map[string]int
	// onBest has the jobs that gave a run of the best, until they are released. held is the
	// seconds for which the latest of them had a worker, with their setup.
	onBest map[string]bool
	held   []float64
	rule   metrics.Rule
	// baseline has the runs towards a baseline, until it has its row.
	baseline []study.Run
	measured bool
	// shelved is the last segment's judge, while the next has no baseline.
	shelved *metrics.Judge
	lastRan time.Time
	// runCost is the dollars of one run of the baseline, and spent those since the last run.
	runCost, spent float64
}

// recall builds the evidence from the journal, under the present config.
func (s *session) recall() error {
	remote, _ := s.proposer.(Remote)
	_, paid := s.executor.(Evaluator)
	s.evidence = evidence{rule: s.config.Rule, Schedule: schedule.Schedule{
		Overlap: remote != nil && remote.IsRemote() || s.config.ParallelDrafts > 1,
		ByCount: s.config.MaxExperiments != study.Unlimited && s.config.MaxTime == 0,
		Paid:    paid,
	}}
	if s.config.Overlap != nil {
		s.evidence.Overlap = *s.config.Overlap
	}
	s.evidence.Overlap = s.evidence.Overlap || s.config.HasSlots()
	s.evidence.slots, s.evidence.taken = schedule.NewSlots(&s.evidence.Schedule, s.config.Rule, s.config.Parallel), map[string]int{}
	s.evidence.onBest = map[string]bool{}
	s.evidence.restart()
	return s.journal.Visit(s.evidence.learn)
}

func (v *evidence) restart() {
	v.Judge, v.baseline, v.measured = metrics.NewJudge(v.rule, nil), nil, false
	v.held = nil
	v.slots.Restart()
}

func (v *evidence) learn(event study.Event) {
	switch {
	case event.Start != nil:
		for _, row := range event.Start.Rows {
			v.verdict(row)
		}
	case event.Rebaseline != "":
		if v.measured {
			v.shelved = v.Judge
		}
		v.restart()
	case event.Reinstate != nil:
		v.Judge, v.baseline, v.measured = v.shelved, nil, true
		for _, draft := range event.Reinstate.Drafts {
			v.slots.Drop(draft)
		}
	case event.Candidate != nil && !event.Candidate.SameCode:
		if v.slots.Rebased(event.Candidate.Draft); event.Candidate.Took > 0 {
			v.Drafted(event.Candidate.Took)
		}
	case event.Job != nil:
		v.job(*event.Job)
	case event.Released != nil:
		v.release(*event.Released)
	case event.Spend != nil && event.Spend.Draft == metrics.Best:
		v.spent += event.Spend.CostUSD
	case event.Run != nil && event.Run.Fault == nil:
		run := *event.Run
		if run.Draft == metrics.Best && (!v.measured || v.runCost == 0) {
			v.runCost = v.spent
		}
		v.spent = 0
		if !v.measured {
			if v.baseline = append(v.baseline, run); len(v.baseline) == 1 {
				v.Judge = metrics.NewJudge(v.rule, run.Values)
			}
		}
		if idle := event.Time.Sub(v.lastRan).Seconds() - run.Seconds; run.Job == "" {
			v.Ran(run.Draft, idle, run.Seconds, run.Values)
		} else {
			v.onBest[run.Job] = run.Draft == metrics.Best
			v.slots.RanIn(v.taken[run.Job], run.Hardware, run.Draft, idle, run.Seconds, run.Values)
		}
		v.ObserveCases(run.Draft, run.Cases)
		v.lastRan = event.Time
	case event.Verdict != nil:
		v.verdict(*event.Verdict)
	}
}

func (v *evidence) job(job study.Job) {
	switch _, known := v.taken[job.ID]; {
	case job.Left:
		v.free(job.ID)
	case known:
	case job.Kind == "run" && !job.Aside:
		v.taken[job.ID] = job.Slot
		v.slots.Start(job.Slot, job.Draft)
	default:
		v.taken[job.ID] = job.Slot
		v.slots.Occupy(job.Slot)
	}
}

func (v *evidence) release(job study.Released) {
	const latest = 9
	if v.free(job.ID); v.onBest[job.ID] {
		v.held = append(v.held[max(0, len(v.held)+1-latest):], job.Seconds)
	}
	delete(v.onBest, job.ID)
}

func (v *evidence) free(id string) {
	if slot, taken := v.taken[id]; taken {
		v.slots.Free(slot)
		delete(v.taken, id)
	}
}

func (v *evidence) verdict(row Row) {
	if row.Reason == study.ReasonBaseline {
		// The weighted score is relative to the row, not to its first run.
		v.Judge = metrics.NewJudge(v.rule, row.Values())
		for _, run := range v.baseline {
			v.Observe(metrics.Best, metrics.Run{Values: run.Values, Hardware: run.Hardware})
			v.ObserveCases(metrics.Best, run.Cases)
		}
		v.baseline, v.measured = nil, true
		return
	}
	verdict := metrics.Verdict{Keep: row.Status == study.Keep, Reason: row.Reason, Effects: map[string]metrics.Effect{}}
	maps.Copy(verdict.Effects, row.OtherEffects)
	if effect, ok := row.Estimate(); ok {
		verdict.Effects[v.rule.Primary.Name] = effect
	}
	v.slots.Settle(row.Draft, verdict)
}
