package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"autoresearch/internal/report"
	"autoresearch/internal/review"
	"autoresearch/internal/study"
	"autoresearch/loop"
	"autoresearch/wizard"
)

type finalizeOptions struct {
	review.Options
	yes, asJSON bool
}

func newFinalize(dir *string) *cobra.Command {
	var o finalizeOptions
	command := &cobra.Command{
		Use:   "finalize",
		Short: "Write a clean branch with only the changes that still pay",
		Long: `Write a clean branch with only the changes that still pay.

Each keep is taken out in turn and measured (the ablation). What is left becomes one
commit for each change, without the study files, and is measured and checked again.
The study's branch stays as it is.`,
		Example: "  autoresearch finalize --dry-run\n  autoresearch finalize\n  autoresearch finalize --pick 2,5 --branch faster-parser",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return o.run(*dir) },
	}
	set := command.Flags()
	set.Func("pick", "take just these `experiments`, such as 2,5, as autoresearch log numbers them", o.addPicks)
	set.StringVar(&o.Branch, "branch", "", "`name` of the new branch (default autoresearch-final/TAG)")
	set.BoolVar(&o.Split, "split", false, "write a branch for each part that stands on its own")
	set.BoolVar(&o.SkipAblation, "skip-ablation", false, "drop nothing, and only measure the result")
	set.BoolVar(&o.Fresh, "fresh", false, "do not use the runs of an earlier finalize")
	set.BoolVar(&o.DryRun, "dry-run", false, "list the changes and the cost, and run nothing")
	set.BoolVarP(&o.yes, "yes", "y", false, "do not ask before the runs")
	set.BoolVar(&o.asJSON, "json", false, "print JSON")
	return command
}

func (o *finalizeOptions) addPicks(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		iter, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return fmt.Errorf("%q is not the number of an experiment; list them as in --pick 2,5", text)
		}
		o.Pick = append(o.Pick, iter)
	}
	return nil
}

func (o finalizeOptions) run(dir string) error {
	located, err := loop.Locate(loop.Options{Dir: dir, OnNotice: notify}, "", "")
	if err != nil {
		return err
	}
	if o.OnNotice = notify; !o.yes && !o.DryRun && canAsk() {
		if err := o.ask(located); err != nil {
			return err
		}
	}
	result, err := finalize(located, o.Options)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return printerFor(os.Stdout).JSON(result)
	}
	_, err = fmt.Fprint(os.Stdout, result.Text())
	return err
}

// ask shows a dry run, and lets the user choose. No daemon waits for the answer.
func (o *finalizeOptions) ask(dir string) error {
	dry := o.Options
	dry.DryRun = true
	plan, err := finalize(dir, dry)
	if err != nil || plan.Cost.FinalRuns == 0 {
		return err
	}
	fmt.Fprint(os.Stderr, plan.Text())
	cost, ablate := plan.Cost, "Drop what does not pay: "
	if o.Pick != nil {
		ablate = "Measure each change too: "
	}
	choices := []string{ablate + cost.Of(cost.AblationRuns+cost.FinalRuns), "Only measure the result: " + cost.Of(cost.FinalRuns), "Cancel"}
	if cost.AblationRuns == 0 {
		choices = choices[1:]
	}
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer release()
	picked, err := wizard.Pick(ctx, "Go on?", choices)
	if err == nil && picked == len(choices)-1 {
		err = wizard.ErrInterrupted
	}
	o.SkipAblation, o.Agreed = picked == len(choices)-2, true
	return err
}

func finalize(dir string, o review.Options) (result *review.Result, err error) {
	work := func(ctx context.Context, opts loop.Options) (loop.Result, error) {
		return loop.Review(ctx, opts, func(lab *loop.Lab) error {
			snapshot, repo, err := look(dir, "")
			if err != nil {
				return err
			}
			o.Censor = report.Censor(snapshot, repo)
			done, err := review.Finalize(lab, repo, snapshot, o)
			if err == nil {
				result = done
			}
			return err
		})
	}
	err = origin{}.daemon(work, loop.Options{Dir: dir}, os.Stderr, func(study.Snapshot, bool) error {
		if result != nil {
			return nil
		}
		again := "repeat the command"
		if o.Fresh {
			again += " without --fresh"
		}
		fmt.Fprintf(os.Stderr, "Interrupted, and no branch was written. To go on with the ablation's runs so far, %s.\n", again)
		return errInterrupted
	})
	return result, err
}
