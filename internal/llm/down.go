package llm

import (
	"context"
	"time"
)

// DownError says that a model cannot do a piece of work now, though another may.
// Only those who are in a hurry get it, and for all others the model is waited for.
type DownError struct {
	Cause error
	// Until is when the model asked to be tried again, or zero. Promised says
	// that this is worth any wait, as is the end of a subscription's period.
	Until    time.Time
	Promised bool
	// Attempts is how many such failures in a row show that waiting will not
	// help. It is 1 for a refusal, and 0 for an outage, of which no number does.
	Attempts int
}

func (e *DownError) Error() string { return e.Cause.Error() }

func (e *DownError) Unwrap() error { return e.Cause }

// clockPoll is how often a wait looks at the wall clock.
const clockPoll = 5 * time.Second

// WallClock lacks the monotonic reading, which stands still in a suspend.
func WallClock() time.Time { return time.Now().Round(0) }

// sleep waits by a clock that may jump.
func sleep(ctx context.Context, delay time.Duration, now func() time.Time) error {
	for until := now().Add(delay); now().Before(until); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(until.Sub(now()), clockPoll)):
		}
	}
	return nil
}
