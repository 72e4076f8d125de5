package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

// mostWaiting is how many notifications a target may fall behind by.
const mostWaiting = 16

// Lookup returns a study as it stands, and its directory. The snapshot is empty
// if it cannot be read.
type Lookup func(tag string) (snapshot study.Snapshot, dir string)

// A notifier delivers alerts in the background. Each target has a queue of its own,
// so one that is down delays no other. Its methods are for one goroutine.
type notifier struct {
	look Lookup
	warn func(text string)
	// pause comes before the second attempt.
	pause time.Duration

	queues  map[target]chan parcel
	busy    sync.WaitGroup
	ctx     context.Context
	abandon context.CancelFunc
}

// A parcel is a message and the study's directory, worked out once for all targets.
type parcel func() (message, string)

// newNotifier returns a notifier that must be flushed. warn is called from any goroutine.
func newNotifier(look Lookup, warn func(text string)) *notifier {
	n := &notifier{look: look, warn: warn, pause: time.Second, queues: map[target]chan parcel{}}
	n.ctx, n.abandon = context.WithCancel(context.Background())
	return n
}

// Alert queues an alert if its config asks for that kind. It never blocks.
func (n *notifier) Alert(alert loop.Alert) {
	if !slices.Contains(alert.Config.NotifyOn, string(alert.Kind)) {
		return
	}
	next := n.pack(alert)
	for _, t := range targetsOf(alert.Config) {
		queue := n.queueOf(t)
		if len(queue) == mostWaiting {
			select {
			case <-queue: // the latest news matters most
				n.warn(fmt.Sprintf("Warning: a notification was dropped, since %s is too slow.", t.name))
			default:
			}
		}
		queue <- next
	}
}

func (n *notifier) pack(alert loop.Alert) parcel {
	now := time.Now()
	return sync.OnceValues(func() (message, string) {
		snapshot, dir := n.look(alert.Tag)
		return compose(alert, now, snapshot), dir
	})
}

func (n *notifier) queueOf(t target) chan parcel {
	if queue, known := n.queues[t]; known {
		return queue
	}
	queue := make(chan parcel, mostWaiting)
	n.queues[t] = queue
	n.busy.Go(func() {
		for next := range queue {
			m, dir := next()
			err := n.deliver(n.ctx, t, m, dir)
			if errors.Is(err, context.Canceled) || err != nil && n.ctx.Err() != nil {
				err = errors.New("the daemon could wait for it no longer")
			}
			if err != nil {
				n.warn(fmt.Sprintf("Warning: the notification %q did not reach %s: %v.", m.Event, t.name, err))
			}
		}
	})
	return queue
}

// Flush waits for what is queued, and gives it up after limit. No alert may follow.
func (n *notifier) Flush(limit time.Duration) {
	defer n.abandon()
	defer time.AfterFunc(limit, n.abandon).Stop()
	for _, queue := range n.queues {
		close(queue)
	}
	n.busy.Wait()
}

// Try sends a test to every target of a config, whatever notify_on says, and
// returns the failures. reached is told of the other targets.
func Try(config study.Config, tag string, look Lookup, reached func(name string)) error {
	targets := targetsOf(config)
	if len(targets) == 0 {
		return study.Refuse("there is nothing to notify; set notify_command, or a webhook: export AUTORESEARCH_NOTIFY_URL=https://ntfy.sh/TOPIC")
	}
	n := newNotifier(look, nil)
	defer n.Flush(0)
	m, dir := n.pack(loop.Alert{Kind: "test", Tag: tag, Text: "Notifications arrive here."})()
	var failures error
	for _, t := range targets {
		if err := n.deliver(n.ctx, t, m, dir); err != nil {
			failures = errors.Join(failures, fmt.Errorf("the test did not reach %s: %w", t.name, err))
		} else if t.format != "" {
			reached(t.name + ", as " + t.format)
		} else {
			reached(t.name)
		}
	}
	return failures
}
