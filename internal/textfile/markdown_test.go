package textfile_test

import (
	"bytes"
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"autoresearch/internal/textfile"
)

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"val_bpb fell by 1.5% (a-b)": "val_bpb fell by 1.5% (a-b)",
		"a|b\n\x1b[31m# c":           `a\|b \# c`,
		"1. [x](https://a.example)":  `1\. \[x\](https\:\/\/a.example)`,
		"@owner fixes #12":           `@&NoBreak;owner fixes \#&NoBreak;12`,
	} {
		if got := textfile.Markdown(text); got != want {
			t.Errorf("Markdown(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownRendersAsItsText(t *testing.T) {
	pieces := strings.Split("a,é,1,1.,2), ,\n,_,__,*,`,~~,[,](,),!,<b>,<!--,&amp;,\\,|,#,-,+,=,:,>,$,@,www.,http://,a.com,---", ",")
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), "")
		want := textfile.Line(text, 100)
		if want == "" {
			return
		}
		for tag, source := range map[string]string{"p": "%", "h1": "# %", "li": "- %", "td": "| h |\n| - |\n| % |"} {
			var out bytes.Buffer
			if err := renderer.Convert([]byte(strings.Replace(source, "%", textfile.Markdown(text), 1)), &out); err != nil {
				t.Fatal(err)
			}
			_, inner, _ := strings.Cut(out.String(), "<"+tag+">")
			inner, _, _ = strings.Cut(inner, "</"+tag+">")
			if strings.Contains(inner, "<") || strings.ReplaceAll(html.UnescapeString(inner), "\u2060", "") != want {
				t.Fatalf("%q in a %s renders as %s", text, tag, &out)
			}
		}
	})
}
