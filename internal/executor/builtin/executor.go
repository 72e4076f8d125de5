// Package builtin runs the harness builtin:skill inside the daemon, so that its
// calls count towards the study's spend and no key is handed to a shell.
package builtin

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/llm"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
	"autoresearch/internal/study"
	"autoresearch/loop"
	"autoresearch/metrics"
)

// Executor evaluates a skill, and hands every other command to a shell.
//
// It has no time limit but that of each call, since a run that waits out a rate
// limit is no fault of the candidate's.
type Executor struct {
	shell  loop.Executor
	config study.Config
	// name is the skill's file from the study's directory, path that file from
	// anywhere, and set its cases when the session began.
	name, path string
	set        cases.Set
	// title outlasts candidates. It tells the skill from a copy among its neighbours.
	title  string
	hidden []string
	models ask.Models
	notice func(string)
	// Progress, if set, is told of each finished case.
	Progress func(stage string, done, total int)
}

// New refuses a study whose skill, cases or models will not do.
func New(setup loop.Setup, shell loop.Executor, notice func(string)) (*Executor, error) {
	name, err := study.SkillFile(setup.Files)
	if err != nil {
		return nil, err
	}
	e := &Executor{shell: shell, config: setup.Config, name: name, path: filepath.Join(setup.Dir, name), models: Models(setup.Config, setup.Dir), notice: notice}
	e.models.Hold, e.models.Endpoint = setup.Hold, study.GoingOn(e.models.Endpoint, setup.Spent)
	// A killed daemon may have left a candidate here, even one without the file.
	s, _ := e.load()
	e.title = s.Title()
	if e.set, err = cases.Split(s); err != nil {
		return nil, err
	}
	if _, err = e.models.Panel(); err != nil {
		return nil, err
	}
	return e, e.findHidden(setup)
}

// Parts implements [loop.Evaluator]. A study that asks for the mode single has none.
func (e *Executor) Parts() []metrics.Metric {
	if e.config.Mode == metrics.Single {
		return nil
	}
	if measured := e.set.Only(cases.Verdict); len(measured.Triggers) == 0 || len(measured.Tasks) == 0 {
		return nil
	}
	halves := []metrics.Metric{{Name: eval.TriggerF1, Direction: metrics.Higher}, {Name: eval.TaskScore, Direction: metrics.Higher}}
	return slices.DeleteFunc(halves, func(half metrics.Metric) bool { return half.Name == e.config.Primary.Name })
}

// Payment implements [loop.Payer].
func (e *Executor) Payment() string {
	panel, err := e.models.Panel()
	if err != nil {
		return "" // New has refused such models
	}
	return panel.Payment()
}

// Share makes the evaluator's calls go through another's meter, so that neither
// takes the other's estimates for money spent.
func (e *Executor) Share(meter *llm.Meter) { e.models.Endpoint.Meter = meter }

// load reads the skill as it stands. Even with an error, it says where that is.
func (e *Executor) load() (skill.Skill, error) {
	s, err := skill.Load(e.path)
	s.Path, s.Dir = e.name, filepath.Dir(e.path)
	return s, err
}

// Yardstick implements [loop.Evaluator]. It reads the cases anew, so that an edit
// of them is noticed.
func (e *Executor) Yardstick() string {
	s := skill.Skill{Path: e.name, Dir: filepath.Dir(e.path), Name: e.title}
	set, err := cases.Load(s, cases.All())
	m := &e.models // a copy would read the endpoint, which a run under way writes to
	parts := []any{set.Digest(), err != nil, m.Subject, m.SubjectCommand, m.Judge, m.JudgeCommand, e.config.TriggerMode}
	if len(set.Triggers) > 0 && e.config.TriggerMode != "predict" {
		for _, other := range s.Neighbours() {
			parts = append(parts, other.Title(), other.Summary())
		}
	}
	text, _ := json.Marshal(parts) // strings and a boolean
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Run implements [loop.Executor].
func (e *Executor) Run(ctx context.Context, job loop.Job) (exit loop.Exit, err error) {
	if !strings.HasPrefix(job.Command, study.SkillHarness) {
		return e.shell.Run(ctx, job)
	}
	began := time.Now()
	objections, err := e.run(ctx, job)
	if ctx.Err() != nil {
		return exit, ctx.Err()
	}
	if aboutMoney(err) {
		return exit, err
	}
	if err != nil {
		return exit, fmt.Errorf("the skill could not be evaluated, so the run does not count: %w\nOnce that is mended, resume with: autoresearch run", err)
	}
	for _, objection := range objections {
		fmt.Fprintln(job.Stderr, objection)
		exit.Code = 1
	}
	exit.Wall = time.Since(began)
	return exit, nil
}

// aboutMoney reports an error that the loop must get as it is: the allowance is
// spent, or a model was refused for want of a price.
func aboutMoney(err error) bool {
	_, refused := errors.AsType[*study.ConfigError](err)
	return refused || errors.Is(err, loop.ErrSpent)
}

// run returns what is wrong with the candidate. Its error is nobody's result.
func (e *Executor) run(ctx context.Context, job loop.Job) (objections []string, err error) {
	s, unreadable := e.load()
	if unreadable != nil {
		return []string{unreadable.Error()}, nil //nolint:nilerr // that is the candidate's fault
	}
	if job.Command == study.SkillPrecheck {
		return e.precheck(ctx, job, s)
	}
	if broken := s.Faults(); len(broken) > 0 {
		return broken, nil
	}
	part, known := map[string]cases.Part{
		study.SkillHarness: cases.Verdict, study.SkillHoldout: cases.Sealed, study.SkillProfile: cases.Practice,
	}[job.Command]
	if !known {
		return nil, fmt.Errorf("there is no `%s`; write `%s`, alone or followed by sealed, practice or precheck", job.Command, study.SkillHarness)
	}
	// Only what the proposer is shown may come from the cache.
	result, err := e.evaluate(ctx, job, s, e.set.Only(part), part == cases.Practice)
	switch {
	case err != nil:
	case part == cases.Practice:
		result.WriteReport(job.Stdout)
		if guard := e.guard(s); guard.FixedSummary {
			fmt.Fprintln(job.Stdout, "\nNo case would measure a change of the description, so edit only the body.")
		} else if guard.FixedBody {
			fmt.Fprintln(job.Stdout, "\nNo case would measure a change of the body, so edit only the description.")
		}
	case part == cases.Sealed:
		result.WriteMetrics(job.Stdout, []string{eval.SkillScore, eval.TriggerF1, eval.TaskScore})
		result.WriteCases(job.Stdout)
	default: // nothing but numbers, since a brief may quote this output
		result.WriteMetrics(job.Stdout, eval.MetricNames())
		result.WriteCases(job.Stdout)
	}
	return nil, err
}

func (e *Executor) panel(ctx context.Context, job loop.Job) (*ask.Panel, error) {
	models := e.models
	models.Env = job.Env
	panel, err := models.Panel()
	if err != nil {
		return nil, err
	}
	panel.Progress, panel.Hooks = e.Progress, ask.Hooks{Spend: job.Spend, Allowance: job.Allowance, Wait: job.Wait}
	return panel, study.RefuseUnpriced(panel.CheckPrices(ctx))
}

func (e *Executor) options() eval.Options {
	return eval.Options{Predict: e.config.TriggerMode == "predict"}
}

func (e *Executor) evaluate(ctx context.Context, job loop.Job, s skill.Skill, set cases.Set, cached bool) (eval.Result, error) {
	panel, err := e.panel(ctx, job)
	if err != nil {
		return eval.Result{}, err
	}
	if cached {
		panel.Cache = ask.UserCache()
	}
	result, err := eval.Run(ctx, panel, s, set, e.options())
	e.models.Endpoint.Reached = e.models.Endpoint.Reached || result.Usage.InputTokens > 0
	return result, err
}
