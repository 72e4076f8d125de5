package builtin

import (
	"testing"

	"autoresearch/internal/skill/cases"
	"autoresearch/internal/study"
)

func TestBothHalvesAreHeldUnlessTheModeIsSingle(t *testing.T) {
	measured := cases.Case{Part: cases.Verdict}
	set := cases.Set{Triggers: []cases.Trigger{{Case: measured}}, Tasks: []cases.Task{{Case: measured}}}
	for want, flags := range map[int]study.Flags{
		2: {"eval_harness": study.SkillHarness},
		0: {"eval_harness": study.SkillHarness, "metric_mode": "single"},
	} {
		config, err := study.Settings(flags)
		if parts := (&Executor{config: config, set: set}).Parts(); err != nil || len(parts) != want {
			t.Errorf("with %v it holds %v, and the error is %v", flags, parts, err)
		}
	}
}
