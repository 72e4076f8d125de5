package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"autoresearch/gitops"
	"autoresearch/internal/activity"
	"autoresearch/internal/capture"
	"autoresearch/internal/control"
	"autoresearch/internal/dashboard"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

func newWatch(dir *string) *cobra.Command {
	command := &cobra.Command{
		Use:   "watch",
		Short: "Show the study as it goes, on a dashboard",
		Long: `Show the study as it goes, on a dashboard. Leaving it leaves the daemon running.

Without a terminal, or with --plain or --json, it prints each experiment and each
change of state as a line, and ends when there is no daemon.`,
		Example: "  autoresearch watch\n  autoresearch watch --json --follow",
		Args:    cobra.NoArgs,
	}
	plain := plainFlag(command)
	follow := command.Flags().Bool("follow", false, "go on printing lines while there is no daemon")
	return reader(dir, command, func(r reading) error {
		if r.asJSON || *plain || !canDraw() {
			return dashboard.Stream{Rows: r.Printer, States: os.Stderr, JSON: r.asJSON, Follow: *follow}.Run(r.Snapshot)
		}
		last, err := dashboard.Watch(dashboardOf(*dir, r.Snapshot, r.repo))
		if err != nil {
			return fmt.Errorf("%w; do without the dashboard: autoresearch watch --plain", err)
		}
		warnf("Left the dashboard: %s.", control.Standing(last))
		return nil
	})
}

func plainFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("plain", false, "print lines in place of the dashboard")
}

// canDraw reports whether the dashboard has a terminal, and would take no line from a pipe or a file.
func canDraw() bool { return term.IsTerminal(int(os.Stdout.Fd())) && canAsk() }

func dashboardOf(dir string, snapshot study.Snapshot, repo *gitops.Repo) dashboard.Options {
	tag := snapshot.Tag
	return dashboard.Options{
		Study: snapshot, Colour: printerFor(os.Stdout).Colour,
		Glance: func() (activity.Glance, error) { return control.Glance(snapshot.Store.Dir()) },
		Diff: func(row study.Row) (string, error) {
			diff, err := diffOf(repo, row)
			return capture.Masked(diff), err
		},
		Order: func(kind loop.OrderKind, text string) (string, error) { return orderByKey(dir, tag, kind, text) },
	}
}

// orderByKey does what the command of that name does, but starts no daemon.
func orderByKey(dir, tag string, kind loop.OrderKind, text string) (string, error) {
	snapshot, _, err := look(dir, tag)
	if err != nil {
		return "", err
	}
	var reply strings.Builder
	switch helm := helmOf(dir, snapshot, control.Patience, &reply); kind {
	case loop.Say:
		err = helm.Say(text)
	case loop.Resume:
		err = helm.Resume(func() error { return errors.New("no daemon is running; start one: autoresearch resume") })
	default:
		err = helm.Halt(kind)
	}
	return reply.String(), err
}

// newConsole is the terminal of the attendant's own daemon.
func (a *attendant) newConsole() *dashboard.Console {
	return &dashboard.Console{
		Usable: func() bool { return a.dashboard && canDraw() },
		Say:    func(text string) { warnf("%s", text) },
		Options: func() (dashboard.Options, error) {
			snapshot, repo, err := look(a.dir, *a.tag.Load())
			if err != nil {
				return dashboard.Options{}, err
			}
			opts := dashboardOf(a.dir, snapshot, repo)
			opts.Glance = func() (activity.Glance, error) { return a.board.Glance(), nil }
			opts.Interrupt = func() { _ = syscall.Kill(os.Getpid(), syscall.SIGINT) } // raw mode has made it a key
			return opts, nil
		},
	}
}

// beginStep opens the dashboard at the first experiment, when the set-up's questions are over.
func (a *attendant) beginStep(step loop.Step) (end func()) {
	if step.Draft > 0 && a.tag.Load() != nil {
		a.console.Open()
	}
	return a.board.Begin(step.Kind, step.Draft, step.Output)
}

// count shows how many of its cases a run has got through.
func (a *attendant) count(stage string, done, total int) {
	a.board.Count(stage, done, total)
	a.console.Flash(func() { countOnTerminal(stage, done, total) })
}
