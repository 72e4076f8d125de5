package skill

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"autoresearch/internal/textfile"
)

// Guard is what a revision of a skill must respect, whatever it scores.
type Guard struct {
	Original  Skill
	MaxTokens int
	// Shown and Unseen are the texts of cases, which it may not copy. An objection
	// quotes only those that its author was shown.
	Shown, Unseen []string
	// FixedSummary and FixedBody mark a half that no case measures.
	FixedSummary, FixedBody bool
}

// DefaultMaxTokens leaves a skill room to grow: to the 5,000 tokens that the
// specification advises, or by a quarter.
func (s Skill) DefaultMaxTokens() int { return max(5000, Tokens(s.Text)*5/4) }

// Objections lists what is wrong with a revision.
func (g Guard) Objections(s Skill) []string {
	found := s.Faults()
	object := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	for _, key := range s.header.notYAML {
		if !slices.Contains(g.Original.header.notYAML, key) {
			object("%s is no longer valid YAML; put its value in quotes", key)
		}
	}
	if s.header.late && !g.Original.header.late {
		object("something stands above the front matter; make `---` the first line")
	}
	if tokens := Tokens(s.Text); tokens > g.MaxTokens {
		object("it has about %d tokens, and the cap is %d; shorten it", tokens, g.MaxTokens)
	}
	passages, _ := g.Original.protected() // the original has passed lint
	for _, passage := range passages {
		if !strings.Contains(s.Text, passage) {
			object("a protected passage was changed or removed; keep it as it was: %s", textfile.Line(passage, 100))
		}
	}
	if why := g.Copying(s.Text, g.Original.Text); why != "" {
		object("%s", why)
	}
	if !s.header.found {
		return found
	}
	for _, key := range s.otherChanges(g.Original) {
		object("%s changed, and no case measures that; of the front matter, edit only the description", key)
	}
	if g.FixedSummary && s.Summary() != g.Original.Summary() {
		object("the description changed, and there is no trigger case to measure that; edit only the body")
	}
	if g.FixedBody && strings.TrimSpace(s.Body) != strings.TrimSpace(g.Original.Body) {
		object("the body changed, and there is no task to measure that; edit only the description")
	}
	return found
}

// Copying says what a text has taken from the cases since original, or returns "".
func (g Guard) Copying(text, original string) string {
	now, before := wordingOf(text), wordingOf(original)
	for _, source := range g.Shown {
		if run := copied(now, source, before); run != "" {
			return fmt.Sprintf("it copies %q from a case; state the general rule in your own words", run)
		}
	}
	if slices.ContainsFunc(g.Unseen, func(source string) bool { return copied(now, source, before) != "" }) {
		return "some of its new wording is that of a case; give no sample requests or answers, and state the general rule"
	}
	return ""
}

// otherChanges lists the keys that differ, such as allowed-tools, apart from those
// that the trigger cases look after.
func (s Skill) otherChanges(original Skill) []string {
	all := map[string]string{}
	maps.Copy(all, s.Fields)
	maps.Copy(all, original.Fields)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool {
		return s.Fields[key] == original.Fields[key] || slices.Contains([]string{"description", "when_to_use", "when-to-use"}, key)
	})
}
