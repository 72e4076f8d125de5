package gitops

import "testing"

func TestRecommitKeepsTheEncodingOfAMessage(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"a": "1"})
	parent := c.head()
	c.git("-c", "i18n.commitEncoding=ISO-8859-1", "commit", "--allow-empty", "-m", "caf\xe9")
	commit, err := c.Recommit(c.head(), parent, nil)
	check(t, err)
	same(t, "the message", c.git("log", "-1", "--format=%an: %s", commit), "User: café")
}
