package llm

import (
	"context"
	"sync"
	"time"
)

// Vigil has concurrent callers of one provider wait out its failure together. The first to
// meet it keeps watch, by its own delays, and the others make no attempt until one of the
// keeper's has worked, or has outlasted a head start. The zero value is ready.
type Vigil struct {
	mu     sync.Mutex
	keeper *Watch
	cause  error
	until  time.Time
	// changed is closed when the keeper begins another wait, or leaves.
	changed chan struct{}
}

// Watch is one caller's part in a [Vigil].
type Watch struct {
	vigil     *Vigil
	headStart time.Duration
	report    func(cause error, delay time.Duration)
	// told is the end of the last wait that it has reported.
	told time.Time
}

// Join returns a watch, which must leave. headStart is how long an attempt takes to fail,
// as a rule. report is told of each wait, whoever began it.
func (v *Vigil) Join(headStart time.Duration, report func(cause error, delay time.Duration)) *Watch {
	return &Watch{vigil: v, headStart: headStart, report: report}
}

// Await returns once the caller may make an attempt.
func (w *Watch) Await(ctx context.Context) error {
	for v := w.vigil; ; {
		now := WallClock()
		v.mu.Lock()
		if v.keeper == nil && now.Before(v.until) { // the last one was cancelled
			v.keeper = w
		}
		cause, until, turn, changed := v.cause, v.until, w.turn(), v.changed
		v.mu.Unlock()
		if !now.Before(turn) {
			return nil
		}
		if now.Before(until) && !w.told.Equal(until) {
			w.told = until
			w.report(cause, until.Sub(now))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-time.After(min(time.Until(turn), clockPoll)):
		}
	}
}

// turn is when the caller may go on. The vigil's lock must be held.
func (w *Watch) turn() time.Time {
	if v := w.vigil; v.keeper != nil && v.keeper != w {
		return v.until.Add(w.headStart)
	}
	return w.vigil.until
}

// WaitOut returns once a failed attempt may be made again. If the failure is common to
// all callers and another keeps watch already, the delay is that one's.
func (w *Watch) WaitOut(ctx context.Context, cause error, delay time.Duration, common bool) error {
	if !common {
		w.Leave()
		w.report(cause, delay)
		if err := sleep(ctx, delay, WallClock); err != nil {
			return err
		}
		return w.Await(ctx)
	}
	v, now := w.vigil, WallClock()
	v.mu.Lock()
	keeps := v.keeper == w || !now.Before(w.turn())
	if keeps {
		v.keeper, v.cause, v.until, w.told = w, cause, now.Add(delay), now.Add(delay)
		v.wake()
	}
	v.mu.Unlock()
	if keeps {
		w.report(cause, delay)
	}
	return w.Await(ctx)
}

// Leave lets the others go on, if they wait for this caller.
func (w *Watch) Leave() {
	v := w.vigil
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.keeper == w {
		v.keeper = nil
		v.wake()
	}
}

func (v *Vigil) wake() {
	if v.changed != nil {
		close(v.changed)
	}
	v.changed = make(chan struct{})
}
