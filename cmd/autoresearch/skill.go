package main

import (
	"github.com/spf13/cobra"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
)

func newSkill(dir *string) *cobra.Command {
	command := &cobra.Command{
		Use:     "skill",
		Short:   "Check, score, compare and improve a SKILL.md",
		Example: "  autoresearch skill lint .claude/skills/writer\n  autoresearch skill eval .claude/skills/writer --model MODEL\n  autoresearch skill optimize writer --model MODEL",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newSkillOptimize(dir))
	command.AddCommand(newSkillInit(dir))
	command.AddCommand(newSkillLint(dir))
	command.AddCommand(newSkillEval(dir))
	command.AddCommand(newSkillAB(dir))
	command.AddCommand(newSkillUplift(dir))
	return command
}

// loadSkill reads the skill that an argument names.
func loadSkill(dir, name string) (skill.Skill, error) {
	path, err := skill.Find(dir, name)
	if err != nil {
		return skill.Skill{}, err
	}
	return skill.Load(path)
}

func checkRepeats(n int) error {
	const most = 100
	if n < 1 || n > most {
		return skill.Refuse("--n is %d; write a number from 1 to %d", n, most)
	}
	return nil
}

// kindsOf reads the flag --only.
func kindsOf(only string) (cases.Kinds, error) {
	kinds, known := map[string]cases.Kinds{"": cases.All(), "trigger": {Triggers: true}, "task": {Tasks: true}}[only]
	if !known {
		return kinds, skill.Refuse("--only is %q; write trigger or task", only)
	}
	return kinds, nil
}
