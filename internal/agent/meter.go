package agent

import (
	"cmp"
	"context"
	"math"
	"time"

	"autoresearch/internal/llm"
)

// What an estimate takes a model call to be.
const (
	bytesPerToken  = 4
	ownInputTokens = 10_000 // the agent's instructions and tools
	replyTokens    = 500
)

// meter keeps the bill of a run up to date. The bill is counted + guessed + pending,
// and only the meter's methods change those.
type meter struct {
	agent  Agent
	task   Task
	flight *llm.Flight
	capped bool
	// selfCapped says that the agent holds the cap, and knows its prices better.
	selfCapped bool
	model      string
	// context is the input tokens of the next call, and cached those of them that an
	// earlier call has sent. last is the dollars of the call before.
	context, cached int64
	last            float64

	// counted is what the agent has reported, guessed stands for calls that ended
	// without a report, and pending for the call in flight.
	counted, guessed, pending llm.Bill
	// entered is the bill as the study has it, and inFlight the dollars of pending in that.
	entered  llm.Bill
	inFlight float64
	// settled says that the agent has given its totals.
	settled bool
	// unpriced is set once a call under a cap has had no price.
	unpriced error
	// before is counted and unpriced as they were ahead of the latest report.
	before struct {
		counted  llm.Bill
		unpriced error
	}
	prices map[string]*llm.Price
}

// admit returns the meter of a run once its first call can be paid for. It must
// be closed.
func admit(ctx context.Context, a Agent, task Task) (m *meter, err error) {
	m = &meter{
		agent: a, task: task, capped: !math.IsInf(task.Allowance(), 1), model: a.Model,
		context: ownInputTokens + int64(len(task.Prompt))/bytesPerToken, prices: map[string]*llm.Price{},
	}
	m.expect()
	m.entered, m.inFlight = m.pending, m.pending.CostUSD
	m.flight, err = cmp.Or(a.Meter, llm.NewMeter(llm.Bill{})).Admit(ctx, llm.Request{Spend: task.Spend, Allowance: task.Allowance}, m.pending.CostUSD)
	return m, err
}

// close makes the last entry.
func (m *meter) close() {
	m.enter()
	m.flight.Land()
}

// price is nil if it is unknown.
func (m *meter) price(model string) *llm.Price {
	price, seen := m.prices[model]
	if !seen {
		if found, known := llm.PriceOf(m.agent.Prices, model, time.Now()); known {
			price = &found
		}
		if len(m.prices) < 100 {
			m.prices[model] = price
		}
	}
	return price
}

// estimate prices tokens before the agent does. Where nothing may go uncounted, a
// model without a price is taken for a dear one.
func (m *meter) estimate(u usage, always bool) llm.Bill {
	price := cmp.Or(m.price(m.model), m.price(m.agent.Model))
	if price == nil && !always {
		return llm.Bill{}
	}
	dollars := u.at(*cmp.Or(price, &llm.Price{Rate: llm.Rate{Input: 5, Output: 25}, Read: 0.1, Write: 1.25}))
	return llm.Bill{}.Plus(llm.Bill{CostUSD: dollars, EstimatedUSD: dollars}) // rounded as entries are
}

// expect enters a call that is starting. The estimate of the one before stands,
// if it was never reported.
func (m *meter) expect() {
	m.guessed = m.guessed.Plus(m.pending)
	if m.pending = m.estimate(usage{input: m.context, read: m.cached, output: replyTokens}, m.capped); m.last > 0 {
		m.pending = llm.Bill{CostUSD: m.last, EstimatedUSD: m.last}
	}
	m.cached = m.context
}

// grow notes text that joins the conversation.
func (m *meter) grow(text string) { m.context += int64(len(text)) / bytesPerToken }

// refund takes back the call in flight.
func (m *meter) refund() { m.pending = llm.Bill{} }

// expecting reports whether a call in flight is on the bill.
func (m *meter) expecting() bool { return m.pending != (llm.Bill{}) }

// charge enters the report of the call in flight. An empty one leaves its estimate.
func (m *meter) charge(u usage) {
	u = u.sane()
	if m.before.counted, m.before.unpriced = m.counted, m.unpriced; u.empty() {
		return
	}
	bill := m.bill(u, true)
	m.counted, m.pending = m.counted.Plus(bill), llm.Bill{}
	m.context, m.cached, m.last = u.input+u.output, u.input, bill.CostUSD
}

// amend replaces the latest report by a fuller one.
func (m *meter) amend(u usage) {
	m.counted, m.unpriced = m.before.counted, m.before.unpriced
	m.charge(u)
}

// chargePast enters a late report, in place of the guesses. The call in flight stays.
func (m *meter) chargePast(u usage) {
	pending := m.pending
	m.charge(u)
	m.guessed, m.pending = llm.Bill{}, pending
}

// guess enters the tokens of the call in flight, for an agent that prices them
// only at its end. Without any, the estimate becomes the guess.
func (m *meter) guess(u usage) {
	if u = u.sane(); !u.empty() {
		m.pending = m.estimate(u, true).Plus(llm.Bill{InputTokens: u.input, OutputTokens: u.output})
		m.last = m.pending.CostUSD
	}
	m.guessed, m.pending = m.guessed.Plus(m.pending), llm.Bill{}
}

// settle replaces the bill by the first of the agent's totals that is whole. Each
// is given model by model. Totals that are empty, or that lack calls which are known
// of, leave the bill as it is. cutOff says that they lack the call in flight.
func (m *meter) settle(cutOff bool, totals ...[]usage) {
	known := m.counted.Plus(m.guessed)
	for _, models := range totals {
		var sum llm.Bill
		for _, u := range models {
			sum = sum.Plus(m.bill(u.sane(), false))
		}
		if sum == (llm.Bill{}) || sum.InputTokens < known.InputTokens && sum.CostUSD < known.CostUSD {
			continue
		}
		if m.counted, m.guessed, m.settled = sum, (llm.Bill{}), true; !cutOff {
			m.refund()
		}
		return
	}
}

// delivered notes a success, which took a call even if none is on the bill.
func (m *meter) delivered() {
	if m.total() == (llm.Bill{}) {
		m.expect()
	}
}

func (m *meter) total() llm.Bill { return m.counted.Plus(m.guessed).Plus(m.pending) }

func (m *meter) bill(u usage, single bool) llm.Bill {
	bill := llm.Bill{InputTokens: u.input, OutputTokens: u.output, CostUSD: max(u.dollars, 0)}
	if u.dollars > 0 || u.input+u.output == 0 {
		return bill
	}
	model := cmp.Or(u.model, m.model)
	price := m.price(model)
	if (price == nil || price.Date != "") && m.agent.ownPrice() {
		price = m.price(m.agent.Model) // it stands for whatever the agent makes of that name
	}
	if price == nil {
		if bill.UnpricedInput, bill.UnpricedOutput = u.input, u.output; m.capped {
			m.unpriced = m.agent.unpriced(model)
		}
		return bill
	}
	rate := *price
	if !single && m.context <= rate.Above {
		rate.Above = 0 // the sum of short requests is not a long one
	}
	bill.CostUSD = u.at(rate)
	return bill
}

// enter reports how the bill has changed.
func (m *meter) enter() {
	total, was := m.total(), m.entered
	if total == was && m.pending.CostUSD == m.inFlight {
		return
	}
	m.entered, m.inFlight = total, m.pending.CostUSD
	m.flight.Enter(total.Plus(llm.Bill{
		InputTokens: -was.InputTokens, OutputTokens: -was.OutputTokens, CostUSD: -was.CostUSD, EstimatedUSD: -was.EstimatedUSD,
		UnpricedInput: -was.UnpricedInput, UnpricedOutput: -was.UnpricedOutput,
	}), m.inFlight)
}

// allowance is the dollars that the whole run may take, or +Inf. Others' calls in
// flight do not lessen it, since their estimates are meant to be too high.
func (m *meter) allowance() float64 { return m.flight.Left() + m.entered.CostUSD - m.inFlight }

// affordable says why another call may not start.
func (m *meter) affordable() error {
	if !m.capped || m.unpriced != nil {
		return m.unpriced
	}
	left := m.allowance() - m.counted.CostUSD - m.pending.CostUSD
	if !m.selfCapped || m.price(m.model) != nil {
		left -= m.guessed.CostUSD
	}
	if left <= 0 {
		return llm.ErrSpent
	}
	return nil
}
