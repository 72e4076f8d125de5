package study

import (
	"strings"
	"testing"
)

func TestAPathThatMissesOnlyByItsSpellingIsExplained(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	files := []string{"sub/" + decomposed + "/a.txt", "sub/data/Answers.json", "sub/th\u00e9.py"}
	for entry, want := range map[string]string{
		composed:        "its accents look like those of " + decomposed + "/a.txt, but are encoded in another way: copy the name from here",
		"the\u0301.py":  "its accents look like those of th\u00e9.py, but are encoded in another way: copy the name from here",
		"Data":          "letter case matters, and there is data/Answers.json",
		"data/answers*": "letter case matters, and there is data/Answers.json",
		"CAF\u00c9":     "letter case matters, and there is " + decomposed + "/a.txt",
	} {
		entries := []string{"data", entry}
		scope, err := NewScope(Config{Target: entries, OffLimits: append(entries, "absent"), Hidden: entries}, "sub", files)
		check(t, err)
		want = " matches no tracked file; " + want
		refused(t, scope.Unmatched(files), "target "+entry+want)
		equal(t, entry, scope.Misspelt(), []string{entry + " in off_limits" + want, entry + " in hidden" + want})
	}
}

func TestPathsWithoutCommasAreExplained(t *testing.T) {
	files := []string{"my dir/data/a.txt", "my dir/old notes/b.md", "my dir/src/c.py"}
	for value, faults := range map[string]int{"\n  tests/\n  data/": 1, "data; tests": 1, "'*.json *.txt'": 1, "old notes": 0, "new notes": 0} {
		config, err := LoadConfig(t.TempDir(), document(t, required+"off_limits: "+value), nil)
		check(t, err)
		scope, err := NewScope(config, "my dir", files)
		check(t, err)
		equal(t, value, strings.Count(strings.Join(scope.Misspelt(), "\n"), "put commas between them"), faults)
	}
}
