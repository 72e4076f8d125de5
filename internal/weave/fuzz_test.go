package weave

import (
	"slices"
	"strings"
	"testing"
)

func FuzzHunksGiveTheNewText(f *testing.F) {
	f.Add("a = 1\nb = 'x' # c\nif a {\n\tf()\n}\n", "a = 2\nb = 'y'\nif a {\n\tf()\n}\nif b {\n\tf()\n}")
	f.Fuzz(func(t *testing.T, before, after string) {
		if got := apply(slices.Collect(strings.Lines(before)), hunks(before, after)); got != after {
			t.Errorf("got %q", got)
		}
	})
}
