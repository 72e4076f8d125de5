package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autoresearch/metrics"
)

func TestDerivedFiles(t *testing.T) {
	dir := t.TempDir()
	worse, crash := measuredRow(2, Discard, 10.012), measuredRow(3, Crash, 0)
	worse.Delta, worse.Reason, worse.Description, worse.Secondary = 0.012, "worse", "=a<b\tc\nd", metrics.Values{"b": 2, "a": 1e6}
	crash.Primary, crash.Reason = nil, "timeout"
	worse.Commit, crash.Commit = "bbbbbbb", "ccccccc"
	derived := Derived{Dir: dir}
	check(t, derived.Rewrite(stateOf(measuredRow(1, Keep, 10), worse, crash)))

	equal(t, TableFile, strings.Split(read(t, filepath.Join(dir, TableFile)), "\n")[2:], []string{
		"2\tbbbbbbb\t10.012\ta=1000000 b=2\t+0.012\tdiscard\t'=a<b c d\t2026-01-31T20:02:00Z",
		"3\tccccccc\t\t\t\tcrash\tidea 3\t2026-01-31T20:03:00Z",
		"",
	})
	equal(t, RowsFile, strings.Split(read(t, filepath.Join(dir, RowsFile)), "\n")[2],
		`{"iter":3,"commit":"ccccccc","primary":null,"secondary":{},"delta":0,"status":"crash","description":"idea 3",`+
			`"timestamp":"2026-01-31T20:03:00Z","wall_seconds":0,"reason":"timeout","runs":1,"segment":0,"draft":2,"input_tokens":0,"output_tokens":0,"cost_usd":0}`)
	for _, name := range []string{RowsFile, TableFile} {
		equal(t, name+" is derived", IsDerived(name, read(t, filepath.Join(dir, name))), true)
		equal(t, "the user's "+name+" is derived", IsDerived(name, "name\tscore\n"), false)
	}
}

func TestUpdatesEqualARewriteWhateverHappenedToTheFiles(t *testing.T) {
	state, updated := stateOf(), Derived{Dir: t.TempDir()}
	for _, meddle := range []func(path string){
		func(string) {},
		func(string) {},
		func(path string) { check(t, os.Remove(path)) },
		func(path string) { check(t, os.Truncate(path, 20)) },
		func(path string) { write(t, path, read(t, path)+"extra\n") },
		func(string) {},
	} {
		meddle(filepath.Join(updated.Dir, RowsFile))
		meddle(filepath.Join(updated.Dir, TableFile))
		state.verdict(measuredRow(len(state.Rows)+1, Keep, 1))
		check(t, updated.Update(state))
		fresh := Derived{Dir: t.TempDir()}
		check(t, fresh.Rewrite(state))
		for _, name := range []string{RowsFile, TableFile} {
			equal(t, name, read(t, filepath.Join(updated.Dir, name)), read(t, filepath.Join(fresh.Dir, name)))
		}
	}
}

func TestTheGeneratedPartIsBounded(t *testing.T) {
	state := stateOf(measuredRow(1, Keep, 10))
	for iter := 2; iter < 5000; iter++ {
		row := measuredRow(iter, []Status{Keep, Discard, Crash}[iter%3], 1)
		row.Description = strings.Repeat("long ", 500)
		state.verdict(row)
	}
	text, err := progress(state, "")
	check(t, err)
	if len(text) > 16<<10 || !strings.Contains(text, "[iter 4999]") {
		t.Errorf("got %d bytes:\n%.2000s", len(text), text)
	}
}

func TestFormats(t *testing.T) {
	for _, test := range [][2]string{
		{FormatNumber(1234567.8), "1234568"}, {FormatNumber(0.12345678), "0.123457"},
		{FormatChange(-10, 1), "+10.0%"}, {FormatChange(0, -2), "-2"}, {FormatChange(0, 0), "±0%"}, {FormatChange(1, 0.00012), "+0.012%"},
		{FormatSeconds(1.26), "1.3s"}, {FormatSeconds(305), "5m5s"}, {FormatSeconds(5400), "1h30m"},
	} {
		equal(t, "text", test[0], test[1])
	}
}
