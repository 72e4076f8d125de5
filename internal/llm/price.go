package llm

import (
	"bytes"
	"cmp"
	_ "embed" // for the table of prices
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

//go:embed prices.yaml
var pricesYAML []byte

// Rate is in US dollars for a million tokens.
type Rate struct{ Input, Output float64 }

// Price is what a model's tokens cost.
type Price struct {
	Rate `yaml:",inline"`
	// Read and Write are what input from and to the provider's cache costs, as a
	// multiple of other input. Zero stands for one.
	Read, Write float64
	// Long is the rate of a request with more than Above input tokens, unless
	// Above is zero.
	Above int64
	Long  Rate
	// Date is the month of the table that the price is from, as in 2026-12.
	Date string `yaml:"-"`
}

// Cost is the dollars that one request takes, if the cache plays no part.
func (p Price) Cost(inputTokens, outputTokens int64) float64 {
	return p.Of(Usage{InputTokens: inputTokens, OutputTokens: outputTokens})
}

// Of is the dollars that an answer took.
func (p Price) Of(u Usage) float64 {
	rate := p.Rate
	if p.Above > 0 && u.InputTokens > p.Above {
		rate = p.Long
	}
	input := float64(u.InputTokens-u.CacheRead-u.CacheWritten) + float64(u.CacheRead)*cmp.Or(p.Read, 1) + float64(u.CacheWritten)*cmp.Or(p.Write, 1)
	return (input*rate.Input + float64(u.OutputTokens)*rate.Output) / 1e6
}

// Prices are the user's own, by model.
type Prices map[string]Rate

// PriceOf returns the user's price of a model, which has no Date, or else its list price.
func PriceOf(p Prices, model string, day time.Time) (price Price, known bool) {
	for name, rate := range p {
		if strings.EqualFold(name, strings.TrimSpace(model)) {
			return Price{Rate: rate}, true
		}
	}
	return listPrice(model, day)
}

type priceTable struct {
	Date   string
	Prices []struct {
		Model string
		Price `yaml:",inline"`
		From  time.Time
	}
}

// readPrices panics on a fault, since the table is embedded and tested.
func readPrices() (table priceTable) {
	decoder := yaml.NewDecoder(bytes.NewReader(pricesYAML))
	decoder.KnownFields(true)
	if err := decoder.Decode(&table); err != nil {
		panic(err)
	}
	return table
}

var (
	// Any other prefix may be the account of someone who tuned a model of that name.
	providerPrefix = regexp.MustCompile(`^((openrouter|openai|azure|anthropic|google|gemini|vertex_ai|models)/)+`)
	snapshotSuffix = regexp.MustCompile(`[-@]20\d\d(\d{4}|-\d\d-\d\d)$`)
)

// listPrice looks up what a model costs on a day. The name may have a provider
// before it and a snapshot's date after it. Any other difference makes it another
// model, whose price is unknown.
func listPrice(model string, day time.Time) (price Price, known bool) {
	name := providerPrefix.ReplaceAllString(strings.ToLower(strings.TrimSpace(model)), "")
	if strings.HasPrefix(name, "claude-") { // gateways write 4.5 for 4-5
		name = strings.ReplaceAll(name, ".", "-")
	}
	table := readPrices()
	// A snapshot may have a price of its own.
	for _, name := range []string{name, snapshotSuffix.ReplaceAllString(name, "")} {
		for _, row := range table.Prices {
			if row.Model == name && !day.Before(row.From) {
				price, known = row.Price, true
			}
		}
		if known {
			price.Date = table.Date
			break
		}
	}
	return price, known
}
