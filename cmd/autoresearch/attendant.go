package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"autoresearch/internal/activity"
	"autoresearch/internal/control"
	"autoresearch/internal/dashboard"
	notifier "autoresearch/internal/notify"
	"autoresearch/internal/service"
	"autoresearch/internal/study"
	"autoresearch/loop"
	"autoresearch/metrics"
	"autoresearch/wizard"
)

// An attendant is all that surrounds the loop in a daemon: its socket, its terminal,
// its hold on the machine, and its news.
type attendant struct {
	origin
	dir          string
	awake        *service.Awake
	herald       *notifier.Herald
	server       *control.Server
	board        activity.Board
	console      *dashboard.Console
	say          func(text string)
	stopTrimming func()
	// tag is set once the study has started.
	tag atomic.Pointer[string]
	// answering is the wait to tell the parent that the daemon works.
	answering sync.WaitGroup
	answered  bool

	finish context.CancelFunc
	// aborted is set by a `stop --now` that the loop did not get to, and asking while
	// the user has a question.
	aborted, asking atomic.Bool
}

func newAttendant(o origin, opts loop.Options) *attendant {
	a := &attendant{origin: o, dir: opts.Dir, say: opts.OnNotice}
	if a.say == nil {
		a.say = notify
	}
	a.console, a.awake, a.herald = a.newConsole(), service.NewAwake(a.notice), newHerald(opts.Dir, a.notice)
	return a
}

// notice tells the user at the terminal, and whoever watches.
func (a *attendant) notice(text string) {
	a.board.Post(text)
	a.console.Print(func() { a.say(text) })
}

// interrupted keeps the advice on Ctrl-C from those who watch, whose Ctrl-C does nothing to the study.
func (a *attendant) interrupted(advice string) {
	a.board.Post("The study was interrupted, and stops after the experiment under way.")
	a.console.Print(func() { notify(advice) })
}

// attend wires the attendant into the options, until dismiss is called.
func (a *attendant) attend(opts *loop.Options) (dismiss func()) {
	finishing, finish := context.WithCancel(context.Background())
	go func(signalled <-chan struct{}) {
		select {
		case <-signalled:
			finish()
		case <-finishing.Done():
		}
	}(opts.Finish)
	a.finish, a.stopTrimming = finish, func() {}
	opts.Finish, opts.Listen, opts.OnAlert = finishing.Done(), a.listen, a.alert
	opts.OnNotice, opts.OnStep = a.notice, a.beginStep
	opts.Connect = func(setup loop.Setup) (loop.Proposer, loop.Executor, error) {
		return connectTo(setup, a.notice, a.count)
	}
	opts.Linger = a.unattended() || term.IsTerminal(int(os.Stderr.Fd()))
	if confirm := opts.Confirm; confirm != nil {
		opts.Confirm = func(v loop.Validated) error { return a.ask(func() error { return confirm(v) }) }
	}
	if choose := opts.Choose; choose != nil {
		opts.Choose = func(found []metrics.Found) (name string, direction metrics.Direction, err error) {
			err = a.ask(func() (err error) { name, direction, err = choose(found); return err })
			return name, direction, err
		}
	}
	if consult := opts.Consult; consult != nil {
		opts.Consult = func(ctx context.Context) (advice loop.Advice) {
			a.console.Aside(func() { advice = consult(ctx) })
			return advice
		}
	}
	return func() {
		a.console.Close()
		finish()
		a.stopTrimming()
		a.awake.Close()
		a.answering.Wait()
	}
}

func (a *attendant) listen(store string) (orders <-chan loop.Order, stop func(), err error) {
	if a.unattended() {
		a.stopTrimming = service.BoundLog(store)
	}
	if a.server, err = control.Listen(store, &a.board, a.abort); err != nil {
		return nil, nil, err
	}
	return a.server.Orders(), a.server.Close, nil
}

// abort ends a worktree's setup or a question. It does not cancel the context, which
// the loop would take for a shutdown, after which a service resumes the study.
func (a *attendant) abort() {
	a.aborted.Store(true)
	if a.finish(); a.asking.Load() {
		_ = syscall.Kill(os.Getpid(), syscall.SIGTERM) // a form heeds only signals
	}
}

func (a *attendant) ask(question func() error) error {
	a.asking.Store(true)
	defer a.asking.Store(false)
	if a.aborted.Load() {
		return wizard.ErrInterrupted
	}
	return question()
}

func (a *attendant) alert(alert loop.Alert) {
	a.tag.Store(new(alert.Tag))
	a.awake.Hold(alert.Tag, alert.Config.KeepAwake && (alert.Phase == study.Running || alert.Phase == study.Waiting))
	if a.herald.Alert(alert); alert.Kind == loop.Checkpoint {
		a.showCheckpoint(alert.Tag)
	}
	if alert.Kind != loop.Started || a.parent == nil || a.answered {
		return
	}
	// Without an answer the parent waits for the end, as of a study with no budget left.
	a.answered = true
	settled := a.awake.Settled()
	a.answering.Go(func() {
		if settled(); a.server == nil || a.server.AwaitWork() {
			fmt.Fprintln(a.parent, "working")
			_ = a.parent.Close()
		}
	})
}
