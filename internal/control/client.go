package control

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"autoresearch/internal/activity"
	"autoresearch/loop"
)

const (
	// answerLimit is the time that the loop has for an order that it has taken.
	answerLimit = 2 * time.Minute
	glanceLimit = time.Second
	// mostGlance has room for a full board of which JSON escapes every byte.
	mostGlance = 4 << 20
)

var errSilent = errors.New("the daemon does not answer; it may be suspended")

// An instruction is what a client asks of the daemon of a store.
type instruction struct {
	Store string
	Kind  loop.OrderKind
	Text  string
	// Patience is how long the order may wait for the daemon. Zero is [Patience].
	Patience time.Duration
	// Wait makes the call last until the daemon closes its socket.
	Wait bool
	// OnReply gets what the user is to read, before any waiting.
	OnReply func(reply string)
}

// deliver gives the order once and no more. Whenever no daemon takes it, absent is
// called to do without one. If that returns [errNoDaemon], since a daemon that is
// starting or ending has the study, deliver tries both again until its patience is over.
func (o instruction) deliver(absent func() error) error {
	deadline := time.Now().Add(request{Timeout: o.Patience.Seconds()}.patience())
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := o.send(max(time.Until(deadline), time.Millisecond))
		if errors.Is(err, errNoDaemon) {
			err = absent()
		}
		if !errors.Is(err, errNoDaemon) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

func (o instruction) send(patience time.Duration) error {
	req := request{Order: o.Kind, Text: o.Text, Timeout: patience.Seconds(), Wait: o.Wait}
	if err := req.check(); err != nil {
		return err
	}
	conn, from, err := call(o.Store, req, max(patience, lineLimit))
	if err != nil {
		return err
	}
	defer conn.Close()

	var answer response
	_ = conn.SetReadDeadline(time.Now().Add(patience + answerLimit))
	if readLine(from, &answer) != nil {
		return errUnanswered
	}
	if err := answer.err(); err != nil {
		return err
	}
	if o.OnReply(answer.Reply); o.Wait {
		_ = conn.SetReadDeadline(time.Time{})
		_, _ = io.Copy(io.Discard, from) // any end of it is the daemon's
	}
	return nil
}

// Glance returns the activity of the daemon of a store, also while that takes no orders.
func Glance(store string) (activity.Glance, error) {
	conn, from, err := call(store, request{Order: glance}, glanceLimit)
	if errors.Is(err, errBusy) {
		return activity.Glance{}, errSilent
	} else if err != nil {
		return activity.Glance{}, err
	}
	defer conn.Close()
	var answer response
	_ = conn.SetReadDeadline(time.Now().Add(glanceLimit))
	if json.NewDecoder(io.LimitReader(from, mostGlance)).Decode(&answer) != nil {
		return activity.Glance{}, errSilent
	}
	if answer.Activity == nil {
		return activity.Glance{}, cmp.Or(answer.err(), errSilent)
	}
	return *answer.Activity, nil
}

// call sends a request once the daemon has greeted. The answer must be taken from the
// reader: a daemon that is ending sends it unasked, so it may have come with the greeting.
func call(store string, req request, patience time.Duration) (net.Conn, *bufio.Reader, error) {
	conn, err := dial(store)
	if err != nil {
		return nil, nil, err
	}
	from := lines(conn)
	var hello greeting
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	switch failure := readLine(from, &hello); {
	case errors.Is(failure, os.ErrDeadlineExceeded): // as after Ctrl-Z
		err = errBusy
	case failure != nil:
		err = errNoDaemon
	case hello.Version != version:
		err = fmt.Errorf("the daemon is of another version of autoresearch; use that version, or stop it with: kill %d", hello.PID)
	case writeLine(conn, req) != nil: // without its end, the line is no order
		err = errNoDaemon
	default:
		return conn, from, nil
	}
	_ = conn.Close()
	return nil, nil, err
}
