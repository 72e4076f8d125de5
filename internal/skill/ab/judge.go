package ab

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
)

//go:embed prompts
var prompts embed.FS

// Winner is the better side of a pair or of an input.
type Winner string

// In a pair of the noise floor, B is the second sample of A.
const (
	A   Winner = "A"
	B   Winner = "B"
	Tie Winner = "TIE"
)

// orders is how often a pair is judged: with A first, and with B first.
const orders = 2

// What a judge may choose.
const (
	first   = "first"
	second  = "second"
	neither = "tie"
)

// Opinion is a judge's reply on two answers in one order.
type Opinion struct {
	// Better is first, second or tie.
	Better string `json:"better"`
	Reason string `json:"reason"`
	// FirstAdvantage and SecondAdvantage are what each does better, if the judge said.
	FirstAdvantage  string `json:"first_advantage,omitempty"`
	SecondAdvantage string `json:"second_advantage,omitempty"`
}

// Pair is an answer of each side, judged in both orders.
type Pair struct {
	AFirst Opinion `json:"a_first"`
	BFirst Opinion `json:"b_first"`
}

// winner is the side that was chosen in both orders.
func (p Pair) winner() Winner {
	switch {
	case p.AFirst.Better == first && p.BFirst.Better == second:
		return A
	case p.AFirst.Better == second && p.BFirst.Better == first:
		return B
	}
	return Tie
}

// byPlace reports whether the judge's choice followed the position.
func (p Pair) byPlace() bool { return p.AFirst.Better == p.BFirst.Better && p.AFirst.Better != neither }

// judge sets B, and the second sample of A, against A.
func judge(ctx context.Context, panel *ask.Panel, rounds []round) error {
	const perRound = int(arms-1) * orders
	return panel.Each(ctx, "Judgements", len(rounds)*perRound, func(ctx context.Context, i int) (err error) {
		r, rival, order := &rounds[i/perRound], armB+arm(i%perRound/orders), i%orders
		one, other, opinion := r.samples[armA], r.samples[rival], &r.pairs[rival].AFirst
		if order == 1 {
			one, other, opinion = other, one, &r.pairs[rival].BFirst
		}
		// Equal answers make equal questions, and each needs a sample of its own.
		q := question(r.input.Task, one, other, r.repeat(rival)*orders+order)
		if *opinion, err = ask.JSON(ctx, panel, panel.Judge, q, readOpinion); err != nil {
			return eval.In(r.input.Case, fmt.Errorf("judging run %d: %w", r.run+1, err))
		}
		return nil
	})
}

// question holds nothing of either version, nor of which wrote what.
func question(t cases.Task, one, other sample, repeat int) ask.Question {
	data := map[string]any{"Exhibit": eval.Exhibit(t), "Task": t, "First": one, "Second": other}
	form := ask.Object(ask.Sentence("first_advantage"), ask.Sentence("second_advantage"), ask.Sentence("reason"), ask.OneOf("better", first, second, neither))
	return ask.Question{System: eval.JudgeRules(), User: ask.Prompt(prompts, "compare", data), Form: form, Repeat: repeat}
}

func readOpinion(reply gjson.Result) (Opinion, error) {
	better, ok := ask.Choice(reply.Get("better"), first, second, neither)
	if !ok {
		return Opinion{}, errors.New(`"better" is not "first", "second" or "tie"`)
	}
	text := func(key string) string { return cases.Text(reply.Get(key)) }
	return Opinion{better, text("reason"), text("first_advantage"), text("second_advantage")}, nil
}
