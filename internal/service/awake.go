// Package service keeps a daemon going when nobody is there: it detaches it from
// the terminal, keeps the machine awake, and writes the unit that brings it back
// after a reboot.
package service

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
	"autoresearch/internal/textfile"
)

// idle is what an inhibitor runs while it holds the machine awake.
const idle = `/bin/sh -c 'echo; exec sleep 2147483647'`

// Awake keeps the machine from sleeping. The inhibitor runs under the same shim as a
// harness, so it ends with the daemon however that ends. The methods are for one goroutine.
type Awake struct {
	system string
	notice func(text string)
	once   sync.Once

	release context.CancelFunc
	// settled is done when the latest inhibitor holds, or has failed.
	settled context.Context
	busy    sync.WaitGroup
}

// NewAwake holds nothing yet. notice is called at most once, from any goroutine.
func NewAwake(notice func(text string)) *Awake { return &Awake{system: runtime.GOOS, notice: notice} }

// Hold takes or releases the inhibitor for a study. It does not block.
func (a *Awake) Hold(tag string, hold bool) {
	switch {
	case !hold && a.release != nil:
		a.release()
		a.release = nil
	case hold && a.release == nil:
		ctx, release := context.WithCancel(context.Background())
		settled, settle := context.WithCancel(ctx)
		a.release, a.settled = release, settled
		a.busy.Go(func() {
			defer settle()
			if why := a.inhibit(ctx, tag, settle); ctx.Err() == nil {
				a.once.Do(func() { a.notice("The machine is not kept awake: " + why + ". keep_awake: false hides this.") })
			}
		})
	}
}

// Settled returns what waits, briefly, until any notice of the last Hold is given.
func (a *Awake) Settled() (wait func()) {
	settled := a.settled
	return func() {
		if settled != nil {
			select {
			case <-settled.Done():
			case <-time.After(5 * time.Second):
			}
		}
	}
}

// Close releases the inhibitor and waits for its end.
func (a *Awake) Close() {
	a.Hold("", false)
	a.busy.Wait()
}

// inhibit returns why the inhibitor has ended.
func (a *Awake) inhibit(ctx context.Context, tag string, held func()) string {
	// Only sleep is blocked: to block idleness would keep some desktops from locking.
	// The versions that would ask for a password are those that have the flag against it.
	program, args := "systemd-inhibit", "$(case $(systemd-inhibit --help 2>&1) in (*--no-ask-password*) echo --no-ask-password;; esac)"+
		" --what=sleep --mode=block --who=autoresearch --why="+textfile.ShellWord("The study "+tag+" is running")
	if a.system == "darwin" {
		program, args = "caffeinate", "-i -s"
	}
	if !proc.Installed(program) {
		return program + " is not installed"
	}
	env := []string{"PATH=" + os.Getenv("PATH")}
	if bus := os.Getenv("DBUS_SYSTEM_BUS_ADDRESS"); bus != "" {
		env = append(env, "DBUS_SYSTEM_BUS_ADDRESS="+bus)
	}
	complaint := capture.New(1<<10, 0, nil)
	result, err := proc.Run(ctx, proc.Command{
		Shell: strings.Join([]string{"exec", program, args, idle}, " "), Dir: "/", Env: env, Stdout: onOutput(held), Stderr: complaint,
	})
	if err != nil {
		return err.Error()
	}
	if said, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n"); said != "" {
		return fmt.Sprintf("%s says %q", program, textfile.Line(said, 120))
	}
	return fmt.Sprintf("%s exited %d", program, result.Code)
}

// onOutput is a writer that only tells of being written to.
type onOutput func()

func (tell onOutput) Write(p []byte) (int, error) {
	tell()
	return len(p), nil
}
