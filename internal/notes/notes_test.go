package notes_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"autoresearch/internal/notes"
)

func TestParse(t *testing.T) {
	type n = notes.Notes
	lesson := func(iter int) n { return n{Lessons: []notes.Lesson{{Iter: iter, Text: "too slow"}}} }
	for text, want := range map[string]n{
		"Hypothesis: fewer *args":                                    {Hypothesis: "fewer *args"},
		"- **hypothesis:** *p is hot\r\n":                            {Hypothesis: "*p is hot"},
		"**Hypothesis**: _x is hot":                                  {Hypothesis: "_x is hot"},
		"`Hypothesis: it is hot`":                                    {Hypothesis: "it is hot"},
		`"Hypothesis: it is hot"`:                                    {Hypothesis: "it is hot"},
		`"Hypothesis: it is hot" (always)`:                           {},
		"Lesson 12: too slow":                                        lesson(12),
		"Lesson (iter 12): too slow":                                 lesson(12),
		"lesson from iteration 12: too slow":                         lesson(12),
		"Hypothesis: 缓存太小":                                           {Hypothesis: "缓存太小"},
		"Lessons 11-12: too slow":                                    lesson(12),
		"Lesson learned: too slow":                                   lesson(0),
		"Key insight: a\n• Next idea: b":                             {Insights: []string{"a"}, Ideas: []string{"b"}},
		"**Hypothesis:**\n\nit is hot\nand so on":                    {Hypothesis: "it is hot"},
		"## Hypothesis\nit is hot\n## Ideas\n- a\n- b\n\nDone.\n- c": {Hypothesis: "it is hot", Ideas: []string{"a", "b"}},
		"    # tune: 16, 32":                                         {},
		"Tune: A, B":                                                 {Tune: []notes.Range{{Name: "A"}, {Name: "B"}}},
		"Tune: a.py: A 0.1..0.9, log, B=1, 2; ACT relu, gelu":        {Tune: []notes.Range{{Name: "a.py:A", Values: "0.1..0.9, log"}, {Name: "B", Values: "1, 2"}, {Name: "ACT", Values: "relu, gelu"}}},
		"Lesson: too slow":                                           lesson(0),
		"Idea: a\nIdea: b\nIdea: a":                                  {Ideas: []string{"a", "b"}},
		"1. Insight: a":                                              {Insights: []string{"a"}},
		"Uses: i2\nDrop: I3, K1 (stale)":                             {Uses: []string{"I2"}, Drops: []string{"I3", "K1"}},
		"Use: a pool\nMy idea: x\nIdea:":                             {},
		"Idea: none\nTune: n/a\nInsight: None.":                      {},
		"Tune: `LR` 1e-3..0.1 log; a.py:N = 2, 4; K in 1..2; FUSED;": {Tune: []notes.Range{
			{Name: "LR", Values: "1e-3..0.1 log"}, {Name: "a.py:N", Values: "2, 4"}, {Name: "K", Values: "1..2"}, {Name: "FUSED"},
		}},
	} {
		if got := notes.Parse(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

func TestLaterNotesAddToEarlierOnes(t *testing.T) {
	got := notes.Join(notes.Parse("Hypothesis: a\nIdea: x\nTune: A"), notes.Parse("Idea: y\nTune: B"))
	if want := notes.Parse("Hypothesis: a\nIdea: x\nIdea: y\nTune: B"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTidyBoundsNotesFromAnySource(t *testing.T) {
	var many notes.Notes
	for i := range 100 {
		many.Ideas = append(many.Ideas, " ", fmt.Sprint(" ", i))
	}
	if got := notes.Tidy(many, strings.TrimSpace).Ideas; strings.Join(got, "") != "01234567" {
		t.Errorf("the ideas are %q", got)
	}
}

func TestDeclines(t *testing.T) {
	for text, want := range map[string]bool{
		"No good idea: all is tried": true, "**No good ideas left**": true, "I have no new idea": true, "no idea.": true,
		"No idea why, but this is faster": false, "Drop the cache, which was no good idea": false, "": false,
	} {
		if notes.Declines(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Lesson 12: a\nTune: A 1..2; B\nUses: I2")
	f.Fuzz(func(t *testing.T, text string) {
		n := notes.Parse(text)
		if len(n.Ideas) > 8 || len(n.Lessons) > 8 || len(n.Tune) > 16 || strings.Contains(n.Hypothesis, "\n") {
			t.Errorf("%q gives %+v", text, n)
		}
	})
}
