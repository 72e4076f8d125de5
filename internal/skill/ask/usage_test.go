package ask

import (
	"math"
	"strings"
	"testing"

	"autoresearch/internal/llm"
	"autoresearch/internal/llm/llmtest"
)

func panelAt(t *testing.T, baseURL string, m Models) *Panel {
	t.Helper()
	m.Endpoint = llm.Options{BaseURL: baseURL, Prices: llm.Prices{"mine": {Input: 1, Output: 10}, "free": {}}}
	panel, err := m.Panel()
	if err != nil {
		t.Fatal(err)
	}
	return panel
}

// An estimate makes no call, so nothing is sent to the remote address.
func TestTheEstimateHasDollarsOnlyWhereTheyAreKnown(t *testing.T) {
	const remote, local = "https://models.invalid/v1", "http://127.0.0.1:1/v1"
	for _, c := range []struct {
		url    string
		models Models
		want   string
	}{
		{remote, Models{Subject: "gpt-4o"}, "; about $7.00 at the list prices of 2026-12"},
		{remote, Models{Subject: "gpt-4o", Judge: "gpt-4o-mini"}, "; about $3.71 at the list prices of 2026-12"},
		{remote, Models{Subject: "gpt-4o", Judge: "novel"}, "; about $3.50 at the list prices of 2026-12, plus the unknown cost of novel"},
		{remote, Models{Subject: "other", Judge: "novel"}, "; the cost of novel, other is unknown"},
		{remote, Models{SubjectCommand: "cat", Judge: "gpt-4o"}, "; about $3.50 at the list prices of 2026-12"},
		{remote, Models{SubjectCommand: "cat"}, ""},
		{local, Models{Subject: "gpt-4o", Judge: "novel"}, "; about $3.50 at the list prices of 2026-12, plus the unknown cost of novel"},
		{remote, Models{Subject: "gpt-4o", Judge: "mine"}, "; about $2.00 at your prices; about $3.50 at the list prices of 2026-12"},
		{local, Models{Subject: "free"}, ""},
	} {
		panel, estimate := panelAt(t, c.url, c.models), Estimate{}
		estimate.Add(panel.Subject, Question{}, 1000, 1000, 100)
		estimate.Add(panel.Judge, Question{}, 1000, 1000, 100)
		if got, want := estimate.String(), "2000 calls, about 2,000,000 tokens in and 200,000 out"+c.want; got != want {
			t.Errorf("%+v at %s:\n got %s\nwant %s", c.models, c.url, got, want)
		}
	}
}

func TestUsageCountsEachCallByTheBestFigureThatItHas(t *testing.T) {
	const choice = `"choices":[{"message":{"role":"assistant","content":"yes"}}]`
	counted, uncounted := llmtest.Text("yes"), llmtest.Reply{Body: "{" + choice + "}"}
	priced := llmtest.Reply{Body: "{" + choice + `,"usage":{"prompt_tokens":100,"completion_tokens":10,"cost":0.25}}`}
	for _, c := range []struct {
		model   string
		replies []llmtest.Reply
		want    string
		total   float64
	}{
		{"gpt-4o", []llmtest.Reply{counted, counted}, "; about $0.0007 at the list prices of 2026-12", 0.0007},
		{"gpt-4o", []llmtest.Reply{priced, priced}, "; $0.5000 by the provider's count", 0.5},
		{"gpt-4o", []llmtest.Reply{priced, counted, counted}, "; $0.2500 by the provider's count; about $0.0007 at the list prices of 2026-12", 0.2507},
		{"gpt-5-nano", []llmtest.Reply{counted}, "; about $0.0001 at the list prices of 2026-12", 0.000009},
		{"gpt-4o", []llmtest.Reply{uncounted}, "; the cost of gpt-4o is unknown", 0},
		{"novel", []llmtest.Reply{counted, counted}, "; the cost of novel is unknown", 0},
		{"novel", []llmtest.Reply{priced}, "; $0.2500 by the provider's count", 0.25},
		{"free", []llmtest.Reply{counted, uncounted}, "", 0},
		{"mine", []llmtest.Reply{counted}, "; about $0.0002 at your prices", 0.0002},
	} {
		panel := panelAt(t, llmtest.Script(t, c.replies...).URL, Models{Subject: c.model})
		for range c.replies {
			if _, err := panel.Text(t.Context(), panel.Subject, Question{User: "well?"}); err != nil {
				t.Fatal(err)
			}
		}
		if _, got, _ := strings.Cut(panel.Usage().String(), " out"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.model, got, c.want)
		}
		if got := panel.Usage().CostUSD; math.Abs(got-c.total) > 1e-9 {
			t.Errorf("%s: the total is $%g, want $%g", c.model, got, c.total)
		}
	}
}
