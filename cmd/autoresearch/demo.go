package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"autoresearch/internal/demo"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
)

func newDemo(base *string) *cobra.Command {
	var budget string
	var plain *bool
	command := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Tune a small language model in a new repository; needs git, and no key",
		Long: `Tune a small language model in a new repository; needs git, and no key.

The repository is made in DIR, or in a new temporary directory, and is left there.
The model is in Go if that is installed, and otherwise in awk.`,
		Example: "  autoresearch demo\n  autoresearch demo ~/bytemodel --budget 100",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			// The demo is free whatever the environment names, and too short to need an inhibitor.
			flags := study.Flags{"proposer": "tune", "keep_awake": "false"}
			if budget != "" {
				if err := flags.SetBudget(budget); err != nil {
					return err
				}
			}
			dir, err := demoDir(*base, args)
			if err != nil {
				return err
			}
			if err := demo.Create(dir); err != nil {
				return err
			}
			defer fmt.Fprintf(os.Stderr, "\nLook around: autoresearch -C %s log\n", textfile.ShellWord(dir))
			return origin{dashboard: !*plain}.run(loop.Options{Dir: dir, Flags: flags})
		},
	}
	command.Flags().StringVar(&budget, "budget", "", "the `total`, as experiments (50) or time (2m)")
	plain = plainFlag(command)
	return command
}

func demoDir(base string, args []string) (string, error) {
	switch {
	case len(args) == 0:
		return os.MkdirTemp("", "autoresearch-demo-")
	case filepath.IsAbs(args[0]):
		return args[0], nil
	}
	return filepath.Join(base, args[0]), nil
}
