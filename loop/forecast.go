package loop

import (
	"cmp"
	"fmt"
	"math"

	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// hopeless is the smallest provable gain, as a share, beyond which most real
// gains would go unseen.
const hopeless = 0.10

// forecast says, before the first experiment, what the study can show and how
// far it will get.
func (s *session) forecast(row Row) {
	noise := s.evidence.Noise()
	level, _ := row.Value()
	baseline := study.FormatValues(row.Primary)
	if s.config.Mode == metrics.Weighted {
		level, baseline = 1, baseline+", "+metrics.ScoreName+"=1"
	}
	name := "Baseline"
	if s.journal.Unmeasured == "" && s.journal.Best().Reason != study.ReasonBaseline {
		name = "The best"
	}
	switch {
	case s.config.Greedy:
		s.notice("%s: %s. With verdict: greedy, noise can pass for a gain.", name, baseline)
	case noise.Spread == 0:
		s.notice("%s: %s, the same in %d runs. The metric is taken as exact: any gain can be shown, in one run.", name, baseline, row.Runs)
	default:
		s.notice("%s: %s ± %s over %d runs. The smallest gain that can be shown is about %s.",
			name, baseline, study.FormatShare(noise.Spread, level), row.Runs, study.FormatShare(noise.Smallest, level))
	}
	if level != 0 && (noise.Smallest > hopeless*math.Abs(level) || noise.Spread > hopeless*math.Abs(level)) {
		help := "CPU time or an instruction count in place of wall time, a longer workload or more cases in each run, a warm-up, and a quiet machine"
		if s.evidence.Paid {
			help = "more cases, rule checks in place of a judge's ratings, and a stronger judge"
		}
		s.warn("this much noise hides most gains. What helps: %s.", help)
	}
	if breach := s.config.Breach(row.Values(), row.Values()); breach != "" {
		s.warn("the baseline breaks a limit (%s). Only a candidate that meets it can be kept.", breach)
	}
	s.notice("%s", s.expectation(row)+s.paceOfKeeps(row))
}

// paceOfKeeps is what more slots do not speed up: each winner is measured on top of the
// last, and checked, before the next can be.
func (s *session) paceOfKeeps(baseline Row) string {
	if s.config.Parallel == 1 {
		return ""
	}
	seconds := s.jobSeconds(baseline)
	if !s.evidence.Exact() {
		seconds *= 2
	}
	if checks := cmp.Or(s.journal.Baseline.Checks, s.validation.trial.Checks); checks != nil {
		seconds += checks.Seconds
	}
	return fmt.Sprintf(" Keeps come one at a time, and each can add about %s.", study.FormatSeconds(seconds))
}

func (s *session) expectation(baseline Row) string {
	const overhead = 0.1 // seconds, where the proposer has not been timed yet
	slots, job := float64(s.config.Parallel), s.jobSeconds(baseline)
	round := s.evidence.Forecast(overhead)
	round += job - baseline.SecondsPerRun() // a cluster's setup
	each := round / slots
	left, fit := math.Inf(1), math.Inf(1)
	if s.config.MaxExperiments != study.Unlimited {
		left = float64(max(0, s.config.MaxExperiments-s.journal.Counts.Total()))
	}
	if soft, _ := s.timeLeft(); soft != forever {
		fit = math.Floor(max(0, soft.Seconds()) / each)
	}
	unknown := "drafts are slow"
	if s.config.IsOnCluster() {
		unknown += " or jobs wait in the queue"
	}
	switch {
	case left == 0:
		return "The budget has no experiment left; --budget raises it."
	case fit < left:
		return fmt.Sprintf("Expect up to %s in the budget, fewer if %s.", study.Plural(int(fit), "experiment"), unknown)
	case math.IsInf(left, 1):
		rate := fmt.Sprintf("Expect up to %s experiments an hour, fewer if %s.", study.FormatRoughly(3600/each), unknown)
		if s.config.MaxCost > 0 {
			return rate
		}
		return "There is no budget. " + rate
	}
	what, seconds := study.Plural(int(left), "experiment"), math.Ceil(left/slots)*round
	if s.pool() != nil {
		what, seconds = what+" and the audit", seconds+math.Ceil(float64(s.auditRunsAfter(baseline))/slots)*job
	}
	return fmt.Sprintf("Expect %s to take about %s, more if %s.", what, study.FormatSeconds(seconds), unknown)
}
