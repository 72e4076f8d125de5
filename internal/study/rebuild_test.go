package study

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autoresearch/metrics"
)

// handWritten are rows as a script or an agent writes them without this program.
const handWritten = `{"iter":1,"commit":"aaaaaaa","primary":{"ms":2},"status":"keep","timestamp":"2026-01-31T20:00:00Z","wall_seconds":60}
{"iter":2,"commit":"bbbbbbb","primary":{"ms":2.012},"delta":+0.012,"status":"Discard","description":"a,\"delta\":+1","timestamp":"2026-01-31 21:00:00+0100"}

{"iter":3,"commit":"ccccccc","primary":{"ms":null},"secondary":{"mem":null},"delta":null,"status":"crash","timestamp":"2026-01-31T20:00:00","wall_seconds":30,"theirs":1}
`

func recall(t *testing.T, dir string) (Start, error) {
	t.Helper()
	doc, err := ReadDocument(dir)
	check(t, err)
	var start Start
	err = start.Recall(dir, doc)
	return start, err
}

func TestACloneRecallsTheStudy(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, DocumentFile), "# Mine\n")
	rebaseline := measuredRow(3, Keep, 20)
	rebaseline.Reason, rebaseline.Draft, rebaseline.Segment = ReasonBaseline, 0, 1
	want := Start{
		Carried: Carried{Flags: Overrides{"model": {"m", "n"}}, Plan: Plan{Yardstick: "y", MaxExperiments: 9}, Seconds: 90, Drafts: 7, Usage: Usage{InputTokens: 5, OutputTokens: 6}},
		Rows:    []Row{measuredRow(1, Keep, 10), measuredRow(2, Discard, 0), rebaseline},
	}
	derived := Derived{Dir: dir}
	check(t, derived.Rewrite(want.State()))
	got, err := recall(t, dir)
	check(t, err)
	equal(t, "start", got, want)

	write(t, filepath.Join(dir, DocumentFile), strings.Replace(read(t, filepath.Join(dir, DocumentFile)), `"flags"`, `flags`, 1))
	_, err = recall(t, dir)
	refused(t, err, "is damaged")
}

func TestRowsWrittenByOthersAreRead(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, DocumentFile), "")
	write(t, filepath.Join(dir, RowsFile), "\ufeff"+strings.ReplaceAll(handWritten, "\n", "\r\n")+`{"iter":4,"com`)
	start, err := recall(t, dir)
	check(t, err)
	state := start.State()
	equal(t, "counts", state.Counts, Counts{Discard: 1, Crash: 1})
	equal(t, "tip", state.Tip, "aaaaaaa")
	equal(t, "drafts and seconds", []float64{float64(state.Drafts), state.Seconds}, []float64{2, 90})
	equal(t, "sentence", Sentence(state.Rows[1]), `[iter 2] a,"delta":+1 — ms=2.012 (+0.6%) — discard`)
	equal(t, "null metrics", []metrics.Values{state.Rows[2].Primary, state.Rows[2].Secondary}, []metrics.Values{nil, {}})
	for _, row := range state.Rows {
		equal(t, "timestamp", row.Timestamp, time.Date(2026, 1, 31, 20, 0, 0, 0, time.UTC))
	}
}

func TestABadRowNamesItsLine(t *testing.T) {
	for _, test := range [][3]string{
		{`"iter":2`, `"iter":3`, "line 2: iter is 3 where 2 should follow"},
		{`"iter":2`, `"iter":"2"`, "line 2: iter cannot be a JSON string"},
		{`"Discard"`, `"maybe"`, `line 2: "maybe" is not a status`},
		{`"keep"`, `"crash"`, "line 1: a baseline must"},
		{`{"ms":2}`, `{"ms":null}`, "line 1: primary must hold one metric"},
		{"ccccccc", "--all", `line 4: "--all" is not a commit's hash`},
		{"2026-01-31 21", "31/01/2026 21", "line 2: \"31/01/2026 21:00:00+0100\" is not a timestamp"},
		{"\n\n", "\n<<<<<<< HEAD\n", "line 3: "},
	} {
		_, err := parseRows(strings.Replace(handWritten, test[0], test[1], 1))
		mentions(t, err, test[2])
	}
}

func FuzzParseRows(f *testing.F) {
	f.Add(handWritten)
	f.Fuzz(func(t *testing.T, source string) {
		rows, err := parseRows(source)
		if err != nil || len(rows) == 0 {
			return
		}
		_, err = progress(stateOf(rows...), "")
		check(t, err)
		var written []byte
		for _, row := range rows {
			line, err := jsonLine(row)
			check(t, err)
			written = append(written, line...)
		}
		again, err := parseRows(string(written))
		check(t, err)
		equal(t, "rows", len(again), len(rows))
	})
}
