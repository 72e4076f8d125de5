package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"autoresearch/internal/optimize"
	"autoresearch/internal/skill/eval"
	"autoresearch/internal/study"
)

func newSkillOptimize(dir *string) *cobra.Command {
	var opts setupOptions
	var maxTokens int
	var plain *bool
	keys := append(evaluationFlags(), triggerModeFlag())
	for _, flag := range keyFlags() {
		switch flag.name {
		case "constraints", "checks", "threshold", "verdict", "tag", "proposer", "proposer-command":
			keys = append(keys, flag)
		}
	}
	command := &cobra.Command{
		Use:     "optimize PATH",
		Aliases: []string{"optimise"},
		Short:   "Improve a skill's description and body in a study",
		Long: `Improve a skill's description and body in a study.

The cases are split in three: the proposer sees the failures of one part, another
decides what is kept, and the third is sealed until the audit. --model, or the
coding agent of --proposer, drafts the changes, and is also the subject and the
judge unless others are named.`,
		Example: "  autoresearch skill optimize .claude/skills/writer --model LARGE --subject-model SMALL --judge-model LARGE --budget 8h",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			flags, err := opts.configFlags(command.Flags(), nil)
			if err != nil {
				return err
			}
			takeFlags(flags, command.Flags(), keys)
			if command.Flags().Changed("max-tokens") {
				if maxTokens < 1 {
					return study.Refuse("--max-tokens is %d; write a number above zero, or leave it out", maxTokens)
				}
				flags["limits"] = fmt.Sprint(eval.SkillTokens, " <= ", maxTokens)
			}
			s, err := loadSkill(*dir, args[0])
			if err != nil {
				return err
			}
			given, err := optimize.Study(s, optimize.Options{Dir: *dir, Flags: flags, Worktree: opts.worktree, Environ: os.Environ()})
			if err != nil {
				return err
			}
			return origin{dashboard: !*plain}.run(given)
		},
	}
	set := command.Flags()
	for _, flag := range keys {
		set.String(flag.name, "", flag.usage)
	}
	set.StringArrayVar(&opts.budgets, "budget", nil, "the study's `total`, as experiments (default 30), time (8h) or dollars (10usd); repeat it for several")
	set.IntVar(&maxTokens, "max-tokens", 0, "the size `cap` (default: 5000, or a quarter more than now)")
	set.BoolVar(&opts.worktree, "worktree", false, "work in a worktree of the study's own")
	set.BoolVarP(&opts.yes, "yes", "y", false, "ask nothing; this command never does")
	plain = plainFlag(command)
	return command
}

// printCases follows a summary or an audit with what changed case by case.
func printCases(dir string, snapshot study.Snapshot) {
	if snapshot.Worktree != nil {
		dir = snapshot.Worktree.Path
	}
	out := printerFor(os.Stdout)
	_, repo, err := look(dir, snapshot.Tag)
	if err != nil {
		return // the summary stands without it
	}
	changes, isSkill := optimize.ChangesOf(repo, snapshot.State)
	if !isSkill {
		out.Cases(snapshot.State, nil)
		return
	}
	out.Deleted(changes.Deleted)
	if out.Cases(snapshot.State, changes.Cases.Describe); snapshot.Audit() == nil {
		fmt.Println("For the sealed score, and the cases fixed and broken: autoresearch audit")
	}
}
