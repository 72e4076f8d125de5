package control

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"autoresearch/internal/activity"
	"autoresearch/loop"
)

const (
	// mostClients are served at once. Others wait in the kernel's queue.
	mostClients = 32
	// lineLimit is the time that a client has to send its line, or to take ours.
	lineLimit = 10 * time.Second
	// abortAfter is how long the loop has to take [loop.StopNow] by itself.
	abortAfter = 2 * time.Second
)

// Server takes the orders for one study.
type Server struct {
	store    string
	listener net.Listener
	// orders has no buffer, so an order is either with the loop or still ours to drop.
	orders chan loop.Order
	abort  func()
	board  *activity.Board

	open  context.Context
	close context.CancelFunc
	busy  sync.WaitGroup
}

// Listen opens the socket of a store whose study the caller has locked. abort
// is called when the loop does not get to a [loop.StopNow], to end what holds it up.
func Listen(store string, board *activity.Board, abort func()) (*Server, error) {
	listener, err := bind(store)
	if err != nil {
		return nil, err
	}
	s := &Server{store: store, listener: listener, orders: make(chan loop.Order), abort: abort, board: board}
	s.open, s.close = context.WithCancel(context.Background())
	s.busy.Go(s.accept)
	return s, nil
}

// Orders is what the loop is to read.
func (s *Server) Orders() <-chan loop.Order { return s.orders }

// AwaitWork reports whether the loop gets as far as reading orders, which it does only
// with work under way. It offers one of no kind, which the loop refuses.
func (s *Server) AwaitWork() bool { return s.offer(loop.Order{Done: func(string, error) {}}) }

func (s *Server) offer(order loop.Order) (taken bool) {
	select {
	case s.orders <- order:
		return true
	case <-s.open.Done():
		return false
	}
}

// Close removes the socket, and tells the clients whose orders were not taken.
func (s *Server) Close() {
	unbind(s.store)
	s.close()
	_ = s.listener.Close()
	s.busy.Wait()
}

func (s *Server) accept() {
	seats := make(chan struct{}, mostClients)
	for s.open.Err() == nil {
		seats <- struct{}{}
		conn, err := s.listener.Accept()
		if err != nil { // as for want of descriptors, which may pass
			<-seats
			select {
			case <-s.open.Done():
			case <-time.After(time.Second):
			}
			continue
		}
		s.busy.Go(func() {
			defer func() { _ = conn.Close(); <-seats }()
			s.serve(conn)
		})
	}
}

func (s *Server) serve(conn net.Conn) {
	if writeLine(conn, greeting{Version: version, PID: os.Getpid()}) != nil {
		return
	}
	var req request
	err := s.reading(conn, time.Now().Add(lineLimit), func() error { return readLine(lines(conn), &req) })
	if err != nil {
		err = fmt.Errorf("expected one line of JSON, of at most %d bytes: %w", mostLine, err)
	} else {
		err = req.check()
	}
	var answer response
	switch {
	case s.open.Err() != nil:
		answer = ending()
	case err != nil:
		answer = response{Code: codeInvalid, Error: err.Error()}
	case req.Order == glance:
		answer = response{Activity: new(s.board.Glance())}
	default:
		answer = s.hand(req)
	}
	if writeLine(conn, answer) == nil && req.Wait && answer.Code == "" {
		_ = s.reading(conn, time.Time{}, func() error { // until the client hangs up
			_, err := io.CopyN(io.Discard, conn, mostLine)
			return err
		})
	}
}

// reading calls read, whose reads end at the deadline or when the server closes.
func (s *Server) reading(conn net.Conn, deadline time.Time, read func() error) error {
	_ = conn.SetReadDeadline(deadline)
	defer context.AfterFunc(s.open, func() { _ = conn.SetReadDeadline(time.Now()) })()
	return read()
}

func ending() response { return response{Code: codeEnding, Error: "the daemon is ending"} }

// hand gives the loop an order, and waits for its answer.
func (s *Server) hand(req request) response {
	answers := make(chan response, 1)
	order := loop.Order{Kind: req.Order, Text: req.Text, Done: func(reply string, err error) {
		if _, mistaken := errors.AsType[*loop.ConfigError](err); mistaken {
			answers <- response{Code: codeInvalid, Error: err.Error()}
		} else if err != nil {
			answers <- response{Code: codeRefused, Error: err.Error()}
		} else {
			answers <- response{Reply: reply}
		}
	}}
	patience := req.patience()
	if req.Order == loop.StopNow {
		patience = min(patience, abortAfter)
	}
	select {
	case s.orders <- order:
	case <-s.open.Done():
		return ending()
	case <-time.After(patience):
		if req.Order == loop.StopNow {
			s.abort()
			s.busy.Go(func() { s.offer(order) })
			return response{Reply: "The study is stopping."}
		}
		return response{Code: codeBusy, Error: errBusy.Error()}
	}
	select {
	case answer := <-answers:
		return answer
	case <-s.open.Done():
	}
	if len(answers) > 0 { // the loop's last act may have been to answer
		return <-answers
	}
	return response{Code: codeRefused, Error: "the daemon ended before it had carried the order out"}
}

func lines(conn net.Conn) *bufio.Reader { return bufio.NewReaderSize(conn, mostLine) }

func readLine(from *bufio.Reader, into any) error {
	line, err := from.ReadSlice('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, into)
}

func writeLine(conn net.Conn, value any) error {
	_ = conn.SetWriteDeadline(time.Now().Add(lineLimit))
	return json.NewEncoder(conn).Encode(value)
}
