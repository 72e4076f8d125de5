// Package clustertest has what the tests of both engines share: a way to run single
// jobs, and a stand-in for the worker's program, since `make test` has no Python.
package clustertest

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/proc"
	"autoresearch/internal/testenv"
)

// Main is the TestMain of a package that uses [Python].
func Main(m *testing.M) {
	if filepath.Base(os.Args[0]) != "python3" {
		testenv.Main(m)
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	w := new(worker)
	err := w.serve(ctx)
	if ctx.Err() != nil {
		w.send(frame{"stopped": true})
	} else if err != nil {
		w.send(frame{"unfit": err.Error()})
	}
	if stop(); err != nil {
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

// Python puts a python3 into a directory, which does what the worker's program would.
func Python(t *testing.T, dir string) {
	t.Helper()
	self, err := os.Executable()
	if err := errors.Join(err, os.Symlink(self, filepath.Join(dir, "python3"))); err != nil {
		t.Fatal(err)
	}
}

type frame = map[string]any

type worker struct {
	cluster.Order
	mu     sync.Mutex
	frames int
}

func (w *worker) send(f frame) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.frames++
	f["n"] = w.frames
	line, _ := json.Marshal(f) // it has nothing that could fail
	fmt.Printf("@autoresearch %s\n", line)
}

// channel sends what is written as data of a stream or a file.
type channel struct {
	*worker
	kind, name string
}

func (c channel) Write(p []byte) (int, error) {
	var data bytes.Buffer
	packer := zlib.NewWriter(&data)
	_, err := packer.Write(p)
	err = errors.Join(err, packer.Close())
	c.send(frame{c.kind: c.name, "data": data.Bytes()})
	return len(p), err
}

func (w *worker) serve(ctx context.Context) error {
	began := time.Now()
	text, _ := os.ReadFile("order") // or it is in the variable
	order, err := base64.StdEncoding.DecodeString(cmp.Or(os.Getenv("AUTORESEARCH_ORDER"), string(text)))
	guarded, unread := os.ReadFile("guarded")
	if err := errors.Join(err, unread, json.Unmarshal(order, &w.Order)); err != nil {
		return err
	}
	w.send(frame{"site": frame{"place": "worker", "hardware": "1 x stand-in"}})
	tree, _ := filepath.Abs("tree") // the working directory exists
	if _, err := os.Stat("tree.tar"); err == nil {
		if tree, err = unpack("tree.tar"); err != nil {
			return err
		}
		defer os.RemoveAll(tree)
	}
	contents := func(name string) string {
		content, err := os.ReadFile(filepath.Join(tree, name))
		return fmt.Sprint(string(content), err)
	}
	names, before := strings.Split(string(guarded), "\x00"), map[string]string{}
	for _, name := range names {
		before[name] = contents(name)
	}
	if err := os.Chdir(filepath.Join(tree, w.Dir)); err != nil {
		return err
	}
	stamps := map[string]string{}
	exit, err := w.run(ctx, func() {
		for _, name := range names {
			stamps[name] = stampOf(filepath.Join(tree, name))
		}
		time.Sleep(20 * time.Millisecond) // a file's times advance in ticks
	})
	if err == nil {
		exit["changed"] = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return contents(name) == before[name] })
		exit["touched"] = slices.DeleteFunc(names, func(name string) bool {
			return stamps[name] == "" || stamps[name] == stampOf(filepath.Join(tree, name)) || contents(name) != before[name]
		})
		exit["held"] = time.Since(began).Seconds()
		w.send(frame{"exit": exit})
	}
	return err
}

// run calls ready between the setup and the command.
func (w *worker) run(ctx context.Context, ready func()) (frame, error) {
	env := os.Environ()
	for _, entry := range w.Env {
		env = append(env, string(entry))
	}
	if w.Setup != "" {
		var output bytes.Buffer
		result, err := proc.Run(ctx, proc.Command{Shell: w.Setup, Env: env, Stdout: &output, Stderr: &output})
		if err != nil || result.Code != 0 {
			_, unsent := channel{w, "stream", "stderr"}.Write(output.Bytes())
			return frame{"code": result.Code, "in_setup": true}, errors.Join(err, unsent)
		}
	}
	ready()
	before := regularFiles(".")
	result, err := proc.Run(ctx, proc.Command{
		Shell: w.Command, Env: env, Timeout: time.Duration(w.Timeout * float64(time.Second)),
		Stdout: channel{w, "stream", "stdout"}, Stderr: channel{w, "stream", "stderr"},
	})
	sizes := map[string]int64{}
	for _, name := range w.Sizes {
		for _, info := range regularFiles(name) {
			sizes[name] += info.Size()
		}
	}
	exit := frame{"code": result.Code, "timed_out": result.TimedOut, "wall": result.Wall.Seconds(), "sizes": sizes}
	if err != nil || result.Code != 0 {
		return exit, err
	}
	return exit, w.deliver(exit, before)
}

func (w *worker) deliver(exit frame, before map[string]fs.FileInfo) (err error) {
	var left []string
	for name, info := range regularFiles(".") {
		covered := false
		for _, pattern := range w.Artifacts {
			covered = covered || regexp.MustCompile(pattern.Regexp).MatchString(name)
		}
		switch {
		case !covered || before[name] != nil && before[name].ModTime().Equal(info.ModTime()):
		case w.ArtifactRoom == 0:
			left = append(left, name)
		default:
			content, unread := os.ReadFile(name)
			w.send(frame{"file": name, "mode": info.Mode()})
			_, unsent := channel{w, "file", name}.Write(content)
			err = errors.Join(err, unread, unsent)
		}
	}
	dir, lost := os.Getwd()
	exit["artifacts"], exit["dir"] = left, dir
	return errors.Join(err, lost)
}
