package metrics

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Best stands for the current best wherever a [Judge] takes a candidate's id.
const Best = 0

// ScoreName is the name under which a verdict gives the weighted mode's effect.
const ScoreName = "weighted_score"

// Effect is a candidate's difference from the best in a metric's own unit, with
// its 95% interval. Base is the best's value at the time.
type Effect struct {
	Base   float64 `json:"base"`
	Change float64 `json:"change"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// Verdict is the decision on a candidate.
type Verdict struct {
	Keep bool
	// Reason is better or simpler for a keep. Otherwise it is worse, equal,
	// within_noise, below_threshold, complexity, tradeoff or limit.
	Reason, Detail string
	// Effects has each metric that the mode looks at.
	Effects map[string]Effect
	// Hardware is the kind on which their bases were measured.
	Hardware string
}

// Judge gathers the runs of one baseline's study and decides on its candidates.
// It keeps a bounded number of runs. Replaying Observe, Forget and Close
// rebuilds it after a restart. It is not safe for concurrent use.
type Judge struct {
	rule Rule
	// names are the gauges' keys. The first is the one to improve.
	names  []string
	gauges map[string]*gauge
	// baseline is what the weighted score is relative to.
	baseline Values

	// trials has the best, the candidates, and under negative ids the earlier bests that
	// a candidate is pinned to.
	trials        map[int]*trial
	series, keeps int
	// hardware names the kinds.
	hardware []string
	// runs counts all runs, and bestRan is that count at the best's last.
	runs, bestRan int
	at            float64
}

// trial is the runs of one commit.
type trial struct {
	series, runs int
	// last is the place of its latest run among all.
	last int
	// rival is the lasting id of the best that it is pinned to, or 0.
	rival  int
	breach string
	cases  tallies
}

// NewJudge returns a judge that has seen no run. baseline need only be given for
// the weighted mode and for limits of the baseline.
func NewJudge(rule Rule, baseline Values) *Judge {
	j := &Judge{rule: rule, baseline: maps.Clone(baseline), gauges: map[string]*gauge{}, trials: map[int]*trial{}}
	if rule.Mode == Weighted {
		j.names, j.gauges[ScoreName] = []string{ScoreName}, newGauge(Higher)
		j.gauges[ScoreName].linear = true
	}
	for _, metric := range rule.judged() {
		j.names, j.gauges[metric.Name] = append(j.names, metric.Name), newGauge(metric.Direction)
	}
	return j
}

// Run is what a [Judge] is told of one run of the harness.
type Run struct {
	Values Values
	// Hardware names the kind of machine, if there are several. Runs are compared only within a kind.
	Hardware string
	// Gap is the time from the end of the last run to the start of this one, in units of
	// one run's length, and down to -1 for runs that overlap.
	Gap float64
}

// Observe takes in a run of a candidate or of the [Best]. A run that lacks a required
// metric is ignored.
func (j *Judge) Observe(id int, run Run) {
	values, hardware, gap := run.Values, run.Hardware, run.Gap
	for _, name := range j.rule.Required() {
		if value, ok := values[name]; !ok || math.IsNaN(value) {
			return
		}
	}
	if !slices.Contains(j.hardware, hardware) {
		j.hardware = append(j.hardware, hardware)
	}
	t := j.trial(id)
	if j.rule.Greedy && j.HasRunOn(hardware, id) {
		return
	}
	// The level strays only so far, however long the pause.
	const longestGap, instant = 50, 1e-6
	if j.at++; !math.IsNaN(gap) {
		j.at += max(instant-1, min(gap, longestGap))
	}
	j.runs++
	t.runs, t.last = t.runs+1, j.runs
	if id == Best {
		j.bestRan = j.runs
	}
	if t.breach == "" {
		t.breach = j.rule.Breach(j.baseline, values)
	}
	for name, g := range j.gauges {
		value := values[name]
		if name == ScoreName && j.rule.Mode == Weighted {
			value = j.rule.Score(j.baseline, values)
		}
		g.observe(point{setting{t.series, slices.Index(j.hardware, hardware)}, j.at, bounded(value)})
	}
}

func (j *Judge) trial(id int) *trial {
	if j.trials[id] == nil {
		j.series++
		j.trials[id] = &trial{series: j.series}
	}
	return j.trials[id]
}

// HasRunOn reports whether a recent run of a candidate, or of the [Best], was on that hardware.
func (j *Judge) HasRunOn(hardware string, id int) bool {
	t := j.trials[id]
	return t != nil && len(ofKind(j.gauges[j.names[0]].recent(t.series), slices.Index(j.hardware, hardware))) > 0
}

// Runs is how many runs a candidate, or the [Best], has had.
func (j *Judge) Runs(id int) int {
	if t := j.trials[id]; t != nil {
		return t.runs
	}
	return 0
}

// Forget drops a candidate that changed or that ended without a verdict. Its
// repeats still count towards the noise.
func (j *Judge) Forget(id int) {
	if t := j.trials[id]; t != nil {
		for _, g := range j.gauges {
			delete(g.live, t.series)
		}
		delete(j.trials, id)
		j.release(t.rival)
	}
}

// Close records a verdict. A keep becomes the [Best], and every other candidate that
// is not pinned is forgotten, since it must be measured on top of that.
func (j *Judge) Close(id int, verdict Verdict) {
	for name, g := range j.gauges {
		effect, measured := verdict.Effects[name]
		if !measured {
			continue
		}
		gains := []float64{g.direction.Gain(0, effect.Low), g.direction.Gain(0, effect.High)}
		least, most := slices.Min(gains), slices.Max(gains)
		g.past = g.past.with(outcome{effect, least > 0 && verdict.Reason != withinNoise, most < 0})
		if verdict.Keep {
			g.debt = bounded(max(0, g.debt-least))
		}
	}
	kept := j.trials[id]
	if !verdict.Keep {
		j.Forget(id)
		return
	}
	delete(j.trials, id)
	retired := j.lasting()
	if j.keeps++; j.trials[Best] != nil {
		j.trials[retired] = j.trials[Best]
		delete(j.trials, Best)
	}
	for other, t := range j.trials {
		if other > 0 && t.rival == 0 {
			j.Forget(other)
		}
	}
	if j.release(retired); kept != nil {
		kept.rival, j.trials[Best] = 0, kept
	}
}

// Exact reports whether no repeat of a judged metric has differed.
func (j *Judge) Exact() bool {
	for _, g := range j.gauges {
		if g.varies {
			return false
		}
	}
	return true
}

// NeedsBest reports whether the best must run before any candidate is judged:
// to learn the noise, to follow the level, or to see that an exact metric is
// still exact.
func (j *Judge) NeedsBest() bool {
	const exactRepeats, noisyRepeats, stale, firstRecheck, rarestRecheck = 2, 4, 16, 25, 100
	repeated := j.gauges[j.names[0]].repeated
	switch {
	case j.Runs(Best) == 0:
		return true
	case j.rule.Greedy:
		return false
	case j.Exact():
		return repeated < exactRepeats || j.runs-j.bestRan >= min(max(firstRecheck, j.bestRan), rarestRecheck)
	}
	return repeated < noisyRepeats || j.runs-j.bestRan >= stale
}

// Noise describes how repeats of the quantity to improve differ, in its unit.
// It is zero for an exact one.
type Noise struct {
	// Spread is the standard deviation of one run.
	Spread float64 `json:"spread"`
	// Smallest is about the smallest gain that the rule can show.
	Smallest float64 `json:"smallest_gain"`
	// Share is the spread as a share of the best's value, unless that is zero.
	Share float64 `json:"share"`
}

// Noise returns what has been learnt so far.
func (j *Judge) Noise() Noise {
	g := j.gauges[j.names[0]]
	if g.learn(); !g.varies || j.Runs(Best) == 0 {
		return Noise{}
	}
	base, n := median(g.recent(j.trials[Best].series)), g.noise
	// Three standard errors, with the most runs that a candidate gets.
	standardError := math.Sqrt(2 * (n.jitter*n.jitter + n.drift*n.drift) / (1 - n.slow) / maxRuns)
	spread := math.Abs(g.change(base, math.Sqrt(n.variance())))
	return Noise{spread, math.Abs(g.change(base, -3*standardError)), bounded(spread / cmp.Or(math.Abs(base), 1))}
}
