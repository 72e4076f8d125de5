package capture

import (
	"slices"
	"strings"
	"testing"
)

func FuzzALogKeepsNoSecret(f *testing.F) {
	const secret = "QZQZ-QZQZ-QZ"
	f.Add("é before ", " after\r\nthe end\n", uint8(12), uint8(20), uint8(3))
	f.Fuzz(func(t *testing.T, before, after string, head, tail, piece uint8) {
		whole, pieces := New(int(head), int(tail), []string{secret}), New(int(head), int(tail), []string{secret})
		text := []byte(before + secret + after)
		_, _ = whole.Write(text)
		for part := range slices.Chunk(text, int(piece)+1) {
			_, _ = pieces.Write(part)
		}
		kept := whole.String()
		if kept != pieces.String() || !strings.Contains(before+after, "Q") && strings.Contains(kept, "Q") {
			t.Errorf("kept %q, and in pieces %q", kept, pieces)
		}
		if end := Tail(kept, 2, int(tail)); len(end) > int(tail) || strings.Count(end, "\n") > 1 || !strings.Contains(kept, end) {
			t.Errorf("%q ends in %q", kept, end)
		}
	})
}
