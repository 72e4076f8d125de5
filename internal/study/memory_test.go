package study

import (
	"fmt"
	"strings"
	"testing"

	"autoresearch/internal/notes"
)

func withNotes(draft int, n notes.Notes) Candidate {
	return Candidate{Draft: draft, Lineage: Lineage{Notes: n}}
}

// rowFor is the verdict of a candidate.
func rowFor(iter int, status Status, c Candidate) *Row {
	row := measuredRow(iter, status, 20)
	row.Draft, row.Lineage = c.Draft, c.Lineage
	return &row
}

func TestNotesCountOnceAndInTheOrderOfTheirDrafts(t *testing.T) {
	first := withNotes(1, notes.Notes{Insights: []string{"old", "stale"}})
	second := withNotes(2, notes.Notes{Insights: []string{"new"}, Drops: []string{"old"}})
	third := withNotes(3, notes.Notes{Drops: []string{"stale"}})
	rewritten := second
	rewritten.Rewrites, rewritten.Notes = 1, notes.Join(second.Notes, notes.Notes{Ideas: []string{"more"}})
	for name, events := range map[string][]Event{
		"a rewrite":      {{Verdict: rowFor(2, Discard, first)}, {Candidate: &rewritten}, {Verdict: rowFor(3, Discard, rewritten)}, {Verdict: rowFor(4, Discard, third)}},
		"a late verdict": {{Candidate: &rewritten}, {Verdict: rowFor(2, Discard, third)}, {Verdict: rowFor(3, Discard, rewritten)}, {Verdict: rowFor(4, Discard, first)}},
		"an outage": {
			{Verdict: rowFor(2, Crash, first)}, {Verdict: rowFor(3, Crash, second)}, {Excuse: &Excuse{Iters: []int{2, 3}, Candidates: []Candidate{first, second}}},
			{Verdict: rowFor(4, Discard, first)}, {Candidate: &rewritten}, {Verdict: rowFor(5, Discard, rewritten)}, {Verdict: rowFor(6, Discard, third)},
		},
	} {
		state := stateOf(measuredRow(1, Keep, 10))
		for _, event := range append([]Event{{Candidate: &first}, {Candidate: &second}, {Candidate: &third}}, events...) {
			state.apply(event)
		}
		for where, m := range map[string]Memory{"the journal": state.Memory, "a clone": Start{Rows: state.Rows}.State().Memory} {
			equal(t, "after "+name+", the memory of "+where, fmt.Sprint(m.Insights, m.Ideas, m.dropped), "[new] [more] []")
		}
	}
}

func TestIdeasPastedWithNoBreakSpaces(t *testing.T) {
	equal(t, "ideas", parseIdeas(strings.ReplaceAll("# Ideas\n\n- [ ] Unroll it\n- [x] Done\n1. Pool them\n", " ", "\u00a0")), []string{"Unroll it", "Pool them"})
}

func BenchmarkReplayOfNotes(b *testing.B) {
	rows, words := []Row{measuredRow(1, Keep, 10)}, strings.Repeat("some words, here ", 9)
	for i := 1; i < 5000; i++ {
		rows = append(rows, *rowFor(i+1, Discard, withNotes(i, notes.Notes{
			Ideas: []string{fmt.Sprint(words, i)}, Insights: []string{fmt.Sprint(i, words)}, Uses: []string{fmt.Sprint(words, i-30)},
		})))
	}
	for b.Loop() {
		Start{Rows: rows}.State()
	}
}
