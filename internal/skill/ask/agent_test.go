package ask

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"autoresearch/internal/skill"
)

func TestTheCasesAreHiddenFromAnAgentInAnyLetterCase(t *testing.T) {
	for _, name := range []string{"evals", "Evals"} {
		s := skill.Skill{Dir: t.TempDir()}
		folder := filepath.Join(s.Dir, name)
		if err := os.Mkdir(folder, 0o777); err != nil {
			t.Fatal(err)
		}
		if fence := (codingAgent{guarded: s.Dir}).fence(Question{Skill: &s}, t.TempDir()); !slices.Equal(fence.Hidden, []string{folder}) {
			t.Errorf("with %s, it hides %q", name, fence.Hidden)
		}
	}
}
