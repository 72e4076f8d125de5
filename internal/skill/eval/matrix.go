package eval

// Matrix counts decisions by what was expected and what happened.
type Matrix struct {
	TruePositives  int `json:"tp"`
	TrueNegatives  int `json:"tn"`
	FalsePositives int `json:"fp"`
	FalseNegatives int `json:"fn"`
}

func matrixOf(decisions []Decision) (m Matrix) {
	for _, d := range decisions {
		switch {
		case d.Should && d.Triggered:
			m.TruePositives++
		case d.Should:
			m.FalseNegatives++
		case d.Triggered:
			m.FalsePositives++
		default:
			m.TrueNegatives++
		}
	}
	return m
}

// rate is right's share of right and wrong. Where there is neither, it is 1 if no
// decision at all was wrong, so that a skill that never fires is not precise.
func (m Matrix) rate(right, wrong int) float64 {
	if right+wrong > 0 {
		return float64(right) / float64(right+wrong)
	}
	if m.FalsePositives+m.FalseNegatives == 0 {
		return 1
	}
	return 0
}

// Accuracy is the share of decisions that were right.
func (m Matrix) Accuracy() float64 {
	return m.rate(m.TruePositives+m.TrueNegatives, m.FalsePositives+m.FalseNegatives)
}

// Precision is the share of triggers that were wanted.
func (m Matrix) Precision() float64 { return m.rate(m.TruePositives, m.FalsePositives) }

// Recall is the share of wanted triggers that happened.
func (m Matrix) Recall() float64 { return m.rate(m.TruePositives, m.FalseNegatives) }

// F1 is the harmonic mean of precision and recall.
func (m Matrix) F1() float64 { return m.rate(2*m.TruePositives, m.FalsePositives+m.FalseNegatives) }
