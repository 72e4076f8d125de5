package notify

import (
	"errors"
	"time"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

// A Herald passes a daemon's alerts on as notifications.
type Herald struct {
	notifier *notifier
	last     loop.Alert
}

// NewHerald returns one that must be flushed. warn is called from any goroutine.
func NewHerald(look Lookup, warn func(text string)) *Herald {
	return &Herald{notifier: newNotifier(look, warn)}
}

// Alert never blocks.
func (h *Herald) Alert(alert loop.Alert) {
	h.last = alert
	h.notifier.Alert(alert)
}

// Failed tells of a failure that the loop has not told of. The tag may be empty.
func (h *Herald) Failed(tag string, failure error) {
	if errors.Is(failure, loop.ErrLive) || h.last.Kind == loop.Blocked && h.last.Phase != study.Waiting {
		return
	}
	snapshot, home := h.notifier.look(tag)
	if snapshot.State != nil {
		tag = snapshot.Tag
	}
	config := h.last.Config
	if h.last.Kind == "" {
		config, _ = Salvage(home) // without one there is nobody to tell
	}
	h.Alert(loop.Alert{Kind: loop.Blocked, Tag: tag, Phase: study.Failed, Text: "the daemon cannot run: " + failure.Error(), Config: config})
}

// Flush waits for what is queued, for as long as a notification may take.
func (h *Herald) Flush() {
	limit := 40 * time.Second
	if h.last.Config.NotifyCommand != "" {
		limit = max(limit, h.last.Config.HookTimeout)
	}
	h.notifier.Flush(limit)
}
