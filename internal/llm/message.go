package llm

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Request is a conversation for the model to continue.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// SystemWithoutTools, if set, stands in for System at an endpoint that
	// refuses Tools.
	SystemWithoutTools string
	// Stable is the length of the first message's start that later conversations
	// repeat, and that is worth a provider's cache.
	Stable int
	// Schema, if set, is a JSON schema for the reply. An endpoint may ignore it.
	Schema string
	// Hurried says that another model could take over. A failure of the endpoint
	// is then a [DownError], and is not waited out.
	Hurried bool

	// Spend, if set, gets the bill of every attempt, since failed ones cost money
	// too: an estimate before it, and a correction once more is known.
	Spend func(Bill)
	// Allowance, if set, returns the dollars that are left, or +Inf without a cap.
	// No attempt starts unless they are above zero.
	Allowance func() float64
	// Counted, if set, gets the usage of every answer that reports any.
	Counted func(Usage)
	// Wait, if set, is called before each wait for the endpoint to recover.
	Wait func(cause error, delay time.Duration)
}

// Role says who a [Message] is from.
type Role string

// The system prompt is not a message, so it has no role.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one turn. To continue a conversation, append [Reply.Message] as it
// came, since it carries state that some providers insist on getting back.
type Message struct {
	Role Role
	Text string
	// Calls are the tools that an Assistant message asks for. Each needs a
	// ToolResult message in answer.
	Calls []Call
	// CallID is the call that a ToolResult message answers.
	CallID string

	// chatEcho holds providers' own fields of a chat message, by their path in it.
	chatEcho map[string]string
	// items is the output of a Responses answer, reasoning included.
	items []json.RawMessage
}

// sendableText is never blank where a provider would refuse that.
func (m Message) sendableText() string {
	if strings.TrimSpace(m.Text) == "" && len(m.Calls) == 0 {
		return "(empty)"
	}
	return m.Text
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is a JSON schema.
	Parameters json.RawMessage `json:"parameters"`
}

// Call is the model's use of a [Tool].
type Call struct {
	ID   string
	Name string
	// Arguments should be a JSON object, but is whatever the model wrote.
	Arguments string
}

// sendableArguments is always an object, because servers parse the arguments of
// earlier calls and refuse the whole conversation over a broken one.
func (c Call) sendableArguments() string {
	if gjson.Valid(c.Arguments) && gjson.Parse(c.Arguments).IsObject() {
		return c.Arguments
	}
	return "{}"
}

// Reply is the model's answer.
type Reply struct {
	Message Message
	// Truncated says that the answer was cut off before its end.
	Truncated bool
	Usage     Usage
}
