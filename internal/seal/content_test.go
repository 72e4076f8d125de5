package seal

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFilesAreComparedToTheirEnds(t *testing.T) {
	long := strings.Repeat("x", 64<<10)
	a, b := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	for _, pair := range [][2]string{{"", ""}, {"", "x"}, {long, long}, {long, long + "x"}, {long + "x", long}, {long + "x", long + "y"}} {
		if err := errors.Join(os.WriteFile(a, []byte(pair[0]), 0o600), os.WriteFile(b, []byte(pair[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
		if got := same(a, b); got != (pair[0] == pair[1]) {
			t.Errorf("of %d and %d bytes, got %v", len(pair[0]), len(pair[1]), got)
		}
	}
}

func TestAHugeFileIsNotReadToTellItFromASmallOne(t *testing.T) {
	huge := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 1<<28)); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	equal := same(huge, "content.go")
	if runtime.ReadMemStats(&after); equal || after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("got %v, with %d bytes of memory", equal, after.TotalAlloc-before.TotalAlloc)
	}
}
