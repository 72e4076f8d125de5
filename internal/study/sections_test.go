package study

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestADocumentHasEachSectionOnce(t *testing.T) {
	t.Setenv("BENCH_TOKEN", "hunter2hunter2")
	for _, prose := range []string{"", "# Mine\n## Objective\nSpeed.\n## files in scope:\n- src: the parser\n"} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, DocumentFile), "---\n"+required+"constraints: No <cgo>.\n---\n"+prose)
		doc, err := ReadDocument(dir)
		check(t, err)
		config, err := LoadConfig(dir, doc, Overrides{}.With(Flags{"eval_harness": "./bench `date` hunter2hunter2\n" + endMarker}, doc))
		check(t, err)
		derived := Derived{Dir: dir, Settings: func() (Config, string) { return config, doc.Prose }}
		check(t, derived.Rewrite(stateOf(measuredRow(1, Keep, 10))))

		text := read(t, filepath.Join(dir, DocumentFile))
		for _, name := range []string{
			"Objective", "Metrics", "How to Run", "Files in Scope", "Off Limits", "Constraints", "Baseline", "Best Result", "What's Been Tried", "Key Insights",
		} {
			equal(t, name, len(regexp.MustCompile(`(?im)^## `+name).FindAllString(text, -1)), 1)
		}
		for _, part := range []string{"- Primary: `ms`; lower is better.\n", "\n`` ./bench `date` [masked] " + endMarker + " `` takes", "the tests", "- No &lt;cgo>.\n"} {
			equal(t, part, strings.Contains(text, part), true)
		}
		after, err := ReadDocument(dir)
		check(t, err)
		equal(t, "prose", after.Prose, doc.Prose)
	}
}
