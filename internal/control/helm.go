package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/proc"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

// A Helm steers one study, whether or not that has a daemon.
type Helm struct {
	// Snapshot is from the latest look.
	study.Snapshot
	// From is the directory where the command was given, and Look finds a study from there.
	From string
	Look func(tag string) (study.Snapshot, error)
	// Patience is how long to wait for a daemon that is not taking orders.
	Patience time.Duration
	// Out gets what the user is to read.
	Out io.Writer
}

// Connect is as in [loop.Options].
type Connect = func(loop.Setup) (loop.Proposer, loop.Executor, error)

// Halt pauses or stops the study, and does not wait for that.
func (h *Helm) Halt(kind loop.OrderKind) error {
	phase := study.Stopped
	if kind == loop.Pause {
		phase = study.Paused
	}
	return h.give(instruction{Kind: kind}, func() error { return h.halt(phase) })
}

// Resume ends a pause, or calls start if there is no daemon.
func (h *Helm) Resume(start func() error) error { return h.give(instruction{Kind: loop.Resume}, start) }

// Stop returns once the daemon is gone. With now it gives up the runs under way, also
// those that an earlier daemon has left on a cluster.
func (h *Helm) Stop(now bool, connect Connect) error {
	order, hadDaemon := instruction{Kind: loop.Stop, Wait: true}, true
	if now {
		order.Kind = loop.StopNow
	}
	err := h.give(order, func() error {
		hadDaemon = false
		if err := h.halt(study.Stopped); err != nil || !now {
			return err
		}
		return h.cancelJobs(connect)
	})
	if err != nil || !hadDaemon {
		return err
	}
	return h.awaitEnd()
}

const savedForLater = "No daemon is running. The next brief will have your message."

// Say leaves a message for the next briefs.
func (h *Helm) Say(text string) error {
	order, before := instruction{Kind: loop.Say, Text: text}, h.Messages
	tell := func() error {
		err := loop.Tell(h.From, h.Tag, order.Text)
		if errors.Is(err, loop.ErrLive) {
			return errNoDaemon
		} else if err == nil {
			fmt.Fprintln(h.Out, savedForLater)
		}
		return err
	}
	err := h.give(order, tell)
	if !errors.Is(err, errUnanswered) || h.awaitRelease() != nil {
		return err
	}
	// The daemon died with the message in hand, and its journal says whether that is saved.
	if slices.Equal(before, h.Messages) {
		return h.give(order, tell)
	}
	if n := len(h.Messages); n > 0 && h.Messages[n-1].Text == strings.TrimSpace(order.Text) {
		fmt.Fprintln(h.Out, savedForLater)
		return nil
	}
	return err
}

func (h *Helm) refresh() error {
	snapshot, err := h.Look(h.Tag)
	if err == nil {
		h.Snapshot = snapshot
	}
	return err
}

// give delivers an order, or calls without if the study has no daemon.
func (h *Helm) give(order instruction, without func() error) error {
	order.Store, order.Patience, order.OnReply = h.Store.Dir(), h.Patience, func(reply string) { fmt.Fprintln(h.Out, reply) }
	err := order.deliver(func() error {
		if err := h.refresh(); err != nil {
			return err
		} else if h.Live {
			return errNoDaemon
		}
		return without()
	})
	switch {
	case errors.Is(err, errBusy) && order.Kind == loop.StopNow:
		return fmt.Errorf("%w; if it is suspended, wake it first: kill -CONT %d", err, h.PID)
	case errors.Is(err, errBusy):
		return fmt.Errorf("%w, so nothing was done. It takes none during a worktree's setup, at a question, or while it is suspended. "+
			"Try again, allow more with --timeout, or end it: autoresearch stop --now", err)
	case errors.Is(err, errNoDaemon):
		return fmt.Errorf("the daemon has no socket open, so nothing was done. Try again, or end it with `kill %d` on its machine", h.PID)
	case errors.Is(err, errUnanswered):
		return fmt.Errorf("%w; see what came of it: autoresearch status", err)
	}
	return err
}

// halt says that there is no daemon, and keeps a service from starting one.
func (h *Helm) halt(phase study.Phase) error {
	if Resumable(h.Snapshot) {
		journal, err := h.Store.Open()
		if errors.Is(err, loop.ErrLive) {
			return errNoDaemon
		} else if err != nil {
			return err
		}
		event := study.Event{Halting: phase} // a killed study stays dead, since its checkout may not be in order
		if journal.Stop != nil {
			event = study.Event{Stop: &study.Stop{Phase: phase, Reason: journal.Stop.Reason}}
		}
		if err := errors.Join(journal.Append(event), journal.Close()); err != nil {
			return err
		}
		defer fmt.Fprintln(h.Out, "No service will resume it.")
	}
	fmt.Fprintf(h.Out, "No daemon is running: %s.\n", Standing(h.Snapshot))
	return nil
}

// cancelJobs ends what the last daemon has left on a cluster.
func (h *Helm) cancelJobs(connect Connect) error {
	if len(h.Jobs) == 0 {
		return nil
	}
	ended, err := loop.CancelJobs(context.Background(), loop.Options{Dir: h.From, Connect: connect}, h.Tag)
	if errors.Is(err, loop.ErrLive) {
		return errNoDaemon
	}
	if ended > 0 {
		fmt.Fprintf(h.Out, "Cancelled %s on the cluster.\n", study.Plural(ended, "job"))
	}
	return err
}

// awaitRelease waits until the daemon that has closed its socket lets go of the study.
func (h *Helm) awaitRelease() error {
	for pid, limit := h.PID, time.Now().Add(h.Patience); ; time.Sleep(50 * time.Millisecond) {
		if err := h.refresh(); err != nil || !h.Live || h.PID != pid {
			return err
		}
		if time.Now().After(limit) {
			return loop.ErrLive
		}
	}
}

// awaitEnd also waits for the process, which may still be sending notifications.
func (h *Helm) awaitEnd() error {
	pid, limit := h.PID, time.Now().Add(max(h.Patience, Patience))
	for proc.Alive(pid) && time.Now().Before(limit) {
		time.Sleep(50 * time.Millisecond)
	}
	switch err := h.awaitRelease(); {
	case errors.Is(err, loop.ErrLive):
		return fmt.Errorf("the daemon has taken the order and not ended; end it with: kill -9 %d", pid)
	case err != nil: // a set-up that is stopped leaves no study to look at
		fmt.Fprintln(h.Out, "The daemon has ended.")
	default:
		fmt.Fprintf(h.Out, "The daemon has ended: %s.\n", Standing(h.Snapshot))
	}
	return nil
}
