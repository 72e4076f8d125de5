package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/draft"
)

type skillInitOptions struct {
	panelOptions
	only  string
	tasks int
}

func newSkillInit(dir *string) *cobra.Command {
	var opts skillInitOptions
	command := &cobra.Command{
		Use:   "init PATH",
		Short: "Have a model draft cases for a skill",
		Long: `Have a model draft cases for a skill.

PATH is the skill's folder, file or name. It writes 8 positive, 8 negative and 4 edge
trigger cases, and tasks with assertions, into new files in evals/, all marked
model-labelled. It changes no file, so running it again makes the set larger.`,
		Example: `  autoresearch skill init .claude/skills/writer --model MODEL
  autoresearch skill init writer --only task --tasks 20 --model MODEL`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return opts.run(*dir, args[0]) },
	}
	flags := command.Flags()
	opts.declare(flags)
	flags.StringVar(&opts.only, "only", "", "draft only one `kind` of case: trigger or task")
	flags.IntVar(&opts.tasks, "tasks", 9, "the `number` of tasks to draft")
	flags.Lookup("subject-command").Usage = "a shell `command` that drafts if no model is named, with the request on stdin"
	flags.Lookup("subject-agent").Usage = "the coding `agent` that drafts if no model is named"
	// These are accepted, so that one set of flags serves every skill command.
	for _, name := range []string{"subject-model", "judge-model", "judge-command", "judge-agent", "concurrency", "no-cache"} {
		flags.Lookup(name).Hidden = true
	}
	return command
}

func (o *skillInitOptions) run(dir, name string) error {
	const mostTasks = 100
	kinds, err := kindsOf(o.only)
	options := draft.Options{Triggers: kinds.Triggers}
	if kinds.Tasks {
		options.Tasks = o.tasks
	}
	switch {
	case err != nil:
		return err
	case o.tasks < 0 || o.tasks > mostTasks:
		return skill.Refuse("--tasks is %d; write a number from 0 to %d", o.tasks, mostTasks)
	case options == draft.Options{}, o.set.Changed("tasks") && options.Tasks != o.tasks:
		return skill.Refuse("--only %s and --tasks %d contradict each other; leave one of them out", o.only, o.tasks)
	}
	s, err := loadSkill(dir, name)
	if err != nil {
		return err
	}
	o.noCache = true
	return o.withPanel(dir, func(ctx context.Context, panel *ask.Panel) error {
		result, err := draft.Run(ctx, panel, s, options)
		if err != nil {
			return err
		}
		if o.asJSON {
			return printerFor(os.Stdout).JSON(result)
		}
		result.Write(os.Stdout, s)
		return nil
	})
}
