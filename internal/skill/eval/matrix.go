package eval

import (
	"fmt"
	"strings"
)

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

func (m Matrix) right() int { return m.TruePositives + m.TrueNegatives }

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

// accuracy is the share of decisions that were right.
func (m Matrix) accuracy() float64 {
	return m.rate(m.right(), m.FalsePositives+m.FalseNegatives)
}

// precision is the share of triggers that were wanted.
func (m Matrix) precision() float64 { return m.rate(m.TruePositives, m.FalsePositives) }

// recall is the share of wanted triggers that happened.
func (m Matrix) recall() float64 { return m.rate(m.TruePositives, m.FalseNegatives) }

// f1 is the harmonic mean of precision and recall.
func (m Matrix) f1() float64 { return m.rate(2*m.TruePositives, m.FalsePositives+m.FalseNegatives) }

// advice says what a description with a poor F1 lacks, or is "".
func (m Matrix) advice() string {
	const goodF1 = 0.9
	var lacks []string
	if m.FalsePositives > 0 {
		lacks = append(lacks, "which nearby requests the skill is not for")
	}
	if m.FalseNegatives > 0 {
		lacks = append(lacks, "which kinds of request call for it")
	}
	if m.f1() >= goodF1 {
		return ""
	}
	return fmt.Sprintf("F1 is below %g. Start with the description: say %s.", goodF1, strings.Join(lacks, ", and "))
}
