package brief

import (
	"strings"
	"testing"
)

func TestAPatchMayBeCutAnywhere(t *testing.T) {
	const first = "diff --git a/one b/one\n@@ -1 +1 @@\n-a\n+b\n"
	second := strings.ReplaceAll(first, "one", "two")
	for end := range second {
		if got := compact(first + second[:end]); !strings.HasPrefix(got, "--- one\n@@\n-a\n+b") {
			t.Errorf("cut after %q, it became %q", second[:end], got)
		}
	}
}
