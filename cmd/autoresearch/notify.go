package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	notifier "autoresearch/internal/notify"
	"autoresearch/internal/study"
)

func newNotify(dir *string) *cobra.Command {
	command := &cobra.Command{
		Use:     "notify",
		Short:   "Send a test notification to each webhook and to notify_command",
		Example: "  AUTORESEARCH_NOTIFY_URL=https://ntfy.sh/TOPIC autoresearch notify",
		Args:    cobra.NoArgs,
	}
	tag := tagFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		if _, _, err := look(*dir, *tag); err != nil && *tag != "" {
			return err
		}
		snapshot, home := lookupFrom(*dir)(*tag)
		if _, err := study.ReadDocument(home); errors.As(err, new(*study.ConfigError)) {
			return err // Salvage would pass over a mistake in the very keys that are being tried
		}
		config, err := notifier.Salvage(home)
		if err != nil {
			return err
		}
		if snapshot.State != nil {
			*tag = snapshot.Tag
		}
		return notifier.Try(config, *tag, lookupFrom(*dir), func(name string) { fmt.Printf("Sent to %s.\n", name) })
	}
	return command
}

// lookupFrom finds studies as a command in dir does.
func lookupFrom(dir string) notifier.Lookup {
	return func(tag string) (study.Snapshot, string) {
		snapshot, repo, err := look(dir, tag)
		switch {
		case err != nil:
			return study.Snapshot{}, dir
		case snapshot.Worktree != nil:
			return snapshot, filepath.Join(snapshot.Worktree.Path, snapshot.Dir)
		}
		return snapshot, filepath.Join(repo.Root, snapshot.Dir)
	}
}

func newHerald(dir string, notice func(string)) *notifier.Herald {
	return notifier.NewHerald(lookupFrom(dir), safely(notice))
}
