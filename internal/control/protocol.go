// Package control carries orders to a live daemon, and its activity back, as lines of
// JSON over a Unix socket that only its owner can reach. docs/daemon.md describes the protocol.
package control

import (
	"errors"
	"fmt"
	"time"

	"autoresearch/internal/activity"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

// version changes only if an old client would misread a daemon. A new order or
// field does not need that.
const version = 1

const (
	// mostText is the longest message, in bytes.
	mostText = 8 << 10
	// mostLine has room for a message of which JSON escapes every byte.
	mostLine = 8 * mostText
	// Patience is how long an order waits for the loop, unless it says otherwise.
	Patience     = 30 * time.Second
	mostPatience = time.Hour
)

// glance asks for the daemon's activity. The server answers it without the loop.
const glance loop.OrderKind = "glance"

// greeting is the daemon's first line. A client sends nothing before it, so a
// connection that ends without one has certainly had no effect.
type greeting struct {
	Version int `json:"version"`
	PID     int `json:"pid"`
}

// request is the client's one line.
type request struct {
	Order loop.OrderKind `json:"order"`
	Text  string         `json:"text,omitempty"`
	// Timeout is the seconds after which an order that the loop has not taken is dropped.
	Timeout float64 `json:"timeout,omitempty"`
	// Wait keeps the connection open after the response, until the daemon ends.
	Wait bool `json:"wait,omitempty"`
}

// response has a reply or the activity, or else a code and an error.
type response struct {
	Activity *activity.Glance `json:"activity,omitempty"`
	Reply    string           `json:"reply,omitempty"`
	Code     string           `json:"code,omitempty"`
	Error    string           `json:"error,omitempty"`
}

// An order that meets a busy or an ending daemon has not reached the loop.
const (
	codeInvalid = "invalid"
	codeBusy    = "busy"
	codeEnding  = "ending"
	codeRefused = "refused"
)

var (
	// errNoDaemon means that nobody took the order, so it may be given again.
	errNoDaemon = errors.New("no daemon takes orders")
	// errBusy means that the order was dropped, since the loop did not get to it in time.
	errBusy = errors.New("the daemon did not take the order in time")
	// errUnanswered means that the order may or may not have been carried out.
	errUnanswered = errors.New("the daemon was sent the order, and gave no answer")
)

func (r request) check() error {
	switch r.Order {
	case loop.Pause, loop.Resume, loop.Stop, loop.StopNow, loop.Say, glance:
	default:
		return fmt.Errorf("the daemon does not know the order %q; if it is older than this program, restart it", r.Order)
	}
	if len(r.Text) > mostText {
		return study.Refuse("the message is too long, at %d bytes; put a longer text into %s", len(r.Text), study.IdeasFile)
	}
	return nil
}

func (r request) patience() time.Duration {
	if r.Timeout <= 0 {
		return Patience
	}
	return time.Duration(min(r.Timeout, mostPatience.Seconds()) * float64(time.Second))
}

func (r response) err() error {
	switch r.Code {
	case "":
		return nil
	case codeInvalid:
		return study.Refuse("%s", r.Error)
	case codeBusy:
		return errBusy
	case codeEnding:
		return errNoDaemon
	}
	return errors.New(r.Error)
}
