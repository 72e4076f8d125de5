package agent

import (
	"autoresearch/internal/llm"
)

// usage is what an agent reports of one or more model calls.
type usage struct {
	model string
	// read and written are the parts of input that went through the provider's cache.
	input, read, written, output int64
	// dollars is the agent's own figure. It gives 0 for a model that it does not know.
	dollars float64
}

func (u usage) empty() bool { return u.input+u.output <= 0 && u.dollars <= 0 }

func (u usage) tokens() llm.Usage {
	return llm.Usage{InputTokens: u.input, CacheRead: u.read, CacheWritten: u.written, OutputTokens: u.output}
}

func (u usage) sane() usage {
	t := u.tokens().Sane()
	u.input, u.read, u.written, u.output = t.InputTokens, t.CacheRead, t.CacheWritten, t.OutputTokens
	return u
}

func (u usage) at(price llm.Price) float64 { return price.Of(u.tokens()) }

// apart is the usage of an agent that counts cached tokens apart from its input.
func apart(fresh, read, written, output int64, dollars float64) usage {
	return usage{input: fresh + read + written, read: read, written: written, output: output, dollars: dollars}
}
