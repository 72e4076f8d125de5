package llm

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"autoresearch/internal/llm/llmtest"
)

const testKey = "sk-test/0123456789"

func clientOf(s *llmtest.Server, api string) *Client {
	return New(Options{Model: "m", BaseURL: s.URL, Key: testKey, API: api, Patience: time.Minute})
}

func question() Request {
	return Request{
		System:             "with tools",
		SystemWithoutTools: "without tools",
		Messages:           []Message{{Role: User, Text: "hello"}},
		Tools:              []Tool{{Name: "read", Parameters: json.RawMessage(`{"type":"object"}`)}},
	}
}

func complete(t *testing.T, c *Client, req Request) Reply {
	t.Helper()
	reply, err := c.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// followUp answers every call of the first reply with an empty result, and
// returns that reply and the body of the second request.
func followUp(t *testing.T, api string, first llmtest.Reply) (Reply, string) {
	t.Helper()
	s := llmtest.Script(t, first, llmtest.Text("done"))
	c, req := clientOf(s, api), question()
	reply := complete(t, c, req)
	req.Messages = append(req.Messages, reply.Message)
	for _, call := range reply.Message.Calls {
		req.Messages = append(req.Messages, Message{Role: ToolResult, CallID: call.ID})
	}
	complete(t, c, req)
	return reply, s.Requests()[1].Body
}

func wantJSON(t *testing.T, body string, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := gjson.Get(body, path).Raw; got != value {
			t.Errorf("%s = %s, want %s, in %s", path, got, value, body)
		}
	}
}

func TestBothAPIs(t *testing.T) {
	for _, api := range []string{Chat, Responses} {
		t.Run(api, func(t *testing.T) {
			s := llmtest.Script(t, llmtest.Reply{Text: "hi", Calls: []llmtest.Call{{Name: "read", Arguments: `{"a":1}`}}, Truncated: true})
			req := question()
			var spent []Usage
			req.Counted = func(u Usage) { spent = append(spent, u) }
			reply := complete(t, clientOf(s, api), req)

			wantCalls := []Call{{ID: "call_1_0", Name: "read", Arguments: `{"a":1}`}}
			if reply.Message.Text != "hi" || !reply.Truncated || !slices.Equal(reply.Message.Calls, wantCalls) {
				t.Errorf("reply = %+v", reply)
			}
			usage := Usage{InputTokens: llmtest.InputTokens, OutputTokens: llmtest.OutputTokens}
			if reply.Usage != usage || !slices.Equal(spent, []Usage{usage}) {
				t.Errorf("usage = %v, spent = %v", reply.Usage, spent)
			}
			got := s.Requests()[0]
			if got.API != api || got.Model != "m" || got.System != "with tools" || got.Last() != "hello" ||
				!slices.Equal(got.Tools, []string{"read"}) || got.Header.Get("Authorization") != "Bearer "+testKey {
				t.Errorf("request = %+v", got)
			}
		})
	}
}

func TestChatOddities(t *testing.T) {
	reply, next := followUp(t, Chat, llmtest.Reply{Body: `{"id":7,"created":1.5,"error":null,"choices":[{"message":{
		"content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"a"},{"type":"text","text":"b"}],
		"reasoning_details":[{"data":"x"}],"reasoning_content":"why","annotations":[],
		"tool_calls":[
			{"function":{"name":"read","arguments":{"path":"p"}},"extra_content":{"google":{"thought_signature":"sig"}}},
			{"id":"same","function":{"name":"read","arguments":"{\"pa"}},
			{"id":"same","function":{"name":"read"}}]}}],
		"usage":{"prompt_tokens":5,"completion_tokens":2,"total_tokens":17,"cost":0.25}}`})

	calls := reply.Message.Calls
	if reply.Message.Text != "ab" || calls[0].Arguments != `{"path":"p"}` || calls[1].Arguments != `{"pa` {
		t.Errorf("message = %+v", reply.Message)
	}
	if want := (Usage{InputTokens: 5, OutputTokens: 12, CostUSD: 0.25, Priced: true}); reply.Usage != want {
		t.Errorf("usage = %+v, want %+v", reply.Usage, want)
	}
	wantJSON(t, next, map[string]string{
		"messages.2.reasoning_details":               `[{"data":"x"}]`,
		"messages.2.reasoning_content":               `"why"`,
		"messages.2.annotations":                     ``,
		"messages.2.tool_calls.0.extra_content":      `{"google":{"thought_signature":"sig"}}`,
		"messages.2.tool_calls.#.id":                 `["c00000001","same","c00000002"]`,
		"messages.2.tool_calls.#.function.arguments": `["{\"path\":\"p\"}","{}","{}"]`,
		"messages.#.tool_call_id":                    `["c00000001","same","c00000002"]`,
		"messages.3.content":                         `"(empty)"`,
	})
}

func TestResponsesCarryReasoning(t *testing.T) {
	_, next := followUp(t, Responses, llmtest.Reply{Body: `{"created_at":1.5,"status":"completed","error":null,"output":[
		{"type":"reasoning","id":"bare","summary":[]},
		{"type":"reasoning","id":"kept","encrypted_content":"secret"},
		{"type":"function_call","name":"read","arguments":{"path":"p"}},
		{"type":"reasoning","id":"dangling","encrypted_content":"more"}]}`})
	wantJSON(t, next, map[string]string{
		"store":                     `false`,
		"include":                   `["reasoning.encrypted_content"]`,
		"tools.0.strict":            `false`,
		"input.#.type":              `["message","reasoning","function_call","function_call_output"]`,
		"input.1.encrypted_content": `"secret"`,
		"input.2.arguments":         `"{\"path\":\"p\"}"`,
		"input.#.call_id":           `["c00000001","c00000001"]`,
		"input.3.output":            `"(empty)"`,
	})
}

func TestAdaptsAndRemembers(t *testing.T) {
	withoutTools := map[string]string{"tools": ``, "messages.0.content": `"without tools"`}
	byResponses := map[string]string{"instructions": `"with tools"`, "tools.0.name": `"read"`}
	for _, c := range []struct {
		name, api string
		refusal   llmtest.Reply
		want      map[string]string
	}{
		{"ollama", Auto, llmtest.Error(400, "library/gemma:2b does not support tools"), withoutTools},
		{"openrouter", Auto, llmtest.Error(404, "No endpoints found that support tool use."), withoutTools},
		{"llama.cpp", Auto, llmtest.Error(500, "tools param requires --jinja flag"), withoutTools},
		{"vllm", Auto, llmtest.Reply{Status: 400, Body: `{"object":"error","message":"\"auto\" tool choice requires --enable-auto-tool-choice"}`}, withoutTools},
		{"tools by responses", Auto, llmtest.Error(400, "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead."), byResponses},
		{"only responses", Auto, llmtest.Error(404, "This model is only supported in v1/responses and not in v1/chat/completions."), byResponses},
		{
			"system role", Auto, llmtest.Error(400, "System role not supported"),
			map[string]string{"messages.#": `1`, "messages.0.content": `"with tools\n\nhello"`},
		},
		{"encrypted reasoning", Responses, llmtest.Error(400, "Encrypted content is not supported with this model."), map[string]string{"include": ``}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := llmtest.Script(t, c.refusal, llmtest.Text("one"), llmtest.Text("two"))
			client, req := clientOf(s, c.api), question()
			complete(t, client, req)
			complete(t, client, req)
			for _, got := range s.Requests()[1:] {
				wantJSON(t, got.Body, c.want)
			}
		})
	}
}

func TestAGuessThatFailsIsForgotten(t *testing.T) {
	s := llmtest.Script(t, llmtest.Error(400, "unknown tool trouble"), llmtest.Error(400, "still no"), llmtest.Text("fine"))
	c := clientOf(s, Auto)
	if _, err := c.Complete(t.Context(), question()); err == nil {
		t.Fatal("two refusals gave no error")
	}
	complete(t, c, question())
	if len(s.Requests()[2].Tools) == 0 {
		t.Error("tools stayed off although that had not helped")
	}
}

func TestModelsThatTheLibraryRestricts(t *testing.T) {
	for model, want := range map[string]map[string]string{
		"gpt-5":       {"tools.0.function.name": `"read"`, "max_tokens": ``, "temperature": ``},
		"gpt-6-astra": {"tools.0.name": `"read"`},
	} {
		s := llmtest.Script(t, llmtest.Text("hi"))
		complete(t, New(Options{Model: model, BaseURL: s.URL}), question())
		wantJSON(t, s.Requests()[0].Body, want)
	}
}

func TestBaseURLForms(t *testing.T) {
	for suffix, query := range map[string]string{"/": "", "/chat/completions": "", "?api-version=1": "api-version=1"} {
		s := llmtest.Script(t, llmtest.Text("hi"))
		complete(t, New(Options{Model: "m", BaseURL: s.URL + suffix}), question())
		if got := s.Requests()[0]; got.Query != query || got.Header["Authorization"] != nil {
			t.Errorf("%s: query %q, header %v", suffix, got.Query, got.Header)
		}
	}
}

func TestCheck(t *testing.T) {
	for want, opts := range map[string]Options{
		"--model":                   {Key: "k"},
		"OPENAI_API_KEY is not set": {Model: "m"},
		"needs no key":              {Model: "m", BaseURL: DefaultBaseURL + "/", Key: " "},
		"line break":                {Model: "m", Key: "a\nb"},
		"base_url":                  {Model: "m", BaseURL: "localhost:8080"},
		"auto, chat or responses":   {Model: "m", Key: "k", API: "rest"},
	} {
		c := New(opts)
		c.http.Transport = transport(func(*http.Request) (*http.Response, error) {
			t.Errorf("%+v made a request", opts)
			return nil, http.ErrNotSupported
		})
		if _, err := c.Complete(t.Context(), question()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: error %v lacks %q", opts, err, want)
		}
	}
}

func TestConcurrentCalls(t *testing.T) {
	s := llmtest.Serve(t, func(req llmtest.Request) llmtest.Reply {
		if len(req.Tools) > 0 {
			return llmtest.Error(400, "tools are not supported")
		}
		return llmtest.Text(req.Last())
	})
	c := clientOf(s, Auto)
	var group sync.WaitGroup
	for word := range strings.FieldsSeq("a b c d e f g h") {
		group.Go(func() {
			req := question()
			req.Messages[0].Text = word
			if reply, err := c.Complete(t.Context(), req); err != nil || reply.Message.Text != word {
				t.Errorf("%s: got %q, %v", word, reply.Message.Text, err)
			}
		})
	}
	group.Wait()
}
