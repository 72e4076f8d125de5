// Package search minimises a costly, noisy function of a few numbers and choices.
// It fits a Gaussian process to the trials near the best point and picks the point
// of greatest expected improvement in a trust region around the model's best. It
// keeps no state: the same arguments give the same answer.
package search

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
)

// Trial is a point that was measured, or that failed.
type Trial struct {
	Point []float64
	// Loss is better when lower. Deviation is its standard error, if that is known.
	Loss, Deviation float64
	// Failed means that the point is unusable, and Loss means nothing.
	Failed bool
}

func (t Trial) failed() bool { return t.Failed || math.IsNaN(t.Loss) || math.IsInf(t.Loss, 0) }

// Past is what is known of a space. None of its points is tried again, and any
// may lie outside the space.
type Past struct {
	// Best is the point in force.
	Best []float64
	// Trials are in order.
	Trials []Trial
	// Pending points are being measured, so their neighbourhoods can wait.
	Pending [][]float64
	// Void points were drafted, and taught nothing.
	Void [][]float64
}

// Next returns the point to try, or false if every point of the space has been
// tried. Each call should have its own seed.
func Next(space []Dimension, past Past, seed uint64) ([]float64, bool) {
	s := newSearch(space, past, seed)
	var point []float64
	switch n := len(s.Trials) + len(s.Pending); {
	case len(s.Trials) <= 1 || n <= min(len(space), 4)+1:
		point = s.probe()
	case n%explorePeriod == 0:
		point = s.climb(1)
	default:
		point = s.climb(radius(s.Trials, len(space)))
	}
	if point == nil {
		point = s.anyUntried()
	}
	return point, point != nil
}

// explorePeriod is how often the trust region is the whole space.
const explorePeriod = 8

type search struct {
	Past
	space  []Dimension
	random *rand.Rand
	tried  map[string]bool
	// home is the allowed point that the search starts from, and centre its position.
	home, centre []float64
}

func newSearch(space []Dimension, past Past, seed uint64) *search {
	s := &search{Past: past, space: space, random: rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15))}
	s.tried = make(map[string]bool, len(past.Trials))
	for _, point := range slices.Concat(past.Pending, past.Void, [][]float64{past.Best}) {
		s.tried[identity(point)] = true
	}
	for _, t := range past.Trials {
		s.tried[identity(t.Point)] = true
	}
	s.moveTo(past.Best)
	return s
}

func (s *search) moveTo(point []float64) {
	s.home = s.allowed(point)
	s.centre = s.position(s.home)
}

// allowed returns the nearest point in the space.
func (s *search) allowed(point []float64) []float64 {
	point = slices.Clone(point)
	for i, d := range s.space {
		if !d.contains(point[i]) {
			point[i] = d.at(d.position(point[i]))
		}
	}
	return point
}

func identity(point []float64) string {
	id := make([]byte, 0, 8*len(point))
	for _, v := range point {
		// Adding zero turns -0 into 0.
		id = binary.LittleEndian.AppendUint64(id, math.Float64bits(v+0))
	}
	return string(id)
}

func (s *search) position(point []float64) []float64 {
	position := make([]float64, len(point))
	for i, d := range s.space {
		position[i] = d.position(point[i])
	}
	return position
}

// radius replays the trust region's half-width: it grows with a new lowest loss,
// shrinks after a run of misses, and opens up again once it has closed. A loss that
// noise cannot tell from the lowest is no miss, as smaller steps would only be
// harder to tell.
func radius(trials []Trial, dimensions int) float64 {
	const initial, widest, narrowest = 0.3, 0.5, 0.01
	r, misses, lowest := initial, 0, Trial{Loss: math.Inf(1)}
	for i, t := range trials {
		switch {
		case !t.failed() && t.Loss < lowest.Loss:
			if lowest, misses = t, 0; i > 0 {
				r = min(r*1.25, widest)
			}
		case t.failed() || t.Loss >= lowest.Loss+2*math.Hypot(t.Deviation, lowest.Deviation):
			misses++
		}
		if misses >= 3+dimensions/4 {
			r, misses = r*0.6, 0
		}
		if r < narrowest {
			r = widest
		}
	}
	return r
}

// probe gives the model its first data. Of three points that move half of the
// coordinates a fair way, it takes the farthest from all that were drafted.
func (s *search) probe() []float64 {
	taken := [][]float64{s.centre}
	for _, point := range s.Pending {
		taken = append(taken, s.position(point))
	}
	for _, t := range s.Trials {
		taken = append(taken, s.position(t.Point))
	}
	var best []float64
	farthest, untried := -1.0, 0
	for try := 0; try < 100 && untried < 3; try++ {
		point := slices.Clone(s.home)
		for _, i := range s.random.Perm(len(point))[:(len(point)+1)/2] {
			point[i] = s.stride(i)
		}
		if s.tried[identity(point)] {
			continue
		}
		untried++
		position, room := s.position(point), math.Inf(1)
		for _, other := range taken {
			room = min(room, distance(s.space, position, other))
		}
		if room > farthest {
			best, farthest = point, room
		}
	}
	return best
}

// stride returns a value a fair way from home, likelier on the side with more room.
func (s *search) stride(i int) float64 {
	d := s.space[i]
	if d.Unordered {
		return d.at(s.random.Float64())
	}
	step := max(0.15+0.2*s.random.Float64(), d.gap(s.home[i]))
	if s.random.Float64() < s.centre[i] {
		step = -step
	}
	if to := s.centre[i] + step; to < 0 || to > 1 {
		step = -step
	}
	return d.at(s.centre[i] + step)
}

// climb returns the most promising untried point that it finds within a radius
// of the model's best, or nil.
func (s *search) climb(radius float64) []float64 {
	promise, held := s.learn(), s.home
	if promise.leader != nil {
		s.moveTo(promise.leader)
	}
	var best []float64
	score := math.Inf(-1)
	consider := func(point []float64, slack float64) {
		if s.tried[identity(point)] {
			return
		}
		if got := promise.of(s.position(point)); got > score-slack {
			best, score = point, max(got, score)
		}
	}
	for range 300 {
		consider(s.nudge(s.home, radius, radius), 0)
	}
	if best == nil {
		return nil
	}
	for range 300 {
		consider(s.nudge(best, radius*math.Pow(0.02, s.random.Float64()), radius), 0)
	}
	// A change that promises next to nothing would only clutter the diff.
	for i := range best {
		if best[i] != held[i] {
			point := slices.Clone(best)
			point[i] = held[i]
			consider(point, 0.05)
		}
	}
	return best
}

// nudge moves a few coordinates by up to step, and no further from the centre
// than radius. A discrete coordinate can always reach its neighbours, and those of
// a choice are all the others.
func (s *search) nudge(from []float64, step, radius float64) []float64 {
	point := slices.Clone(from)
	moved := 1 + s.random.IntN(1+s.random.IntN(min(len(point), 12)))
	for _, i := range s.random.Perm(len(point))[:moved] {
		d := s.space[i]
		if d.Unordered {
			point[i] = d.at(s.random.Float64())
			continue
		}
		gap := d.gap(point[i])
		to := d.position(point[i]) + max(step, gap)*(2*s.random.Float64()-1)
		reach := max(radius, gap)
		point[i] = d.at(min(max(to, s.centre[i]-reach), s.centre[i]+reach))
	}
	return point
}

// anyUntried counts through the space from a random start, which takes at most
// one step more than there are trials.
func (s *search) anyUntried() []float64 {
	levels := make([][]float64, len(s.space))
	start, digits := make([]int, len(s.space)), make([]int, len(s.space))
	for i, d := range s.space {
		levels[i] = d.levels()
		start[i] = s.random.IntN(len(levels[i]))
	}
	point := make([]float64, len(s.space))
	for {
		for i, all := range levels {
			point[i] = all[(start[i]+digits[i])%len(all)]
		}
		if !s.tried[identity(point)] {
			return point
		}
		i := 0
		for ; i < len(digits) && digits[i] == len(levels[i])-1; i++ {
			digits[i] = 0
		}
		if i == len(digits) {
			return nil
		}
		digits[i]++
	}
}
