package llm

import (
	"strings"
	"testing"
)

// A file that a model writes back as it read it keeps its bytes, and any other text keeps its lines.
func FuzzAFileKeepsItsSpelling(f *testing.F) {
	f.Add("\ufeffa\r\nb\nc", "a\nx\nc\n")
	f.Fuzz(func(t *testing.T, file, edit string) {
		// A carriage return of its own cannot be told from a part of a line's end.
		if strings.Contains(withLF(file), "\r") || strings.Count(file, byteOrderMark) > 1 || strings.ContainsAny(edit, "\r"+byteOrderMark) {
			return
		}
		if again := respell(plain(file), file); again != file {
			t.Errorf("it became %q", again)
		}
		if got := respell(edit, file); strings.TrimRight(plain(got), "\n") != strings.TrimRight(edit, "\n") {
			t.Errorf("the edit became %q", got)
		}
	})
}
