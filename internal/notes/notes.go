// Package notes is what a proposer writes down beside its edits: why it expects a
// gain, what earlier results taught, and what to try later. All proposers use the
// same labelled lines, which the brief explains.
package notes

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The bounds on the notes of one draft.
const (
	mostOfAKind = 8
	mostRanges  = 16
)

// Notes go with one draft.
type Notes struct {
	// Hypothesis says why the change should pay.
	Hypothesis string   `json:"hypothesis,omitempty"`
	Lessons    []Lesson `json:"lessons,omitempty"`
	// Insights are facts about the project, and Ideas are changes for later.
	Insights []string `json:"insights,omitempty"`
	Ideas    []string `json:"ideas,omitempty"`
	// Uses are the ideas that the draft carries out, and Drops the ideas and
	// insights that no longer hold. A proposer gives the brief's labels, such as
	// I2, and a row has their texts.
	Uses  []string `json:"uses,omitempty"`
	Drops []string `json:"drops,omitempty"`
	// Tune asks for a sweep of these constants.
	Tune []Range `json:"tune,omitempty"`
}

// Lesson is what an earlier experiment taught.
type Lesson struct {
	// Iter is that experiment. A proposer may give 0 for the latest that it knew.
	Iter int    `json:"iter"`
	Text string `json:"text"`
}

// Range names a constant and the values to try.
type Range struct {
	// Name may start with its file and a colon.
	Name string `json:"name"`
	// Values are written as in a tune mark. Without them the tuner chooses.
	Values string `json:"values,omitempty"`
}

func (r Range) String() string { return strings.TrimSpace(r.Name + " " + r.Values) }

var (
	// labelled allows the emphasis and the bullets that models add.
	labelled = regexp.MustCompile(`(?i)^(?:[ \t>#*_•-]|\d[.)])*(?:(?:key|new|next) )?(hypothesis|lessons?|insights?|ideas?|uses?|drops?|tune)` +
		`(?: learn(?:ed|t))?(?:[ \t]+(?:(?:from|of|for)[ \t]+)?[\[(]?(?:iter(?:ation)?[ \t]*|#)?(?:\d+ ?[-–] ?)?(\d{1,9})[\])]?)?[*_]*:(?:[*_]+[ \t]|[ \t]*)[ \t]*(.*)$`)
	quoted  = regexp.MustCompile("^(?:[-*] )?(?:`([^`]*)`|\"([^\"]*)\")$")
	nothing = regexp.MustCompile(`(?i)^[\pP\s]*(none|n/a|nothing)?[\pP\s]*$`)
	// mark is a comment in quoted code.
	mark    = regexp.MustCompile(`^\s*# ?tune:`)
	heading = regexp.MustCompile(`(?i)^#{2,6} [\w ]+$`)
	item    = regexp.MustCompile(`^(?:[-*•]|\d[.)])\s+`)
	// A comma starts another range before a name with a number.
	nextRange  = regexp.MustCompile(`,\s*([A-Za-z_][\w./:]*(?:\s*=\s*|\s+)[-+\[(]?\.?\d)`)
	onlyNames  = regexp.MustCompile(`^\s*[A-Za-z_][\w./:]*(\s*,\s*[A-Za-z_][\w./:]*)+\s*$`)
	spacedFile = regexp.MustCompile(`^(\s*\S+\.[a-z]{1,4}):\s+([A-Za-z_])`)
	reference  = regexp.MustCompile(`(?i)\b[IK]\d{1,4}\b`)
	declining  = regexp.MustCompile(`(?i)^\W*(?:I have |there is )?no (?:good |new |further |more )+ideas?\b|^\W*no ideas?\W*$`)
)

// Parse reads the labelled lines of a text, and passes over all others. A label that
// stands alone is that of the next line, or of each item of the list below it.
func Parse(text string) Notes {
	var n Notes
	label, listing := "", false
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); heading.MatchString(line) {
			line += ":"
		}
		found := labelled.FindStringSubmatch(line)
		switch {
		case line == "":
		case found != nil && strings.Trim(found[3], "*_") == "":
			label, listing = line, false
		case Take(&n, line):
			label = ""
		case label != "" && item.MatchString(line):
			Take(&n, label+" "+item.ReplaceAllString(line, ""))
			listing = true
		case label != "" && !listing && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "```"):
			Take(&n, label+" "+line)
			fallthrough
		default:
			label = ""
		}
	}
	return n
}

// Take adds a line to n, and reports whether it was a note. Of too many notes of a
// kind, the first count.
func Take(n *Notes, line string) bool {
	found := labelled.FindStringSubmatch(quoted.ReplaceAllString(strings.TrimSpace(line), "$1$2"))
	if found == nil || mark.MatchString(line) {
		return false
	}
	if nothing.MatchString(found[3]) {
		return true
	}
	switch label, text := strings.ToLower(found[1]), found[3]; strings.TrimSuffix(label, "s") {
	case "hypothesi":
		n.Hypothesis = text
	case "lesson":
		iter, _ := strconv.Atoi(found[2]) // none means the latest
		n.Lessons = add(n.Lessons, mostOfAKind, Lesson{iter, text})
	case "insight":
		n.Insights = add(n.Insights, mostOfAKind, text)
	case "idea":
		n.Ideas = add(n.Ideas, mostOfAKind, text)
	case "use":
		return refer(&n.Uses, text)
	case "drop":
		return refer(&n.Drops, text)
	default:
		n.Tune = add(n.Tune, mostRanges, ranges(text)...)
	}
	return true
}

// refer reports whether the text has any label. "Use: a pool" is a description.
func refer(list *[]string, text string) bool {
	labels := reference.FindAllString(strings.ToUpper(text), mostOfAKind)
	*list = add(*list, mostOfAKind, labels...)
	return len(labels) > 0
}

// ranges reads "LR 0.001..0.1 log; DEPTH = 2, 4, 8".
func ranges(text string) []Range {
	var found []Range
	if text = strings.ReplaceAll(text, "`", ""); onlyNames.MatchString(text) {
		text = strings.ReplaceAll(text, ",", ";")
	}
	for part := range strings.SplitSeq(nextRange.ReplaceAllString(text, ";$1"), ";") {
		part = spacedFile.ReplaceAllString(part, "$1:$2")
		name, values, _ := strings.Cut(strings.Join(strings.Fields(strings.Replace(part, "=", " ", 1)), " "), " ")
		if name = strings.TrimSuffix(name, ":"); name != "" {
			found = append(found, Range{name, strings.TrimPrefix(values, "in ")})
		}
	}
	return found
}

func add[T comparable](list []T, most int, items ...T) []T {
	for _, item := range items {
		if len(list) < most && !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

// Join returns notes together with later ones, whose hypothesis and sweep
// take the place of the earlier.
func Join(n, later Notes) Notes {
	if later.Hypothesis != "" {
		n.Hypothesis = later.Hypothesis
	}
	if len(later.Tune) > 0 {
		n.Tune = add(nil, mostRanges, later.Tune...)
	}
	n.Lessons = add(n.Lessons, mostOfAKind, later.Lessons...)
	n.Insights, n.Ideas = add(n.Insights, mostOfAKind, later.Insights...), add(n.Ideas, mostOfAKind, later.Ideas...)
	n.Uses, n.Drops = add(n.Uses, mostOfAKind, later.Uses...), add(n.Drops, mostOfAKind, later.Drops...)
	return n
}

// Since returns what [Join] has added to earlier notes, of the kinds that a
// study's memory takes in.
func Since(earlier, n Notes) Notes {
	return Notes{
		Lessons: beyond(n.Lessons, earlier.Lessons), Insights: beyond(n.Insights, earlier.Insights),
		Ideas: beyond(n.Ideas, earlier.Ideas), Drops: beyond(n.Drops, earlier.Drops),
	}
}

func beyond[T comparable](list, earlier []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(earlier, item) })
}

// Tidy returns the notes within their bounds, with every text passed through tidy.
// What that leaves empty is left out.
func Tidy(n Notes, tidy func(string) string) Notes {
	all := func(texts []string) (tidied []string) {
		for _, text := range texts {
			if text = tidy(text); text != "" {
				tidied = add(tidied, mostOfAKind, text)
			}
		}
		return tidied
	}
	out := Notes{Hypothesis: tidy(n.Hypothesis), Insights: all(n.Insights), Ideas: all(n.Ideas), Uses: all(n.Uses), Drops: all(n.Drops)}
	for _, lesson := range n.Lessons {
		if lesson.Text = tidy(lesson.Text); lesson.Text != "" {
			out.Lessons = add(out.Lessons, mostOfAKind, lesson)
		}
	}
	for _, r := range n.Tune {
		if r = (Range{tidy(r.Name), tidy(r.Values)}); r.Name != "" {
			out.Tune = add(out.Tune, mostRanges, r)
		}
	}
	return out
}

// Declines reports whether a description says that its proposer has no good idea.
func Declines(description string) bool { return declining.MatchString(description) }
