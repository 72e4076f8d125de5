package eval

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
)

const noSkill = "none"

// Decision is what a model made of one trigger case.
type Decision struct {
	cases.Trigger
	Triggered bool `json:"triggered"`
	// Chosen is the skill that it would load, when it had a choice.
	Chosen    string `json:"chosen,omitempty"`
	Reasoning string `json:"reasoning"`
}

// right reports whether the decision is the expected one.
func (d Decision) right() bool { return d.Triggered == d.Should }

// listing is what an agent knows of a skill that it has not loaded.
type listing struct{ Name, Description string }

// catalogue lists a skill, its neighbours and the distractors. A distractor that
// shares a word of its name with one of them might be a fair choice, and stays out.
func catalogue(s skill.Skill) []listing {
	var all []listing
	var words []string
	for _, each := range append([]skill.Skill{s}, s.Neighbours()...) {
		all, words = append(all, listing{each.Title(), each.Summary()}), append(words, strings.Split(each.Title(), "-")...)
	}
	for line := range strings.Lines(distractors) {
		name, description, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if !slices.ContainsFunc(strings.Split(name, "-"), func(word string) bool { return slices.Contains(words, word) }) {
			all = append(all, listing{name, description})
		}
	}
	return all
}

func (e *evaluation) triggerQuestion(t cases.Trigger, repeat int) ask.Question {
	if e.Predict {
		data := map[string]string{"Name": e.catalogue[0].Name, "Description": e.catalogue[0].Description, "Query": t.Query}
		form := ask.Object(ask.OneOf("prediction", "trigger", "no_trigger"), ask.Sentence("reasoning"))
		return ask.Question{User: ask.Prompt(prompts, "predict", data), Form: form, Repeat: repeat}
	}
	// The order differs from case to case, since models favour some places, and is
	// the same for every version of the skill, so that cases pair.
	place := func(l listing) []byte { return new(sha256.Sum256([]byte(l.Name + t.Query)))[:] }
	shuffled := slices.SortedFunc(slices.Values(e.catalogue), func(a, b listing) int { return bytes.Compare(place(a), place(b)) })
	return ask.Question{
		User: ask.Prompt(prompts, "choose", map[string]any{"Skills": shuffled, "Query": t.Query}),
		Form: ask.Object(ask.Sentence("reasoning"), ask.OneOf("skill", e.choices()...)), Repeat: repeat,
	}
}

func (e *evaluation) choices() []string {
	names := []string{noSkill}
	for _, l := range e.catalogue {
		names = append(names, l.Name)
	}
	return names
}

func (e *evaluation) decide(ctx context.Context, t cases.Trigger, repeat int) (Decision, error) {
	return ask.JSON(ctx, e.panel, e.panel.Router, e.triggerQuestion(t, repeat), func(reply gjson.Result) (Decision, error) {
		d := Decision{Trigger: t, Reasoning: reply.Get("reasoning").String()}
		if e.Predict {
			prediction, ok := ask.Choice(reply.Get("prediction"), "trigger", "no_trigger")
			if d.Triggered = prediction == "trigger"; !ok {
				return d, errors.New(`"prediction" is neither "trigger" nor "no_trigger"`)
			}
			return d, nil
		}
		chosen, ok := ask.Choice(reply.Get("skill"), e.choices()...)
		if reply.Get("skill").Raw == "null" {
			chosen, ok = noSkill, true
		}
		if d.Chosen, d.Triggered = chosen, chosen == e.catalogue[0].Name; !ok {
			return d, errors.New(`"skill" is neither a name from the list nor "none"`)
		}
		return d, nil
	})
}
