package loop

import (
	"context"
	"os"

	"autoresearch/internal/llm"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// Config is a study's settings, from all sources. docs/config.md describes each under its key.
type Config = study.Config

// ModelEntry is an item of a [Config]'s models or fallback_models.
type ModelEntry = study.ModelEntry

// Prices are those that a [Config] gives, by model.
type Prices = llm.Prices

// Rate is what a million tokens cost, in US dollars.
type Rate = llm.Rate

// ConfigError is a fault in the flags or the config. Nothing was changed.
type ConfigError = study.ConfigError

// Options say which study to run, and with what.
type Options struct {
	// Dir is where the command was given.
	Dir string
	// Flags are config values by key. They outrank every other source, and
	// hold on later runs of the study.
	Flags map[string]string
	// Worktree gives a new study a linked worktree of its own, so that the
	// checkout at Dir is only read. [Locate] finds it again.
	Worktree bool
	// Connect supplies the proposer and the executor. It is called before
	// anything is changed, so it may refuse the study.
	Connect func(Setup) (Proposer, Executor, error)
	// Tuner, if set, sweeps the constants that the proposer names.
	Tuner Tuner
	// Finish, once closed, ends the study after the experiment under way.
	// Cancelling the context ends it at once, and loses only the current run.
	Finish <-chan struct{}
	// Files are study files for a new study to create, by name. They are removed
	// again if it does not start.
	Files map[string]string
	// Choose picks the metric to improve, out of those that the first run
	// printed, if the config names none. Without Choose, it must.
	Choose func(found []metrics.Found) (name string, direction metrics.Direction, err error)
	// Confirm is asked once a new study has passed validation. Its error puts
	// the repository back as it was, and so does an earlier interruption. It may be nil.
	Confirm func(Validated) error
	// Consult, if set, is asked at each checkpoint, while nothing runs. It must
	// return soon if nobody answers, and at once when its context ends.
	Consult func(ctx context.Context) Advice
	// Listen, if set, is called once the study is locked, with a directory that is
	// the study's alone. Orders are taken until stop is called, before the unlocking.
	Listen func(store string) (orders <-chan Order, stop func(), err error)
	// Linger makes a study that the user's own work has paused wait for [Resume],
	// as any other pause does. Otherwise that is an error. It needs Listen.
	Linger bool
	// OnRow, OnNotice and OnAlert report progress. They may be nil, and must not block.
	OnRow    func(Row)
	OnNotice func(text string)
	OnAlert  func(Alert)
	// OnStep, if set, is called on the goroutine of a step that begins, and end when that
	// is over. Neither may block.
	OnStep func(Step) (end func())
}

// Setup is what [Options.Connect] is told about the study.
type Setup struct {
	Config Config
	// Dir is the study's directory, and Files the editable files relative to it.
	Dir   string
	Files []string
	// Root is the top of the checkout, and Home that of the user's own, which has the
	// data and the dependencies. They differ for a study in a worktree.
	Root, Home string
	// Spent is what the study has used so far.
	Spent Usage
	// NoDrafts says that the proposer will not be used. InitOnly says that it
	// may be nil, and is otherwise only tried out.
	NoDrafts, InitOnly bool
	// Hold is to stay open in every child process until its last descendant is
	// dead. The next daemon waits for that.
	Hold *os.File
}

// Result says which study ran.
type Result struct {
	// Tag is empty if the study was refused.
	Tag string
	// Interrupted is set if [Options.Finish] or the context ended the study, or an
	// order ended work that has no result unless it is finished.
	Interrupted bool
}
