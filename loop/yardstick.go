package loop

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"autoresearch/internal/study"
)

// compareYardstick asks for a new baseline if the old one was taken with another harness
// or metric. If they are back before it is taken, as after a typo, the segment goes on.
func (s *session) compareYardstick(yardstick string) error {
	state := s.journal.State
	lacking := false
	if len(state.Rows) > 0 {
		_, measured := state.Best().Primary[s.config.Primary.Name]
		// The weighted score and limits are relative to each metric's baseline.
		baseline := state.Segment()[0].Values()
		lacking = !measured || slices.ContainsFunc(s.config.Required(), func(name string) bool {
			_, known := baseline[name]
			return !known
		})
	}
	switch {
	case !lacking && state.Unmeasured == study.NewYardstick && state.Measured == yardstick:
		var reinstate study.Reinstate
		for _, e := range state.Open {
			reinstate.Drafts = append(reinstate.Drafts, e.Draft)
		}
		return s.record(study.Event{Reinstate: &reinstate})
	case lacking, state.Plan.Yardstick != "" && state.Plan.Yardstick != yardstick:
		return s.rebaseline(study.NewYardstick)
	}
	return nil
}

// yardstick is a digest of how a run is measured.
func (s *session) yardstick() string {
	script, _ := study.ReadFile(s.dir, study.HarnessFile) // most studies have none
	script = slices.DeleteFunc(script, func(b byte) bool { return b == '\r' })
	if evaluator, is := s.executor.(Evaluator); is {
		script = []byte(evaluator.Yardstick())
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(script, "\x00%s\x00%v\x00%v\x00%v",
		s.config.Harness, s.config.Primary, s.config.MetricLast, s.config.Formats[s.config.Primary.Name])))
}

func (s *session) rebaseline(why string) error {
	if s.purpose.looksBack() { // a new baseline would leave nothing to compare
		return study.Refuse("the study cannot be %sed, since %s; undo that, or go on from a new baseline: autoresearch run", strings.TrimSuffix(s.purpose.verb(), "e"), why)
	}
	if len(s.journal.Rows) > 0 {
		s.notice("Taking a new baseline: %s.", why)
	}
	return s.record(study.Event{Rebaseline: why})
}
