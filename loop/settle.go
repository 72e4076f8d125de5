package loop

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// conclude acts on the schedule's verdict. A keep must first pass the checks.
func (s *session) conclude(ctx context.Context, e *study.Experiment, verdict metrics.Verdict) error {
	switch {
	case e.Checks != nil && e.Checks.Fault != nil:
		verdict.Reason, verdict.Detail = e.Checks.Fault.Reason, e.Checks.Fault.Detail
		return s.settle(e, study.ChecksFailed, verdict)
	case !verdict.Keep:
		return s.settle(e, study.Discard, verdict)
	case s.config.Checks != "" && e.Checks == nil:
		s.latest = e.Draft
		return s.runChecks(ctx, e)
	}
	// In a slot, nothing was in the way of its files.
	if s.pool() != nil {
		if err := s.checkOut(e.Commit); err != nil {
			return s.rejectIfColliding(e, err)
		}
	}
	previous := s.journal.Best()
	if err := s.settle(e, study.Keep, verdict); err != nil {
		return err
	}
	s.checkpoint(previous)
	s.dropDoomedDraft()
	return nil
}

// reject ends an experiment that has no measurement to go by.
func (s *session) reject(e *study.Experiment, status Status, fault study.Fault) error {
	return s.settle(e, status, metrics.Verdict{Reason: fault.Reason, Detail: fault.Detail})
}

// settle journals an experiment's verdict. Only then does the branch stay on
// the candidate or go back to the best.
func (s *session) settle(e *study.Experiment, status Status, verdict metrics.Verdict) error {
	if err := s.guard(); err != nil {
		return err
	}
	row := s.row(e, status, verdict)
	if status == study.Keep && e.Draft != 0 {
		row.Flags = append(s.flags(e, row), s.finding(e).flags...)
	}
	delete(s.findings, e.Commit)
	if err := s.record(study.Event{Verdict: &row}); err != nil {
		return err
	}
	s.vouch(row)
	s.stalls = 0
	if err := s.settleArtifacts(row); err != nil {
		return err
	}
	if err := s.rest(); err != nil {
		return err
	}
	if s.OnRow != nil {
		s.OnRow(row)
	}
	return s.derived.Update(s.journal.State)
}

func (s *session) row(e *study.Experiment, status Status, verdict metrics.Verdict) Row {
	row := Row{
		Iter: len(s.journal.Rows) + 1, Commit: e.Commit, Secondary: metrics.Values{}, Status: status,
		Description: e.Description, Timestamp: time.Now().UTC().Truncate(time.Second),
		WallSeconds: math.Round(e.Seconds*1000) / 1000, Reason: verdict.Reason, Detail: verdict.Detail,
		Runs: len(e.Runs), Segment: s.segment(), Draft: e.Draft, Repairs: e.Repairs,
		Usage: s.journal.Spent(e.Draft), Params: e.Params, Lineage: e.Lineage,
		Fingerprint: s.finding(e).fingerprint,
	}
	var rival Row
	if e.Draft != 0 {
		rival = s.journal.Rows[cmp.Or(e.Against, s.journal.Best().Iter)-1]
		row.Parent = rival.Commit
	}
	if len(e.Runs) == 0 || e.Fault() != nil {
		return row
	}
	name, samples := s.config.Primary.Name, map[string][]float64{}
	if row.Hardware = verdict.Hardware; !slices.ContainsFunc(e.Runs, func(run study.Run) bool { return run.Hardware == row.Hardware }) {
		row.Hardware = e.Runs[0].Hardware
	}
	for _, run := range e.Runs {
		for metric, value := range run.Values {
			if run.Hardware == row.Hardware {
				samples[metric] = append(samples[metric], value)
			}
		}
	}
	for metric, values := range samples {
		row.Secondary[metric] = metrics.Median(values)
		if !slices.Contains(values, row.Secondary[metric]) {
			row.Secondary[metric] = study.Level(row.Secondary[metric])
		}
	}
	row.Primary, row.Samples = metrics.Values{name: row.Secondary[name]}, samples[name]
	delete(row.Secondary, name)
	if e.Draft != 0 && row.Hardware == rival.Hardware {
		row.Delta = study.Difference(row.Primary[name], rival.Primary[name])
	}
	if effect, ok := verdict.Effects[name]; ok {
		if effect = study.Tidy(effect); row.Hardware != rival.Hardware {
			row.Delta = study.Difference(row.Primary[name], effect.Base)
		}
		row.Against, row.Effect, row.Interval = &effect.Base, &effect.Change, &[2]float64{effect.Low, effect.High}
		row.OtherEffects = map[string]metrics.Effect{}
		for other, effect := range verdict.Effects {
			if row.OtherEffects[other] = study.Tidy(effect); other == metrics.ScoreName {
				row.OtherEffects[other] = study.TidyScore(effect)
			}
		}
		delete(row.OtherEffects, name)
	}
	return row
}

// trim bounds what a run adds to the journal: the configured metrics, and the
// first few others by name.
func (s *session) trim(values metrics.Values) metrics.Values {
	room := 24
	for _, name := range slices.Sorted(maps.Keys(values)) {
		configured := slices.Contains(s.config.Required(), name) ||
			slices.ContainsFunc(s.config.Secondary, func(m metrics.Metric) bool { return m.Name == name })
		if !configured {
			if room--; room < 0 {
				delete(values, name)
			}
		}
	}
	return values
}
