package ask

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSloppyRepliesAreReadWhereTheirMeaningIsPlain(t *testing.T) {
	rating := Object(Sentence("why"), OneOf("first_score", 1, 2))
	results := Object(List("results", 2, Object(OneOf("passed", true, false))))
	for _, c := range []struct {
		form              Form
		reply, path, want string
	}{
		{rating, `{"Why": "x", "firstScore": 2}`, "first_score", "2"},
		{rating, `{"FIRST SCORE": 2}`, "first_score", "2"},
		{rating, `[{"first_score": 2}]`, "first_score", "2"},
		{rating, `{"why": "x", "scores": {"First-Score": 2}}`, "first_score", "2"},
		{rating, `{"first_score": 1, "draft": {"first_score": 2}}`, "first_score", "1"},
		{rating, "See [1] {here}:\n```json\n{\"first_score\": 2}\n```\nIt lacks {} and [\"a\"].", "first_score", "2"},
		{results, `Here: [{"Passed": true}, {"passed": false}]`, "results.#.passed", "[true,false]"},
		{results, `[{"passed": true}]`, "results.#.passed", "[true]"},
		{results, `[{"Results": [{"PASSED": true}]}]`, "results.#.passed", "[true]"},
		{results, "```json\n[\"a\", \"b\"]\n```", "results", `["a","b"]`},
		// These say two things, or end on something else.
		{rating, `{"a": {"first_score": 1}, "b": {"first_score": 2}}`, "first_score", ""},
		{rating, `[{"first_score": 1}, {"first_score": 2}]`, "first_score", ""},
		{rating, `It claims {"first_score": 2}. {"verdict": "poor"}`, "first_score", ""},
	} {
		reply, found := conclusion(c.reply)
		if got := c.form.tidy(reply).Get(c.path).Raw; !found || got != c.want {
			t.Errorf("%s gave %q, want %q", c.reply, got, c.want)
		}
	}
}

func TestWordsAndFractionsAreRead(t *testing.T) {
	reply, _ := conclusion(`{"a": "4/5", "b": "4/10", "c": "Yes", "d": "maybe"}`)
	if n, ok := Number(reply.Get("a"), 1, 5); n != 4 || !ok {
		t.Errorf("4/5 is %v, %v", n, ok)
	}
	if _, ok := Number(reply.Get("b"), 1, 5); ok {
		t.Error("4/10 was read on a scale to 5")
	}
	if truth, ok := Truth(reply.Get("c")); !truth || !ok {
		t.Error("Yes is not true")
	}
	if _, ok := Truth(reply.Get("d")); ok {
		t.Error("maybe was read")
	}
}

func TestAnEarlyObjectIsNoConclusionOfAReplyThatWasNotReadToItsEnd(t *testing.T) {
	if reply, found := conclusion(`It claims {"n": 5}` + strings.Repeat(" [x]", 1000) + ` I say {"n": 1}`); found {
		t.Errorf("it took %s", reply.Raw)
	}
}

// FuzzAReplyIsTidiedIntoJSON drives the search for a reply's conclusion, the fitting
// of that to a form, and the readers of its values.
func FuzzAReplyIsTidiedIntoJSON(f *testing.F) {
	f.Add("See [1] {here}:\n```json\n{\"Why\": \"x\", \"scores\": {\"First-Score\": \"4/5\"}}\n```")
	f.Add(`[{"Results": [{"PASSED": "yes"}, 1]}]`)
	forms := []Form{Object(Sentence("why"), OneOf("first_score", 1, 5)), Object(List("results", 2, Object(OneOf("passed", true, false))))}
	f.Fuzz(func(t *testing.T, text string) {
		reply, found := conclusion(text)
		if !found {
			return
		}
		for _, form := range forms {
			tidied := form.tidy(reply)
			if !json.Valid([]byte(tidied.Raw)) {
				t.Errorf("%q became %q", reply.Raw, tidied.Raw)
			}
			if n, ok := Number(tidied.Get("first_score"), 1, 5); ok && !(n >= 1 && n <= 5) {
				t.Errorf("the score is %g", n)
			}
			if truth, ok := Truth(tidied.Get("results.0.passed")); truth && !ok {
				t.Error("it is true, and unreadable")
			}
		}
	})
}
