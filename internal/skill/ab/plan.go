// Package ab compares two versions of a skill on the same inputs, and names the
// better one only if a blind judge's preference is more than noise.
package ab

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
)

// The runs of each version on each input.
const (
	DefaultRuns = 3
	MostRuns    = 5
)

// Options name what to compare. Paths are relative to Dir.
type Options struct {
	Dir string
	// Skill has the inputs, and is version A unless VersionA is set.
	Skill              string
	VersionA, VersionB string
	Runs               int
}

// Plan is a comparison whose files have been read and checked.
type Plan struct {
	// Warnings are those that are known before anything is paid for.
	Warnings []string

	named, a, b skill.Skill
	inputs      []input
	runs        int
	// regression is the folder that results are saved under.
	regression string
}

// Prepare reads the versions and the inputs. It writes nothing and asks no model.
func Prepare(o Options) (*Plan, error) {
	if o.Runs < 1 {
		return nil, skill.Refuse("--n is %d; write a number from 1 to %d", o.Runs, MostRuns)
	}
	named, err := home(o)
	if err != nil {
		return nil, err
	}
	if o.VersionB == "" {
		return nil, skill.Refuse("--version-b is missing; %s", proposal(named))
	}
	p := Plan{named: named, runs: min(o.Runs, MostRuns), regression: shortened(cases.RegressionDir(named))}
	if p.a, p.b, err = versions(o, named); err != nil {
		return nil, err
	}
	if p.inputs, err = inputs(named, p.regression); err != nil {
		return nil, err
	}
	if o.Runs > MostRuns {
		p.Warnings = []string{fmt.Sprintf("--n %d is capped at %d; more inputs tell more than more runs", o.Runs, MostRuns)}
	}
	p.Warnings = slices.Concat(p.Warnings, differences(p.a, p.b), p.inputWarnings())
	return &p, nil
}

// shortened makes a path relative if it is below the working directory.
func shortened(path string) string {
	here, _ := os.Getwd() // without one, Rel fails
	if inside, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}

func (p *Plan) inputWarnings() (warnings []string) {
	if len(p.inputs) < leastInputs {
		warnings = append(warnings, fmt.Sprintf("there are too few inputs to decide (%d, and it takes %d); %s", len(p.inputs), leastInputs, p.moreInputs()))
	}
	if at := slices.IndexFunc(p.inputs, func(in input) bool { return in.twins > 0 }); at >= 0 {
		warnings = append(warnings, p.inputs[at].Where+" repeats an earlier input, which therefore counts more than once; make them differ")
	}
	if slices.ContainsFunc(p.inputs, func(in input) bool { return in.ModelLabelled }) {
		warnings = append(warnings, eval.ModelLabelled)
	}
	return warnings
}

func (p *Plan) moreInputs() string {
	if p.inputs[0].Regression {
		return "add more to " + filepath.Join(p.regression, "inputs")
	}
	return "add more tasks to " + filepath.Join(cases.Folder(p.named), "evals.json")
}

// Estimate says what [Plan.Run] is likely to take.
func (p *Plan) Estimate(panel *ask.Panel) ask.Estimate {
	estimate := ask.Estimate{}
	for _, in := range p.inputs {
		for arm := range arms {
			estimate.Add(panel.Subject, eval.Request(p.versionOf(arm), in.Task, 0), p.runs, 0, ask.AnswerTokens)
		}
		estimate.Add(panel.Judge, question(in.Task, sample{}, sample{}, 0), int(arms-1)*orders*p.runs, 2*ask.AnswerTokens, ask.VerdictTokens)
	}
	return estimate
}
