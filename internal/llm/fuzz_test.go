package llm

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// A fixedAnswer answers every request, without a network.
type fixedAnswer struct {
	status           int
	retryAfter, body string
}

func (a fixedAnswer) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: a.status, Header: http.Header{"Retry-After": {a.retryAfter}}, Body: io.NopCloser(strings.NewReader(a.body))}, nil
}

// An answer gives calls that can be told apart, or a short line without the key.
func FuzzWhatAnEndpointAnswers(f *testing.F) {
	const key = "sk-7f3a9c2e5b8d"
	f.Add(uint8(0), false, "", `{"choices": [{"message": {"content": [{"type": "text", "text": "a"}], "tool_calls": [{"id": "x", "function": {"name": "f", "arguments": {}}}, {"id": "x"}]}}]}`)
	f.Add(uint8(0), true, "", `{"status": "completed", "output": [{"type": "reasoning", "encrypted_content": "e"}, {"type": "function_call", "name": "f", "arguments": "{"}]}`)
	f.Add(uint8(1), false, "1e99", `[{"error": {"message": "bad key `+key+`", "code": 429, "details": [{"retryDelay": "3s"}]}}]`)
	f.Add(uint8(4), false, "Fri, 25 Dec 2026 07:00:00 GMT", "<html><title>Bad\ngateway</title>")
	f.Fuzz(func(t *testing.T, which uint8, responses bool, retryAfter, body string) {
		c := New(Options{Model: "m", Key: key, BaseURL: "http://endpoint/v1"})
		x := &exchange{http: &http.Client{Transport: fixedAnswer{[]int{200, 400, 404, 429, 502}[which%5], retryAfter, body}}}
		req, spoken := Request{Messages: []Message{{Role: User, Text: "hello"}}}, map[bool]dialect{true: viaResponses}[responses]
		reply, failed := c.attempt(t.Context(), x, req, spoken)
		if failed == nil {
			seen := map[string]bool{"": true}
			for _, call := range reply.Message.Calls {
				if seen[call.ID] {
					t.Errorf("the calls %+v", reply.Message.Calls)
				}
				seen[call.ID] = true
			}
			return
		}
		said := failed.String()
		if err := c.diagnose(failed, false); err != nil {
			said = err.Error()
		}
		if strings.Contains(said, key) || strings.ContainsAny(said, "\n\x1b") || !utf8.ValidString(said) || len(said) > 2*maxMessage {
			t.Errorf("it says %q", said)
		}
		if c.adaptation(failed, req, spoken)&spoken != 0 {
			t.Error("a change of dialect is tried twice")
		}
		wait := failed.retryAfter()
		if asked, isNumber := scaled(retryAfter, time.Second); isNumber && (wait < 0 || wait != asked) {
			t.Errorf("it waits for %v", wait)
		}
	})
}
