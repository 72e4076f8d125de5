package study

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"

	"autoresearch/internal/textfile"
)

// Journal appends to a study's record and keeps its State current.
type Journal struct {
	*State

	file *os.File
	size int64
	// The daemon's clock is the study's time at since, plus the time since.
	since  time.Time
	before float64
}

// Create starts a journal. The file appears whole or not at all.
func (s Store) Create(start Start) error {
	start.Format = FormatVersion
	line, err := encodeEvent(Event{Seq: 1, Time: time.Now().UTC(), Elapsed: start.Seconds, Start: &start})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	return textfile.Replace(s.journalPath(), line)
}

// Open locks the journal for writing and replays it. A torn last line is cut off.
func (s Store) Open() (*Journal, error) {
	file, err := os.OpenFile(s.journalPath(), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, since: time.Now()}
	locked, err := lockWithin(file, lockGrace)
	if err == nil {
		j.State, j.size, err = replay(file, file.Name(), func(Event) {})
	}
	if err == nil && !locked {
		err = alreadyRunning(j.PID)
	}
	if err == nil {
		j.before = j.Seconds
		err = file.Truncate(j.size)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

// Read replays the journal without disturbing its daemon, and reports whether
// there is one.
func (s Store) Read() (state *State, live bool, err error) {
	file, err := textfile.Open(s.journalPath())
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	live = isLocked(file)
	state, _, err = replay(file, file.Name(), func(Event) {})
	return state, live, err
}

// Elapsed is how long the study has had a daemon, across restarts and without pauses.
func (j *Journal) Elapsed() time.Duration {
	if j.Stop != nil {
		return time.Duration(j.before * float64(time.Second))
	}
	return time.Duration(j.before*float64(time.Second)) + time.Since(j.since)
}

// Append makes an event durable, then applies it. If that fails, as on a full
// disk, both the journal and the state are as they were.
func (j *Journal) Append(e Event) error {
	e.Seq, e.Time, e.Elapsed = j.seq+1, time.Now().UTC(), j.Elapsed().Round(time.Millisecond).Seconds()
	line, err := encodeEvent(e)
	if err != nil {
		return err
	}
	if _, err = j.file.WriteAt(line, j.size); err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("writing the journal: %w", errors.Join(err, j.file.Truncate(j.size)))
	}
	j.size += int64(len(line))
	if j.Stop != nil || e.Stop != nil {
		j.before, j.since = e.Elapsed, time.Now()
	}
	j.apply(e)
	return nil
}

// Visit calls visit with every event so far, in order.
func (j *Journal) Visit(visit func(Event)) error {
	_, _, err := replay(io.NewSectionReader(j.file, 0, j.size), j.file.Name(), visit)
	return err
}

// Close releases the journal.
func (j *Journal) Close() error { return j.file.Close() }

// checksummed closes a JSON object with a checksum of its text.
func checksummed(open []byte) []byte {
	return fmt.Appendf(bytes.Clone(open), `,"crc":"%08x"}`+"\n", crc32.ChecksumIEEE(open))
}

func encodeEvent(e Event) ([]byte, error) {
	data, err := json.Marshal(e)
	return checksummed(bytes.TrimSuffix(data, []byte("}"))), err
}

// replay returns the state and the length of the journal's whole lines.
func replay(journal io.Reader, path string, visit func(Event)) (*State, int64, error) {
	state := new(State)
	size, err := state.replay(journal, path, visit)
	if err != nil {
		return nil, 0, err
	}
	return state, size, nil
}

// replay folds in the lines that follow the state's last event, and returns their length.
func (s *State) replay(journal io.Reader, path string, visit func(Event)) (int64, error) {
	var size int64
	lines := bufio.NewReaderSize(journal, 1<<16)
	for number := s.seq + 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		// A live daemon may write on after the end was seen, so that is not looked for twice.
		last := errors.Is(err, io.EOF)
		if !last {
			next, _ := lines.Peek(1)
			last = len(next) == 0
		}
		if number > 1 && last && torn(line) {
			return size, nil // the end, or a write that did not finish
		}
		if number == 1 {
			if _, err := checkStart(line, path); err != nil {
				return 0, err
			}
		}
		event, err := decodeEvent(line, number)
		if err != nil {
			dir := filepath.Dir(path)
			return 0, fmt.Errorf("%s, line %d: %w. Nothing was changed. Restore the file, or rebuild it from the study files: mv %s %s",
				path, number, err, textfile.ShellWord(path), textfile.ShellWord(filepath.Join(dir, "journal.damaged")))
		}
		s.apply(event)
		visit(event)
		size += int64(len(line))
	}
}

// torn reports whether a last line can be one write of which parts never
// reached the disk. Two lines that have run together cannot.
func torn(line []byte) bool {
	whole := bytes.HasSuffix(line, []byte("\n")) && json.Valid(line)
	return !whole && bytes.Count(line, []byte(`,"crc":"`)) < 2
}

func decodeEvent(line []byte, number int) (Event, error) {
	var event Event
	if err := json.Unmarshal(line, &event); err != nil {
		return event, fmt.Errorf("the journal is damaged (%w)", err)
	}
	open := line[:max(0, len(line)-len(checksummed(nil)))]
	switch {
	case !bytes.Equal(checksummed(open), line):
		return event, errors.New("the journal is damaged (the line does not match its checksum)")
	case event.Seq != number || (event.Start != nil) != (number == 1):
		return event, fmt.Errorf("the journal is damaged (this is event %d, so lines are missing or doubled)", event.Seq)
	}
	return event, nil
}
