package search

import (
	"math"
	"slices"
	"strconv"
)

// Scale says which steps along a [Dimension] count as equally long.
type Scale int

const (
	// Linear compares differences.
	Linear Scale = iota
	// Log compares ratios. Both bounds have the same sign, and neither is zero.
	Log
	// Odds compares x/(1-x), so 0.9, 0.99 and 0.999 are about evenly spaced, as
	// are 0.1, 0.01 and 0.001. Both bounds lie strictly between 0 and 1.
	Odds
)

// Dimension is the set of values that one coordinate may take: Values if there
// are any, and otherwise Low to High, in round steps of about a thousandth of
// the way.
type Dimension struct {
	Low, High float64
	Scale     Scale
	Integer   bool
	// Values are in ascending order.
	Values []float64
	// Unordered means that Values are mere labels, all equally far apart.
	Unordered bool
}

// Contains reports whether the dimension allows v.
func (d Dimension) contains(v float64) bool {
	if d.Values != nil {
		return slices.Contains(d.Values, v)
	}
	return d.Low <= v && v <= d.High && (!d.Integer || v == math.Trunc(v))
}

func (d Dimension) stretch(v float64) float64 {
	switch d.Scale {
	case Log:
		return math.Log(v * math.Copysign(1, d.Low))
	case Odds:
		return math.Log(v / (1 - v))
	default:
		return v
	}
}

// position places v so that the dimension spans 0 to 1. Trials can lie outside
// it, as when a range was narrowed, and are then kept within one span of it.
func (d Dimension) position(v float64) float64 {
	if n := len(d.Values); n > 0 {
		i, found := slices.BinarySearch(d.Values, v)
		index := float64(i)
		if !found && d.Unordered {
			return -1
		} else if !found {
			index -= 0.5
		}
		return (index + 0.5) / float64(n)
	}
	low, high := d.stretch(d.Low), d.stretch(d.High)
	u := (d.stretch(v) - low) / (high - low)
	switch {
	case !math.IsNaN(u):
		return min(max(u, -1), 2)
	case v < d.Low:
		return -1
	default:
		return 2
	}
}

// at returns the allowed value that is nearest to a position.
func (d Dimension) at(u float64) float64 {
	u = min(max(u, 0), 1)
	if n := len(d.Values); n > 0 {
		return d.Values[min(int(u*float64(n)), n-1)]
	}
	low, high := d.stretch(d.Low), d.stretch(d.High)
	v, slope := low*(1-u)+high*u, 1.0
	switch d.Scale {
	case Log:
		v = math.Copysign(math.Exp(v), d.Low)
		slope = v
	case Odds:
		v = 1 / (1 + math.Exp(-v))
		slope = v * (1 - v)
	case Linear:
	}
	exponent := int(math.Floor(math.Log10(math.Abs(slope*(high-low))/400) + 1e-9))
	if d.Integer {
		exponent = max(exponent, 0)
	}
	return min(max(roundTo(v, exponent), d.Low), d.High)
}

// roundTo returns the nearest multiple of 10^exponent, as the float that prints
// with the fewest digits.
func roundTo(v float64, exponent int) float64 {
	steps := math.Round(v / math.Pow10(exponent))
	switch {
	case steps == 0:
		return 0
	case exponent >= 0 && exponent <= 22:
		return steps * math.Pow10(exponent)
	case exponent < 0 && exponent >= -22:
		return steps / math.Pow10(-exponent)
	}
	// Larger powers of ten are not exact in a float.
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(steps, 'f', 0, 64)+"e"+strconv.Itoa(exponent), 64)
	if err != nil {
		return v
	}
	return rounded
}

// levels lists every value that at can return.
func (d Dimension) levels() []float64 {
	if d.Values != nil {
		return d.Values
	}
	// No step of at is shorter than 1/4000 of the way.
	const samples = 8000
	levels := make([]float64, samples+1)
	for i := range levels {
		levels[i] = d.at(float64(i) / samples)
	}
	slices.Sort(levels)
	return slices.Compact(levels)
}

// squared is the squared distance between two positions. Different labels are as
// far apart as false and true.
func (d *Dimension) squared(a, b float64) float64 {
	if d.Unordered && a != b {
		return 0.25
	}
	return (a - b) * (a - b)
}

// distance is the squared distance between two positions in a space.
func distance(space []Dimension, a, b []float64) (sum float64) {
	for i := range space {
		sum += space[i].squared(a[i], b[i])
	}
	return sum
}

// gap is the distance from v's position to that of a neighbouring value, or 0
// where values are dense.
func (d Dimension) gap(v float64) float64 {
	if n := len(d.Values); n > 0 {
		return 1 / float64(n)
	}
	if !d.Integer {
		return 0
	}
	u := d.position(v)
	return max(math.Abs(d.position(min(v+1, d.High))-u), math.Abs(u-d.position(max(v-1, d.Low))))
}
