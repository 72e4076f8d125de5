package study

import (
	"math"
	"testing"

	"autoresearch/metrics"
)

func TestComputedNumbersHaveNoDust(t *testing.T) {
	for _, c := range [][3]float64{
		{0.993, 0.997, -0.004}, {1000000.3, 1000000.2, 0.1}, {5, 5, 0}, {0, 1e-300, -1e-300},
		{123456789012345, 123456789012344, 1}, {math.Nextafter(1, 2), 1, 2e-16},
		{math.MaxFloat64, -math.MaxFloat64, 8.988465674e307},
	} {
		equal(t, "difference", Difference(c[0], c[1]), c[2])
	}
	equal(t, "median", Level(metrics.Median([]float64{0.1, 0.2})), 0.15)
	equal(t, "largest", Level(math.MaxFloat64), 1.797693134862e308)
	equal(t, "exact", Tidy(metrics.Audit([]float64{0.997}, []float64{0.993})), metrics.Effect{Base: 0.997, Change: -0.004, Low: -0.004, High: -0.004})
	equal(t, "noisy", Tidy(metrics.Audit([]float64{0.1, 0.2, 0.3}, []float64{-0.1, -0.1, 0.2})),
		metrics.Effect{Base: 0.2, Change: -0.2, Low: -0.4484137712, High: 0.04841377118})
}
