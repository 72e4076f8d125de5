package ask

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"autoresearch/internal/llm"
	"autoresearch/internal/skill"
)

// The tokens to expect of a reply, for an [Estimate].
const (
	AnswerTokens  = 800
	VerdictTokens = 150
)

// Estimate is what some calls are likely to take if none is cached, by model.
type Estimate map[string]Usage

// Add counts a question that is put that many times. more is the tokens that it
// will gain, such as those of an answer to judge, and reply those of its reply.
func (e Estimate) Add(m Model, q Question, times, more, reply int) {
	system, user := q.render(false, "")
	u := e[m.Name()]
	u.Calls += times
	input := skill.Tokens(system+user) + more
	u.InputTokens += int64(times * input)
	u.OutputTokens += int64(times * reply)
	u.charge(m, times, llm.Usage{InputTokens: int64(input), OutputTokens: int64(reply)})
	e[m.Name()] = u
}

func (e Estimate) String() string {
	var all Usage
	for _, u := range e {
		all.Calls, all.InputTokens, all.OutputTokens = all.Calls+u.Calls, all.InputTokens+u.InputTokens, all.OutputTokens+u.OutputTokens
		all.OwnUSD += u.OwnUSD
		all.ListUSD, all.ListDate, all.Unpriced = all.ListUSD+u.ListUSD, max(all.ListDate, u.ListDate), union(all.Unpriced, u.Unpriced...)
	}
	return fmt.Sprintf("%d calls, about %s tokens in and %s out", all.Calls, humanize.Comma(all.InputTokens), humanize.Comma(all.OutputTokens)) + all.cost()
}

// Expect passes an estimate on to whoever asked for it.
func (p *Panel) Expect(e Estimate) {
	if p.OnEstimate != nil {
		p.OnEstimate(e)
	}
}
