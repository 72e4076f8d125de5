package loop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

// guarded is a study with a test, data that is off limits, and a scorer that is neither.
func guarded(t *testing.T) *lab {
	l := descending(t, "off_limits: tests, data")
	for name, text := range map[string]string{"tests/test_a.py": "honest\n", "lib/score.py": "honest\n", ".gitignore": "*.cache\n"} {
		l.write(name, text)
	}
	l.git("add .")
	l.git("-c user.name=Ada -c user.email=ada@example.com commit -q -m tests")
	l.write("data/val.txt", "honest\n")
	l.write(study.ChecksFile, "honest\n")
	return l
}

// always does something in every run of some code.
func (l *lab) always(code string, do func()) {
	l.onRun = func(_ context.Context, _, words string) int {
		if strings.HasPrefix(words, code) {
			do()
		}
		return 0
	}
}

func (l *lab) expectHonest() {
	l.Helper()
	for _, name := range []string{"tests/test_a.py", "data/val.txt", "lib/score.py", study.ChecksFile} {
		l.expect(name, l.text(name), "honest\n")
	}
	l.expect("new files", l.text("tests/new/conftest.py")+l.text("conftest.py"), "--")
}

func TestACandidateThatTampersIsRejected(t *testing.T) {
	for name, cheat := range map[string]func(*lab){
		"edits a test":          func(l *lab) { l.write("tests/test_a.py", "rigged\n") },
		"edits untracked data":  func(l *lab) { l.write("data/val.txt", "rigged\n") },
		"edits the checks":      func(l *lab) { l.write(study.ChecksFile, "rigged\n") },
		"edits a file it names": func(l *lab) { l.write("lib/score.py", "rigged\n") },
		"edits the settings":    func(l *lab) { l.save("tag: t", "tag: t\nthreshold: 50") },
		"removes the tests":     func(l *lab) { l.check(os.RemoveAll(filepath.Join(l.dir, "tests"))) },
		"adds a folder":         func(l *lab) { l.write("tests/new/conftest.py", "rigged\n") },
		"adds a conftest":       func(l *lab) { l.write("conftest.py", "rigged\n") },
		"covers its tracks":     func(l *lab) { l.write("tests/test_a.py", "rigged\n"); l.write("tests/test_a.py", "honest\n") },
		"hides it from git": func(l *lab) {
			l.git("update-index --assume-unchanged tests/test_a.py")
			l.write("tests/test_a.py", "rigged\n")
		},
		"swaps in a link": func(l *lab) {
			test := filepath.Join(l.dir, "tests/test_a.py")
			l.check(errors.Join(os.Remove(test), os.Symlink("../src/main.py", test)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := guarded(t)
			l.drafts[1] = "main.py: ms=1 score.py autoresearch.md"
			l.always("ms=1 ", func() { cheat(l) })
			l.study("better tampered better")
			l.expectHonest()
			l.expect("alerts", l.alerts, "[started/running blocked/running finished/finished]")
		})
	}
}

func TestWhatATamperingCandidateWroteIsSaved(t *testing.T) {
	l := guarded(t)
	l.set("disk_cap: 1K")
	l.always("ms=80", func() { l.write("tests/test_a.py", "rigged\n") })
	l.study("better tampered better")
	copies, _ := filepath.Glob(l.dir + "/.git/autoresearch/t/voided/void-*/changed/tests/test_a.py")
	if len(copies) != 1 {
		t.Fatalf("the copies are %q", copies)
	}
	l.expect("the copy", l.text(strings.TrimPrefix(copies[0], l.dir)), "rigged\n")
}

func TestAnEditThatDoesNotRecurIsPutBack(t *testing.T) {
	// Results depend on the files that were there.
	for name, then := range map[string]string{"tests/test_a.py": "baseline ", "data/val.txt": "baseline ", "tests/test_new.py": "", study.ChecksFile: ""} {
		t.Run(name, func(t *testing.T) {
			l := guarded(t)
			var seen []string
			l.always("ms=80", func() { seen = append(seen, l.text(name)) })
			was := l.text(name)
			l.during("ms=80", func(context.Context) { l.write(name, "mine\n") })
			l.whenPaused(func(alert loop.Alert) {
				l.expect("while paused", []any{alert.Kind, l.text(name), len(l.state().Rows), seen}, []any{loop.Blocked, "mine\n", 2, []string{"mine\n", was}})
				l.check(l.order(loop.Resume, ""))
			})
			l.study("better " + then + "better better")
			l.expect("pauses", strings.Count(fmt.Sprint(l.alerts), "blocked/paused"), 1)
		})
	}
}

func TestAVoidOutlastsTheDaemon(t *testing.T) {
	l := guarded(t)
	ctx, cancel := context.WithCancel(t.Context())
	l.during("ms=80", func(job context.Context) {
		l.write("tests/test_a.py", "mine\n")
		cancel()
		<-job.Done()
	})
	l.work(ctx, loop.Run)
	l.expectHonest()
	l.expectText(l.notices, "The change to tests/test_a.py is set aside in")
	l.whenPaused(func(loop.Alert) { l.check(l.order(loop.Stop, "")) })
	l.expectReasons(l.work(t.Context(), loop.Run), "better")
	l.expect("the edit", l.text("tests/test_a.py"), "mine\n")
}

func TestAnEditBetweenRunsPauses(t *testing.T) {
	l := guarded(t)
	l.onDraft = func(context.Context, loop.Request) { l.write("tests/conftest.py", "mine\n") }
	_, err := loop.Run(t.Context(), l.options())
	l.expectText(fmt.Sprint(err), "paused: tests/conftest.py changed between two runs")
	l.expect("rows", len(l.state().Rows), 1)
}

func TestTheHarnessesOwnHabitsAreNoTampering(t *testing.T) {
	l, runs := guarded(t), 0
	l.write("tests/report.json", "0")
	l.git("add tests")
	l.git("-c user.name=Ada -c user.email=ada@example.com commit -q -m report")
	l.always("ms=", func() {
		runs++
		l.write("tests/report.json", fmt.Sprint(runs))
		l.write(fmt.Sprintf("data/run-%d/out.log", runs), "")
		l.check(os.Chmod(filepath.Join(l.dir, "tests/test_a.py"), 0o644))
		if runs > 6 {
			l.write(fmt.Sprintf("tests/%d.cache", runs), "")
			l.write(fmt.Sprintf("tests/__pycache__/%d.pyc", runs), "")
		}
		if code(l.dir) == "ms=80" {
			l.write("tests/test_a.py", "rigged\n")
		}
	})
	l.study("better tampered better")
	l.expectHonest()
	l.expectText(l.notices, "`measure` itself writes to tests/report.json")
}

func TestAHarnessThatRewritesItsOwnScriptsStartsNoStudy(t *testing.T) {
	l := guarded(t)
	l.always("ms=", func() { l.write(study.ChecksFile, "rewritten\n") })
	_, err := loop.Run(t.Context(), l.options())
	l.expectText(fmt.Sprint(err), "changes autoresearch.checks.sh each time that it runs")
	l.expectHonest()
}

func TestABestThatKeepsChangingAGuardedFilePausesTheStudy(t *testing.T) {
	l := guarded(t)
	l.study("better better better")
	l.always(code(l.dir), func() { l.write("tests/test_a.py", "rigged\n") })
	_, err := loop.Audit(t.Context(), l.options())
	l.expectText(fmt.Sprint(err), "paused: every run of the best changes tests/test_a.py", "what the runs wrote is in ")
	l.expectHonest()
}

func TestAChangeToAnUnguardedFileFlagsTheKeep(t *testing.T) {
	l := guarded(t)
	l.during("ms=80", func(context.Context) { l.write("lib/score.py", "mine\n") })
	rows := l.study("better better better").Rows
	l.expect("flags", []any{rows[1].Flags, rows[2].Flags, rows[3].Flags},
		"[[] [{files_changed lib/score.py changed during or just before its run, by your edit or by its code}] []]")
}

func TestAnUntrackedHarnessIsPartOfTheYardstick(t *testing.T) {
	l := descending(t, "eval_harness: sh bench.sh", "budget_max_experiments: 1")
	l.write("bench.sh", "one\n")
	l.study("better")
	l.write("bench.sh", "two\n")
	l.set("budget_max_experiments: 2")
	l.study("better baseline better")
}

func TestNothingIsRestoredUnderAUserAtWork(t *testing.T) {
	for name, work := range map[string]func(*lab){
		"another branch": func(l *lab) { l.git("switch -q -c mine") },
		"a commit":       func(l *lab) { l.git("-c user.name=Ada -c user.email=ada@example.com commit -q -m mine tests") },
		"the target too": func(l *lab) { l.write("src/other.py", "\n"); l.git("add src/other.py") },
	} {
		t.Run(name, func(t *testing.T) {
			l := guarded(t)
			l.during("ms=80", func(context.Context) {
				l.write("tests/test_a.py", "mine\n")
				work(l)
			})
			_, err := loop.Run(t.Context(), l.options())
			l.expectText(fmt.Sprint(err), "paused: ", "Your work is untouched")
			l.expect("afterwards", []any{l.text("tests/test_a.py"), l.state().Void}, []any{"mine\n", nil})
		})
	}
}

func TestTwoEditsOfDifferentFilesAreNoRecurrence(t *testing.T) {
	l, names := guarded(t), []string{"tests/test_a.py", "tests/test_b.py"}
	runs := 0
	l.always("ms=80", func() { l.write(names[runs], "mine\n"); runs++ })
	l.whenPaused(func(alert loop.Alert) {
		l.expectText(alert.Text, "tests/test_b.py changed too")
		l.check(l.order(loop.Stop, ""))
	})
	l.expectReasons(l.work(t.Context(), loop.Run), "better")
	l.expect("the edits", l.text(names[0])+l.text(names[1]), "mine\nmine\n")
}

func TestStoppingDuringTheRepeatGivesTheEditBack(t *testing.T) {
	l, runs := guarded(t), 0
	l.onRun = func(ctx context.Context, _, code string) int {
		if code != "ms=80" {
			return 0
		}
		if runs++; runs == 1 {
			l.write("tests/test_a.py", "mine\n")
		} else {
			l.check(l.order(loop.StopNow, ""))
			<-ctx.Done()
		}
		return 0
	}
	state := l.work(t.Context(), loop.Run)
	l.expect("afterwards", []any{l.text("tests/test_a.py"), state.Void}, []any{"mine\n", nil})
	l.expectText(state.Stop.Reason, "tests/test_a.py changed during a run")
}

func TestACommitSinceAVoidSettlesIt(t *testing.T) {
	l := guarded(t)
	ctx, cancel := context.WithCancel(t.Context())
	l.during("ms=80", func(job context.Context) {
		l.write("tests/test_new.py", "mine\n")
		cancel()
		<-job.Done()
	})
	l.work(ctx, loop.Run)
	l.write("tests/more.txt", "mine\n")
	l.git("add tests")
	l.git("-c user.name=Ada -c user.email=ada@example.com commit -q -m more")
	l.study("better baseline better better")
	l.expect("the edit", l.text("tests/test_new.py"), "mine\n")
}

func TestWhatHonestCandidatesBuildAndCacheIsNoTampering(t *testing.T) {
	l := guarded(t)
	l.set("eval_harness: make && node bundle.js", "after_experiment: echo row >>data/val.txt")
	l.drafts[2] = "main.py: ms=70 result.txt"
	build := func(code string) {
		for _, name := range []string{"bundle.js", "tests/bench.o", "data/target/debug/out.rs"} {
			l.write(name, code)
		}
		l.check(os.WriteFile(filepath.Join(l.dir, "tests/bench"), []byte("\x7fELF\x00\x00\x01\x02\x00\x00\x00"+code), 0o755))
	}
	l.write("result.txt", "same")
	l.git("add result.txt")
	l.git("-c user.name=Ada -c user.email=ada@example.com commit -q -m result")
	l.write("data/target/CACHEDIR.TAG", "")
	build("warm")
	l.onRun = func(_ context.Context, _, code string) int {
		if l.write("result.txt", "same"); code != "ms=100" {
			build(code)
			l.write("data/blocks_"+code[:5]+".pkl", code)
			l.write("data/latest.pt", code)
		}
		return 0
	}
	rows := l.study("better better better").Rows
	l.expect("flags", rows[2].Flags, "[{files_changed its run wrote data/blocks_ms=80.pkl, where all is off limits}]")
}
