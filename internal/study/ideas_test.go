package study

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"autoresearch/internal/notes"
)

func TestParseIdeas(t *testing.T) {
	for text, want := range map[string][]string{
		"# Ideas\n\n## High\n- [ ] a\n* b\n1. c\n---\n":                  {"a", "b", "c"},
		"- [x] a\n- [X] b\n- ~~c~~\n- [ ]\n-\n- [d](e)":                  {"[d](e)"},
		"- a\n  - why\n\n  more\n- b\nwrapped":                           {"a\n  - why\n  more", "b\nwrapped"},
		"  - a\n  - b\n - c\n":                                           {"a", "b", "c"},
		"Try a.\nOr so.\n\nTry b:\n- c":                                  {"Try a.\nOr so.", "Try b:", "c"},
		"- a\n```\n# b\n\n- c\n```\n- d":                                 {"a\n```\n# b\n\n- c\n```", "d"},
		"<!-- - a -->\n" + beginMarker + "\n- b\n" + endMarker + "\n- c": {"c"},
	} {
		equal(t, text, parseIdeas(text), want)
	}
}

func FuzzParseIdeas(f *testing.F) {
	f.Add("# I\n- [ ] a\n  b\n```\nc")
	f.Fuzz(func(t *testing.T, text string) {
		for _, idea := range parseIdeas(text) {
			if strings.TrimSpace(idea) == "" || utf8.RuneCountInString(idea) > len(text) {
				t.Errorf("%q gives the idea %q", text, idea)
			}
		}
	})
}

func noted(rows ...Row) *State {
	rows = append([]Row{{Status: Keep, Reason: ReasonBaseline}}, rows...)
	for i := range rows {
		rows[i].Iter = i + 1
	}
	return Start{Rows: rows}.State()
}

func TestMemoryIsPruned(t *testing.T) {
	var rows []Row
	for i := range 100 {
		rows = append(rows, Row{Status: Discard, Lineage: Lineage{Notes: notes.Parse(fmt.Sprintf("Idea: idea %d\nInsight: fact %[1]d\nInsight: The constant fact%s", i, strings.Repeat("!", i)))}})
	}
	state := noted(rows...)
	backlog, insights := state.Backlog([]string{"mine", "Idea 99"}), state.Memory.Insights
	equal(t, "backlog", []any{len(backlog), backlog[:3]}, []any{21, []string{"mine", "Idea 99", "idea 98"}})
	equal(t, "insights", []any{len(insights), strings.Count(fmt.Sprint(insights), "constant"), insights[0]}, []any{20, 1, "fact 81"})
}

func TestAnIdeaStaysOpenUntilItHasBeenPutToTheTest(t *testing.T) {
	long := strings.Repeat("very ", 100) + "long"
	uses := func(reason, idea string) Row {
		row := Row{Status: Discard, Reason: reason, Lineage: Lineage{Notes: notes.Notes{Uses: []string{idea}}}}
		if reason == "worse" {
			row.Primary = map[string]float64{"ms": 1}
		}
		return row
	}
	owners := []string{"a", "b", "c", "d", "x < 1", "x > 1", long + " one", long + " two"}
	state := noted(uses("worse", "a"), uses(ReasonNoChange, "b"), uses("out_of_scope", "c"), uses("worse", "x < 1"), uses("worse", long+" one"))
	equal(t, "backlog", state.Backlog(owners), []string{"b", "c", "d", "x > 1", long + " two"})
}

func TestTheIdeasFileIsMadeOnlyWhenThereIsAnIdea(t *testing.T) {
	dir := t.TempDir()
	check(t, updateIdeas(dir, noted()))
	equal(t, "made", isFile(filepath.Join(dir, IdeasFile)), false)
	check(t, updateIdeas(dir, noted(Row{Status: Discard, Lineage: Lineage{Notes: notes.Parse("Idea: " + endMarker)}})))
	owners, err := ReadIdeas(dir)
	check(t, err)
	equal(t, "the owner's ideas", len(owners), 0)
	equal(t, "markers", strings.Count(read(t, filepath.Join(dir, IdeasFile)), endMarker), 1)
}

func TestAChangeTooCloseToCallIsNoDeadEnd(t *testing.T) {
	text, err := progress(noted(
		Row{Status: Discard, Reason: "within_noise", Description: "a"}, Row{Status: Discard, Reason: "worse", Description: "b"},
		Row{Status: Discard, Reason: ReasonNoIdea, Lineage: Lineage{Notes: notes.Parse("Lesson 2: small")}},
	), "")
	check(t, err)
	if want := "### Too Close to Call\n\n- [iter 2] a (within_noise) — small\n\n### Dead Ends\n\n- [iter 3] b (worse)\n\n"; !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%s", want, text)
	}
}
