package foreign

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autoresearch/internal/study"
	"autoresearch/internal/testenv"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The documents have ' for a backtick.
var (
	headings = strings.ReplaceAll(`# Autoresearch: The parser

## Objective
Parse the corpus in less
time. It has 40 files.

## Metrics
- **Primary (the aim)**: 'parse_µs' (µs, lower is better)
- **Secondary**: allocs

## How to Run
'./bench.sh' prints 'METRIC parse_µs=N'.

## Files in Scope
- 'src/*.c', 'src/my lexer.h' — the parser, which calls 'vendor/'
- lib/ - helpers
- 'gone.c' — removed since
- 'autoresearch.sh' — may get more timers

### For reference
- 'corpus/' (read-only)

## Off Limits
- 'vendor/' — not ours
- The interface of 'src/a.c'
- 'src/' but for the above

## Constraints
- Add no
  dependency
`, "'", "`")

	program = strings.ReplaceAll(`# research

## Setup
Make a branch.

## Experimentation
Launch it with: 'python train.py'.

**What you CAN do:**
- Modify 'train.py' — anything in it.

**What you CANNOT do:**
- Modify 'prepare.py'. It scores.
- Install anything beyond 'pyproject.toml'.

**The goal: get the lowest val_bpb.** Mind the memory.

## The experiment loop
Commit, and never stop.
### Crashes
Reset.

## Hunches
Try depth.
`, "'", "`")
)

type files = map[string]string

func tracked() []string {
	return []string{"bench.sh", "corpus/1", "lib/b.c", "lib/b_test.go", "prepare.py", "pyproject.toml", "src/a.c", "src/my lexer.h", "train.py", "vendor/v.c"}
}

func lay(t testing.TB, dir string, content files) string {
	for name, text := range content {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755))
	}
	return dir
}

func findIn(t testing.TB, dir string) *Study {
	t.Helper()
	s, err := Find(study.Checkout{Root: dir, Prefix: "."})
	if check(t, err); s != nil {
		s.Derive(tracked())
	}
	return s
}

func find(t testing.TB, content files) *Study {
	t.Helper()
	return findIn(t, lay(t, lay(t, t.TempDir(), files{"bench.sh": ""}), content))
}

func configOf(t testing.TB, s *Study) study.Config {
	t.Helper()
	doc, err := s.Document(nil)
	check(t, err)
	config, err := study.LoadConfig(s.dir, doc, nil)
	check(t, err)
	return config
}

func settingsOf(t testing.TB, s *Study) string {
	t.Helper()
	c := configOf(t, s)
	return fmt.Sprintf("%s|%q|%q|%q|%s|%v", c.Objective, c.Target, c.OffLimits, c.Constraints, c.Harness, c.Primary)
}

func TestSettingsComeFromHeadingsHoweverTheyAreTyped(t *testing.T) {
	for name, text := range map[string]string{
		"plain":      headings,
		"Windows":    "\ufeff" + strings.ReplaceAll(headings, "\n", "\r\n"),
		"UTF-16":     inUTF16(headings),
		"1252":       strings.NewReplacer("µ", "\xb5", "—", "\x97").Replace(headings),
		"sloppy":     strings.NewReplacer("## Files in Scope", "  ##FILES IN SCOPE:", "## Off Limits", "Off-limits\n---", "\n- ", "\n * ", "src/my", `src\my`).Replace(headings),
		"ruled":      strings.Replace(headings, "\n\n", "\n\n---\n\n", 1),
		"in a fence": strings.Replace(headings, "`./bench.sh` prints", "```sh\n# once\n$ ./bench.sh > run.log 2>&1\n```\nIt prints", 1),
	} {
		t.Run(name, func(t *testing.T) {
			s := find(t, files{study.DocumentFile: text})
			equal(t, settingsOf(t, s), `Parse the corpus in less time|["src/*.c" "src/my lexer.h" "lib/"]|["corpus/" "vendor/" "**/*_test.go"]|["Add no dependency"]|./bench.sh|{parse_µs lower_is_better}`)
			equal(t, s.warnings, "[the target goes without gone.c, which autoresearch.md names and git does not track]")
			written, err := s.Files(nil)
			check(t, err)
			body := text[len(textfile.Detect([]byte(text)).Encode("")):]
			if written[study.OldDocumentFile] != text || !strings.HasSuffix(written[study.DocumentFile], body) {
				t.Errorf("the user's bytes are not kept: %q", written)
			}
		})
	}
}

func TestWhatAScopeForbidsIsNoTarget(t *testing.T) {
	const allowed = "- `src/a.c` (the parser), `train.py` / `prepare.py` — do not change their output\n"
	for _, scope := range []string{
		"May change:\n\n" + allowed + "\nMust not change:\n\n- `vendor/`\n- `corpus/`\n",
		"These are off limits:\n- `vendor/`\n- `corpus/`\nThese are yours:\n" + allowed,
		allowed + "- **Never touch:**\n  - `vendor/`\n  - `corpus/`\n",
		"- `src/a.c` — never change these parts:\n  - its API\n" + allowed + "- Do not modify `vendor/` or `corpus/`.\n",
		allowed + "- **Read-only:** `vendor/`, `corpus/`\n",
		allowed + "- `vendor/` — not ours, do not edit\n- `corpus/` (must not be changed)\n",
		allowed + "### Read-only\n- `vendor/`\n\n**Do not edit**\n- `corpus/`\n",
	} {
		c := configOf(t, find(t, files{study.DocumentFile: "## How to Run\n`./bench.sh`\n## Scope\n" + scope}))
		if got := fmt.Sprint(c.Target, c.OffLimits); got != "[src/a.c train.py prepare.py] [vendor/ corpus/ **/*_test.go]" {
			t.Errorf("got %s from:\n%s", got, scope)
		}
	}
}

func TestKarpathysProgramGivesSettingsAndNotes(t *testing.T) {
	s := find(t, files{programFile: program, study.TableFile: karpathyLog})
	equal(t, settingsOf(t, s), `Lower val_bpb|["train.py"]|["prepare.py" "**/*_test.go"]|[]|python train.py|{val_bpb lower_is_better}`)
	equal(t, s.warnings, "[]")
	doc, err := s.Document(nil)
	check(t, err)
	for part, want := range map[string]bool{"Mind the memory": true, "Try depth": true, "Make a branch": false, "never stop": false, "Reset": false} {
		if strings.Contains(doc.Prose, part) != want {
			t.Errorf("%q is in the notes: %t\n%s", part, !want, doc.Prose)
		}
	}
	// Before the first row, and in a fork with a metric of its own.
	s = find(t, files{programFile: strings.Replace(program, "lowest val_bpb", "highest score", 1), study.TableFile: tabbed("commit score status")})
	equal(t, configOf(t, s).Primary, "{score higher_is_better}")
}

func TestPisFolderOutranksItsOlderFiles(t *testing.T) {
	s := find(t, files{
		study.AutoDocumentFile: headings, study.AutoIdeasFile: "- cache", autoHarness: "", autoChecks: "", ".auto/hooks/before.sh": "",
		".auto/config.json": `{"maxIterations": 30}`, study.RowsFile: skillLog,
		study.AutoLogFile: piLog + `{"type":"config","metricName":"hits","bestDirection":"higher"}`,
	})
	c := configOf(t, s)
	equal(t, []any{c.Harness, c.Checks, c.Primary, c.MaxExperiments}, "[./.auto/measure.sh ./.auto/checks.sh {hits higher_is_better} 30]")
	account := strings.Join(s.Account(nil), "\n")
	for _, part := range []string{"from .auto/prompt.md and .auto/log.jsonl", "its 4 rows", ".auto/hooks are not run", "does not track .auto/measure.sh"} {
		if !strings.Contains(account, part) {
			t.Errorf("the account lacks %q:\n%s", part, account)
		}
	}
	written, err := s.Write(nil, func(string) error { return nil })
	check(t, err)
	equal(t, written, "[autoresearch.ideas.md autoresearch.old.auto.jsonl autoresearch.old.jsonl autoresearch.md]")
	name, log, err := Saved(s.dir, c.Primary)
	equal(t, []any{name, len(log.Rows), err}, "[autoresearch.old.auto.jsonl 4 <nil>]")

	_, err = Find(study.Checkout{Root: lay(t, t.TempDir(), files{"autoresearch.config.json": `{"workingDir":"app"}`, "app/" + study.RowsFile: piLog})})
	refused(t, err, "/app run")
}

func TestTheDocumentsDirectionOutranksAGuess(t *testing.T) {
	doc := strings.Replace(headings, "`parse_µs` (µs, lower", "loss (lower", 1)
	equal(t, configOf(t, find(t, files{study.DocumentFile: doc, study.TableFile: skillTable})).Primary, "{loss lower_is_better}")
}

func TestWhatCannotBeToldIsNamedAsAFlag(t *testing.T) {
	doc := "## Metrics\n- Primary: ms (lower/higher is better)\n## How to Run\n`make clean` and then `make bench`\n"
	s := find(t, files{study.DocumentFile: doc})
	refused(t, s.Require(nil, "RUN"), "RUN --target src/ --harness ./bench.sh --metrics ms:lower")
	equal(t, s.Missing(study.Flags{"target": "lib/", "metric_direction": "lower"}), "[eval_harness]")
}

func TestOtherFilesAreNoStudy(t *testing.T) {
	const front = "---\ntarget: src/\n---\n"
	ours := `{"iter":1,"commit":"aaaaaaa","primary":{"ms":1},"status":"keep","reason":"baseline","runs":1}`
	for name, content := range map[string]files{
		"nothing":            {},
		"a program alone":    {programFile: program},
		"notes":              {study.DocumentFile: "## Objective\nGo faster.\n"},
		"a table of tests":   {study.TableFile: tabbed("id seconds status", "1 2.5 passed")},
		"any other text":     {study.TableFile: "mine\n", study.RowsFile: "{}"},
		"our settings":       {study.DocumentFile: front + headings},
		"broken settings":    {study.DocumentFile: "---\ntarget: [\n---\n" + headings, study.RowsFile: piLog},
		"our rows":           {study.DocumentFile: front, study.RowsFile: ours, study.AutoLogFile: piLog},
		"our generated part": {study.DocumentFile: headings + "<!-- autoresearch:begin -->\n<!-- autoresearch:end -->\n", study.AutoLogFile: piLog},
	} {
		if s := find(t, content); s != nil {
			t.Errorf("%s: found %+v", name, s)
		}
	}
	_, err := Find(study.Checkout{Root: lay(t, t.TempDir(), files{study.TableFile: tabbed("commit ms status", "a 3,818 keep")})})
	refused(t, err, "results.tsv: line 2")
}

func TestATakeOverThatEndsAtAnyWriteIsCompletedByTheNext(t *testing.T) {
	originals := files{study.DocumentFile: headings, study.RowsFile: skillLog, study.TableFile: skillTable, "bench.sh": ""}
	want, err := find(t, originals).Files(nil)
	check(t, err)
	equal(t, slices.Sorted(maps.Keys(want)), "[autoresearch.md autoresearch.old.jsonl autoresearch.old.md autoresearch.old.tsv]")
	for last := range len(want) + 1 {
		dir, writes := lay(t, t.TempDir(), originals), 0
		_, _ = findIn(t, dir).Write(nil, func(string) error {
			if writes++; writes > last {
				return errors.New("killed")
			}
			return nil
		})
		_, err := findIn(t, dir).Write(nil, func(string) error { return nil })
		check(t, err)
		for name, text := range want {
			if data, _ := os.ReadFile(filepath.Join(dir, name)); string(data) != text {
				t.Errorf("after %d writes, %s is %q", last, name, data)
			}
		}
	}
}

func TestACopyGivesWayOnlyToALongerLog(t *testing.T) {
	dir := lay(t, t.TempDir(), files{study.TableFile: karpathyLog + "e\t1\t1\tkeep\tlate\n", study.OldTableFile: karpathyLog})
	check(t, SaveAgain(dir))
	_, log, err := Saved(dir, metrics.Metric{})
	equal(t, []any{len(log.Rows), err}, "[5 <nil>]")

	lay(t, dir, files{study.TableFile: skillTable})
	refused(t, SaveAgain(dir), "mv autoresearch.old.tsv")
	_, err = findIn(t, dir).Files(nil)
	refused(t, err, "mv autoresearch.old.tsv")
}

// FuzzDerive wants valid front matter for any document, and its text left as it is.
func FuzzDerive(f *testing.F) {
	for _, text := range []string{headings, program, "## Scope\n- ! `{`\n## Constraints\n- !x\n- null\n- ---\n## Objective\n!: [\n## How to run\n`! a b`"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := find(t, files{study.DocumentFile: text, study.TableFile: karpathyLog})
		if s == nil || s.own != nil {
			return
		}
		doc, err := s.Document(nil)
		check(t, err)
		if decoded, _ := textfile.Decode([]byte(text)); doc.Prose != strings.TrimSpace(decoded) && !doc.HasProgress() {
			t.Fatalf("the text became %q", doc.Prose)
		}
	})
}
