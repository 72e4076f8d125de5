package ask

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"autoresearch/internal/llm"
)

// Usage is what a panel has used.
type Usage struct {
	// Calls were made, and Cached answers needed none.
	Calls        int   `json:"calls"`
	Cached       int   `json:"cached"`
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// CostUSD is the sum of the three amounts below. [Panel.Usage] sets it.
	CostUSD float64 `json:"cost_usd"`
	// ReportedUSD adds up a provider's or an agent's own figures, where it gives any.
	ReportedUSD float64 `json:"reported_usd,omitempty"`
	// OwnUSD is the calls at the user's prices.
	OwnUSD float64 `json:"own_prices_usd,omitempty"`
	// ListUSD is the other calls, at the list prices of the month ListDate.
	ListUSD  float64 `json:"list_usd,omitempty"`
	ListDate string  `json:"list_date,omitempty"`
	// Unpriced names the models whose calls are billed, and in no sum.
	Unpriced []string `json:"unpriced,omitempty"`

	byAgent bool
}

func (u Usage) String() string {
	text := fmt.Sprintf("%d calls and %d cached answers; %s tokens in, %s out", u.Calls, u.Cached, humanize.Comma(u.InputTokens), humanize.Comma(u.OutputTokens))
	return text + u.cost()
}

// tariff is how a model's calls are paid for.
type tariff struct {
	// billed is true of an endpoint, even on this machine, where it may be a proxy.
	billed, known bool
	price         llm.Price
}

func tariffOf(m Model) tariff {
	if billed, ok := m.(interface{ billing() tariff }); ok {
		return billed.billing()
	}
	return tariff{}
}

// charge adds the price of some calls of one size.
func (u *Usage) charge(m Model, times int, each llm.Usage) {
	switch t := tariffOf(m); {
	case !t.billed, times == 0, t.known && t.price.Rate == llm.Rate{}:
	case !t.known, each == llm.Usage{}:
		u.Unpriced = union(u.Unpriced, m.Name())
	case t.price.Date == "":
		u.OwnUSD += float64(times) * t.price.Of(each)
	default:
		u.ListUSD, u.ListDate = u.ListUSD+float64(times)*t.price.Of(each), t.price.Date
	}
}

// union returns a new list, sorted and with each name once.
func union(names []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, more))))
}

// call puts a question once, and counts what that takes.
func (p *Panel) call(ctx context.Context, m Model, q Question) (Answer, error) {
	reported, hooks := false, p.Hooks
	hooks.counted = func(usage llm.Usage) {
		p.locked(func() {
			if reported = true; !usage.Priced {
				p.usage.charge(m, 1, usage)
			}
			p.usage.ReportedUSD += usage.CostUSD
		})
	}
	hooks.Spend = func(entry llm.Bill) {
		p.locked(func() { p.usage.enter(m, entry) })
		if p.Spend != nil {
			p.Spend(entry)
		}
	}
	if hooks.Allowance == nil {
		hooks.Allowance = func() float64 { return math.Inf(1) }
	}
	p.locked(func() { p.usage.Calls++ })
	answer, err := m.Answer(ctx, q, hooks)
	p.locked(func() {
		if err == nil && !reported { // an answer without a count of tokens was not free
			p.usage.charge(m, 1, llm.Usage{})
		}
	})
	return answer, err
}

// enter adds an entry's tokens, and its dollars unless the model has a tariff,
// which tells their sources apart.
func (u *Usage) enter(m Model, entry llm.Bill) {
	u.InputTokens, u.OutputTokens = u.InputTokens+entry.InputTokens, u.OutputTokens+entry.OutputTokens
	if tariffOf(m).billed {
		return
	}
	u.byAgent = true
	if u.ReportedUSD += entry.CostUSD - entry.EstimatedUSD; entry.UnpricedInput+entry.UnpricedOutput > 0 {
		u.Unpriced = union(u.Unpriced, m.Name())
	}
}

// cost is the clauses on dollars, if there is anything to say of them.
func (u Usage) cost() (text string) {
	if u.ReportedUSD > 0 && u.byAgent { // which may itself go by list prices
		text += "; about " + dollars(u.ReportedUSD) + " by what was reported"
	} else if u.ReportedUSD > 0 {
		text += "; " + dollars(u.ReportedUSD) + " by the provider's count"
	}
	if u.OwnUSD > 0 {
		text += "; about " + dollars(u.OwnUSD) + " at your prices"
	}
	if u.ListUSD > 0 {
		text += fmt.Sprintf("; about %s at the list prices of %s", dollars(u.ListUSD), u.ListDate)
	}
	switch names := strings.Join(u.Unpriced, ", "); {
	case names != "" && text != "":
		text += ", plus the unknown cost of " + names
	case names != "":
		text = "; the cost of " + names + " is unknown"
	}
	return text
}

// dollars never rounds a cost down to nothing.
func dollars(amount float64) string {
	if amount >= 1 {
		return fmt.Sprintf("$%.2f", amount)
	}
	return fmt.Sprintf("$%.4f", max(amount, 0.0001))
}
