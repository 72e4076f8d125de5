package dashboard

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/internal/view"
)

// A Stream is the dashboard without a terminal: each row once, and each change of state.
type Stream struct {
	// Rows gets the rows, and States the changes. With JSON, Rows gets both.
	Rows   view.Printer
	States io.Writer
	JSON   bool
	// Follow goes on while there is no daemon.
	Follow bool
}

// Run prints the study from its first row, until it has no daemon.
func (s Stream) Run(from study.Snapshot) error {
	follower, printed, said := study.Follow(from), 0, ""
	for ; ; time.Sleep(pace) {
		now, err := follower.Look(func(event study.Event) {
			// A clone's first daemon begins its journal with the rows that were printed.
			if event.Start != nil {
				printed = min(printed, len(event.Start.Rows))
			}
		})
		for ; err == nil && printed < len(now.Rows); printed++ {
			err = s.row(now.Rows[printed])
		}
		if state := sentence(now); err == nil && state != said {
			said, err = state, s.state(now, state)
		}
		if err != nil || !now.Live && !s.Follow {
			return err
		}
	}
}

func (s Stream) row(row study.Row) error {
	if s.JSON {
		return s.encode("row", row)
	}
	s.Rows.Row(row)
	return nil
}

func (s Stream) state(now study.Snapshot, text string) error {
	if s.JSON {
		return s.encode("status", view.StatusOf(now))
	}
	_, err := fmt.Fprintln(s.States, text)
	return err
}

func (s Stream) encode(key string, value any) error {
	text, err := json.Marshal(map[string]any{key: value})
	if err == nil {
		_, err = fmt.Fprintln(s.Rows.Out, textfile.PrintableJSON(string(text)))
	}
	return err
}

// sentence says what a study is doing.
func sentence(s study.Snapshot) string {
	if s.Phase != study.Running {
		return study.Capital(line(fmt.Sprintf("%s: %s", s.Phase, s.Reason)))
	}
	if s.Halting != "" {
		return line(fmt.Sprintf("Running, to be %s: %s", s.Halting, view.Step(s.State)))
	}
	return line("Running: " + view.Step(s.State))
}
