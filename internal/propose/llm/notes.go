package llm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/notes"
)

var (
	// notesHeading stands above the notes, or in their place.
	notesHeading = regexp.MustCompile(`(?i)^[ \t>#*_-]*notes[*_]*:[*_\s]*(none\.?)?\s*$`)
	// rangeValues is how the values of a constant start, if any are given.
	rangeValues = regexp.MustCompile(`(?i)^($|[\[(]?\s*([-+.]?\d|true\b|false\b|["']|[\w.]+\s*[,|]))`)
)

// account is what a model says beside its edits.
type account struct {
	description string
	// declines is a line that says that there is no good idea.
	declines string
	notes    notes.Notes
	// opening is the first line, if that is a note. It stands where the description should.
	opening notes.Notes
	begun   bool
}

// note reports whether a line is a note, and takes it if so.
func (a *account) note(line string) bool {
	taken := notes.Take(&a.notes, line)
	if taken && !a.begun {
		a.opening, a.begun = a.notes, true
	}
	return taken
}

// say takes a line that is no note. With describes, it may be the description.
func (a *account) say(line string, describes bool) {
	if a.begun = true; describes && a.description == "" {
		a.description = line
	}
	if a.declines == "" && notes.Declines(line) {
		a.declines = line
	}
}

// submitted reads the arguments of submit.
func submitted(args *arguments) (a account) {
	for line := range strings.Lines(args.optional("description")) {
		if line = strings.TrimSpace(line); line != "" && !a.note(line) {
			a.say(line, true)
		}
	}
	for _, item := range args.object.Get("notes").Array() { // a string is an array of one
		a.notes = notes.Join(a.notes, notes.Parse(item.Str))
	}
	if said := strings.Join(strings.Fields(args.optional("hypothesis")), " "); said != "" {
		a.notes.Hypothesis = cmp.Or(notes.Parse(said).Hypothesis, said)
	}
	return a
}

// ofEdit describes an edit, if it can, and returns the draft's notes without one that
// was the description. "Tune: lower the rate" asks for no sweep, and an idea that opens
// a reply is what the edit does.
func (a *account) ofEdit(n notes.Notes) (description string, rest notes.Notes) {
	switch tune := a.opening.Tune; {
	case len(tune) > 0 && !slices.ContainsFunc(tune, func(r notes.Range) bool { return rangeValues.MatchString(r.Values) }):
		n.Tune = without(n.Tune, tune)
		return "Tune: " + tune[0].String(), n
	case a.description == "" && len(a.opening.Ideas) > 0:
		n.Ideas = without(n.Ideas, a.opening.Ideas)
		return a.opening.Ideas[0], n
	}
	return cmp.Or(a.description, n.Hypothesis), n
}

func without[T comparable](list, unwanted []T) (rest []T) {
	for _, item := range list {
		if !slices.Contains(unwanted, item) {
			rest = append(rest, item)
		}
	}
	return rest
}

// sweepOf describes a draft that only hands constants to the tuner.
func sweepOf(ranges []notes.Range) string {
	var names []string
	for _, r := range ranges {
		names = append(names, r.Name)
	}
	return "Sweep " + strings.Join(names, ", ")
}
