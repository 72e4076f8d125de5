package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// failure is a request that gave no reply, with all that is known about why.
type failure struct {
	// err may quote the key, so it is matched but never shown or wrapped.
	err error
	// status is zero if no whole HTTP response came. For an error inside an HTTP
	// 200, it is the status that the error names, if any.
	status int
	header http.Header
	body   []byte
	html   bool
	// timedOut says that the request took all of its time.
	timedOut bool
	// explained says that message is the endpoint's own account of an error.
	explained bool
	// message is safe to show. text adds the error's codes, for matching.
	message, text string
}

const maxMessage = 400

var (
	htmlPage  = regexp.MustCompile(`(?i)^\x{feff}?\s*<`)
	htmlTitle = regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)
)

func (c *Client) newFailure(x *exchange, err error) *failure {
	f := &failure{err: err, status: x.status, header: x.header, body: x.body, html: htmlPage.Match(x.body)}
	// The wrapper adds only the address, whose query may hold a secret.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	reported := errorIn(x.body)
	switch {
	case f.html:
		f.message = "an HTML page"
		if title := htmlTitle.FindSubmatch(x.body); title != nil {
			f.message += ", " + string(title[1])
		}
	case reported.Exists():
		f.explained = true
		f.message = cmp.Or(reported.Get("message").String(), reported.String())
		// A router reports its provider's words apart from its own.
		if upstream := reported.Get("metadata.raw").String(); upstream != "" {
			f.message += ": " + upstream
		}
		if code := int(reported.Get("code").Int()); f.status/100 == 2 && code >= 400 && code < 600 {
			f.status = code
		}
	case f.status >= 300:
		f.explained = true
		f.message = cmp.Or(gjson.GetBytes(x.body, "message").String(), gjson.GetBytes(x.body, "detail").String(),
			strings.TrimSpace(string(x.body)), http.StatusText(f.status))
	case errors.Is(err, errRefused):
		f.message = "the answer is not JSON"
	default:
		f.message = err.Error()
	}
	f.text = fmt.Sprint(f.message, " ", reported.Get("code"), " ", reported.Get("type"), " ", reported.Get("param"))
	f.message = c.presentable(f.message)
	return f
}

// errorIn finds the error in a body. Gemini wraps it in an array.
func errorIn(body []byte) gjson.Result {
	for _, path := range []string{"error", "0.error", "choices.0.error"} {
		if e := gjson.GetBytes(body, path); e.Str != "" || len(e.Map()) > 0 {
			return e
		}
	}
	if gjson.GetBytes(body, "object").Str == "error" {
		return gjson.ParseBytes(body)
	}
	return gjson.Result{}
}

var unprintable = regexp.MustCompile(`[\s\p{Cc}]+`)

// presentable makes one short line, without the key, of an endpoint's words.
func (c *Client) presentable(text string) string {
	text = strings.ToValidUTF8(text, "") // first, since it can join the parts of a key
	// A shorter key is a placeholder, and hiding it would garble every word.
	if key := c.opts.Key; len(key) >= 4 {
		text = strings.NewReplacer(key, "[key]", url.QueryEscape(key), "[key]", strings.ReplaceAll(key, "/", `\/`), "[key]").Replace(text)
	}
	text = strings.TrimSpace(unprintable.ReplaceAllString(text, " "))
	if len(text) > maxMessage {
		text = text[:maxMessage] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

// fromAPI reports whether the failure shows that the address is right. A web
// page does not, unless it is a gateway's report of an outage behind it.
func (f *failure) fromAPI() bool {
	return f.busy() || (f.status != 0 && gjson.ValidBytes(f.body))
}

func (f *failure) busy() bool {
	switch f.status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	}
	return f.status >= 500 && f.status != http.StatusNotImplemented
}

func (f *failure) String() string {
	if f.status == 0 {
		return f.message
	}
	return fmt.Sprintf("HTTP %d: %s", f.status, f.message)
}

// address is the base URL without the parts that may be secret.
func (c *Client) address() string {
	base, err := c.opts.endpoint()
	if err != nil {
		return "base_url"
	}
	base.User, base.RawQuery = nil, ""
	return c.presentable(base.String())
}
