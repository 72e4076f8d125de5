package study

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"time"

	"autoresearch/internal/textfile"
)

// A Follower keeps a snapshot current, and reads only what the journal has gained.
type Follower struct {
	snapshot Snapshot
	// size is how much of the journal is in the snapshot, and seam the last bytes of that,
	// which hold a checksum.
	size int64
	seam []byte
}

// Follow goes on from a snapshot, which it leaves as it is.
func Follow(from Snapshot) *Follower { return &Follower{snapshot: from} }

// Look returns the study as it is now, and calls visit with each event that is new. It may
// change the state that it returned last, so only one goroutine may use both. The first
// call visits every event, and so does one after the journal was replaced.
func (f *Follower) Look(visit func(Event)) (Snapshot, error) {
	f.snapshot.Now = time.Now()
	file, err := textfile.Open(f.snapshot.Store.journalPath())
	if errors.Is(err, fs.ErrNotExist) && f.snapshot.seq == 0 { // a clone, where no daemon has run yet
		return f.snapshot, nil
	}
	if err != nil {
		return f.snapshot, err
	}
	defer file.Close()
	// The lock comes first, so that a daemon's last lines are never missed.
	live, state := isLocked(file), f.snapshot.State
	if f.size == 0 || !bytes.Equal(f.seam, seamAt(file, f.size)) {
		state, f.size = new(State), 0
	}
	gained, err := state.replay(io.NewSectionReader(file, f.size, math.MaxInt64-f.size), file.Name(), visit)
	if err != nil {
		f.size = 0
		return f.snapshot, err
	}
	f.size += gained
	f.seam = seamAt(file, f.size)
	f.snapshot.State, f.snapshot.Live = state, live
	f.snapshot.Phase, f.snapshot.Reason = f.snapshot.standing()
	return f.snapshot, nil
}

func seamAt(file *os.File, size int64) []byte {
	seam := make([]byte, min(size, 32))
	n, _ := file.ReadAt(seam, size-int64(len(seam))) // a short one matches nothing
	return seam[:n]
}
