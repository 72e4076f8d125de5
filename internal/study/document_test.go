package study

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func inUTF16(text string, bigEndian bool) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestTheUsersBytesNeverChange(t *testing.T) {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for name, save := range map[string]func(text, bom string) string{
		"UTF-8":        func(s, _ string) string { return s },
		"BOM and CRLF": func(s, bom string) string { return bom + crlf(s) },
		"CR":           func(s, _ string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"mixed":        func(s, _ string) string { return strings.Replace(s, "\n", "\r\n", 2) },
		"UTF-16LE":     func(s, bom string) string { return inUTF16(bom+crlf(s), false) },
		"UTF-16BE":     func(s, bom string) string { return inUTF16(bom+s, true) },
		"Windows-1252": func(s, _ string) string { return strings.ReplaceAll(s, "é", "\xe9") },
	} {
		t.Run(name, func(t *testing.T) {
			const prose = "Café  \n\n---\nLeave `" + beginMarker + "` and `" + endMarker + "` alone."
			dir := t.TempDir()
			path, above, below := filepath.Join(dir, DocumentFile), save("---\nobjective: café\n"+required+"---\n"+prose, "\ufeff"), save("Later.\n", "")
			write(t, path, above)
			check(t, os.Chmod(path, 0o600))
			state, derived := stateOf(measuredRow(1, Keep, 10)), Derived{Dir: dir}
			state.Flags = Overrides{"target": {Value: "日本/😀 -->"}}
			check(t, derived.Rewrite(state))

			write(t, path, read(t, path)+below)
			row := measuredRow(2, Keep, 9)
			row.Description = "\n" + endMarker + "\n" + beginMarker
			state.verdict(row)
			check(t, derived.Update(state))

			if got := read(t, path); !strings.HasPrefix(got, above) || !strings.HasSuffix(got, below) {
				t.Errorf("the user's text changed: %q", got)
			}
			info, err := os.Stat(path)
			check(t, err)
			equal(t, "mode", info.Mode(), fs.FileMode(0o600))
			doc, err := ReadDocument(dir)
			check(t, err)
			equal(t, "prose", doc.Prose, prose+"\n\nLater.")
			equal(t, "objective", doc.settings.canonical("objective"), "café")
			equal(t, "the best is shown", strings.Contains(doc.generated, "- Primary: ms=9 (-10.0% from the baseline)"), true)
			var start Start
			check(t, start.Recall(dir, doc))
			equal(t, "carried flags", start.Flags, state.Flags)
		})
	}
}

func TestTextAfterALoneMarkerIsTheUsers(t *testing.T) {
	for _, text := range []string{beginMarker + "\nmine\n", "mine\n" + endMarker + "\n", endMarker + "\nmine\n" + beginMarker + "\n"} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, DocumentFile), text)
		check(t, replaceGenerated(filepath.Join(dir, DocumentFile), "first\n"))
		check(t, replaceGenerated(filepath.Join(dir, DocumentFile), "second\n"))
		equal(t, "document", read(t, filepath.Join(dir, DocumentFile)), text+"\n"+beginMarker+"\nsecond\n"+endMarker+"\n")
	}
}

func TestFrontMatter(t *testing.T) {
	for source, want := range map[string][2]string{
		"---\nmodel: m\n---":                  {"m", ""},
		"# Title\n\n--- \nmodel: m\n---\t\nx": {"m", "# Title\n\nx"},
		"---\n---\nx":                         {"", "x"},
		"Text\n---\nNote: m\n---":             {"", "Text\n---\nNote: m\n---"},
	} {
		doc, err := ParseDocument(source)
		check(t, err)
		equal(t, source, [2]string{doc.settings.canonical("model"), doc.Prose}, want)
	}
	_, err := ParseDocument("\n---\nmodel: m\n")
	refused(t, err, "line 2", "never ends")
	_, err = ParseDocument("<!-- mine -->\n---\noff_limits: data\n---\n")
	refused(t, err, "line 2", "to the top")
	_, err = ParseDocument("An example:\n```\n---\nmodel: m\n---\n```\n")
	check(t, err)
	_, err = ParseDocument("---\nmodel:m\n---")
	refused(t, err, "line 2", "space after the colon")
}

func TestAnUnreadableDocumentIsNotAMissingOne(t *testing.T) {
	dir := t.TempDir()
	_, err := ReadDocument(dir)
	equal(t, "missing", errors.Is(err, fs.ErrNotExist), true)
	write(t, filepath.Join(dir, DocumentFile), strings.Repeat("x", maxDocumentBytes+1))
	_, err = ReadDocument(dir)
	refused(t, err, "over the limit")
}

func TestANewDocumentHoldsItsFlags(t *testing.T) {
	dir := t.TempDir()
	for _, harness := range []string{"null", "~", "! false", "a: b # c", "[ -f x ] && ./y", "a\n---\nb", `'"`, "*x", "1.10"} {
		flags := Flags{"target": "*.py, src", "eval_harness": harness, "primary_metric": "ms", "metric_direction": "lower", "secondary_metrics": ""}
		want, err := LoadConfig(dir, Document{}, Overrides{}.With(flags, Document{}))
		check(t, err)
		source, err := NewDocument(flags, want)
		check(t, err)
		doc, err := ParseDocument(source)
		check(t, err)
		got, err := LoadConfig(dir, doc, nil)
		check(t, err)
		equal(t, harness, got, want)
	}
}

func FuzzParseDocument(f *testing.F) {
	f.Add("---\n" + required + "secondary_metrics: {a: lower}\n---\ntext\n" + beginMarker + "\n" + endMarker)
	f.Add("---\ntarget: &a [*a]\nconstraints: ! x\n...\n? [a]\n---")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, source string) {
		doc, err := ParseDocument(source)
		if err == nil {
			_, err = LoadConfig(dir, doc, Overrides{}.With(Flags{"target": "x"}, doc))
		}
		if err != nil && !errors.Is(err, ErrNewer) {
			refused(t, err)
		}
	})
}
