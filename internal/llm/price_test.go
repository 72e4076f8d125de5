package llm

import (
	"math"
	"testing"
	"time"
)

func day(t *testing.T, text string) time.Time {
	t.Helper()
	parsed, err := time.Parse(time.DateOnly, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestListPriceKnowsSpellingsAndGuessesNothing(t *testing.T) {
	for name, want := range map[string]Rate{
		"gpt-4o": {2.5, 10}, "gpt-4o-mini": {0.15, 0.6}, "OpenAI/GPT-4o": {2.5, 10},
		"gpt-4o-2024-08-06": {2.5, 10}, "gpt-4o-2024-05-13": {5, 15}, "gpt-4o-mini-2024-07-18": {0.15, 0.6},
		"claude-haiku-4-5-20251001": {1, 5}, "claude-haiku-4-5@20251001": {1, 5}, "openrouter/anthropic/claude-haiku-4.5": {1, 5},
		"claude-opus-5": {5, 25}, "claude-opus-5-5": {4, 20}, "models/gemini-3.5-flash": {1.5, 9},

		"": {}, "gpt": {}, "gpt-4": {}, "gpt-5-pro": {}, "gpt-5.9": {}, "gpt-4-1": {}, "gpt-4o-audio": {}, "gpt-4o:extended": {},
		"ft:gpt-4o:acme::1": {}, "acme/gpt-4o": {}, "my-gpt-4o": {}, "claude-opus-5-9": {}, "claude-opus": {},
		"gemini-3.5-flash-image": {}, "gpt-5-2025": {}, "openai/": {},
	} {
		price, known := listPrice(name, day(t, "2026-12-20"))
		if price.Rate != want || known != (want != Rate{}) || known != (price.Date != "") {
			t.Errorf("%q costs %+v (known: %t), want %+v", name, price, known, want)
		}
	}
}

func TestAnAnnouncedPriceStartsOnItsDay(t *testing.T) {
	for on, want := range map[string]Rate{"2026-12-31": {0.75, 3.75}, "2027-01-01": {1.5, 7.5}} {
		if price, _ := listPrice("gemini-3.8-flash", day(t, on)); price.Rate != want {
			t.Errorf("on %s the rate is %v, want %v", on, price.Rate, want)
		}
	}
}

func TestALongRequestCostsMore(t *testing.T) {
	price, _ := listPrice("gemini-3.1-pro-preview", day(t, "2026-12-20"))
	for input, want := range map[int64]float64{200_000: 0.4 + 0.012, 250_000: 1 + 0.018} {
		if got := price.Cost(input, 1000); math.Abs(got-want) > 1e-9 {
			t.Errorf("%d tokens in cost $%g, want $%g", input, got, want)
		}
	}
}

func TestEveryPriceIsWholeAndCanBeFound(t *testing.T) {
	table := readPrices()
	if _, err := time.Parse("2006-01", table.Date); err != nil {
		t.Error(err)
	}
	for _, row := range table.Prices {
		if row.Input <= 0 || row.Output < row.Input || (row.Above > 0) != (row.Long.Input > row.Input && row.Long.Output > row.Output) {
			t.Errorf("%+v is not a whole price", row)
		}
		row.Date = table.Date
		if found, _ := listPrice(row.Model, row.From); found != row.Price {
			t.Errorf("%s is found as %+v, want %+v", row.Model, found, row.Price)
		}
	}
}
