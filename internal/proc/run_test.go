package proc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// capture runs c and returns its stdout.
func capture(t *testing.T, c Command) (string, Result) {
	t.Helper()
	var out strings.Builder
	c.Stdout = &out
	result, err := Run(t.Context(), c)
	must(t, err)
	return out.String(), result
}

func TestRunReportsTheExit(t *testing.T) {
	for script, want := range map[string]int{
		"true":                 0,
		"exit 75":              75,
		"no-such-program-here": 127,
		"--version":            127,
		"kill -9 $$":           137,
		"kill 0; sleep 600":    143,
		"kill -9 0":            137,
		"time [[ a == a ]]":    0,
		"read -r x </dev/tty":  1,
		"sleep 600 & trap 'trap \"\" TERM; kill 0' EXIT": 0,
	} {
		if _, got := capture(t, Command{Shell: script}); got.Code != want || got.TimedOut {
			t.Errorf("%s: got %+v, want code %d", script, got, want)
		}
	}
}

func TestRunPassesOnlyWhatItIsGiven(t *testing.T) {
	t.Setenv("INHERITED", "yes")
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(t.TempDir(), link))
	hold, err := os.Create(filepath.Join(link, "lock"))
	must(t, err)
	defer hold.Close()

	got, _ := capture(t, Command{
		Shell: `for fd in 3 4 5; do : >&$fd && echo open $fd; done; /usr/bin/env | grep -Ev '^(_|SHLVL|OLDPWD)=' | sort`,
		Dir:   link, Env: []string{"A=old", "A=\xff", "LC_ALL=C", "PWD=/"}, Hold: hold,
	})
	if want := "A=\xff\nLC_ALL=C\nPWD=" + link + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, _ := capture(t, Command{Shell: "echo $INHERITED"}); got != "yes\n" {
		t.Errorf("a nil Env gave %q", got)
	}
}

func TestRunFeedsStdinWhetherItIsReadOrNot(t *testing.T) {
	input := strings.Repeat("a", 4<<20)
	for script, want := range map[string]string{"cat": input, "true": "", "head -c 1": "a"} {
		if got, result := capture(t, Command{Shell: script, Stdin: strings.NewReader(input)}); got != want || result.Code != 0 {
			t.Errorf("%s: got %d bytes, %+v", script, len(got), result)
		}
	}
}

func TestRunKeepsOutputThatIsStillInATee(t *testing.T) {
	// A busy machine may keep a tee from ending within linger. Without that wait none would.
	for range 10 {
		if got, _ := capture(t, Command{Shell: "exec > >(sleep 0.02; tee /dev/null); echo last"}); got == "last\n" {
			return
		}
	}
	t.Error("the last line was lost every time")
}

func TestRunMeasuresTheCommand(t *testing.T) {
	_, got := capture(t, Command{Shell: "dd if=/dev/zero of=/dev/null bs=67108864 count=1; sleep 0.05"})
	if got.Wall < 50*time.Millisecond || got.CPU <= 0 || got.PeakRSS < 64<<20 || got.PeakRSS > 1<<30 {
		t.Errorf("got %+v", got)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestRunTellsItsOwnFailuresFromResults(t *testing.T) {
	for want, c := range map[string]Command{
		"absent":          {Shell: "true", Dir: filepath.Join(t.TempDir(), "absent")},
		"start the shell": {Shell: "echo \x00"},
		"no space left":   {Shell: "yes", Stdout: fullDisk{}},
		"told to stop":    {Shell: "kill $PPID; sleep 600"},
	} {
		if _, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRunStartsNothingOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	if _, err := Run(ctx, Command{Shell: "echo ran", Stdout: &out}); !errors.Is(err, context.Canceled) || out.Len() > 0 {
		t.Errorf("got %q, %v", &out, err)
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if _, err := Run(b.Context(), Command{Shell: "true"}); err != nil {
			b.Fatal(err)
		}
	}
}
