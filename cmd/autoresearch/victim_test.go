package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"autoresearch/internal/study"
)

type file struct {
	text string
	mode fs.FileMode
}

// bystanders are the user's untracked and ignored files.
var bystanders = map[string]file{
	".env":                  {"TOKEN=mine\n", 0o600},
	"notes.txt":             {"untracked\r\n", 0o644},
	"src/scratch.sh":        {"untracked, in the target\n", 0o750},
	"src/model.bin":         {"ignored, in the target\x00\xff", 0o440},
	"node_modules/a/lib.js": {"ignored\n", 0o664},
}

var tracked = map[string]file{
	".gitignore":        {".env\n*.bin\nnode_modules\n", 0o644},
	"src/main.sh":       {"echo METRIC ms=1000\n", 0o640},
	"src/kept.0":        {"0\n", 0o644},
	"src/private/table": {"every loser deletes this\n", 0o600},
}

// victim is a study whose daemon is there to be killed. testdata/kill has its
// programs.
type victim struct {
	*testing.T
	work, dir string
	env       []string
	kinds     []study.Status
	// overlaps is set for a study that drafts during runs of a noisy harness.
	overlaps bool
	// seen are the rows that were ever reported.
	seen []study.Row
}

func newVictim(t *testing.T, kinds ...study.Status) *victim {
	work, err := filepath.EvalSymlinks(t.TempDir())
	v := &victim{T: t, work: work, dir: filepath.Join(work, "repo"), env: isolated(work), kinds: kinds}
	v.must(err)
	v.write(work, map[string]file{"gitconfig": {gitconfig, 0o644}, "fuse": {"0\n", 0o644}, "strays": {"", 0o644}})
	v.write(v.dir, tracked)
	v.git("init", "-q", "--template=")
	v.git("add", ".")
	v.git("commit", "-q", "-m", "start")
	v.write(v.dir, bystanders)
	return v
}

// overlapping makes every run noisy, by far less than the drafts differ.
func (v *victim) overlapping() *victim {
	v.overlaps = true
	v.env = append(v.env, "NOISY=1", "AUTORESEARCH_OVERLAP=true", "AUTORESEARCH_AUDIT_RUNS=2")
	return v
}

func (v *victim) must(err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

func (v *victim) write(dir string, files map[string]file) {
	for name, f := range files {
		path := filepath.Join(dir, name)
		v.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(f.text), f.mode), os.Chmod(path, f.mode)))
	}
}

func (v *victim) read(name string) string {
	v.Helper()
	content, err := os.ReadFile(filepath.Join(v.work, name))
	v.must(err)
	return string(content)
}

func (v *victim) git(args ...string) string {
	v.Helper()
	out, err := output(v.dir, v.env, "git", args...)
	v.must(err)
	return out
}

// start gives the study's one command. The daemon is killed at its point of
// that number, or with 0 at none.
func (v *victim) start(budget, point int) *exec.Cmd {
	programs, err := filepath.Abs(filepath.Join("testdata", "kill"))
	v.must(err)
	git, err := exec.LookPath("git")
	v.must(err)
	v.write(v.work, map[string]file{"fuse": {fmt.Sprintln(point), 0o644}})
	daemon := exec.Command("sh", "-c", `echo $$ >"$WORK/daemon"; exec autoresearch "$@"`, "sh",
		"run", "src/", "step harness", "--checks", "step checks", "--proposer-command", "step proposer",
		"--metrics", "ms:lower", "--budget", fmt.Sprint(budget))
	daemon.Dir, daemon.Stderr = v.dir, new(bytes.Buffer)
	path := programs + ":" + os.Getenv("PATH")
	if point > 0 { // it takes a shell for each call of git
		path = filepath.Join(programs, "fused") + ":" + path
	}
	daemon.Env = append(slices.Clone(v.env), "KILL="+programs, "REAL_GIT="+git, "KINDS="+strings.Trim(fmt.Sprint(v.kinds), "[]"), "PATH="+path)
	v.must(daemon.Start())
	return daemon
}

// killed waits for a daemon, which must either be killed or succeed.
func (v *victim) killed(daemon *exec.Cmd) bool {
	v.Helper()
	if err := daemon.Wait(); err != nil && daemon.ProcessState.Exited() {
		v.Fatalf("the daemon failed: %v\n%s", err, daemon.Stderr)
	}
	return !daemon.ProcessState.Exited()
}

// checkUnharmed asserts what holds even before a resume.
func (v *victim) checkUnharmed() {
	v.Helper()
	left := func() []int { return append(survivors(v.read("strays")), workingIn(v.work)...) }
	if !eventually(func() bool { return len(left()) == 0 }) {
		v.Fatalf("processes are left: %v", left())
	}
	v.write(v.work, map[string]file{"strays": {"", 0o644}})
	v.checkFiles(bystanders)
}

func (v *victim) checkFiles(files map[string]file) {
	v.Helper()
	for name, want := range files {
		info, err := os.Lstat(filepath.Join(v.dir, name))
		v.must(err)
		if got := (file{v.read("repo/" + name), info.Mode()}); got != want {
			v.Fatalf("%s is %q with mode %v, want %q with mode %v", name, got.text, got.mode, want.text, want.mode)
		}
	}
}

// checkFinished asserts that the study is as if it had never been killed.
func (v *victim) checkFinished(budget int) {
	v.Helper()
	v.checkUnharmed()
	best := v.checkRows(budget)
	v.checkFiles(map[string]file{
		"src/main.sh":       {fmt.Sprintf("echo METRIC ms=%d\n", 1000-best.Draft), tracked["src/main.sh"].mode},
		"src/private/table": tracked["src/private/table"],
	})
	v.git("diff", "--exit-code", best.Commit, "--", "src")
	want := []string{"## autoresearch/lower-ms"}
	for name := range bystanders {
		want = append(want, name)
	}
	got := strings.Split(strings.NewReplacer("?? ", "", "!! ", "").Replace(v.git("status", "--porcelain", "--branch", "--ignored", "-uall")), "\n")
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		v.Fatalf("git status has %q, want %q", got, want)
	}
	v.git("fsck", "--strict", "--no-dangling")
}

// checkRows asserts that each draft has its one right row, and returns the best.
func (v *victim) checkRows(budget int) (best study.Row) {
	v.Helper()
	rows, err := agreedRows(v.dir, v.env)
	v.must(err)
	if len(rows) != budget+1 || len(v.seen) > 0 && !reflect.DeepEqual(rows[:len(v.seen)], v.seen) {
		v.Fatalf("the rows are\n%+v\nwant %d that start with\n%+v", rows, budget+1, v.seen)
	}
	v.seen, best = rows, rows[0]
	pinned := v.git("for-each-ref", "refs/autoresearch")
	drafted := map[int]bool{}
	for i, row := range rows[1:] {
		n := row.Draft
		if n < 1 || n > budget || drafted[n] || !v.overlaps && n != i+1 {
			v.Fatalf("row %d is of draft %d", row.Iter, n)
		}
		drafted[n] = true
		kind := v.kinds[(n-1)%len(v.kinds)]
		want := map[study.Status]int{study.Keep: 1000 - n, study.ChecksFailed: 1000 - n, study.Discard: 1000 + n}[kind]
		if overtaken := n < best.Draft; overtaken && kind != study.Crash {
			kind = study.Discard
		}
		if value, _ := row.Value(); row.Status != kind || int(value) != want || row.Description != fmt.Sprint("idea ", n) {
			v.Fatalf("draft %d has the row %+v, want %s at %d", n, row, kind, want)
		}
		if !strings.Contains(pinned, row.Commit) {
			v.Fatalf("no ref keeps the candidate of draft %d", n)
		}
		if kind == study.Keep {
			best = row
		}
	}
	return best
}

// workingIn lists the processes whose directory is under dir, where the system
// has a /proc to tell.
func workingIn(dir string) []int {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	var ids []string
	for _, link := range links {
		if cwd, _ := os.Readlink(link); strings.HasPrefix(cwd, dir+"/") {
			ids = append(ids, filepath.Base(filepath.Dir(link)))
		}
	}
	return survivors(strings.Join(ids, " "))
}
