package cases

import (
	"fmt"
	"io"
	"strings"

	"autoresearch/internal/skill"
	"autoresearch/internal/textfile"
)

// Lint is what can be said of a skill and its cases without a model.
type Lint struct {
	Path     string `json:"path"`
	Name     string `json:"name"`
	Tokens   int    `json:"skill_tokens"`
	Triggers int    `json:"trigger_cases"`
	Tasks    int    `json:"task_cases"`
	skill.Findings
}

// LintFile lints a skill, and reads its cases.
func LintFile(path string) Lint {
	s, err := skill.Load(path)
	if err != nil {
		return Lint{Path: path, Findings: skill.Findings{Errors: []string{err.Error()}, Warnings: []string{}}}
	}
	set, err := Load(s, All())
	l := Lint{path, s.Name, skill.Tokens(s.Text), len(set.Triggers), len(set.Tasks), s.Lint()}
	if err != nil {
		l.Errors = append(l.Errors, strings.Split(err.Error(), "\n")...)
	}
	if err := set.Complete(); err != nil {
		l.Warnings = append(l.Warnings, strings.Split(err.Error(), "\n")...)
	}
	if warning := set.OneSided(); warning != "" {
		l.Warnings = append(l.Warnings, warning)
	}
	return l
}

func (l Lint) Write(w io.Writer) {
	verdict := "ok"
	if len(l.Errors) > 0 {
		verdict = "not ok"
	}
	fmt.Fprintf(w, "%s: %s (about %d tokens; cases: %d trigger, %d task)\n", textfile.Printable(l.Path), verdict, l.Tokens, l.Triggers, l.Tasks)
	for _, text := range l.Errors {
		fmt.Fprintln(w, "  error:", textfile.Printable(text))
	}
	for _, text := range l.Warnings {
		fmt.Fprintln(w, "  warning:", textfile.Printable(text))
	}
}
