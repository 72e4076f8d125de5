package review

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode/utf8"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/internal/view"
	"autoresearch/loop"
	"autoresearch/metrics"
)

//go:embed *.tmpl
var templates embed.FS

// Text is the result for a terminal.
func (r *Result) Text() string { return textfile.Printable(r.render("result.txt.tmpl", r)) }

// longestSubject is what git's tools show of a subject.
const longestSubject = 72

// commitMessage has a long subject once more in the body, and whole.
func (r *Result) commitMessage(c *Change) string {
	subject, body := textfile.Line(c.Subject, longestSubject), strings.TrimSpace(textfile.Printable(r.render("commit.txt.tmpl", c)))
	if subject != c.Subject {
		if end := strings.LastIndexByte(subject, ' '); end > len(subject)/2 {
			subject = strings.TrimRight(subject[:end], ",;:") + "…"
		}
		body = wrap(c.Subject) + "\n\n" + body
	}
	return subject + "\n\n" + body + "\n"
}

// pullRequest describes one of the branches.
func (r *Result) pullRequest(branch *Branch, all []*Branch) string {
	return r.render("pullrequest.md.tmpl", struct {
		*Result
		Branch *Branch
		All    []*Branch
	}{r, branch, all})
}

// posted is a text as others may read it. A failure, for one, quotes this machine's paths.
func (r *Result) posted(text string) string {
	if r.censor == nil {
		return text
	}
	return r.censor(text)
}

func (r *Result) render(name string, data any) string {
	primary := r.state.Plan.Primary.Name
	funcs := template.FuncMap{
		"state": func() *study.State { return r.state }, "headline": r.headline, "outcome": r.outcome, "effect": r.effect, "inRequest": r.inRequest,
		"experiments": experiments, "capital": study.Capital, "plural": study.Plural, "shell": textfile.ShellWord,
		"md":         func(text string) string { return textfile.Markdown(r.posted(text)) },
		"finding":    func(f study.Finding) string { return view.Finding(f, primary) },
		"wrap":       func(text string) string { return wrap(r.posted(text)) },
		"change":     func(i int) *Change { return r.Changes[i] },
		"hasKeeps":   func() bool { return slices.ContainsFunc(r.Changes, func(c *Change) bool { return !c.isFixed() }) },
		"isSetUp":    func(c *Change) bool { return c.lead != nil && c.lead.setUp },
		"listed":     listed,
		"line":       func(text string) string { return textfile.Line(text, 300) },
		"inStudy":    inStudy,
		"hypothesis": hypothesis,
		"dropped": func() []*Change {
			return slices.DeleteFunc(slices.Clone(r.Changes), func(c *Change) bool { return c.Kept })
		},
		"undecided": func() bool {
			return slices.ContainsFunc(r.Changes, func(c *Change) bool { return c.Reason == reasonUndecided })
		},
		"origin":    func() string { return r.origin },
		"config":    func() loop.Config { return r.config },
		"morePairs": func() int { return 2 * r.pairs },
		"lack":      func(p *Proof) string { return p.lack },
		"item":      func(text string) string { return "- " + strings.ReplaceAll(wrap(r.posted(text)), "\n", "\n  ") },
		"fenced":    func(text string) string { return textfile.Fenced(textfile.Line(r.posted(text), 1000)) },
	}
	var text strings.Builder
	if err := template.Must(template.New(name).Funcs(funcs).ParseFS(templates, name)).Execute(&text, data); err != nil {
		panic(err) // the templates are fixed, and the tests render each
	}
	return text.String()
}

// headline says what there is to work with.
func (r *Result) headline() string {
	keeps, changes := slices.Clone(r.Undone), 0
	for _, c := range r.Changes {
		if keeps = append(keeps, c.Iters...); !c.isFixed() {
			changes++
		}
	}
	slices.Sort(keeps)
	return fmt.Sprintf("%s: %s, as %s.", r.Study, study.Plural(len(slices.Compact(keeps)), "keep"), study.Plural(changes, "change"))
}

// outcome says what became of a change, and why.
func (r *Result) outcome(c *Change) string {
	switch c.Reason {
	case reasonPays:
		return "pays, " + r.effect(c)
	case reasonNoGain:
		return map[bool]string{true: "picked, but it does not pay: ", false: "dropped, "}[c.Kept] + r.effect(c)
	case reasonUndecided:
		return "stays, since the runs cannot tell: " + r.effect(c)
	case reasonNeeded:
		return "stays, since " + c.Detail
	case reasonSimpler:
		return "stays, since it removes code at no loss"
	case reasonCarried:
		return "not an experiment, so it is carried over"
	}
	return "not measured again"
}

// inRequest is the effect of a change that was not shown to pay, for someone who did not see the finalize.
func (r *Result) inRequest(c *Change) string {
	if c.isFixed() {
		return "Not an experiment"
	}
	effect := r.effect(c)
	if c.Ablation == nil {
		effect = "In the study, " + effect
	}
	switch c.Reason {
	case reasonNeeded:
		return effect + ". It is needed: " + c.Detail
	case reasonSimpler:
		return effect + ". It removes code"
	case reasonUndecided:
		return effect + ". That neither shows a gain nor rules one out"
	case reasonNoGain:
		return effect + ". That is no gain, but it was picked"
	}
	return effect + ". It was not measured again"
}

// effect is what the ablation found for a change, or else what the study did.
func (r *Result) effect(c *Change) string {
	if c.Ablation != nil {
		return view.Effects(*c.Ablation, r.state.Plan.Primary.Name)
	}
	return strings.Join(inStudy(c), "; ")
}

// inStudy has what the first few of a change's keeps gained at the time.
func inStudy(c *Change) (lines []string) {
	const most = 4
	for i, row := range c.rows {
		if i == most-1 && len(c.rows) > most {
			return append(lines, study.Plural(len(c.rows)-i, "later experiment"))
		}
		finding, primary := study.Finding{Effects: map[string]metrics.Effect{}}, ""
		maps.Copy(finding.Effects, row.OtherEffects)
		for primary = range row.Primary {
			finding.Effects[primary], _ = row.Estimate()
		}
		line := fmt.Sprint("experiment ", row.Iter)
		if c.lead != nil && c.lead.row.Iter != row.Iter { // the subject does not tell of it
			line += " (" + textfile.Line(row.Description, longestSubject) + ")"
		}
		line += ": " + view.Effects(finding, primary)
		if c.shares[i] > 1 {
			line += ", with other changes"
		}
		lines = append(lines, line)
	}
	return lines
}

func hypothesis(c *Change) string {
	if c.lead == nil || c.lead.row == nil {
		return ""
	}
	return c.lead.row.Hypothesis
}

// experiments names iterations.
func experiments(iters []int) string {
	var numbers []string
	for _, iter := range iters {
		numbers = append(numbers, strconv.Itoa(iter))
	}
	return map[bool]string{true: "experiment ", false: "experiments "}[len(iters) == 1] + listed(numbers)
}

// wrap breaks a paragraph of a commit message at spaces. A library would also break
// after a minus sign.
func wrap(text string) string {
	const width, longest = 72, 2000
	var lines []string
	for word := range strings.FieldsSeq(textfile.Line(text, longest)) {
		// A rebase would take a line that starts with # for a comment.
		if last := len(lines) - 1; last >= 0 && (utf8.RuneCountInString(lines[last]+word) < width || word[0] == '#') {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
