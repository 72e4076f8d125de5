package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
	"autoresearch/internal/textfile"
)

const (
	// maxLineBytes is the most that is read of one event, and maxLogged the most
	// that is logged.
	maxLineBytes = 4 << 20
	maxLogged    = 4 << 10
	// maxMessageBytes bounds a message that comes in pieces.
	maxMessageBytes = 1 << 20
	tailBytes       = 2 << 10
)

// attempt runs the agent once and returns its last message. before is how the
// attempt before it failed, or nil.
func (a Agent) attempt(ctx context.Context, c cli, task Task, before *failure) (string, error) {
	bill, err := admit(ctx, a, task)
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	defer bill.close()
	line := &commandLine{Agent: a, allowance: bill.allowance()}
	c.args(line, task)
	fmt.Fprintf(task.Log, "$ %s\n", line)

	running, end := context.WithCancelCause(ctx)
	defer end(nil)
	t := &transcript{meter: bill, end: end, impatient: task.Purpose == Greet || task.Hurried}
	secrets := capture.Secrets(task.Env)
	out := &output{read: c.reader(t), transcript: t, task: task, secrets: secrets, recent: capture.New(0, tailBytes, secrets)}
	if a.Silence > 0 {
		watchdog := time.AfterFunc(a.Silence, func() {
			end(&failure{kind: hung, text: fmt.Sprintf("it printed nothing for agent_silence (%s)", a.Silence)})
		})
		defer watchdog.Stop()
		out.heard = func() { watchdog.Reset(a.Silence) }
	}
	stdout, stderr := &lines{output: out, take: out.stdout}, &lines{output: out, take: out.stderr}
	result, err := proc.Run(running, proc.Command{
		Shell: "exec " + line.String(), Dir: task.Dir, Env: capture.WithoutWebhook(slices.Concat(c.env, task.Env)),
		Stdin: strings.NewReader(task.Prompt), Stdout: stdout, Stderr: stderr,
		Timeout: a.Timeout, Hold: a.Hold, Fence: c.fence(task), Interrupt: true,
	})
	stdout.flush()
	stderr.flush()
	t.catchUp()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, context.Canceled):
		err = context.Cause(running)
	case err != nil:
		t.refund()
		return "", fmt.Errorf("cannot run %s: %w", a.Name, err)
	case result.TimedOut:
		err = &failure{kind: hung, text: fmt.Sprintf("it ran past its time limit of %s", a.Timeout)}
	case t.failure == nil:
		t.exited(c.exits[result.Code], result.Code, out.recent.String())
	}
	if err = t.outcome(err, result.Code); err == nil {
		t.delivered()
		err = t.blocked()
	}
	clean := func(text string) string { return capture.Mask(textfile.Printable(text), secrets) }
	if f, failed := errors.AsType[*failure](err); failed {
		f.agent, f.text = a.Name, textfile.Line(clean(f.text), 400)
		// One hang before any sign of a call may hide one. A row of them is a stuck agent.
		if f.mute = f.kind == hung && !t.began; f.mute && before != nil && before.mute {
			t.refund()
		}
		if f != t.failure {
			f.output = clean(out.recent.String())
		}
	}
	return strings.TrimSpace(clean(t.message)), err
}

// output is where a run's two streams meet.
type output struct {
	mu         sync.Mutex
	read       reader
	transcript *transcript
	task       Task
	secrets    []string
	// recent is the end of what was not an event.
	recent *capture.Log
	heard  func()
}

func (o *output) stdout(line string) {
	if o.read.stdout(line) {
		o.log(line)
	}
	if !strings.HasPrefix(line, "{") {
		fmt.Fprintln(o.recent, line)
	}
}

func (o *output) stderr(line string) {
	o.read.stderr(line)
	o.log(line)
	fmt.Fprintln(o.recent, line)
}

func (o *output) log(line string) {
	entry := capture.New(maxLogged/2, maxLogged/2, o.secrets)
	fmt.Fprintln(entry, line)
	fmt.Fprint(o.task.Log, entry)
}

// lines cuts a stream into lines, of which it keeps at most maxLineBytes.
type lines struct {
	*output
	take    func(string)
	current []byte
}

func (l *lines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.heard != nil {
		l.heard()
	}
	for piece := range bytes.Lines(p) {
		l.current = append(l.current, piece[:min(len(piece), maxLineBytes-len(l.current))]...)
		if piece[len(piece)-1] == '\n' {
			l.finish()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.finish()
}

func (l *lines) finish() {
	if len(l.current) > 0 {
		l.take(strings.TrimRight(string(l.current), "\r\n"))
		l.transcript.enter()
	}
	l.current = l.current[:0]
}
