package metrics

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// mostDoubt is the largest chance of no gain with which a candidate is kept.
	mostDoubt = 0.05
	// sure is the edge of a 95% interval, beyond which something is shown.
	sure = 0.975
	// maxRuns is the most runs that a candidate gets.
	maxRuns = 16
	// freeLines is how many lines a change may add before they cost anything.
	freeLines = 10
)

const (
	better      = "better"
	worse       = "worse"
	simpler     = "simpler"
	withinNoise = "within_noise"
)

// Assessment is where a candidate stands.
type Assessment struct {
	// Verdict is the decision if there are no more runs.
	Verdict
	// Worth is what one more run is expected to win, counted in fresh drafts.
	// It is 0 when the verdict is final.
	Worth float64
	// RunBest says that the next run should be of the best.
	RunBest bool
}

// Assess weighs a candidate. lines is the net number of lines of code that it
// adds, and 0 for prose.
func (j *Judge) Assess(id, lines int) Assessment {
	t, rival := j.trials[id], j.trials[j.RivalOf(id)]
	if t == nil || rival == nil || len(j.gauges[j.names[0]].sharedKinds(rival.series, t.series)) == 0 {
		return Assessment{Verdict: Verdict{Reason: withinNoise}, Worth: math.Inf(1), RunBest: j.Runs(id) > 0}
	}
	h := hearing{Judge: j, trial: t, rival: rival, on: map[string]comparison{}}
	effects := map[string]Effect{}
	for name, g := range j.gauges {
		h.on[name] = g.compare(rival.series, t.series)
		effects[name] = h.on[name].effect()
	}
	if j.rule.Simplicity && !j.rule.Greedy {
		h.lines = lines
	}
	a := Assessment{Verdict: Verdict{Reason: "limit", Detail: t.breach}}
	if t.breach == "" {
		a = h.decide()
	}
	// The last run of a candidate may still be answered by one of the best.
	if a.Effects, a.Hardware = effects, j.hardware[h.on[j.names[0]].kind]; len(h.on[j.names[0]].runs) >= maxRuns && (!a.RunBest || j.bestRan > t.last) {
		a.Worth = 0
	}
	return a
}

// hearing is one assessment's evidence.
type hearing struct {
	*Judge
	trial, rival *trial
	on           map[string]comparison
	lines        int
}

// decide looks for a ground to keep, then for a metric that objects.
func (h hearing) decide() Assessment {
	lead := h.names[0]
	a := h.gain(lead)
	if h.rule.Mode == Pareto {
		for _, name := range h.names[1:] {
			if other := h.gain(name); !a.Keep && (other.Keep || other.Worth > a.Worth) {
				a, lead = other, name
			}
		}
	}
	if !a.Keep && h.lines < 0 {
		if simple := h.noWorse(lead, h.tolerance(lead)); simple.Keep {
			a = Assessment{Verdict: Verdict{Keep: true, Reason: simpler}}
		} else if simple.Worth > a.Worth {
			a.Worth, a.RunBest = simple.Worth, simple.RunBest
		}
	}
	if a.Keep || a.Worth > 0 {
		a = h.objections(a, lead)
	}
	if a.Keep {
		a = h.confirmed(a, lead)
	}
	if a.Keep && lead == h.rule.Primary.Name {
		a = h.paired(a)
	} else if a.Keep && a.Reason == better {
		a.Detail = h.gains(lead)
	}
	return a
}

// gains names the quantity that has won a keep, and the other metrics that are shown to
// gain. A row's own change is that of the primary metric, which may be none.
func (h hearing) gains(lead string) string {
	parts := []string{h.movement(lead)}
	for _, name := range h.names[1:] {
		if c := h.on[name]; name != lead && c.direction.Gain(c.base, c.value) > c.rounding() && c.within(0) >= sure {
			parts = append(parts, h.movement(name))
		}
	}
	return strings.Join(parts, ", ")
}

func (h hearing) movement(name string) string {
	return fmt.Sprintf("%s goes from %.6g to %.6g", name, h.on[name].base, h.on[name].value)
}

// gain asks whether the candidate is better on one quantity.
func (h hearing) gain(name string) Assessment {
	c := h.on[name]
	threshold := 0.0
	if name == h.names[0] || h.rule.Threshold.Relative {
		threshold = h.rule.Threshold.Of(c.base)
	}
	least := threshold
	if h.lines > freeLines {
		least = max(least, float64(h.lines)*h.rule.LineCost.Of(c.base))
	}
	var a Assessment
	if c.belief == nil {
		a.Keep = c.direction.Gain(c.base, c.value) > c.rounding() && c.within(-least) == 1
	} else {
		p := c.prior()
		o := p.outlook(c.belief, -c.loss(c.base, -least))
		// The more runs are delayed, the less the model of the noise is trusted.
		doubt := mostDoubt * (1 - c.noise.slow) * (1 - c.noise.slow)
		if h.rule.Mode == Pareto { // each metric is another chance to be fooled
			doubt /= float64(len(h.names))
		}
		a.Keep = o.chance >= 1-doubt && c.standsOut()
		a.Worth, a.RunBest = p.worth(o, c.noise), c.belief.bestIsLessKnown()
	}
	if a.Keep {
		return Assessment{Verdict: Verdict{Keep: true, Reason: better}}
	}
	a.Reason, a.Detail = h.shortfall(c, threshold, least)
	// A bad run earns a second chance only where delays have been seen.
	const rareDelays = 0.02
	if a.Reason == worse && c.noise.slow < rareDelays {
		a.Worth = 0
	}
	return a
}

// shortfall says why a candidate is not better.
func (h hearing) shortfall(c comparison, threshold, least float64) (reason, detail string) {
	switch noLoss := c.within(0); {
	case noLoss < 1-sure:
		return worse, ""
	case c.belief == nil && math.Abs(c.value-c.base) <= c.rounding():
		return "equal", ""
	case noLoss < sure || least == 0 || c.within(-least) > 0.5:
		return withinNoise, ""
	case c.within(-threshold) <= 0.5:
		return "below_threshold", ""
	}
	return "complexity", fmt.Sprintf("%d more lines need a gain of %.3g", h.lines, least)
}

// tolerance is what may still be lost on a quantity by changes kept as no worse.
func (h hearing) tolerance(name string) float64 {
	c := h.on[name]
	allowed := 0.0
	switch given := h.rule.Tolerance; {
	case given != nil && (given.Relative || name == h.names[0]):
		allowed = given.Of(c.base)
	case c.belief != nil:
		allowed = min(math.Abs(c.change(c.base, math.Sqrt(c.noise.variance()))), 0.02*math.Abs(c.base))
	}
	return max(0, allowed-c.debt)
}

// noWorse asks whether the candidate is shown to lose at most that amount.
func (h hearing) noWorse(name string, amount float64) Assessment {
	c := h.on[name]
	chance := c.within(amount)
	a := Assessment{Verdict: Verdict{Keep: chance >= sure}}
	if c.belief == nil || a.Keep || chance < 0.2 {
		return a
	}
	// More runs are no use if even the most could not narrow the interval enough.
	if reach := 2 * c.noise.jitter * math.Sqrt(2.0/maxRuns); c.loss(c.base, amount)-c.belief.quantile(0.25) > reach {
		a.Worth, a.RunBest = chance, c.belief.bestIsLessKnown()
	}
	return a
}

// objections lets the other metrics stop a keep, or ask for more runs first.
func (h hearing) objections(a Assessment, lead string) Assessment {
	for _, name := range h.names {
		if name == lead || h.rule.Mode == Weighted {
			continue
		}
		c, allowed := h.on[name], h.rule.SecondaryTolerance.Of(h.on[name].base)
		if h.rule.Mode == Pareto {
			allowed = 0
			if c.belief != nil {
				// No loss at all can never be shown, only none beyond the noise.
				allowed = max(h.tolerance(name), math.Abs(c.change(c.base, 1.5*c.noise.jitter)))
			}
		}
		objection := Verdict{Reason: "tradeoff", Detail: h.movement(name)}
		switch chance := c.within(allowed); {
		case chance < 1-sure, h.rule.Mode == Pareto && c.within(0) < 1-sure:
			if !a.Keep {
				return Assessment{Verdict: a.Verdict}
			}
			return Assessment{Verdict: objection}
		case a.Keep && chance < 0.9:
			objection.Reason = withinNoise
			a = Assessment{Verdict: objection, Worth: 1, RunBest: c.belief.bestIsLessKnown()}
		}
	}
	return a
}

// confirmed holds back a keep on a noisy quantity until the candidate has run
// twice, and the best has run since it first did, or beside it.
func (h hearing) confirmed(a Assessment, lead string) Assessment {
	const beside = 0.25 // of a run's length
	c, byTime := h.on[lead], func(x, y point) int { return cmp.Compare(x.at, y.at) }
	runBest := slices.MaxFunc(c.rivals, byTime).at < slices.MinFunc(c.runs, byTime).at-beside
	if c.belief == nil || !runBest && len(c.runs) >= 2 {
		return a
	}
	return Assessment{Verdict: Verdict{Reason: withinNoise}, Worth: math.Inf(1), RunBest: runBest}
}
