package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// DefaultBaseURL is the endpoint when [Options.BaseURL] is empty.
const DefaultBaseURL = "https://api.openai.com/v1"

// defaultKeyVariable holds the key of a study's own endpoint.
const defaultKeyVariable = "OPENAI_API_KEY"

// The values of [Options.API].
const (
	// Auto starts with Chat and moves to Responses if the model needs that.
	Auto      = "auto"
	Chat      = "chat"
	Responses = "responses"
)

// Options name a model and say how to reach it.
type Options struct {
	Model   string
	BaseURL string
	// Key may be empty for any endpoint but the default one.
	Key string
	// KeyVariable is where Key came from, for messages. It is [defaultKeyVariable] if
	// empty, unless Keyless says that no variable is read for this endpoint.
	KeyVariable string
	Keyless     bool
	// API is [Auto], [Chat] or [Responses]. Empty means Auto.
	API string
	// Timeout limits one request. Zero means no limit.
	Timeout time.Duration
	// Patience is how long an outage is waited out. Zero means not at all.
	Patience time.Duration
	// Reached says that the endpoint has answered before. Silence is then an
	// outage, and otherwise more likely a wrong address.
	Reached bool
	// Prices outrank the list prices.
	Prices Prices
	// Meter is for clients that share an allowance. If it is nil, each has its own.
	Meter *Meter
}

// Check reports what can be seen to be wrong without making a request.
func (o Options) Check() error {
	if o.Model == "" {
		return errors.New("no model is named: pass --model NAME, or set model in autoresearch.md")
	}
	switch o.API {
	case "", Auto, Chat, Responses:
	default:
		return fmt.Errorf("api is %q: set it to auto, chat or responses", o.API)
	}
	base, err := o.endpoint()
	if err != nil {
		return err
	}
	key := strings.TrimSpace(o.Key)
	switch {
	case strings.ContainsFunc(key, unicode.IsControl):
		return fmt.Errorf("%s holds a line break or a control character: export the key alone", o.KeyName())
	case key != "":
	case o.KeyVariable != "":
		return fmt.Errorf("%s, which key_env names, is not set: export it", o.KeyVariable)
	case base.String() == DefaultBaseURL && o.Keyless:
		return errors.New("its endpoint needs a key: " + keylessAdvice)
	case base.String() == DefaultBaseURL:
		return errors.New("OPENAI_API_KEY is not set: export it, or pass --base-url for a server that needs no key")
	}
	return nil
}

const keylessAdvice = "name the variable that holds it in this model's key_env"

// KeyName is the variable that holds the key.
func (o Options) KeyName() string { return cmp.Or(o.KeyVariable, defaultKeyVariable) }

// SameEndpoint reports whether two base URLs, either of which may be empty, are one address.
func SameEndpoint(a, b string) bool {
	first, errA := Options{BaseURL: a}.endpoint()
	second, errB := Options{BaseURL: b}.endpoint()
	return errA == nil && errB == nil && first.String() == second.String()
}

// endpoint parses the base URL. A full request address, as providers' examples
// print it, is cut back to its base.
func (o Options) endpoint() (*url.URL, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(o.BaseURL), DefaultBaseURL))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The value is not quoted: it may hold a password, or be a misplaced key.
		return nil, errors.New("base_url is not an http:// or https:// address: write it like http://localhost:8080/v1")
	}
	base.Path = strings.TrimRight(base.Path, "/")
	base.Path = strings.TrimSuffix(base.Path, "/chat/completions")
	base.Path = strings.TrimSuffix(base.Path, "/responses")
	return base, nil
}
