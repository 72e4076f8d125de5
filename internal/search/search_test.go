package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func sphere(x []float64) (sum float64) {
	for _, v := range x {
		sum += v * v
	}
	return sum
}

func ellipsoid(x []float64) (sum float64) {
	for i, v := range x {
		sum += math.Pow(1000, float64(i)/float64(len(x)-1)) * v * v
	}
	return sum
}

func rosenbrock(x []float64) (sum float64) {
	for i := range len(x) - 1 {
		a, b := x[i]/2+1, x[i+1]/2+1
		sum += 100*(b-a*a)*(b-a*a) + (1-a)*(1-a)
	}
	return sum
}

func ackley(x []float64) float64 {
	var waves float64
	for _, v := range x {
		waves += math.Cos(2 * math.Pi * v)
	}
	n := float64(len(x))
	return 20 + math.E - 20*math.Exp(-0.2*math.Sqrt(sphere(x)/n)) - math.Exp(waves/n)
}

// problem is a function with its minimum of 0 moved to a random place in the
// cube from -5 to 5.
type problem struct {
	name       string
	f          func([]float64) float64
	dimensions int
	noise      float64
}

type chooser func(space []Dimension, past Past, seed uint64) ([]float64, bool)

func atRandom(space []Dimension, _ Past, seed uint64) ([]float64, bool) {
	random := rand.New(rand.NewPCG(seed, 1))
	point := make([]float64, len(space))
	for i, d := range space {
		point[i] = d.at(random.Float64())
	}
	return point, true
}

// minimise keeps whatever measures better, until the runs or the space end.
func minimise(choose chooser, space []Dimension, start []float64, runs int, seed uint64, loss func([]float64) float64) ([]float64, []Trial) {
	best := Trial{Point: start, Loss: loss(start)}
	trials := []Trial{best}
	for run := range runs {
		point, ok := choose(space, Past{Best: best.Point, Trials: trials}, seed*1000+uint64(run))
		if !ok {
			break
		}
		trial := Trial{Point: point, Loss: loss(point)}
		if trial.Failed = math.IsNaN(trial.Loss); trial.Loss < best.Loss {
			best = trial
		}
		trials = append(trials, trial)
	}
	return best.Point, trials
}

// median is that of the true values reached, over seeds.
func (p problem) median(choose chooser, runs int, seeds uint64) float64 {
	var reached []float64
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 2))
		space := slices.Repeat([]Dimension{{Low: -5, High: 5}}, p.dimensions)
		start, optimum := make([]float64, p.dimensions), make([]float64, p.dimensions)
		for i := range start {
			start[i], optimum[i] = 10*random.Float64()-5, 6*random.Float64()-3
		}
		truth := func(x []float64) float64 {
			shifted := make([]float64, len(x))
			for i := range x {
				shifted[i] = x[i] - optimum[i]
			}
			return p.f(shifted)
		}
		best, _ := minimise(choose, space, start, runs, seed, func(x []float64) float64 {
			return truth(x) + p.noise*random.NormFloat64()
		})
		reached = append(reached, truth(best))
	}
	slices.Sort(reached)
	return reached[len(reached)/2]
}

func problems() []problem {
	return []problem{
		{"sphere", sphere, 2, 0},
		{"rosenbrock", rosenbrock, 4, 0},
		{"ackley", ackley, 5, 0},
		{"noisy_sphere", sphere, 6, 1},
		{"ellipsoid", ellipsoid, 8, 0},
		{"sphere", sphere, 12, 0},
	}
}

func TestBeatsRandomSearch(t *testing.T) {
	for _, p := range problems() {
		t.Run(p.name+strconv.Itoa(p.dimensions), func(t *testing.T) {
			t.Parallel()
			got, random := p.median(Next, 40, 3), p.median(atRandom, 40, 3)
			if got > 0.7*random {
				t.Errorf("reached %.3g, and random search %.3g", got, random)
			}
		})
	}
}

func TestAvoidsWhereTrialsFail(t *testing.T) {
	space := slices.Repeat([]Dimension{{Low: -5, High: 5}}, 3)
	failures, reached := 0, 0.0
	for seed := range uint64(3) {
		// The slope leads straight into the region that fails.
		best, trials := minimise(Next, space, []float64{4, 4, 4}, 40, seed, func(x []float64) float64 {
			if x[0] < 1 {
				return math.NaN()
			}
			return sphere(x)
		})
		for _, trial := range trials {
			if trial.Failed {
				failures++
			}
		}
		reached = max(reached, sphere(best))
	}
	if failures > 40 || reached > 2.5 {
		t.Errorf("%d of 120 trials failed, and the worst study reached %.3g where 1 is possible", failures, reached)
	}
}

func TestTriesAFiniteSpaceOnceEach(t *testing.T) {
	space := []Dimension{{Low: 1, High: 5, Integer: true, Scale: Log}, {Values: []float64{0, 1}}, {Values: []float64{16, 32, 64}}}
	_, trials := minimise(Next, space, []float64{3, 1, 32}, 100, 1, sphere)
	distinct := map[string]bool{}
	for _, trial := range trials {
		distinct[identity(trial.Point)] = true
	}
	if len(trials) != 30 || len(distinct) != 30 {
		t.Errorf("%d trials at %d points, want 30 at 30", len(trials), len(distinct))
	}
}

func TestModelsABoundedNumberOfTrials(t *testing.T) {
	space := slices.Repeat([]Dimension{{Low: -5, High: 5}}, 4)
	best, trials := minimise(atRandom, space, []float64{4, 4, 4, 4}, 5000, 1, sphere)
	s := newSearch(space, Past{Best: best, Trials: trials}, 1)
	points := s.learn().loss.points
	if len(points) != modelled || !slices.Equal(points[0], s.centre) {
		t.Errorf("the model has %d points from %v, want %d from the best at %v", len(points), points[0], modelled, s.centre)
	}
}

func TestStaysInTheSpaceWhateverTheTrials(t *testing.T) {
	kinds := []Dimension{
		{Low: -1, High: 1},
		{Low: 1e-30, High: 1e-3, Scale: Log},
		{Low: -900, High: -3, Scale: Log, Integer: true},
		{Low: 0.9, High: 0.9999, Scale: Odds},
		{Values: []float64{2, 4, 8}},
		{Values: []float64{-3, 0, 7}, Unordered: true},
	}
	rapid.Check(t, func(t *rapid.T) {
		space := rapid.SliceOfN(rapid.SampledFrom(kinds), 2, 4).Draw(t, "space")
		points := rapid.SliceOfN(rapid.Float64Range(-10, 10), len(space), len(space))
		trials := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Trial {
			return Trial{Point: points.Draw(t, "point"), Loss: rapid.Float64().Draw(t, "loss"), Failed: rapid.Bool().Draw(t, "failed"),
				Deviation: rapid.Float64Min(0).Draw(t, "deviation")}
		}), 0, 12).Draw(t, "trials")
		past := Past{Best: points.Draw(t, "best"), Trials: trials, Pending: rapid.SliceOfN(points, 0, 3).Draw(t, "pending")}
		point, ok := Next(space, past, 1)
		if again, _ := Next(space, past, 1); !ok || !slices.Equal(point, again) {
			t.Fatalf("got %v, then %v", point, again)
		}
		for i, d := range space {
			if !d.contains(point[i]) {
				t.Fatalf("%v is outside %+v", point[i], d)
			}
		}
	})
}

// grid has a trial at each whole number from 0 to 10.
func grid(loss func(float64) float64, deviation float64) (space []Dimension, trials []Trial) {
	for i := range 11 {
		x := float64(i)
		trials = append(trials, Trial{Point: []float64{x}, Loss: loss(x), Deviation: deviation})
	}
	return []Dimension{{Low: 0, High: 10}}, trials
}

func TestALuckyTrialDoesNotLeadAndTheBestNeedNotMove(t *testing.T) {
	space, trials := grid(func(x float64) float64 { return (x - 7.4) * (x - 7.4) / 10 }, 0.1)
	trials[2].Loss, trials[2].Deviation = -1, 3
	for seed := range uint64(5) {
		if point, _ := Next(space, Past{Best: trials[2].Point, Trials: trials}, seed); math.Abs(point[0]-7.4) > 1 {
			t.Errorf("went to %v, and the minimum is at 7.4", point)
		}
	}
}

func TestPendingPointsKeepTheNextAway(t *testing.T) {
	space := slices.Repeat([]Dimension{{Low: -5, High: 5}}, 3)
	best, trials := minimise(Next, space, []float64{4, 4, 4}, 9, 1, sphere)
	closest := func(told bool) float64 {
		past, least := Past{Best: best, Trials: trials}, math.Inf(1)
		var drafted [][]float64
		for seed := range uint64(5) {
			point, _ := Next(space, past, seed)
			for _, other := range drafted {
				least = min(least, floats.Distance(point, other, 2))
			}
			if drafted = append(drafted, point); told {
				past.Pending = drafted
			} else {
				past.Void = drafted
			}
		}
		return least
	}
	if told, untold := closest(true), closest(false); told < 0.3 || told < 2*untold {
		t.Errorf("five points come within %.3g of each other, and %.3g if they are merely barred", told, untold)
	}
}

func TestLabelsHaveNoOrder(t *testing.T) {
	space := []Dimension{{Values: []float64{1, 2, 3, 4, 5}, Unordered: true}}
	var trials []Trial
	for label, loss := range map[float64]float64{1: 0, 3: 4, 4: 9} {
		trials = append(trials, Trial{Point: []float64{label}, Loss: loss})
	}
	s := newSearch(space, Past{Best: []float64{1}, Trials: trials}, 1)
	promise := s.learn()
	if beside, far := promise.of(s.position([]float64{2})), promise.of(s.position([]float64{5})); beside != far {
		t.Errorf("two untried labels promise %v and %v", beside, far)
	}
}

func TestValuesAreRound(t *testing.T) {
	for _, c := range []struct {
		d    Dimension
		want float64
	}{
		{Dimension{Low: 0, High: 1}, 0.333},
		{Dimension{Low: 1, High: 1.001}, 1.000333},
		{Dimension{Low: 1e-5, High: 1e-1, Scale: Log}, 2.15e-4},
		{Dimension{Low: 1e-35, High: 1e-31, Scale: Log}, 2.15e-34},
		{Dimension{Low: 0.9, High: 0.999, Scale: Odds}, 0.9774},
		{Dimension{Low: 1000, High: 100000, Scale: Log, Integer: true}, 4640},
	} {
		if got := c.d.at(1.0 / 3); got != c.want {
			t.Errorf("a third of the way along %+v is %v, want %v", c.d, got, c.want)
		}
	}
}
