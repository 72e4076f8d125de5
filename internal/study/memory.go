package study

import (
	"cmp"
	"slices"
	"strings"

	"autoresearch/internal/notes"
	"autoresearch/internal/textfile"
)

// remembered is how many of the proposer's ideas, and of its insights, stay.
const remembered = 20

// Memory is the proposer's notes, folded. The rows hold the notes, so a clone
// comes to the same memory.
type Memory struct {
	// Insights and Ideas are oldest first.
	Insights, Ideas []string
	// Lessons are by iteration.
	Lessons map[int]string
	// closed has the gist of each idea that was tried or dropped.
	closed map[string]bool
	// dropped are the latest ideas that were given up untried.
	dropped []string
	// gists has those of the insights and ideas, which a replay would otherwise spend its time on.
	gists map[string]string
}

// recollect is the memory of a study that has only its rows. The notes were written in
// the order of the drafts, and a draft that an outage broke has several rows.
func recollect(rows []Row) Memory {
	m := Memory{Lessons: map[int]string{}, closed: map[string]bool{}, gists: map[string]string{}}
	var last Row
	for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b Row) int { return cmp.Compare(a.Draft, b.Draft) }) {
		if row.Draft != last.Draft {
			last.Notes = notes.Notes{}
		}
		m.take(notes.Since(last.Notes, row.Notes))
		m.settle(row)
		last = row
	}
	return m
}

// take folds in what a draft wrote down, but for the ideas that it uses.
func (m *Memory) take(n notes.Notes) {
	for _, lesson := range n.Lessons {
		m.Lessons[lesson.Iter] = lesson.Text
	}
	for _, text := range n.Drops {
		if slices.Contains(m.Insights, text) {
			m.Insights = m.without(m.Insights, text)
		} else if !m.closed[m.gist(text)] {
			m.dropped = latest(append(m.dropped, text))
			m.close(text)
		}
	}
	for _, insight := range n.Insights {
		m.Insights = latest(append(m.without(m.Insights, insight), insight))
	}
	for _, idea := range n.Ideas {
		if !m.closed[m.gist(idea)] {
			m.Ideas = latest(append(m.without(m.Ideas, idea), idea))
		}
	}
}

// settle closes the ideas that a row has put to the test.
func (m *Memory) settle(row Row) {
	if row.Primary == nil && row.Status == Discard && row.Reason != ReasonDuplicate || row.Reason == ReasonEnvironment {
		return
	}
	for _, idea := range row.Uses {
		m.close(idea)
	}
}

func (m *Memory) close(idea string) {
	m.Ideas, m.closed[m.gist(idea)] = m.without(m.Ideas, idea), true
}

func latest(texts []string) []string { return texts[max(0, len(texts)-remembered):] }

// without returns a new list that lacks a text, however it is punctuated.
func (m *Memory) without(texts []string, text string) []string {
	gone := m.gist(text)
	return slices.DeleteFunc(slices.Clone(texts), func(other string) bool { return m.gist(other) == gone })
}

func (m *Memory) gist(text string) string {
	if _, known := m.gists[text]; !known {
		if len(m.gists) > 50*remembered {
			clear(m.gists)
		}
		m.gists[text] = gist(text)
	}
	return m.gists[text]
}

// LongestIdea is how many characters of an idea a row keeps, and so how many tell it
// from another.
const LongestIdea = 800

// gist is equal for texts that differ only in case, spacing and punctuation.
func gist(text string) string {
	words := strings.FieldsFunc(strings.ToLower(textfile.Line(text, LongestIdea)), func(r rune) bool { return strings.ContainsRune(" .,;:!?'\"`", r) })
	return strings.Join(words, " ")
}

// Backlog lists the ideas that nobody has taken up: the owner's in their order, then
// the proposer's, newest first.
func (s *State) Backlog(owners []string) []string {
	seen := map[string]bool{}
	for _, e := range s.Open {
		for _, idea := range e.Uses {
			seen[gist(idea)] = true
		}
	}
	proposers := slices.Clone(s.Memory.Ideas)
	slices.Reverse(proposers)
	return slices.DeleteFunc(slices.Concat(owners, proposers), func(idea string) bool {
		key := gist(idea)
		taken := seen[key] || s.Memory.closed[key]
		seen[key] = true
		return taken
	})
}

// Taught returns the latest n rows that have a lesson, of the keeps or of the others,
// oldest first. Lessons outlast a new baseline.
func (s *State) Taught(n int, kept bool) []Row {
	return LastRows(s.Rows, n, func(row *Row) bool { return s.Memory.Lessons[row.Iter] != "" && (row.Status == Keep) == kept })
}

// LastRows returns the last n rows that meet a condition, oldest first.
func LastRows(all []Row, n int, meets func(*Row) bool) []Row {
	var rows []Row
	for i := len(all) - 1; i >= 0 && len(rows) < n; i-- {
		if meets(&all[i]) {
			rows = append(rows, all[i])
		}
	}
	slices.Reverse(rows)
	return rows
}
