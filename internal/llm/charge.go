package llm

import (
	"context"
	_ "embed" // for the greeting
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"
)

// What a request is assumed to take until its usage is known. Both err high:
// prose has about four bytes to a token, and few replies are this long.
const (
	bytesPerToken = 3
	replyTokens   = 4000
)

// statusProxyTimeout is Cloudflare's form of a 504.
const statusProxyTimeout = 524

// UnpricedError says that a model's calls cannot be counted against a cap.
type UnpricedError struct{ Model string }

func (e UnpricedError) Error() string {
	return fmt.Sprintf("the price of %s is unknown, and its reply states no cost, so budget_max_cost_usd cannot be held. "+
		"Add its dollars for a million tokens (0 if it is free) to autoresearch.md or to ~/.config/autoresearch/config.yaml:\n"+
		"  prices: {%q: {input: DOLLARS, output: DOLLARS}}", e.Model, e.Model)
}

func (r Request) allowance() float64 {
	if r.Allowance == nil {
		return math.Inf(1)
	}
	return r.Allowance()
}

func (r Request) capped() bool { return !math.IsInf(r.allowance(), 1) }

func (r Request) spend(entry Bill) {
	if r.Spend != nil && entry != (Bill{}) {
		r.Spend(entry)
	}
}

// Price is the user's price of the model, or else its list price.
func (c *Client) Price() (price Price, known bool) {
	return PriceOf(c.opts.Prices, c.opts.Model, time.Now())
}

// Meter is what admits the client's calls.
func (c *Client) Meter() *Meter { return c.opts.Meter }

// estimate is the dollars that stand for a request until its usage is known. It
// is zero if there is nothing to go by.
func (c *Client) estimate(req Request) float64 {
	past := c.opts.Meter.history(c.opts.Model)
	input, output := int64(req.size()/bytesPerToken), max(replyTokens, past.longest)
	price, known := c.Price()
	perToken := past.dearest
	if !known && !past.stated {
		perToken = c.opts.Meter.earlier
	}
	// A bill is rounded, and the correction must cancel what was entered.
	return Bill{}.Plus(Bill{CostUSD: max(price.Cost(input, output), perToken*float64(input+output))}).CostUSD
}

// size is about the bytes that the model is to read.
func (r Request) size() int {
	size := len(r.System) + len(r.Schema)
	for _, tool := range r.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	for _, m := range r.Messages {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Name) + len(call.Arguments)
		}
	}
	return size
}

// charge replaces an attempt's estimate by what is now known. Its error says that
// an answer has no price, under a cap.
func (c *Client) charge(req Request, x *exchange, estimate float64, usage Usage, answered bool) error {
	price, known := c.Price()
	entry := Bill{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, CostUSD: -estimate, EstimatedUSD: -estimate}
	counted := usage != Usage{}
	switch {
	case usage.Priced:
		entry.CostUSD += usage.CostUSD
	case counted && known:
		entry.CostUSD += price.Of(usage)
	case counted:
		entry.UnpricedInput, entry.UnpricedOutput = usage.InputTokens, usage.OutputTokens
	case x.mayBeBilled():
		entry = Bill{}
	}
	c.opts.Meter.settle(req, estimate, Bill{}.Plus(entry), c.opts.Model, usage)
	if counted && req.Counted != nil {
		req.Counted(usage)
	}
	if (counted || answered) && !usage.Priced && !known && req.capped() {
		return UnpricedError{c.opts.Model}
	}
	return nil
}

// mayBeBilled is false only if the request never left, or was turned down. A
// gateway that times out has not stopped the model behind it.
func (x *exchange) mayBeBilled() bool {
	return x.connected.Load() && (x.status < 300 || x.status == http.StatusGatewayTimeout || x.status == statusProxyTimeout)
}

//go:embed greeting.md
var greeting string

// Greeting is a message that takes next to nothing to answer.
func Greeting() Message { return Message{Role: User, Text: greeting} }

// CheckPrice returns an [UnpricedError] if the model's calls could not be held to
// req's cap. Where only the endpoint can tell, it sends req's hooks with a greeting.
func (c *Client) CheckPrice(ctx context.Context, req Request) error {
	if _, known := c.Price(); known || c.opts.Meter.history(c.opts.Model).stated || !req.capped() {
		return nil
	}
	_, err := c.Complete(ctx, Request{Messages: []Message{Greeting()}, Spend: req.Spend, Allowance: req.Allowance, Wait: req.Wait, Hurried: req.Hurried})
	return err
}

// IsUnpriced reports whether err wraps an [UnpricedError].
func IsUnpriced(err error) bool { return errors.As(err, new(UnpricedError)) }
