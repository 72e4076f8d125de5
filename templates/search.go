package templates

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// outcome is what rules that hold have found.
type outcome struct {
	values   []string
	evidence []string
	bonus    int
	bound    map[string][]string
}

func (o *outcome) add(other outcome) {
	o.values = append(o.values, other.values...)
	o.evidence = append(o.evidence, other.evidence...)
	o.bonus += other.bonus
	for name, values := range other.bound {
		o.bind(name, values)
	}
}

func (o *outcome) bind(name string, values []string) {
	if o.bound == nil {
		o.bound = map[string][]string{}
	}
	o.bound[name] = flatten(o.bound[name], values)
}

// search applies rules to a project. Unless it is thorough, a rule about
// files stops at its first find.
type search struct {
	Facts
	thorough bool
}

func (s search) all(rules []rule) (outcome, bool) {
	var sum outcome
	for _, r := range rules {
		found, holds := s.apply(r)
		if !holds && !r.Optional {
			return outcome{}, false
		}
		sum.add(found)
	}
	return sum, true
}

func (s search) any(rules []rule) (outcome, bool) {
	for _, r := range rules {
		if found, holds := s.apply(r); holds {
			return found, true
		}
	}
	return outcome{}, false
}

func (s search) apply(r rule) (found outcome, holds bool) {
	switch {
	case r.All != nil:
		found, holds = s.all(r.All)
	case r.Any != nil:
		found, holds = s.any(r.Any)
	case r.None != nil:
		_, some := s.any(r.None)
		holds = !some
	default:
		var evidence string
		found.values, evidence = s.look(r)
		found.evidence, holds = []string{evidence}, len(found.values) > 0
	}
	if !holds {
		return outcome{}, false
	}
	found.bonus += r.Bonus
	if r.As != "" {
		found.bind(r.As, found.values)
	}
	return found, true
}

func (s search) look(r rule) (values []string, evidence string) {
	switch {
	case r.Language != nil:
		values = matching(r.Language, s.Languages)
		return values, "written in " + first(values)
	case r.Dependency != nil:
		values = matching(r.Dependency, s.Dependencies)
		return values, "depends on " + first(values)
	case r.Script != nil:
		values = s.scripts(r)
		return values, "can run `" + first(values) + "`"
	}
	return s.files(r)
}

func matching(patterns names, items []string) (found []string) {
	for _, pattern := range patterns {
		for _, item := range items {
			if doublestar.MatchUnvalidated(pattern, item) {
				found = append(found, item)
			}
		}
	}
	return found
}

func (s search) scripts(r rule) (commands []string) {
	for _, pattern := range r.Script {
		for _, script := range s.Scripts {
			if !doublestar.MatchUnvalidated(pattern, script.Name) || r.Except.match(script.Name) {
				continue
			}
			if _, ok := r.accepts(script.Body); ok {
				commands = append(commands, script.Command)
			}
		}
	}
	return commands
}

func (s search) files(r rule) (found []string, evidence string) {
	searched := 0
	for file := range matches(s.Files, r.globs) {
		if r.Except.match(file) {
			continue
		}
		quote, ok := "", true
		if r.wanted != nil || r.unwanted != nil {
			quote, ok = r.accepts(s.Read(file))
		}
		if ok {
			found = append(found, file)
		}
		if ok && evidence == "" {
			if evidence = "has " + file; quote != "" {
				evidence = fmt.Sprintf("%s has `%.40s`", file, strings.Join(strings.Fields(quote), " "))
			}
		}
		if searched++; !s.thorough && (ok || searched >= s.allowance()) {
			break
		}
	}
	return found, evidence
}

// allowance is how many files a rule may read to detect a template. It is less
// in a nested project, of which a repository may have hundreds.
func (s search) allowance() int {
	if s.Dir == "." {
		return 300
	}
	return 30
}

// Detect reports whether the template fits a project, why, and its rank there.
func (t Template) Detect(facts Facts) (rank int, evidence []string, fits bool) {
	found, fits := search{Facts: facts}.all(t.rules)
	return t.rank + found.bonus, flatten(found.evidence), fits
}
