package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/wizard"
)

// setupOptions are the flags that run and init share.
type setupOptions struct {
	metrics     string
	budgets     []string
	template    string
	manual, yes bool
	worktree    bool
	writeOnly   bool
}

// keyFlag is a flag that sets one config key.
type keyFlag struct{ name, key, usage string }

func keyFlags() []keyFlag {
	return []keyFlag{
		{"objective", "objective", "one `line` that opens every brief"},
		{"target", "target", "what may be edited: `paths` or globs, separated by commas"},
		{"harness", "eval_harness", "the shell `command` that measures it"},
		{"off-limits", "off_limits", "`paths` or globs that may not be edited"},
		{"constraints", "constraints", "`rules` for the proposer, in your words"},
		{"time-budget", "time_budget", "the time `limit` of one run"},
		{"checks", "checks_script", "a `command` that must pass before a change is kept"},
		{"checks-timeout", "checks_timeout", "the time `limit` of the checks"},
		{"threshold", "threshold", "the smallest gain to keep, as an `amount` (0.002) or in percent (1%)"},
		{"mode", "metric_mode", "the `mode` in which several metrics count: single, primary_secondary, pareto or weighted"},
		{"weights", "metric_weights", "for the weighted mode, as in `ms:0.7,mem:0.3`"},
		{"checkpoint", "checkpoint_mode", "report each time this many `percent` are gained"},
		{"until", "until", "the `time` by which the study must be over, as in 07:30"},
		{"sandbox", "sandbox", "the `level` of confinement: agent, strict (runs too) or off"},
		{"verdict", "verdict", "the keep `rule`: tested, or greedy to keep whatever scores better once"},
		{"tag", "tag", "the study's `name`; its branch is autoresearch/NAME"},
		{"parallel", "parallel", "the `number` of runs at once, each in a slot of its own"},
		{"executor", "executor", "the `place` where runs happen: local, ray or slurm"},
		{"setup", "setup", "a `command` that prepares a worktree or a slot, such as \"npm ci\""},
		{"link", "link", "untracked `paths` to share with a worktree or a slot"},
		{"proposer", "proposer", "the `name` of what drafts the changes: llm, tune, command, " + strings.Join(study.Agents(), ", ")},
		{"proposer-command", "proposer_command", "the shell `command` of the command proposer"},
		{"model", "model", "the `model` of the llm proposer, or of an agent"},
		{"base-url", "base_url", "the `URL` of an OpenAI-compatible endpoint"},
	}
}

// takeFlags sets the key of each of these flags that was given.
func takeFlags(flags study.Flags, set *pflag.FlagSet, keys []keyFlag) {
	for _, flag := range keys {
		if set.Changed(flag.name) {
			flags[flag.key] = set.Lookup(flag.name).Value.String()
		}
	}
}

func goalOrTargetAndHarness(command *cobra.Command, args []string) error {
	if len(args) > 2 {
		return fmt.Errorf(`%s takes a goal, or a target and a harness; put words that belong together in quotes: %s src/ "make bench"`,
			command.Name(), command.CommandPath())
	}
	return nil
}

// parse turns the command line into what the wizard is told.
func (o *setupOptions) parse(dir string, set *pflag.FlagSet, args []string) (wizard.Options, error) {
	flags, err := o.configFlags(set, args)
	words := []string{"autoresearch"}
	for _, arg := range os.Args[1:] {
		words = append(words, quoted(arg))
	}
	opts := wizard.Options{
		Dir: dir, Template: o.template, Flags: flags, Manual: o.manual, Worktree: o.worktree, Interactive: !o.yes && canAsk(),
		WriteOnly: o.writeOnly, Command: strings.Join(words, " "), Tunable: tunable, OnNotice: notify,
	}
	if len(args) == 1 {
		opts.Goal = args[0]
	}
	return opts, err
}

// quoted leaves --flag=value bare, which only as a first word would be an assignment.
func quoted(arg string) string {
	if name, value, found := strings.Cut(arg, "="); found && strings.HasPrefix(name, "--") {
		return name + "=" + textfile.ShellWord(value)
	}
	return textfile.ShellWord(arg)
}

// canAsk reports whether there is a terminal that can show a form and answer it.
func canAsk() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" && inForeground()
}

// inForeground is false for a job started with &, which a question would stop.
func inForeground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

func (o *setupOptions) declare(set *pflag.FlagSet) {
	set.StringVar(&o.metrics, "metrics", "", "`name:lower,other:higher`; the first is the one to improve")
	set.StringArrayVar(&o.budgets, "budget", nil, "the study's `total`, as experiments (50), time (8h), dollars (10usd) or worker-hours (100wh); repeat it for several")
	for _, flag := range keyFlags() {
		set.String(flag.name, "", flag.usage)
	}
	declareModelLists(set)
	set.StringVar(&o.template, "template", "", "the `tag` of the template to use, as autoresearch scout lists them; TAG:DIR in a monorepo")
	set.BoolVar(&o.worktree, "worktree", false, "run the study in a git worktree of its own, and leave this checkout alone")
	set.BoolVar(&o.manual, "manual", false, "ask for every setting")
	set.BoolVar(&o.writeOnly, "write-only", false, "write the study's files for you to edit, and run nothing")
	set.BoolVarP(&o.yes, "yes", "y", false, "ask nothing")
}

// configFlags turns what was given into config keys.
func (o *setupOptions) configFlags(set *pflag.FlagSet, args []string) (study.Flags, error) {
	flags := study.Flags{}
	if len(args) == 2 {
		if strings.TrimSpace(args[0]) == "" || strings.TrimSpace(args[1]) == "" {
			return nil, study.Refuse("the target or the harness is empty; name both: autoresearch run src/ ./bench.sh")
		}
		flags["target"], flags["eval_harness"] = args[0], args[1]
	}
	takeFlags(flags, set, append(keyFlags(), modelListFlags()...))
	// Otherwise a model named by an earlier flag or a file would still be paid.
	if flags["proposer_command"] != "" && !set.Changed("proposer") {
		flags["proposer"] = "command"
	}
	var err error
	if set.Changed("metrics") {
		err = flags.SetMetrics(o.metrics)
	}
	for _, budget := range o.budgets {
		err = errors.Join(err, flags.SetBudget(budget))
	}
	return flags, err
}
