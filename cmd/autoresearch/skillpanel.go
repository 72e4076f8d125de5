package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"autoresearch/internal/executor/builtin"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/study"
)

func evaluationFlags() []keyFlag {
	return []keyFlag{
		{"model", "model", "the `model` to use"},
		{"subject-model", "subject_model", "the `model` that uses the skill, if not --model"},
		{"subject-command", "subject_command", "a shell `command` that does the tasks, with the request on stdin"},
		{"subject-agent", "subject_agent", "the coding `agent` that does the tasks: " + strings.Join(study.Agents(), ", ")},
		{"judge-model", "judge_model", "the `model` that grades, if not the subject"},
		{"judge-command", "judge_command", "a shell `command` that grades, with the request on stdin"},
		{"judge-agent", "judge_agent", "the coding `agent` that grades"},
		{"base-url", "base_url", "the `URL` of an OpenAI-compatible endpoint"},
		{"concurrency", "concurrency", "the most `calls` at a time (default 4)"},
	}
}

func triggerModeFlag() keyFlag {
	return keyFlag{"trigger-mode", "trigger_mode", "the `mode`: choose among several skills (the default), or predict for this one"}
}

// panelOptions are the flags of every skill command that asks models.
type panelOptions struct {
	set             *pflag.FlagSet
	keys            []keyFlag
	noCache, asJSON bool
	// judgeOnly says that no subject will be asked, so none need be named.
	judgeOnly bool
}

func (o *panelOptions) declare(set *pflag.FlagSet, more ...keyFlag) {
	o.set, o.keys = set, append(evaluationFlags(), more...)
	for _, flag := range o.keys {
		set.String(flag.name, "", flag.usage)
	}
	set.BoolVar(&o.noCache, "no-cache", false, "ask afresh, and save nothing")
	set.BoolVar(&o.asJSON, "json", false, "print JSON")
}

func (o *panelOptions) config() (study.Config, error) {
	flags := study.Flags{}
	takeFlags(flags, o.set, o.keys)
	// Someone is waiting, and the cache makes a second try cheap.
	if configured, _ := study.ConfiguredKeys(); !slices.Contains(configured, "outage_timeout") { // Settings gives the error
		flags["outage_timeout"] = "1m"
	}
	return study.Settings(flags)
}

// withPanel does some work with the named models, with progress and cost on stderr.
func (o *panelOptions) withPanel(dir string, work func(context.Context, *ask.Panel) error) error {
	config, err := o.config()
	if err != nil {
		return err
	}
	models := builtin.Models(config, dir)
	if o.judgeOnly && models.Judge+models.JudgeCommand != "" {
		models.Subject, models.SubjectCommand = models.Judge, models.JudgeCommand
	}
	panel, err := models.Panel()
	if err != nil {
		return err
	}
	if !o.noCache {
		panel.Cache = ask.UserCache()
	}
	panel.Progress = progress(os.Stderr, term.IsTerminal(int(os.Stderr.Fd())))
	panel.OnEstimate = func(e ask.Estimate) { warnf("Estimate, if nothing is cached: %s.", e) }
	panel.Wait = func(cause error, delay time.Duration) {
		warnf("Waiting %s: %v", study.FormatSeconds(delay.Seconds()), cause)
	}
	ctx, release := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer release()
	err = work(ctx, panel)
	if usage := panel.Usage(); usage.Calls+usage.Cached > 0 {
		warnf("Used %s.", usage)
	}
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}
