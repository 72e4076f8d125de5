package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A turn is a command of a console block, and the output that is shown below it.
type turn struct {
	command string
	shown   []string
}

func turnsOf(block string) (turns []turn) {
	for line := range strings.Lines(block) {
		if command, is := strings.CutPrefix(line, "$ "); is {
			turns = append(turns, turn{command: strings.TrimSpace(command)})
		} else if len(turns) > 0 {
			turns[len(turns)-1].shown = append(turns[len(turns)-1].shown, line)
		}
	}
	return turns
}

// heldAwk keeps the study in the run after its fourth row, until it is let go.
const heldAwk = `#!/bin/sh
while [ ! -e "$HOME/go" ] && grep -qs '"iter":4' autoresearch.jsonl; do : >"$HOME/held"; sleep 0.05; done
PATH=${PATH#*:} exec awk "$@"
`

// A follower types a guide's commands, in a clone of this repository.
type follower struct {
	t         *testing.T
	env       []string
	home, dir string
	// pid is the daemon that was last detached.
	pid string
}

func newFollower(t *testing.T) *follower {
	work := t.TempDir()
	f := &follower{t: t, home: filepath.Join(work, "home"), dir: "../.."}
	f.env = append(isolated(work), "PATH="+filepath.Join(work, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	for name, text := range map[string]string{"gitconfig": gitconfig, "bin/awk": heldAwk, "home/.profile": ""} {
		path := filepath.Join(work, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() {
		if t.Failed() && f.pid != "" {
			f.give("autoresearch stop --now")
		}
	})
	return f
}

// give runs a command, with the real process id, a deadline that is not near, and no sleep.
func (f *follower) give(command string) string {
	command = regexp.MustCompile(`^kill -9 \d+`).ReplaceAllString(command, "kill -9 "+f.pid+"; until autoresearch status | grep -q dead:; do sleep 0.05; done")
	command = strings.NewReplacer("07:30", time.Now().UTC().Add(8*time.Hour).Format("15:04"), "sleep 1; ", "").Replace(command)
	shell := exec.Command("sh", "-c", command+` && pwd >"$HOME/pwd"`)
	shell.Dir, shell.Env = f.dir, f.env
	out, err := shell.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	dir, err := os.ReadFile(filepath.Join(f.home, "pwd"))
	if err != nil {
		f.t.Fatal(err)
	}
	f.dir = strings.TrimSpace(string(dir))
	return string(out)
}

// follow takes a turn. The one after a detaching meets the study while it is held.
func (f *follower) follow(turn turn) {
	out := f.give(turn.command)
	if !resembles(out, turn.shown) {
		f.t.Errorf("the guide shows for %s:\n%s\nbut it prints:\n%s", turn.command, strings.Join(turn.shown, ""), out)
	}
	if detached := regexp.MustCompile(`background, as process (\d+)`).FindStringSubmatch(out); detached != nil {
		f.pid = detached[1]
		if !eventually(func() bool { _, err := os.Stat(filepath.Join(f.home, "held")); return err == nil }) {
			f.t.Fatal("the study did not reach its fourth row")
		}
	} else if f.pid != "" {
		f.give(`: >"$HOME/go"`)
	}
}

// resembles compares output with lines in which "..." stands for any number of them.
// Numbers and hashes may differ, as they do from machine to machine.
func resembles(out string, shown []string) bool {
	varying := regexp.MustCompile(` *(\b[0-9a-f]{7}\b|[-+]?\d[\d.]*%?) *`)
	pattern := `\A`
	for _, line := range shown {
		if line == "...\n" {
			pattern += `(.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(varying.ReplaceAllString(line, "#"))
		}
	}
	return regexp.MustCompile(pattern + `\z`).MatchString(varying.ReplaceAllString(out, "#"))
}

func TestTheGuidesCanBeFollowed(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"night", "resume"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFollower(t)
			for _, block := range fenced.FindAllStringSubmatch(manual(t)["../../docs/guides/"+name+".md"], -1) {
				for _, turn := range turnsOf(block[2]) {
					f.follow(turn)
				}
			}
			if f.pid == "" {
				t.Error("the guide started no daemon")
			}
		})
	}
}
