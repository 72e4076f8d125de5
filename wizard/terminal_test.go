package wizard

import (
	"strings"
	"testing"
)

func TestPickNeedsAChoice(t *testing.T) {
	if _, err := Pick(t.Context(), "Which?", nil); err == nil || !strings.Contains(err.Error(), "nothing to pick") {
		t.Errorf("got %v", err)
	}
}
