package gitops

import "testing"

func TestAConversionCountsFromWhenItIsSet(t *testing.T) {
	t.Parallel()
	for name, set := range map[string]func(*checkout){
		"beside the file": func(c *checkout) { put(c.t, c.Root, files{"d/.gitattributes": "f eol=crlf\n"}) },
		"at the top":      func(c *checkout) { put(c.t, c.Root, files{".gitattributes": "d/f eol=crlf\n"}) },
		"for this clone":  func(c *checkout) { put(c.t, c.GitDir, files{"info/attributes": "f eol=crlf\n"}) },
		"in the config":   func(c *checkout) { c.git("config", "core.autocrlf", "yes") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, files{"d/f": "1\n", ".gitattributes": "* text=auto\n"})
			expect := func(verbatim bool, want string) {
				content, err := c.ReadFile(c.head(), "d/f")
				check(t, err)
				same(t, "the file", string(content), want)
				same(t, "copied without git", c.verbatim(call{}, "d/f"), verbatim)
			}
			expect(true, "1\n")
			set(c)
			expect(false, "1\r\n")
		})
	}
}
