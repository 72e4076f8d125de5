package study

import (
	"math"
	"strconv"

	"autoresearch/metrics"
)

// What is computed from measurements is cut to the digits that mean something before
// it is stored, so that a reader sees 0.1 and not 0.09999999999999998.
const (
	changeDigits = 10
	// levelDigits leaves room for the error of a sum.
	levelDigits = 13
	// floatDigits is what a float64 holds of any decimal.
	floatDigits = 15
)

// Difference is a-b without the dust of binary fractions, and always finite.
func Difference(a, b float64) float64 { return changeFrom(b, a-b) }

// Level is a mean or a median without that dust.
func Level(v float64) float64 { return withDigits(v, levelDigits) }

// Tidy is an effect without that dust. The base of an exact one was measured, and stays.
func Tidy(e metrics.Effect) metrics.Effect {
	tidy := metrics.Effect{Base: e.Base, Change: changeFrom(e.Base, e.Change), Low: changeFrom(e.Base, e.Low), High: changeFrom(e.Base, e.High)}
	if e.Low != e.High {
		tidy.Base = Level(e.Base)
	}
	return tidy
}

// TidyScore is [Tidy] for the weighted score, whose base is never measured.
func TidyScore(e metrics.Effect) metrics.Effect {
	e.Base = Level(e.Base)
	return Tidy(e)
}

// changeFrom drops the digits of a change that lie below the last of its base.
func changeFrom(base, change float64) float64 {
	change = max(-math.MaxFloat64/2, min(change, math.MaxFloat64/2))
	if change == 0 {
		return 0
	}
	size := math.Abs(change)
	cancelled := math.Floor(math.Log10(max(math.Abs(base), size))) - math.Floor(math.Log10(size))
	return withDigits(change, max(1, min(changeDigits, floatDigits-int(cancelled))))
}

func withDigits(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return rounded
}
