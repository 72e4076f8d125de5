package cluster

import (
	"bytes"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"

	"autoresearch/internal/capture"
	"autoresearch/loop"
)

// MostLogBytes is more than the worker's program ever writes for one job.
const MostLogBytes = 256 << 20

const (
	frameMark      = "@autoresearch "
	mostFrameBytes = 1 << 20
)

// A frame is one line from the worker's program.
type frame struct {
	N    int
	Site *loop.Site
	// Data is a compressed piece of a stream, or of a file that a frame without it began.
	Data         []byte
	Stream, File string
	Mode         fs.FileMode
	// One of these ends the log. A frame with nothing is a sign of life.
	Exit    *result
	Unfit   string
	Stopped bool
}

// result is the worker's account of a job. Times are in seconds.
type result struct {
	Code             int
	TimedOut         bool `json:"timed_out"`
	InSetup          bool `json:"in_setup"`
	Wall, CPU, Held  float64
	PeakMemory       int64 `json:"peak_memory"`
	Sizes            map[string]int64
	Changed, Touched []string
	// Note says why the job failed, if the command's output does not.
	Note string
	// Artifacts are still in the directory Dir, which the daemon can read.
	Artifacts []string
	Dir       string
}

// transcript is what has been read of a job's log.
type transcript struct {
	job    loop.Job
	offset int64
	frames int
	// remarks is the end of the lines that are no frames.
	remarks string

	site    loop.Site
	exit    *result
	unfit   string
	stopped bool
}

func (t *transcript) isClosed() bool { return t.exit != nil || t.unfit != "" || t.stopped }

// isDecisive reports whether the log has a result that the cluster cannot have caused.
func (t *transcript) isDecisive() bool { return t.exit != nil && (t.exit.Code == 0 || t.exit.TimedOut) }

// read takes the log from offset on. It stops before a line that is incomplete or
// damaged, as one can be for a while on a network file system.
func (t *transcript) read(more []byte) error {
	for line := range bytes.Lines(more) {
		if !bytes.HasSuffix(line, []byte("\n")) || bytes.IndexByte(line, 0) >= 0 {
			return nil
		}
		remark, text, isFrame := bytes.Cut(line, []byte(frameMark))
		if isFrame && !t.isClosed() {
			next, whole := decode(text)
			if !whole || next.N != t.frames+1 {
				return nil
			}
			if err := t.take(next); err != nil {
				return err
			}
		}
		if len(remark) > 0 {
			t.remarks = capture.Tail(t.remarks+"\n"+string(remark), 10, 4<<10)
		}
		t.offset += int64(len(line))
	}
	return nil
}

func decode(text []byte) (f frame, whole bool) {
	err := json.Unmarshal(text, &f)
	if err != nil || f.Data == nil {
		return f, err == nil
	}
	data, err := zlib.NewReader(bytes.NewReader(f.Data))
	if err == nil {
		f.Data, err = io.ReadAll(io.LimitReader(data, mostFrameBytes+1))
	}
	return f, err == nil && len(f.Data) <= mostFrameBytes
}

func (t *transcript) take(f frame) (err error) {
	t.frames++
	switch {
	case f.Site != nil:
		t.site = *f.Site
	case f.Stream == "stdout":
		_, err = t.job.Stdout.Write(f.Data)
	case f.Stream == "stderr":
		_, err = t.job.Stderr.Write(f.Data)
	case f.File != "":
		err = t.receiveArtifact(f)
	default:
		t.exit, t.unfit, t.stopped = f.Exit, f.Unfit, f.Stopped
	}
	return err
}

// note adds a last line to the job's output, where a row will quote it.
func (t *transcript) note(text string) (err error) {
	if text != "" {
		_, err = fmt.Fprintf(t.job.Stderr, "\n[%s]\n", text)
	}
	return err
}
