package study

import (
	"fmt"
	"testing"
)

func TestPlacesHoldTheTargetAndTheScripts(t *testing.T) {
	for dir, want := range map[string]string{
		".":        "[bench.py src . lib lib/x .]",
		"app/[id]": "[app/[id]/bench.py app app app app app]",
	} {
		config := Config{Harness: "python bench.py", Target: []string{"src/", "*.py", "lib/**/*.c", "lib/x/a{b,c}", "pkg*/a"}}
		scope, err := NewScope(config, dir, []string{"app/[id]/bench.py", "bench.py"})
		if got := fmt.Sprint(scope.Places()); err != nil || got != want {
			t.Errorf("in %s: got %s, %v; want %s", dir, got, err, want)
		}
	}
}
