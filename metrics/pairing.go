package metrics

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// tally is the running mean and sum of squares of one case.
type tally struct{ n, mean, squares float64 }

// tallies are one commit's cases, by id.
type tallies map[string]tally

func (all tallies) add(cases Values) {
	const farthest = 1e100 // so that squares stay in range
	for id, value := range cases {
		t, known := all[id]
		if !known && len(all) == maxCases {
			continue
		}
		value = max(-farthest, min(value, farthest))
		step := value - t.mean
		t.n++
		t.mean += step / t.n
		t.squares += step * (value - t.mean)
		all[id] = t
	}
}

// CaseChange is a case whose mean differs between two commits.
type CaseChange struct {
	ID     string  `json:"id"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// pairCases sets two commits' cases side by side. shown are the changes beyond a case's
// own noise, allowing for how many cases there are. z is the sum of all changes
// in standard deviations of a sum whose signs are tossed.
func pairCases(before, after tallies) (shown []CaseChange, z float64) {
	var sum, squares float64
	limits := map[float64]float64{}
	for _, id := range slices.Sorted(maps.Keys(after)) {
		a, b := before[id], after[id]
		change, freedom := b.mean-a.mean, a.n+b.n-2
		if a.n == 0 || math.Abs(change) <= 1e-12*math.Abs(a.mean) {
			continue
		}
		sum, squares = sum+change, squares+change*change
		margin := 0.0
		if freedom > 0 {
			if limits[freedom] == 0 {
				limits[freedom] = distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - mostDoubt/2/float64(len(after)))
			}
			margin = limits[freedom] * math.Sqrt((a.squares+b.squares)/freedom*(1/a.n+1/b.n))
		}
		if math.Abs(change) > margin {
			shown = append(shown, CaseChange{id, a.mean, b.mean})
		}
	}
	return shown, sum / math.Sqrt(max(squares, math.SmallestNonzeroFloat64))
}

// CompareCases lists, by id, the cases that differ between the runs of two
// commits by more than they do from run to run.
func CompareCases(before, after []Values) []CaseChange {
	sides := [2]tallies{{}, {}}
	for side, runs := range [2][]Values{before, after} {
		for _, cases := range runs {
			sides[side].add(cases)
		}
	}
	shown, _ := pairCases(sides[0], sides[1])
	return shown
}

// ObserveCases takes in the cases of the run that [Judge.Observe] was just given.
func (j *Judge) ObserveCases(id int, cases Values) {
	if t := j.trials[id]; t != nil && len(cases) > 0 {
		if t.cases == nil {
			t.cases = tallies{}
		}
		t.cases.add(cases)
	}
}

// paired lets the cases stop a keep on the primary metric. A gain that is bought
// with losses on other cases says little about cases not yet seen, unless it
// outweighs them beyond chance. And one case that flips now and then can pass for
// exact, so a keep that rests on so few must repeat itself.
func (h hearing) paired(keep Assessment) Assessment {
	const beyondChance, fewCases, repeats = 1.645, 3, 3
	if len(h.trial.cases) == 0 || h.rule.Greedy {
		return keep
	}
	shown, z := pairCases(h.rival.cases, h.trial.cases)
	gained, direction := 0, h.rule.Primary.Direction
	for _, c := range shown {
		if direction.Gain(c.Before, c.After) > 0 {
			gained++
		}
	}
	cases := fmt.Sprint(len(h.trial.cases), " cases")
	if len(h.trial.cases) == 1 {
		cases = "1 case"
	}
	keep.Detail = fmt.Sprintf("of %s, %d better and %d worse", cases, gained, len(shown)-gained)
	objects := gained < len(shown) && direction.Gain(0, z) < beyondChance
	switch again := h.trial.runs < repeats; {
	case objects && (!again || h.Exact()):
		return Assessment{Verdict: Verdict{Reason: "tradeoff", Detail: keep.Detail}}
	case again && (objects || gained < fewCases && keep.Reason == better):
		return Assessment{Verdict: Verdict{Reason: withinNoise}, Worth: math.Inf(1)}
	}
	return keep
}
