package review

import (
	"fmt"
	"math"
	"slices"

	"autoresearch/internal/study"
)

// Cost is what a finalize is expected to take. Clear results take less.
type Cost struct {
	// AblationRuns are those that --skip-ablation saves, and FinalRuns those that
	// measure the result.
	AblationRuns int `json:"ablation_runs"`
	FinalRuns    int `json:"final_runs"`
	HoldoutRuns  int `json:"holdout_runs"`
	// ChecksRuns is if every change is dropped.
	ChecksRuns    int     `json:"checks_runs"`
	SecondsPerRun float64 `json:"seconds_per_run"`
	DollarsPerRun float64 `json:"usd_per_run"`
	// DollarsLeft is of the study's cap, if it has one.
	DollarsLeft *float64 `json:"usd_left,omitempty"`
}

func (f *finalizer) cost() Cost {
	cost := Cost{SecondsPerRun: study.Level(secondsPerRun(f.state)), DollarsPerRun: study.Level(f.bench.lab.RunCost)}
	if left := f.bench.lab.DollarsLeft; !math.IsInf(left, 1) {
		cost.DollarsLeft = new(study.Level(max(0, left)))
	}
	tried := len(f.withReason(reasonUnmeasured))
	comparison, results, alone := 2*f.bench.pairs, 1, 0
	switch {
	case f.SkipAblation || tried == 0:
		tried = 0
	case f.bench.exact:
		cost.AblationRuns = tried + 2
	default:
		cost.AblationRuns = (tried + 1) * comparison
	}
	if f.bench.exact {
		comparison = min(comparison, 4)
	}
	if parts := len(slices.DeleteFunc(slices.Clone(f.common), func(common bool) bool { return common })); f.Split && parts > 1 {
		results, alone = parts+1, parts
	}
	cost.FinalRuns = alone + results*comparison
	if f.config.Holdout != "" {
		if audit := f.state.LastAudit(); audit != nil && audit.Holdout != nil && audit.Holdout.Pairs > 2 {
			comparison = 2 * f.bench.pairs // the holdout is noisy, whatever the harness is
		}
		cost.HoldoutRuns = results * comparison
	}
	if f.config.Checks != "" {
		cost.ChecksRuns = tried + results
	}
	return cost
}

// runsPerChange is the most that the ablation of one change takes.
func (b *bench) runsPerChange() int {
	if b.exact {
		return 1
	}
	return 2 * b.pairs
}

// secondsPerRun is between the baseline's and the best's, as a trial's is likely to be.
func secondsPerRun(state *study.State) float64 {
	const switching = 0.1 // to check a trial out and to guard it
	return switching + (state.Segment()[0].SecondsPerRun()+state.Best().SecondsPerRun())/2
}

// Of says what so many runs of the harness take, with those of the holdout as if they were alike.
func (c Cost) Of(runs int) string {
	text := "up to " + study.Plural(runs, "run")
	if c.HoldoutRuns > 0 {
		text += fmt.Sprintf(" and %d of the holdout", c.HoldoutRuns)
	}
	text += ", about " + study.FormatSeconds(float64(runs+c.HoldoutRuns)*c.SecondsPerRun)
	if c.DollarsPerRun > 0 {
		text += " and " + study.FormatDollars(c.dollars(runs))
	}
	return text
}

func (c Cost) dollars(runs int) float64 { return float64(runs+c.HoldoutRuns) * c.DollarsPerRun }

func (c Cost) String() string {
	runs := c.AblationRuns + c.FinalRuns
	text := "Cost: " + c.Of(runs)
	if c.ChecksRuns > 0 {
		text += ", and on top of that up to " + study.Plural(c.ChecksRuns, "run") + " of the checks"
	}
	if c.AblationRuns > 0 {
		text += fmt.Sprintf(". The ablation takes %d of the runs, and --skip-ablation saves them", c.AblationRuns)
	}
	if c.DollarsLeft != nil && *c.DollarsLeft < c.dollars(runs) {
		text += fmt.Sprintf(".\nOnly %s of the study's budget is left, and finalize stops there; raise budget_max_cost_usd in %s",
			study.FormatDollars(*c.DollarsLeft), study.DocumentFile)
	}
	return text + "."
}
