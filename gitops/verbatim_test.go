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

// An included file is watched no more than the global one.
func TestAConversionThatGoesUnnoticedLosesNothing(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"f": "1\n"})
	c.git("config", "include.path", "included")
	c.roundTrip(files{"f": "2\n"}, func() {})
	put(t, c.GitDir, files{"included": "[core]\nautocrlf = true\n"})
	c.roundTrip(files{"f": "3\r\n"}, func() { same(t, "the draft", c.git("cat-file", "-s", "HEAD:f"), "2") })

	a, b := c.head(), c.draft(c.head(), files{"f": "4\n"})
	put(t, c.Root, files{"f": "mine\r\n"})
	plan, blocked := c.plan(a, b)
	same(t, "the user's edit", blocked+" "+c.apply(plan)+" "+read(t, c.abs("f")), "f f mine\r\n")
}
