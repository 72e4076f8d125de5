package report

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// A diff on the page has no secret and no control code, and its marks cut no line short.
func FuzzAPatchIsFitToPost(f *testing.F) {
	const secret = "7f3a9c2e5b8d"
	f.Add("diff --git a/a.py b/a.py\nindex 1..2\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n-rate = 1\n+rate = 2\n \x1b[1m/home/a/b "+secret+"\n\\ No newline\n", false)
	f.Add("diff --git \"a/\\303.env\" \"b/\\303.env\"\n@@ -0,0 +1 @@\n+https://a:b@host\n", true)
	c := censor{secrets: []string{secret}, roots: []string{"home"}}
	f.Fuzz(func(t *testing.T, patch string, namesOnly bool) {
		diff := abridge(patch, namesOnly, c)
		if strings.Contains(diff.Text, secret) || strings.Contains(diff.Text, "\x1b") || !utf8.ValidString(diff.Text) {
			t.Errorf("it shows %q", diff.Text)
		}
		if diff.Added+diff.Removed+diff.Files > strings.Count(patch, "\n")+1 {
			t.Errorf("%+v", diff)
		}
		for _, line := range diff.Lines() {
			if parts := line.Parts(); strings.Join(parts[:], "") != line.Text {
				t.Errorf("%q is shown as %q", line.Text, parts)
			}
		}
	})
}
