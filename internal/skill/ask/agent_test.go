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
		var p Panel
		if p.Withhold(s, s); !slices.Equal(p.withheld, []string{folder}) {
			t.Errorf("with %s, it hides %q", name, p.withheld)
		}
	}
}
