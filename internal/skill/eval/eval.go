// Package eval scores a skill on its cases: whether it is loaded when it should
// be, and how well it then does the task.
package eval

import (
	"context"
	"embed"
	"fmt"
	"slices"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
)

//go:embed prompts/*.md
var prompts embed.FS

//go:embed prompts/distractors.txt
var distractors string

// The warnings that the evaluations share.
const (
	CutOff        = "the endpoint cut some answers off, and they were graded as they stood; raise its limit on tokens"
	ModelLabelled = `some cases are model-labelled; read them, correct them, and then remove their "label"`
)

// Options say how to evaluate.
type Options struct {
	// Predict asks whether the skill would trigger, where the default is to have
	// the model choose among skills.
	Predict bool
	// Repeats is how often each case is put. 0 means once.
	Repeats int
}

// Attempt is the subject's answer to a task, graded.
type Attempt struct {
	cases.Case
	Name   string     `json:"name,omitempty"`
	Prompt string     `json:"prompt"`
	Answer ask.Answer `json:"answer"`
	Grade
}

// Result is one evaluation.
type Result struct {
	Skill   string `json:"skill"`
	Subject string `json:"subject"`
	Judge   string `json:"judge,omitempty"`
	// Metrics has only those that the cases allow.
	Metrics  map[string]float64 `json:"metrics"`
	Matrix   *Matrix            `json:"confusion,omitempty"`
	Triggers []Decision         `json:"triggers"`
	Tasks    []Attempt          `json:"tasks"`
	Warnings []string           `json:"warnings"`
	Usage    ask.Usage          `json:"usage"`
}

type evaluation struct {
	Options
	panel     *ask.Panel
	grader    Grader
	skill     skill.Skill
	set       cases.Set
	catalogue []listing
}

func newEvaluation(panel *ask.Panel, s skill.Skill, set cases.Set, opts Options) *evaluation {
	opts.Repeats = max(1, opts.Repeats)
	return &evaluation{opts, panel, Grader{panel, s.Dir}, s, set, catalogue(s)}
}

// Estimate says what [Run] is likely to take.
func Estimate(panel *ask.Panel, s skill.Skill, set cases.Set, opts Options) ask.Estimate {
	const reasonTokens = 50
	e, estimate := newEvaluation(panel, s, set, opts), ask.Estimate{}
	for _, t := range set.Triggers {
		estimate.Add(panel.Router, e.triggerQuestion(t, 0), e.Repeats, 0, reasonTokens)
	}
	for _, t := range set.Tasks {
		estimate.Add(panel.Subject, Request(&s, t, 0), e.Repeats, 0, ask.AnswerTokens)
		e.grader.Expect(estimate, t, e.Repeats)
	}
	return estimate
}

// Run evaluates a skill. A case that cannot be scored is an error, never a zero.
func Run(ctx context.Context, panel *ask.Panel, s skill.Skill, set cases.Set, opts Options) (Result, error) {
	if err := set.Complete(); err != nil {
		return Result{}, err
	}
	panel.Withhold(s)
	e := newEvaluation(panel, s, set, opts)
	r := Result{
		Skill: s.Title(), Subject: panel.Router.Name(), Warnings: []string{},
		Triggers: make([]Decision, len(set.Triggers)*e.Repeats), Tasks: make([]Attempt, len(set.Tasks)*e.Repeats),
	}
	err := panel.Each(ctx, "Triggers", len(r.Triggers), func(ctx context.Context, i int) (err error) {
		t := set.Triggers[i/e.Repeats]
		r.Triggers[i], err = e.decide(ctx, t, i%e.Repeats)
		return In(t.Case, err)
	})
	if err != nil {
		return Result{}, err
	}
	err = panel.Each(ctx, "Tasks", len(r.Tasks), func(ctx context.Context, i int) (err error) {
		t := set.Tasks[i/e.Repeats]
		r.Tasks[i], err = e.attempt(ctx, t, i%e.Repeats)
		return In(t.Case, err)
	})
	if err != nil {
		return Result{}, err
	}
	e.conclude(&r)
	return r, nil
}

// In says which case an error arose in.
func In(c cases.Case, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Where, err)
}

func (e *evaluation) attempt(ctx context.Context, t cases.Task, repeat int) (a Attempt, err error) {
	a = Attempt{Case: t.Case, Name: t.Name, Prompt: t.Prompt}
	if a.Answer, err = e.panel.Text(ctx, e.panel.Subject, Request(&e.skill, t, repeat)); err == nil {
		a.Grade, err = e.grader.Grade(ctx, t, a.Answer, repeat)
	}
	return a, err
}

func (e *evaluation) conclude(r *Result) {
	if len(r.Triggers) > 0 {
		r.Matrix = new(matrixOf(r.Triggers))
	}
	if warning := e.set.OneSided(); warning != "" {
		r.Warnings = append(r.Warnings, warning)
	}
	if len(r.Tasks) > 0 {
		r.Subject, r.Warnings = e.panel.Subject.Name(), append(r.Warnings, e.skill.References().Warnings...)
	}
	if needsJudge(e.set) {
		r.Judge = e.panel.Judge.Name()
		if warning := e.panel.SelfJudged(); warning != "" {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	if slices.ContainsFunc(r.Tasks, func(a Attempt) bool { return a.Answer.Truncated }) {
		r.Warnings = append(r.Warnings, CutOff)
	}
	if slices.ContainsFunc(r.Tasks, func(a Attempt) bool { return a.ModelLabelled }) ||
		slices.ContainsFunc(r.Triggers, func(d Decision) bool { return d.ModelLabelled }) {
		r.Warnings = append(r.Warnings, ModelLabelled)
	}
	r.Metrics, r.Usage = r.measure(skill.Tokens(e.skill.Text)), e.panel.Usage()
}

func needsJudge(set cases.Set) bool {
	return slices.ContainsFunc(set.Tasks, func(t cases.Task) bool { return len(t.Assertions)+len(t.Rubric) > 0 })
}
