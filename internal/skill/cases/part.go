package cases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"autoresearch/internal/skill"
)

// Part is what a study uses a case for.
type Part string

const (
	// Practice cases are the ones whose failures the proposer is shown.
	Practice Part = "practice"
	// Verdict cases decide what is kept.
	Verdict Part = "verdict"
	// Sealed cases run only in the audit.
	Sealed Part = "sealed"
)

func allParts() []Part { return []Part{Practice, Verdict, Sealed} }

// parsePart reads a part's name. The empty text is no part.
func parsePart(name string) (Part, error) {
	if part := Part(Normal(name)); part == "" || slices.Contains(allParts(), part) {
		return part, nil
	}
	return "", fmt.Errorf("%q is not a part; write practice, verdict or sealed", name)
}

// deal gives a part to each case that names none. Cases of one file and one kind
// go round in threes, so every part gets its share of each, and cases that are
// appended move no earlier one. The order turns, so that cases written in threes
// are mixed too. A request that stands twice, even as a trigger and as a task, stays
// in one part, or practice would show what is sealed.
func (s *Set) deal() {
	type card struct {
		*Case
		pile, request string
	}
	var cards []card
	dealt, placed := map[string]int{}, map[string]Part{}
	take := func(c *Case, kind any, request string, files []skill.File) {
		source, _, _ := strings.Cut(c.ID, ":")
		request = fmt.Sprint(strings.Fields(strings.ToLower(request)), files)
		if cards = append(cards, card{c, fmt.Sprint(source, "/", kind), request}); c.Part != "" {
			placed[request] = c.Part
		}
	}
	for i := range s.Triggers {
		t := &s.Triggers[i]
		take(&t.Case, []bool{t.Should && !t.Edge, t.Edge}, t.Query, nil)
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		take(&t.Case, "task", t.Prompt, t.Files)
	}
	order := []Part{Verdict, Sealed, Practice, Sealed, Practice, Verdict, Verdict, Practice, Sealed}
	for _, c := range cards {
		if c.Part == "" { // it takes its turn even if it has a twin, so that no other moves
			c.Part = cmp.Or(placed[c.request], order[dealt[c.pile]%len(order)])
			dealt[c.pile]++
		}
		placed[c.request] = c.Part
	}
}

// Only returns the cases of these parts.
func (s Set) Only(parts ...Part) Set {
	s.Triggers = slices.DeleteFunc(slices.Clone(s.Triggers), func(t Trigger) bool { return !slices.Contains(parts, t.Part) })
	s.Tasks = slices.DeleteFunc(slices.Clone(s.Tasks), func(t Task) bool { return !slices.Contains(parts, t.Part) })
	return s
}
