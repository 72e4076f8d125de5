package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
)

// JSON asks until the reply holds an object that read accepts. read's error goes
// back to the model, so it should say what is wrong with the object.
func JSON[T any](ctx context.Context, p *Panel, m Model, q Question, read func(gjson.Result) (T, error)) (result T, err error) {
	_, err = p.insist(ctx, m, q, true, func(a Answer) error {
		reply, found := conclusion(a.Text)
		if !found {
			return errors.New("it holds no JSON object")
		}
		value, err := read(q.Form.tidy(reply))
		if err == nil {
			result = value
		}
		return err
	})
	return result, err
}

// conclusion finds the last outermost object, or list of objects, among prose and
// fences. An earlier one may be a draft, or quoted from the answer under judgement.
// Any other list counts only as the whole reply, since prose has brackets.
func conclusion(text string) (last gjson.Result, found bool) {
	const mostTried = 1000
	if whole, _, _ := skill.Unwrap(text); gjson.Valid(whole) && gjson.Parse(whole).IsArray() {
		return gjson.Parse(whole), true
	}
	for range mostTried {
		at := strings.IndexAny(text, "{[")
		if at < 0 {
			return last, last.Exists()
		}
		var raw json.RawMessage
		_ = json.NewDecoder(strings.NewReader(text[at:])).Decode(&raw) // raw stays empty
		if value := gjson.ParseBytes(raw); value.IsObject() && len(value.Map()) > 0 || value.IsArray() && value.Get("0").IsObject() {
			last = value
		}
		text = text[at+max(1, len(raw)):]
	}
	return gjson.Result{}, false // the conclusion may lie further on
}

// Choice reads one of a few words, whatever its case, spaces and hyphens.
func Choice(value gjson.Result, words ...string) (string, bool) {
	at := slices.IndexFunc(words, func(word string) bool { return cases.Normal(word) == cases.Normal(value.String()) })
	if at < 0 {
		return "", false
	}
	return words[at], true
}

// Truth reads true or false, or yes or no.
func Truth(value gjson.Result) (truth, ok bool) {
	_, truth = Choice(value, "true", "yes")
	_, lie := Choice(value, "false", "no")
	return truth, truth || lie
}

// Number reads a number from low to high, also in quotes, and as in "4/5" if high
// is 5.
func Number(value gjson.Result, low, high float64) (float64, bool) {
	if text := strings.TrimSuffix(value.Str, fmt.Sprint("/", high)); value.Type == gjson.String && gjson.Valid(text) {
		value = gjson.Parse(text)
	}
	return value.Num, value.Type == gjson.Number && value.Num >= low && value.Num <= high
}
