package main

import (
	"context"
	"os"

	"autoresearch/internal/propose/tune"
	"autoresearch/internal/study"
	"autoresearch/loop"
	"autoresearch/wizard"
)

// origin says what started a daemon, and for what. Unless it is unattended, that was
// the user, in the foreground.
type origin struct {
	// parent is the pipe to `run --detach`.
	parent  *os.File
	service bool
	// experiments says that it runs the study, and does not only set it up or audit it.
	experiments bool
	// dashboard says that a terminal is to show one.
	dashboard bool
}

func (o origin) unattended() bool { return o.parent != nil || o.service }

// daemon works on a study until it ends or is interrupted, then reports on it.
func (o origin) daemon(work func(context.Context, loop.Options) (loop.Result, error), opts loop.Options,
	rows *os.File, report func(snapshot study.Snapshot, interrupted bool) error,
) error {
	a := newAttendant(o, opts)
	defer a.herald.Flush() // last, when Ctrl-C cuts it short
	ctx, finish, release := watchSignals(a.interrupted)
	defer release()
	opts.Tuner, opts.Finish = tune.Proposer{}, finish
	opts.OnRow = func(row loop.Row) { a.console.Print(func() { printerFor(rows).Row(row) }) }
	dismiss := a.attend(&opts)
	result, err := work(ctx, opts)
	if dismiss(); err != nil {
		if o.unattended() {
			a.herald.Failed(result.Tag, err)
		}
		return err
	}
	if result.Tag == "" && result.Interrupted { // the set-up was undone
		return wizard.ErrInterrupted
	}
	snapshot, _, err := look(opts.Dir, result.Tag)
	if err != nil {
		return err
	}
	// A study that was told to stop has done as asked. A set-up or an audit has no result.
	return report(snapshot, result.Interrupted && (!a.aborted.Load() || !o.experiments))
}
