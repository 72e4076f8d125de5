package llm

import (
	"math"
	"net/http"
	"strconv"

	"github.com/tidwall/gjson"
)

// Usage is what the endpoint says that one answer took.
type Usage struct {
	InputTokens, OutputTokens int64
	// CacheRead and CacheWritten are parts of InputTokens.
	CacheRead, CacheWritten int64
	// CostUSD is the provider's own figure, which exists only if Priced.
	CostUSD float64
	Priced  bool
}

// Sane keeps a wrong count from taking anything off the bill.
func (u Usage) Sane() Usage {
	u.InputTokens, u.OutputTokens = max(u.InputTokens, 0), max(u.OutputTokens, 0)
	u.CacheRead = min(max(u.CacheRead, 0), u.InputTokens)
	u.CacheWritten = min(max(u.CacheWritten, 0), u.InputTokens-u.CacheRead)
	return u
}

func readUsage(header http.Header, body []byte) Usage {
	usage := gjson.GetBytes(body, "usage")
	count := func(paths ...string) (most int64) {
		for _, path := range paths {
			most = max(most, usage.Get(path).Int())
		}
		return most
	}
	u := Usage{InputTokens: count("prompt_tokens", "input_tokens")}
	// Some providers count reasoning in the total alone, and bill it as output.
	u.OutputTokens = max(count("completion_tokens", "output_tokens"), count("total_tokens")-u.InputTokens)
	u.CacheRead = count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens")
	u.CacheWritten = count("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens")
	if cost, stated := statedCost(header, usage); stated && cost >= 0 && !math.IsInf(cost, 0) {
		u.CostUSD, u.Priced = cost, true
	}
	return u.Sane()
}

// statedCost finds the provider's own figure in dollars.
func statedCost(header http.Header, usage gjson.Result) (cost float64, stated bool) {
	figure := usage.Get("cost")
	switch {
	case figure.Type == gjson.Number && usage.Get("is_byok").Bool():
		// OpenRouter's figure is then only its fee, and the maker bills the rest.
		upstream := usage.Get("cost_details.upstream_inference_cost")
		return figure.Num + upstream.Num, upstream.Type == gjson.Number
	case figure.Type == gjson.Number:
		return figure.Num, true
	}
	// LiteLLM's zero may only mean that it does not know the model.
	cost, err := strconv.ParseFloat(header.Get("X-Litellm-Response-Cost"), 64)
	return cost, err == nil && cost > 0
}
