package loop

import (
	"cmp"
	"math"
	"time"

	"autoresearch/internal/llm"
	"autoresearch/internal/study"
)

// spender returns what records the cost of a draft's model calls, from its job.
func (s *session) spender(draft int) func(Usage) {
	return func(usage Usage) {
		s.call(func() error {
			s.unpaid = append(s.unpaid, study.Spend{Draft: draft, Usage: usage})
			err := s.recordSpending()
			if err != nil { // no call may start that the journal would miss
				s.drafting.stop()
				s.running.stop()
			}
			return err
		})
	}
}

// recordSpending journals the costs that it has not taken yet, as on a full disk.
func (s *session) recordSpending() error {
	for ; len(s.unpaid) > 0; s.unpaid = s.unpaid[1:] {
		if err := s.record(study.Event{Spend: &s.unpaid[0]}); err != nil {
			return err
		}
	}
	return nil
}

// allowance returns what tells a job the dollars that are left above a reserve.
func (s *session) allowance(reserve float64) func() float64 {
	return func() (left float64) {
		s.call(func() error { left = s.dollarsLeft() - reserve; return nil })
		return left
	}
}

func (s *session) dollarsLeft() float64 {
	if s.config.MaxCost == 0 {
		return math.Inf(1)
	}
	return s.config.MaxCost - s.journal.Usage.CostUSD
}

// auditReserve is the dollars that experiments leave for a paid audit.
func (s *session) auditReserve() float64 {
	const largestShare = 0.4
	if !s.evidence.Paid || s.journal.Unmeasured != "" {
		return 0
	}
	return min(float64(s.auditRuns())*s.evidence.runCost, largestShare*s.config.MaxCost)
}

func (s *session) whySpent() string {
	why := "the budget of " + study.FormatDollars(s.config.MaxCost) + " is spent"
	if s.auditReserve() > 0 {
		why += ", but for what the audit needs"
	}
	if guessed := s.journal.Usage.EstimatedUSD; guessed > s.config.MaxCost/2 {
		why += "; " + study.FormatDollars(guessed) + " of that is estimates for calls that reported no cost"
	}
	return why
}

// runOutOfMoney ends a study whose evaluator could not finish a run.
func (s *session) runOutOfMoney() error {
	switch {
	case s.journal.Unmeasured != "" || s.purpose == forValidation:
		return invalid("the budget of %s was spent before the baseline was measured; raise it with --budget", study.FormatDollars(s.config.MaxCost))
	case s.lab != nil:
		s.lab.pending, s.lab.spent = nil, true
	case s.audit != nil:
		s.audit.abandon("the budget of " + study.FormatDollars(s.config.MaxCost) + " is spent; raise budget_max_cost_usd")
	default:
		s.penniless = true
		s.end(study.Finished, s.whySpent())
	}
	return nil
}

// priceInDoubt reports whether a study under a cap must try its proposer, which
// refuses if its calls have no price.
func (s *session) priceInDoubt() bool {
	_, can := s.proposer.(Greeter)
	return can && !s.validation.greeted && s.config.MaxCost > 0 && s.journal.Usage.CostUSD == 0 && !s.budgetIsTaken()
}

// leaveDebt keeps what a set-up has spent under a cap from being undone with it.
func (s *session) leaveDebt() error {
	if s.config.MaxCost == 0 || s.journal.Usage.CostUSD == 0 {
		return nil
	}
	s.notice("The set-up has spent %s, which counts against the budget when you try again.", study.FormatDollars(s.journal.Usage.CostUSD))
	return study.DebtOf(s.repo.CommonDir, s.journal.Tag).Save(s.journal.Usage)
}

// takeDebt enters it in the next set-up, as the cost of no row.
func (s *session) takeDebt() error {
	if s.undo == nil {
		return nil
	}
	return study.DebtOf(s.repo.CommonDir, s.journal.Tag).Settle(func(usage Usage) error {
		return s.record(study.Event{Spend: &study.Spend{Draft: -1, Usage: usage}})
	})
}

// priceEarlierCalls counts against a cap the tokens that had no price when they
// were used.
func (s *session) priceEarlierCalls() error {
	input, output := s.journal.Usage.UnpricedInput, s.journal.Usage.UnpricedOutput
	if s.config.MaxCost == 0 || input+output == 0 {
		return nil
	}
	// They may have been any model's, so the dearest counts.
	model, bill := "", Usage{UnpricedInput: -input, UnpricedOutput: -output}
	for _, drafter := range study.Drafters(s.config) {
		name := cmp.Or(drafter.Model, s.config.SubjectModel)
		price, known := llm.PriceOf(s.config.Prices, name, time.Now())
		if price.Above = 0; known && price.Cost(input, output) >= bill.CostUSD { // they were many requests
			model, bill.CostUSD = name, price.Cost(input, output)
		}
	}
	if model == "" {
		s.notice("Warning: %d earlier tokens have no known price, so the budget in dollars counts only the other calls.", input+output)
		return nil
	}
	s.notice("%d earlier tokens had no price. At that of %s they count as %s.", input+output, model, study.FormatDollars(bill.CostUSD))
	return s.record(study.Event{Spend: &study.Spend{Usage: bill}})
}
