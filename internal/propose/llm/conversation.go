package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"autoresearch/internal/capture"
	"autoresearch/internal/llm"
)

const (
	// maxHistory bounds the bytes of droppable text that each request repeats.
	maxHistory = 256 << 10
	// brevity is the length below which dropping a message's text gains nothing.
	brevity = 300
	// maxEntry bounds one entry of the transcript.
	maxEntry = 32 << 10

	droppedResult = "(Dropped to save room. If you need it again, ask for a smaller part.)"
	droppedReply  = "(A rejected reply, dropped to save room.)"
)

// conversation holds the messages of one draft, keeps them within the model's
// context, and writes them to the log.
type conversation struct {
	client  *llm.Client
	request llm.Request
	log     io.Writer
	turns   int
	// brief starts the first message. shorten, if set, gives a shorter one.
	brief   string
	shorten func() (string, bool)
}

// next returns the model's reply, which the caller must add, reject or discard.
func (c *conversation) next(ctx context.Context) (llm.Reply, error) {
	c.shrink(maxHistory)
	for {
		reply, err := c.client.Complete(ctx, c.request)
		if err == nil {
			c.recordReply(reply)
			return reply, nil
		}
		if !errors.Is(err, llm.ErrContextOverflow) {
			return llm.Reply{}, err
		}
		switch {
		case c.shrink(c.history() / 2):
			c.record("context overflow", "Older messages were dropped.")
		case c.shortenBrief():
			c.record("context overflow", fmt.Sprintf("The brief was shortened to %d bytes.", len(c.brief)))
		case c.shorten != nil:
			return llm.Reply{}, fmt.Errorf("%w: even the shortest brief, of %d kB, is too long, so give the server a longer context, or choose a model that has one",
				err, (len(c.brief)+999)/1000)
		default:
			return llm.Reply{}, fmt.Errorf("%w: the brief has %d kB, so lower brief_tokens, narrow target, give the server a longer context, or choose a model that has one",
				err, (len(c.brief)+999)/1000)
		}
	}
}

// shortenBrief reports whether the brief could be made shorter.
func (c *conversation) shortenBrief() bool {
	if c.shorten == nil {
		return false
	}
	shorter, ok := c.shorten()
	if !ok || len(shorter) >= len(c.brief) {
		return false
	}
	first := &c.request.Messages[0]
	first.Text, c.brief, c.request.Stable = shorter+strings.TrimPrefix(first.Text, c.brief), shorter, 0
	return true
}

// add masks the keys that a quoted file may hold. Other secrets stay: a password
// such as "postgres" is also a word of the code, which an edit has to match.
func (c *conversation) add(m llm.Message) {
	if m.Role != llm.Assistant {
		m.Text = capture.Mask(m.Text, capture.ModelKeys())
	}
	c.request.Messages = append(c.request.Messages, m)
}

func (c *conversation) answer(call llm.Call, result string) {
	c.add(llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: result})
	c.record("result of "+call.Name, result)
}

// reject keeps a reply for the model to correct, and says what is wrong with it.
func (c *conversation) reject(m llm.Message, why string) {
	c.add(llm.Message{Role: llm.Assistant, Text: m.Text})
	c.add(llm.Message{Role: llm.User, Text: why})
	c.record("sent back", why)
}

// discard forgets a reply. The reason joins the message before it, since some
// chat templates demand that the roles alternate.
func (c *conversation) discard(why string) {
	last := &c.request.Messages[len(c.request.Messages)-1]
	last.Text = strings.TrimSuffix(last.Text, "\n\n"+why) + "\n\n" + why
	c.record("sent back", why)
}

// droppable is true of long tool results and long rejected replies.
func droppable(m llm.Message) bool {
	return m.Role != llm.User && len(m.Calls) == 0 && len(m.Text) > brevity
}

func (c *conversation) history() (size int) {
	for _, m := range c.request.Messages {
		if droppable(m) {
			size += len(m.Text)
		}
	}
	return size
}

// shrink drops the oldest texts until the history fits in limit bytes, and
// reports whether it dropped any.
func (c *conversation) shrink(limit int) (dropped bool) {
	size := c.history()
	for i, m := range c.request.Messages {
		if size > limit && droppable(m) {
			size, dropped = size-len(m.Text), true
			c.request.Messages[i].Text = droppedReply
			if m.Role == llm.ToolResult {
				c.request.Messages[i].Text = droppedResult
			}
		}
	}
	return dropped
}

func (c *conversation) recordReply(reply llm.Reply) {
	c.turns++
	title := fmt.Sprintf("reply %d: %d tokens in, %d out", c.turns, reply.Usage.InputTokens, reply.Usage.OutputTokens)
	if reply.Truncated {
		title += ", cut off"
	}
	lines := []string{reply.Message.Text}
	for _, call := range reply.Message.Calls {
		lines = append(lines, "call "+call.Name+" "+call.Arguments)
	}
	c.record(title, strings.Join(lines, "\n"))
}

func (c *conversation) record(title, text string) {
	// A log that cannot be written is no reason to lose a draft that was paid for.
	_, _ = fmt.Fprintf(c.log, "--- %s\n%s\n\n", title, clip(strings.Trim(text, "\n"), maxEntry))
}

// clip cuts text to about limit bytes, and marks the cut. It masks keys first,
// since a part of one would not be found afterwards.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = capture.Mask(text, capture.ModelKeys())
	}
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + " [cut]"
}
