package llm

import (
	"context"
	"encoding/json"
	"errors"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// respond asks by the Responses API. The provider is told to store nothing, so
// each request carries the whole conversation, the model's reasoning included.
func (c *Client) respond(ctx context.Context, x *exchange, req Request, spoken dialect) (Reply, error) {
	var input []any
	for _, m := range req.Messages {
		input = append(input, inputItems(m)...)
	}
	out := openai.CreateResponseRequest{
		Model:        c.opts.Model,
		Instructions: req.System,
		Input:        input,
		Store:        new(false),
	}
	if !spoken.has(noEncryptedReasoning) {
		out.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	for _, tool := range req.Tools {
		function := openai.NewResponseFunctionTool(definition(tool))
		// This API defaults to strict, which makes optional parameters required.
		function.Parameters["strict"] = false
		out.Tools = append(out.Tools, function)
	}
	x.patch = map[string]string{}
	c.hintAtCache(x, req, "input.0.content", "input_text")
	if req.Schema != "" {
		x.patch["text.format"] = `{"type":"json_schema","name":"reply","strict":false,"schema":` + req.Schema + `}`
	}
	x.tidy = func(body []byte) ([]byte, error) { return []byte(gjson.GetBytes(body, "{status}").Raw), nil }

	library, err := c.library(x)
	if err != nil {
		return Reply{}, err
	}
	in, err := library.CreateResponse(ctx, out)
	if err != nil {
		return Reply{}, err
	}
	output := gjson.GetBytes(x.body, "output").Array()
	truncated := in.Status == openai.ResponseStatusIncomplete
	if in.Status == openai.ResponseStatusFailed || (len(output) == 0 && !truncated) {
		return Reply{}, errors.New("the answer has no output")
	}
	m, err := c.outputMessage(output)
	return Reply{Message: m, Truncated: truncated}, err
}

func inputItems(m Message) []any {
	var items []any
	switch {
	case m.Role == ToolResult:
		items = append(items, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.CallID, Output: m.sendableText()})
	case len(m.items) > 0:
		for _, item := range m.items {
			items = append(items, item)
		}
	default:
		if text := m.sendableText(); text != "" {
			items = append(items, openai.ResponseInputMessage{Type: "message", Role: string(m.Role), Content: text})
		}
		for _, call := range m.Calls {
			items = append(items, openai.ResponseOutputItem{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.sendableArguments()})
		}
	}
	return items
}

// outputMessage reads an answer's items, and keeps those that can be sent back.
func (c *Client) outputMessage(output []gjson.Result) (Message, error) {
	m := Message{Role: Assistant}
	// Reasoning is refused unless the item that it led to follows it.
	var reasoning []json.RawMessage
	for _, item := range output {
		raw := []byte(item.Raw)
		switch item.Get("type").String() {
		case "reasoning":
			// An item without content would be looked up by its id, in vain.
			if item.Get("encrypted_content").String() != "" || len(item.Get("content").Array()) > 0 {
				reasoning = append(reasoning, raw)
			}
			continue
		case "message":
			text := textOf(item.Get("content"))
			if m.Text != "" && text != "" {
				m.Text += "\n"
			}
			m.Text += text
		case "function_call":
			call := Call{
				ID:        c.callID(item.Get("call_id").String(), m.Calls),
				Name:      item.Get("name").String(),
				Arguments: item.Get("arguments").String(),
			}
			m.Calls = append(m.Calls, call)
			var err error
			if raw, err = sjson.SetBytes(raw, "call_id", call.ID); err != nil {
				return Message{}, err
			}
			if raw, err = sjson.SetBytes(raw, "arguments", call.sendableArguments()); err != nil {
				return Message{}, err
			}
		default:
			continue
		}
		m.items = append(append(m.items, reasoning...), raw)
		reasoning = nil
	}
	return m, nil
}
