package main

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"autoresearch/internal/control"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

// daemonCommands are the commands that steer a daemon, or keep one going.
func daemonCommands(dir *string) []*cobra.Command {
	return []*cobra.Command{newPause(dir), newResume(dir), newStop(dir), newSay(dir), newService(dir), newNotify(dir)}
}

func tagFlag(command *cobra.Command) *string {
	return command.Flags().String("tag", "", "the study's `name` (default: this branch's, or else the latest)")
}

// orderer gives a command the flags and the study that all orders share.
func orderer(dir *string, command *cobra.Command, give func(helm *control.Helm, args []string) error) *cobra.Command {
	tag := tagFlag(command)
	timeout := command.Flags().Duration("timeout", control.Patience, "how long to wait for a daemon that is not taking orders")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if *timeout <= 0 {
			return study.Refuse("--timeout must be above zero, as in 30s")
		}
		snapshot, _, err := look(*dir, *tag)
		if err != nil {
			return err
		}
		return give(helmOf(*dir, snapshot, *timeout, os.Stdout), args)
	}
	return command
}

func helmOf(dir string, snapshot study.Snapshot, patience time.Duration, out io.Writer) *control.Helm {
	return &control.Helm{Snapshot: snapshot, From: dir, Patience: patience, Out: out, Look: func(tag string) (study.Snapshot, error) {
		snapshot, _, err := look(dir, tag)
		return snapshot, err
	}}
}

func newPause(dir *string) *cobra.Command {
	return orderer(dir, &cobra.Command{
		Use: "pause", Short: "Pause the study after the experiment under way", Args: cobra.NoArgs,
		Example: "  autoresearch pause",
	}, func(helm *control.Helm, _ []string) error {
		return helm.Halt(loop.Pause)
	})
}

func newResume(dir *string) *cobra.Command {
	return orderer(dir, &cobra.Command{
		Use: "resume", Short: "End a pause, or else start a daemon in the background", Args: cobra.NoArgs,
		Example: "  autoresearch resume",
	}, func(helm *control.Helm, _ []string) error {
		return helm.Resume(func() error {
			d := &detacher{dir: *dir}
			home, err := homeOf(*dir, helm.Snapshot, notify)
			if err == nil {
				err = d.setUp(loop.Options{Dir: home})
			}
			if err != nil {
				return err
			}
			return d.start()
		})
	})
}

func newStop(dir *string) *cobra.Command {
	var now, wait bool
	command := orderer(dir, &cobra.Command{
		Use: "stop", Short: "Stop the study after the experiment under way", Args: cobra.NoArgs,
		Example: "  autoresearch stop --wait\n  autoresearch stop --now",
	}, func(helm *control.Helm, _ []string) error {
		if now || wait {
			return helm.Stop(now, connect)
		}
		return helm.Halt(loop.Stop)
	})
	command.Flags().BoolVar(&now, "now", false, "give up the runs under way, cancel a cluster's jobs, and return when the daemon is gone")
	command.Flags().BoolVar(&wait, "wait", false, "return when the daemon is gone")
	return command
}

func newSay(dir *string) *cobra.Command {
	return orderer(dir, &cobra.Command{
		Use: `say "TEXT"`, Short: "Put a message into the next briefs, with or without a daemon", Args: cobra.MinimumNArgs(1),
		Example: `  autoresearch say "try attention next"`,
	}, func(helm *control.Helm, args []string) error { return helm.Say(strings.Join(args, " ")) })
}
