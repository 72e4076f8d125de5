package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
)

type skillEvalOptions struct {
	panelOptions
	only    string
	repeats int
}

func newSkillEval(dir *string) *cobra.Command {
	var opts skillEvalOptions
	command := &cobra.Command{
		Use:   "eval PATH",
		Short: "Score a skill: is it loaded when it should be, and does it do the task?",
		Long: `Score a skill: is it loaded when it should be, and does it do the task?

PATH is the skill's folder, file or name. It prints a report, then METRIC lines.`,
		Example: `  autoresearch skill eval .claude/skills/writer --model SMALL --judge-model LARGE
  autoresearch skill eval writer --only trigger --model MODEL --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return opts.run(*dir, args[0]) },
	}
	opts.declare(command.Flags(), triggerModeFlag())
	command.Flags().StringVar(&opts.only, "only", "", "run only one `kind` of case: trigger or task")
	command.Flags().IntVar(&opts.repeats, "n", 1, "how many `times` each case is put")
	return command
}

func (o *skillEvalOptions) run(dir, name string) error {
	kinds, err := kindsOf(o.only)
	if err != nil {
		return err
	}
	if err := checkRepeats(o.repeats); err != nil {
		return err
	}
	s, err := loadSkill(dir, name)
	if err != nil {
		return err
	}
	set, err := cases.Require(s, kinds)
	if err != nil {
		return err
	}
	config, err := o.config()
	if err != nil {
		return err
	}
	// As a study's harness, it owes the verdict a fresh sample.
	inStudy := os.Getenv("AUTORESEARCH_SEED") != ""
	o.noCache = o.noCache || inStudy
	options := eval.Options{Predict: config.TriggerMode == "predict", Repeats: o.repeats}
	return o.withPanel(dir, func(ctx context.Context, panel *ask.Panel) error {
		panel.Expect(eval.Estimate(panel, s, set, options))
		result, err := eval.Run(ctx, panel, s, set, options)
		if err != nil {
			return err
		}
		warnAll(result.Warnings)
		if o.asJSON {
			return printerFor(os.Stdout).JSON(result)
		}
		result.WriteReport(os.Stdout)
		fmt.Println()
		if result.WriteMetrics(os.Stdout, eval.MetricNames()); inStudy {
			result.WriteCases(os.Stdout)
		}
		return nil
	})
}
