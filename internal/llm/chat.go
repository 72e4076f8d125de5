package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// chat asks by Chat Completions.
func (c *Client) chat(ctx context.Context, x *exchange, req Request, _ dialect) (Reply, error) {
	out := openai.ChatCompletionRequest{Model: c.opts.Model}
	x.patch, x.tidy = map[string]string{}, tidyChat
	if req.System != "" {
		out.Messages = append(out.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: req.System})
	}
	c.hintAtCache(x, req, fmt.Sprintf("messages.%d.content", len(out.Messages)), "text")
	for _, m := range req.Messages {
		for path, value := range m.chatEcho {
			x.patch[fmt.Sprintf("messages.%d.%s", len(out.Messages), path)] = value
		}
		if m.sendableText() == "" {
			// go-openai omits empty content, and some chat templates need the key.
			x.patch[fmt.Sprintf("messages.%d.content", len(out.Messages))] = "null"
		}
		out.Messages = append(out.Messages, chatMessage(m))
	}
	for _, tool := range req.Tools {
		out.Tools = append(out.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: new(definition(tool))})
	}
	if req.Schema != "" {
		x.patch["response_format"] = `{"type":"json_schema","json_schema":{"name":"reply","schema":` + req.Schema + `}}`
	}

	library, err := c.library(x)
	if err != nil {
		return Reply{}, err
	}
	in, err := library.CreateChatCompletion(ctx, out)
	if err != nil {
		return Reply{}, err
	}
	return c.chatReply(in.Choices[0], gjson.GetBytes(x.body, "choices.0.message")), nil
}

func definition(tool Tool) openai.FunctionDefinition {
	return openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}
}

func chatMessage(m Message) openai.ChatCompletionMessage {
	out := openai.ChatCompletionMessage{Role: string(m.Role), Content: m.sendableText(), ToolCallID: m.CallID}
	for _, call := range m.Calls {
		out.ToolCalls = append(out.ToolCalls, openai.ToolCall{
			ID:       call.ID,
			Type:     openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: call.sendableArguments()},
		})
	}
	return out
}

func (c *Client) chatReply(choice openai.ChatCompletionChoice, raw gjson.Result) Reply {
	m := Message{Role: Assistant, Text: cmp.Or(choice.Message.Content, choice.Message.Refusal), chatEcho: map[string]string{}}
	// Only known fields go back, since strict servers refuse even their own.
	echo := func(paths ...string) {
		for _, path := range paths {
			if value := raw.Get(path); value.Type != gjson.Null {
				m.chatEcho[path] = value.Raw
			}
		}
	}
	echo("reasoning_details", "thinking_blocks", "extra_content")
	for i, call := range choice.Message.ToolCalls {
		m.Calls = append(m.Calls, Call{ID: c.callID(call.ID, m.Calls), Name: call.Function.Name, Arguments: call.Function.Arguments})
		at := fmt.Sprintf("tool_calls.%d.", i)
		echo("reasoning_content", at+"extra_content", at+"thought_signature", at+"provider_specific_fields")
	}
	cut := choice.FinishReason == openai.FinishReasonLength || choice.FinishReason == openai.FinishReasonContentFilter
	return Reply{Message: m, Truncated: cut}
}

// tidyChat keeps only the fields that chatReply reads, so that an odd type in
// any other cannot fail the decoding, and gives those their usual types.
func tidyChat(body []byte) ([]byte, error) {
	choice := gjson.GetBytes(body, "choices.0")
	message := choice.Get("message")
	if !message.IsObject() {
		return nil, errors.New("the answer has no choices")
	}
	finish := choice.Get("finish_reason").String()
	if finish == "error" {
		return nil, errors.New("the model failed in mid-answer")
	}
	var calls []openai.ToolCall
	for _, call := range message.Get("tool_calls").Array() {
		calls = append(calls, openai.ToolCall{ID: call.Get("id").String(), Function: openai.FunctionCall{
			Name: call.Get("function.name").String(),
			// String gives an object's JSON, for servers that send one unquoted.
			Arguments: call.Get("function.arguments").String(),
		}})
	}
	return sjson.SetBytes(nil, "choices", []openai.ChatCompletionChoice{{
		FinishReason: openai.FinishReason(finish),
		Message: openai.ChatCompletionMessage{
			Content:   textOf(message.Get("content")),
			Refusal:   message.Get("refusal").String(),
			ToolCalls: calls,
		},
	}})
}

// textOf reads content that is a string or an array of parts, less reasoning.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var text strings.Builder
	for _, part := range content.Array() {
		switch part.Get("type").String() {
		case "text", "output_text":
			text.WriteString(part.Get("text").String())
		case "refusal":
			text.WriteString(part.Get("refusal").String())
		case "":
			text.WriteString(cmp.Or(part.Get("text").String(), part.Str))
		}
	}
	return text.String()
}
