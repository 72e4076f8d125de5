package llm

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/sjson"
)

// cacheHints returns what to add to a request so that the provider keeps its
// stable start: a key, or "", and a field for the part that ends there, or "".
//
// Only hosts whose manuals have these fields get them, since a strict server
// refuses what it does not know. The models that charge for a write to the cache
// are those that keep a prefix only where it is marked.
func (c *Client) cacheHints(req Request) (key, mark string) {
	base, err := c.opts.endpoint()
	if err != nil || req.Stable <= 0 || len(req.Messages) == 0 || req.Stable >= len(req.Messages[0].Text) {
		return "", ""
	}
	price, _ := listPrice(c.opts.Model, time.Now())
	switch base.Hostname() {
	case "api.openai.com":
		sum := sha256.Sum256([]byte(req.System + req.Messages[0].Text[:req.Stable]))
		if key = fmt.Sprintf("%x", sum[:8]); price.Write > 1 {
			mark = `"prompt_cache_breakpoint":{"mode":"explicit"}`
		}
	case "openrouter.ai":
		if c.opts.API != Responses && (price.Write > 1 || strings.Contains(c.opts.Model, "anthropic/")) {
			mark = `"cache_control":{"type":"ephemeral"}`
		}
	}
	return key, mark
}

// hintAtCache patches a request whose first message has its content at a path, and
// whose parts of text are of a type.
func (c *Client) hintAtCache(x *exchange, req Request, path, partType string) {
	key, mark := c.cacheHints(req)
	if key != "" {
		x.patch["prompt_cache_key"] = `"` + key + `"`
	}
	if mark != "" {
		text := req.Messages[0].Text
		// These paths exist, so setting them cannot fail.
		parts := fmt.Sprintf(`[{"type":%q,"text":"",%s},{"type":%[1]q,"text":""}]`, partType, mark)
		parts, _ = sjson.Set(parts, "0.text", text[:req.Stable])
		x.patch[path], _ = sjson.Set(parts, "1.text", text[req.Stable:])
	}
}
