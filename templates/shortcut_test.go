package templates

import (
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func joined(t *rapid.T, label, between string, parts ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 4).Draw(t, label), between)
}

func globsAsDoublestarDoes(t rapid.TB, pattern, file string) {
	if got, want := len(Facts{Files: []string{file}}.Glob(pattern)) == 1, doublestar.MatchUnvalidated(pattern, file); got != want {
		t.Fatalf("%q matches %q: got %v, want %v", pattern, file, got, want)
	}
}

func TestAGlobsShortcutsLoseNoMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		globsAsDoublestarDoes(t, joined(t, "pattern", "/", "**", "*", "a", "*.go", "a*b*", "?", "{a,b}", "{a/b,{b,*.go}}", "[ab]", "*{.go,b}"),
			joined(t, "file", "/", "a", "b", "ab", "a.go", "axbx"))
	})
}

func FuzzAGlobsShortcutsOnAnyFile(f *testing.F) {
	for _, seed := range []string{"a/benches/b/c.py", "src", ".pytest.ini", "x_1.c", "a/bef"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		for _, pattern := range []string{"**/{bench,perf}*/**/*.{go,py}", "src/**", "{,.}pytest.{ini,toml}", "**/*_?.c", "*/[a-c]x", "a/**/b{c,{d,e}f}"} {
			globsAsDoublestarDoes(t, pattern, file)
		}
	})
}

func TestAPatternsShortcutsLoseNoMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expression := joined(t, "expression", "", "a", "bc", "(ab|c)", "(b|)", "(ab)?", "c+", "(bc)*", "^", "(?i:A)", "|a", ".")
		text := joined(t, "text", "", "a", "b", "c", "ab", "bc", "A", "\n")
		p, err := compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		if _, got := p.find(text); got != regexp.MustCompile("(?m)"+expression).MatchString(text) {
			t.Fatalf("got %v", got)
		}
	})
}
