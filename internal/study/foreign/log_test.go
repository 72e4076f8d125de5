package foreign

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

const karpathyLog = "commit\tval_bpb\tmemory_gb\tstatus\tdescription\n" +
	"aaaaaaa\t1.250000\t4.0\tkeep\tbaseline\n" +
	"bbbbbbb\t1.125000\t4.5\tkeep\twider, and a \"gated\" layer\n" +
	"ccccccc\t0.000000\t0.0\tcrash\tout of memory\n" +
	"ddddddd\t1.500000\t3.5\tdiscard\tno warm-up; café\n"

const piLog = `{"type":"config","name":"Parse faster","metricName":"parse_µs","metricUnit":"µs","bestDirection":"lower"}
{"run":1,"commit":"aaaaaaa","metric":900,"metrics":{"allocs":70},"status":"keep","description":"baseline","timestamp":1770000000000}
{"type":"hook","stage":"after","exit_code":0,"duration_ms":4}
{"run":2,"commit":"bbbbbbb","metric":720,"metrics":{"allocs":60},"status":"keep","description":"scan bytes","timestamp":1770000060000,"segment":0}
{"run":3,"commit":"bbbbbbb","metric":0,"metrics":{"allocs":0},"status":"crash","description":"split lines","segment":0,"asi":{"rollback_reason":"quotes broke"}}
{"run":4,"commit":"bbbbbbb","metric":360,"metrics":{},"status":"checks_failed","description":"skip comments","segment":0}
`

const skillLog = `{"iter":1,"commit":"abc0001","primary":{"score":50},"secondary":{"mb":4},"delta":0,"status":"keep","description":"baseline","timestamp":"2026-03-01T20:00:00Z","wall_seconds":30}
{"iter":2,"commit":"abc0002","primary":{"score":55},"secondary":{"mb":5},"delta":+5,"status":"keep","description":"add: +1 example","timestamp":"2026-03-01T20:01:00Z","wall_seconds":31}
{"iter":3,"commit":"abc0003","primary":{"score":NaN},"secondary":{},"delta":0,"status":"crash","description":"divide",}
`

const skillTable = "iteration\tcommit\tmetric\tsecondary\tdelta\tstatus\tdescription\ttimestamp\n" +
	"1\tabc0001\t0.750\tmb=4.0\t+0.000\tkeep\tbaseline\t2026-03-01T20:00:00Z\n" +
	"2\tabc0002\t1.125\tmb=5.5\t+0.375\tkeep\t'=more\t2026-03-01T20:01:00Z\n"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

func refused(t testing.TB, err error, part string) {
	t.Helper()
	if _, is := errors.AsType[*study.ConfigError](err); !is || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want a refusal with %q", err, part)
	}
}

func readText(t testing.TB, text string, choice Choice) (Log, error) {
	path := filepath.Join(t.TempDir(), "log")
	check(t, os.WriteFile(path, []byte(text), 0o644))
	return Read(path, choice)
}

// digest has the metric, each row's status and value, and the baseline's and the best's rows.
func digest(log Log) string {
	parts := []string{log.Format, log.Primary.Name, strings.TrimSuffix(string(log.Primary.Direction), "_is_better")}
	for _, row := range log.Rows {
		if parts = append(parts, string(row.Status)); row.Primary != nil {
			parts[len(parts)-1] += fmt.Sprint("=", valueOf(&row))
		}
	}
	state := log.State()
	return fmt.Sprintf("%s %d→%d", strings.Join(parts, " "), state.Segment()[0].Iter, state.Best().Iter)
}

func tabbed(rows ...string) string {
	return strings.ReplaceAll(strings.Join(rows, "\n")+"\n", " ", "\t")
}

func TestLogsAreToldApartAndJudged(t *testing.T) {
	const header = "commit ms status description"
	for name, c := range map[string]struct{ text, want, warning string }{
		"karpathy":      {karpathyLog, "karpathy val_bpb lower keep=1.25 keep=1.125 crash discard=1.5 1→2", "going by 1 of 1 keep"},
		"pi":            {piLog, "pi-autoresearch parse_µs lower keep=900 keep=720 crash checks_failed=360 1→2", ""},
		"skill's lines": {skillLog, "autoresearch-skill score higher keep=50 keep=55 crash 1→2", "a higher score"},
		"skill's table": {skillTable, "autoresearch-skill metric higher keep=0.75 keep=1.125 1→2", "a higher metric"},
		"a dialect of pi's": {
			`{"type": "config", "metric_name": "hits", "direction": "higher"}` + "\n" + `{"type": "result", "metric": 3, "status": "keep", "timestamp": 1770000000.5}`,
			"pi-autoresearch hits higher keep=3 1→1", "",
		},
		"segments": {
			piLog + `{"type":"config","metricName":"hits","bestDirection":"higher"}` + "\n" +
				`{"run":5,"metric":0,"status":"crash","segment":1}` + "\n" + `{"run":6,"metric":7,"status":"keep","segment":1}` + "\n" + `{"run":7,"metric":8,"status":"keep","segment":1}`,
			"pi-autoresearch hits higher keep=900 keep=720 crash checks_failed=360 crash keep=7 keep=8 6→7", "",
		},
		"a segment without rows": {
			piLog + `{"type":"config","metricName":"hits","bestDirection":"higher"}`,
			"pi-autoresearch parse_µs lower keep=900 keep=720 crash checks_failed=360 1→2", "the last segment has no number",
		},
		"a torn line":          {piLog + `{"run":5,"metric":1,"sta`, "pi-autoresearch parse_µs lower keep=900 keep=720 crash checks_failed=360 1→2", "line 7 is cut short"},
		"a first row's crash":  {tabbed(header, "a 0 crash x", "b 9 keep y", "c 8 keep z"), "karpathy ms lower crash keep=9 keep=8 2→3", "a lower ms"},
		"a discard logged 0":   {tabbed(header, "a 9 keep x", "b 8 keep y", "c 0 discard z"), "karpathy ms lower keep=9 keep=8 discard 1→2", "a lower ms"},
		"a true 0":             {tabbed(header, "a 2 keep x", "b 0 keep y"), "karpathy ms lower keep=2 keep=0 1→2", "a lower ms"},
		"an unknown status":    {tabbed(header, "a 9 keep x", "b 8 KEPT y", "c 1 maybe z", "d 0 timeout w"), "karpathy ms lower keep=9 keep=8 maybe=1 timeout 1→2", `("maybe", "timeout") does not count as a keep`},
		"a keep without value": {tabbed(header, "a 9 keep x", "b 8 keep y", "c #DIV/0! keep z"), "karpathy ms lower keep=9 keep=8 keep 1→2", `line 4: "#DIV/0!" is not a number`},
		"a blank baseline":     {tabbed(header, "a n/a keep x", "b 8 keep y", "c 7 keep z"), "karpathy ms lower keep keep=8 keep=7 2→3", "gains are counted from row 2"},
		"a worse last keep":    {tabbed(header, "a 9 keep x", "b 8 keep y", "c 6 keep z", "d 7 keep w"), "karpathy ms lower keep=9 keep=8 keep=6 keep=7 1→3", "2 of 3 keeps"},
		"another first column": {tabbed("commit gb ms status", "a 4 9 keep", "b 5 8 keep", "c 3 7 keep"), "karpathy ms lower keep=9 keep=8 keep=7 1→3", "a lower ms"},
		"points for thousands": {tabbed(header, "a 3.400 keep x", "b 3.300 keep y"), "karpathy ms lower keep=3.4 keep=3.3 1→2", "the point in 3.300 is taken as a decimal mark"},
		"two units":            {tabbed(header, "a 900ms keep x", "b 800 keep y", "c 0.7s keep z"), "karpathy ms lower keep=900 keep=800 keep=0.7 1→3", "line 4: the unit changes from ms to s"},
		"a hash as a number":   {tabbed(header, "1.23E+45 9 keep x", "b 8 keep y"), "karpathy ms lower keep=9 keep=8 1→2", "turned the hash of 1 commit into a number"},
		"commas beside text":   {strings.NewReplacer("0.750", "0,750", "1.125", "1,125").Replace(skillTable), "autoresearch-skill metric higher keep=0.75 keep=1.125 1→2", "a higher metric"},
	} {
		t.Run(name, func(t *testing.T) {
			log, err := readText(t, c.text, Choice{})
			check(t, err)
			equal(t, digest(log), c.want)
			if warnings := strings.Join(log.Warnings, "\n"); !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("got the warnings %q, want %q", warnings, c.warning)
			}
		})
	}
}

func TestARowKeepsItsDetails(t *testing.T) {
	log, err := readText(t, piLog, Choice{})
	check(t, err)
	keep, crash := log.Rows[1], log.Rows[2]
	equal(t, []any{log.Name, log.Unit, keep.Commit, keep.Delta, keep.Secondary, keep.Timestamp}, "[Parse faster µs bbbbbbb -180 map[allocs:60] 2026-02-02 02:41:00 +0000 UTC]")
	equal(t, []any{crash.Secondary, crash.Detail}, "[map[] quotes broke]")
}

func inUTF16(text string) string {
	data := []byte("\xff\xfe")
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestALogReadsTheSameAfterWindowsOrASpreadsheet(t *testing.T) {
	windows := map[string]func(string) string{
		"CRLF and a BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16":         inUTF16,
		"a BOM a line":   func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\ufeff") },
		"Windows-1252":   strings.NewReplacer("é", "\xe9", "µ", "\xb5").Replace,
		"blank lines":    strings.NewReplacer("\n", " \n\n").Replace,
		"a title":        func(text string) string { return "Results of the night\n\n" + text },
		"stray spaces":   strings.NewReplacer("\t", " \t ", "\n", "  \n ").Replace,
		"capitals":       strings.NewReplacer("keep", "Keep", "status", "Status", "crash", "CRASH").Replace,
	}
	quoted := strings.NewReplacer(`wider, and a "gated" layer`, `"wider, and a ""gated"" layer"`, "no warm-up; café", `"no warm-up; café"`).Replace
	spreadsheet := map[string]func(string) string{
		"quotes":         quoted,
		"a code fence":   func(text string) string { return "```tsv\n" + text + "```\n" },
		"commas":         func(text string) string { return strings.ReplaceAll(quoted(text), "\t", ",") },
		"decimal commas": func(text string) string { return strings.NewReplacer("\t", ";", ".", ",").Replace(quoted(text)) },
		"short numbers":  strings.NewReplacer("0.000000", "0", "0000\t", "\t", "4.0", "4").Replace,
		"empty cells":    strings.NewReplacer("\n", "\t\t\n\t\t\t\t\t\t\n").Replace,
	}
	same := func(text string, forms map[string]func(string) string) {
		want, err := readText(t, text, Choice{})
		check(t, err)
		for name, form := range forms {
			got, err := readText(t, form(text), Choice{})
			if err != nil || fmt.Sprint(got.Rows, got.Primary) != fmt.Sprint(want.Rows, want.Primary) {
				t.Errorf("%s: %v\ngot  %v\nwant %v", name, err, got.Rows, want.Rows)
			}
		}
	}
	for _, text := range []string{karpathyLog, piLog, skillLog, skillTable} {
		same(text, windows)
	}
	same(karpathyLog, spreadsheet)
}

func TestARefusalNamesTheCause(t *testing.T) {
	for text, part := range map[string]string{
		"":                             "has no experiments yet",
		tabbed("commit ms status"):     "has no experiments yet",
		"Dear diary\n":                 "it is not a log",
		`{"name": "a package"}`:        "no line with an experiment's status",
		"PK\x03\x04\x14\x00\x06":       "workbook",
		"a\x00b":                       "NUL bytes",
		`"{""run"":1,""metric"":2}"`:   "as a spreadsheet saves them",
		`commit\tms\tstatus\tnote`:     `the two characters \t`,
		"commit,ms,status\na,1,5,keep": "its columns have slipped",
		tabbed("commit ms status", "a 3,818 keep"): `line 2: "3,818" may have a decimal mark`,
		tabbed("commit ms status", "a 3 keep"):     "--metrics ms:lower",
	} {
		_, err := readText(t, text, Choice{})
		refused(t, err, part)
	}
	_, err := Read(filepath.Join(t.TempDir(), "absent"), Choice{})
	refused(t, err, "there is no file")
	_, err = Read(t.TempDir(), Choice{})
	refused(t, err, "name a log's file")
}

func TestALogIsBounded(t *testing.T) {
	for _, text := range []string{karpathyLog + strings.Repeat("\n", mostLines), `[{"run":1,"metric":1}` + strings.Repeat(",0", mostLines) + "]"} {
		_, err := readText(t, text, Choice{})
		refused(t, err, "over the limit of 200000")
	}
	_, err := readText(t, strings.Repeat("x\t", mostColumns)+karpathyLog, Choice{})
	refused(t, err, "at most 200 columns")

	path := filepath.Join(t.TempDir(), "sparse")
	check(t, errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, maxLogBytes+1)))
	_, err = Read(path, Choice{})
	refused(t, err, "over the limit of 268435456")
}

func TestTheUserChoosesTheMetric(t *testing.T) {
	log, err := readText(t, karpathyLog, Choice{"memory_gb", metrics.Higher})
	check(t, err)
	equal(t, digest(log), "karpathy memory_gb higher keep=4 keep=4.5 crash discard=3.5 1→2")
	equal(t, log.Rows[1].Secondary, "map[val_bpb:1.125]")

	log, err = readText(t, skillTable, Choice{"loss", metrics.Lower})
	check(t, err)
	equal(t, digest(log), "autoresearch-skill loss lower keep=0.75 keep=1.125 1→1")

	_, err = readText(t, karpathyLog, Choice{Metric: "speed"})
	refused(t, err, "name one of memory_gb, val_bpb")
}

// FuzzOurOwnFiles has the loop write any description, and reads it back.
func FuzzOurOwnFiles(f *testing.F) {
	for _, description := range []string{"=1+1", `"open`, "'=x", "''", "a\tb\nc", "\u200b@x", "\x1b[2J\u009b", `{"run":1}`, "＝1"} {
		f.Add(description)
	}
	f.Fuzz(func(t *testing.T, description string) {
		dir, commit := t.TempDir(), strings.Repeat("a", 40)
		rows := []study.Row{
			{Iter: 1, Commit: commit, Status: study.Keep, Reason: study.ReasonBaseline, Description: "baseline", Primary: metrics.Values{"ms": 9}},
			{Iter: 2, Commit: commit, Status: study.Keep, Reason: "better", Description: description, Primary: metrics.Values{"ms": 8}, Delta: -1},
			{Iter: 3, Commit: commit, Status: study.Crash, Description: `last"`},
		}
		check(t, (&study.Derived{Dir: dir}).Rewrite(study.Start{Rows: rows}.State()))
		for name, metric := range map[string]string{study.RowsFile: "ms", study.TableFile: unnamed} {
			log, err := Read(filepath.Join(dir, name), Choice{})
			check(t, err)
			equal(t, digest(log), "autoresearch "+metric+" lower keep=9 keep=8 crash 1→2")
			if want := textfile.Line(description, 2000); !strings.ContainsAny(want, ",;�") && !strings.Contains(textfile.Line(description, 1900), "…") {
				equal(t, log.Rows[1].Description, want)
			}
		}
	})
}

func FuzzTable(f *testing.F) {
	fuzzReader(f, (*reading).table, karpathyLog, skillTable, "a;ms;status;commit\n1;2,5;keep", "| run | ms | status |\n|---|---|---|\n| 1 | 2 | keep |\n")
}

func FuzzLines(f *testing.F) {
	fuzzReader(f, (*reading).lines, piLog, skillLog, `[{"run":1,"metric":1e308,"status":"keep"},{"run":2,"metric":-1e308,"status":"keep"}]`)
}

// fuzzReader wants printable text, finite numbers and a best that is a keep, from any log.
func fuzzReader(f *testing.F, read func(*reading, string) error, seeds ...string) {
	for _, text := range seeds {
		for _, metric := range []string{"", "memory_gb", "mb"} {
			f.Add(text, metric)
		}
	}
	f.Fuzz(func(t *testing.T, text, metric string) {
		var r reading
		if read(&r, text) != nil {
			return
		}
		log, err := r.settle(Choice{Metric: metric})
		if err != nil || len(log.Rows) == 0 {
			return
		}
		texts := append([]string{log.Name, log.Unit, log.Primary.Name}, log.Warnings...)
		for i, row := range log.Rows {
			if row.Iter != i+1 || row.Status == study.Crash && row.Primary != nil {
				t.Fatalf("row %d is %+v", i+1, row)
			}
			texts = append(texts, row.Description, row.Commit, string(row.Status))
		}
		for _, text := range texts {
			if textfile.Printable(text) != text || strings.Contains(text, "\n") {
				t.Fatalf("%q is not one printable line", text)
			}
		}
		if best := log.State().Best(); log.best > 0 && (best.Primary == nil || best.Status != study.Keep && best.Reason != study.ReasonBaseline) {
			t.Fatalf("the best is %+v", best)
		}
		_, err = json.Marshal(log.Rows) // which refuses a number that is not finite
		check(t, err)
	})
}
