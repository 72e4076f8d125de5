package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"autoresearch/internal/capture"
	"autoresearch/internal/control"
	"autoresearch/internal/service"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

func newService(dir *string) *cobra.Command {
	command := &cobra.Command{
		Use:   "service",
		Short: "Print a systemd unit or a launchd file that resumes the study after a reboot",
		Long: `Print a systemd unit or a launchd file that resumes the study after a reboot.

The file goes to stdout, and the commands that install it to stderr. It never
restarts a study that has finished or failed, or that you stopped or paused.`,
		Example: "  autoresearch service\n  autoresearch service --launchd",
		Args:    cobra.NoArgs,
	}
	tag := tagFlag(command)
	systemd := command.Flags().Bool("systemd", false, "a user unit (default on Linux)")
	launchd := command.Flags().Bool("launchd", false, "a launch agent (default on macOS)")
	command.RunE = func(*cobra.Command, []string) error {
		if *systemd && *launchd {
			return study.Refuse("give --systemd or --launchd, and not both")
		}
		snapshot, repo, err := look(*dir, *tag)
		if err != nil {
			return err
		}
		if err := markKeys(filepath.Join(repo.Root, snapshot.Dir), snapshot.Flags); err != nil {
			return err
		}
		unit := service.Unit{Manager: service.Systemd, Dir: repo.Root, Tag: snapshot.Tag, Store: snapshot.Store.Dir(), Environ: os.Environ()}
		if *launchd || runtime.GOOS == "darwin" && !*systemd {
			unit.Manager = service.Launchd
		}
		if snapshot.Worktree != nil { // from there a worktree that is gone is made again
			unit.Dir = snapshot.Worktree.Home
		}
		if unit.Binary, err = os.Executable(); err != nil {
			return err
		}
		if unit.Home, err = os.UserHomeDir(); err != nil {
			return err
		}
		unit.ConfigHome = study.ConfigHome()
		return unit.Write(os.Stdout, os.Stderr)
	}
	return command
}

// markKeys makes the variables that key_env names known as keys, so that the user is told
// to supply them. The study's branch need not be checked out, or its settings sound.
func markKeys(dir string, flags study.Overrides) error {
	doc, _ := study.ReadDocument(dir)
	config, _ := study.LoadConfig(dir, doc, flags)
	return capture.MarkModelKeys(study.KeyVariables(config))
}

func takesOnlyTag(command *cobra.Command, args []string) error {
	others := len(args)
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "if-cut-off" && flag.Name != "tag" && flag.Name != "directory" {
			others++
		}
	})
	if others > 0 {
		return study.Refuse("--if-cut-off resumes a study as it was, and takes only --tag and -C; change the rest in %s", study.DocumentFile)
	}
	return nil
}

// runIfCutOff is what a service runs.
func runIfCutOff(dir, tag string) error {
	// A panic then ends in a signal, after which a service restarts, and not in the exit code of a bad config.
	debug.SetTraceback("crash")
	snapshot, _, err := look(dir, tag)
	if err == nil && snapshot.Live { // a child that was being started can hold a dead daemon's lock for a moment
		time.Sleep(500 * time.Millisecond)
		snapshot, _, err = look(dir, tag)
	}
	if _, missing := errors.AsType[*study.ConfigError](err); missing {
		return err
	}
	var home string
	if err == nil && !control.Resumable(snapshot) {
		fmt.Printf("Nothing to resume: %s.\n", control.Standing(snapshot))
		return nil
	} else if err == nil {
		home, err = homeOf(dir, snapshot, notify)
	}
	if err != nil {
		herald := newHerald(dir, notify)
		herald.Failed(tag, err)
		herald.Flush()
		return err
	}
	if err = (origin{service: true}).run(loop.Options{Dir: home}); errors.Is(err, loop.ErrLive) {
		fmt.Printf("Nothing to resume: %v.\n", err)
		return nil
	}
	return err
}
