package report

import (
	"slices"

	"autoresearch/internal/view"
)

// whisker is an effect on an axis that all effects of the audit share.
type whisker struct {
	Measure
	Zero, At, From, To float64
}

// whiskers has the headline's metric first, then every loss, then others while there is room.
func (r Report) whiskers() (all []whisker) {
	const room = 4
	measures := r.Measures()
	rank := func(m Measure) int { return 2*bit(m.Metric == r.Headline.Metric) + bit(m.Tone == bad) }
	slices.SortStableFunc(measures, func(a, b Measure) int { return rank(b) - rank(a) })
	for len(measures) > room && rank(measures[len(measures)-1]) == 0 {
		measures = measures[:len(measures)-1]
	}
	anchors := []float64{0}
	for _, m := range measures {
		anchors = append(anchors, view.Share(m.Base, m.Low), view.Share(m.Base, m.High))
	}
	s := scaleOf(anchors, nil)
	for _, m := range measures {
		at := func(change float64) float64 {
			position, _ := s.at(view.Share(m.Base, change))
			return position
		}
		all = append(all, whisker{m, at(0), at(m.Change), at(m.Low), at(m.High)})
	}
	return all
}
