package loop

import (
	"fmt"
	"slices"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/study"
)

// announce is the start screen.
func (s *session) announce() {
	if s.purpose == forExperiments && (s.undo == nil || s.Confirm == nil) {
		verb := "Resuming"
		if len(s.journal.Rows) <= 1 && len(s.journal.Open) == 0 { // at most a baseline
			verb = "Starting"
		}
		s.notice("%s the study on %s: %s", verb, s.journal.Branch(), s.config.Objective)
	}
	// A daemon that has only paused has said the rest.
	if s.began.IsZero() && (s.purpose != forSetUp || s.undo != nil) {
		s.announceTerms(nil)
	}
}

// announceTerms says those of the terms that are not known already.
func (s *session) announceTerms(known []string) {
	for _, line := range s.terms() {
		if !slices.Contains(known, line) {
			s.notice("%s", line)
		}
	}
}

// terms say who pays, what is confined and when the study ends.
func (s *session) terms() (lines []string) {
	for _, party := range []any{s.proposer, s.executor} {
		if payer, is := party.(Payer); is && payer.Payment() != "" {
			lines = append(lines, payer.Payment())
		}
	}
	if s.config.MaxCost > 0 {
		lines = append(lines, fmt.Sprintf("It may spend %s, and has spent %s.", study.FormatDollars(s.config.MaxCost), study.FormatDollars(s.journal.Usage.CostUSD)))
		if s.config.ProposerCommand != "" && (s.config.Proposer == "" || s.config.Proposer == "command") {
			lines = append(lines, "Warning: what proposer_command spends cannot be seen, and is not counted.")
		}
		if slices.ContainsFunc(s.config.PassEnv, capture.IsModelKey) && !s.evidence.Paid {
			lines = append(lines, "Warning: what the harness spends with the keys of pass_env cannot be seen, and is not counted.")
		}
	}
	lines = append(lines, s.confinement()...)
	if moment := s.journal.Until.Moment; moment.After(time.Now()) && !s.purpose.looksBack() {
		lines = append(lines, fmt.Sprintf("It will be over by %s, in %s.", study.FormatMoment(moment, time.Now()), study.FormatSeconds(time.Until(moment).Seconds())))
	}
	return lines
}
