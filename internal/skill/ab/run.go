package ab

import (
	"context"
	"fmt"
	"slices"
	"time"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/eval"
)

// An arm is one series of answers.
type arm int

const (
	armA arm = iota
	armB
	// armAgain is version A once more. It stands in B's place for the noise floor.
	armAgain
	arms
)

// folder is where an arm's answers are saved.
func (a arm) folder() string { return [arms]string{"version-a", "version-b", "noise-floor"}[a] }

func (p *Plan) versionOf(a arm) *skill.Skill {
	if a == armB {
		return &p.b
	}
	return &p.a
}

// sample is an answer, and what the task's rules make of it.
type sample struct {
	ask.Answer
	Checks []eval.Check
}

// round is one run of every arm on one input.
type round struct {
	input input
	run   int
	// samples are by arm, and so are pairs, each of which is that arm against A.
	samples [arms]sample
	pairs   [arms]Pair
}

// repeat is different for every answer to one request, so that the cache cannot
// serve one arm with another's. It does not depend on the number of runs.
func (r *round) repeat(a arm) int { return (r.input.twins*MostRuns+r.run)*int(arms) + int(a) }

// Run makes the comparison, and saves it in a new folder named for the time. After
// an error the answers so far are still there.
func (p *Plan) Run(ctx context.Context, panel *ask.Panel, now time.Time) (Result, error) {
	stamp := now.Format("20060102-150405")
	out, err := newFolder(p.regression, stamp)
	if err != nil {
		return Result{}, err
	}
	panel.Withhold(p.named, p.a, p.b)
	var rounds []round
	for _, in := range p.inputs {
		for run := range p.runs {
			rounds = append(rounds, round{input: in, run: run})
		}
	}
	if err = p.answer(ctx, panel, rounds, out); err == nil {
		err = judge(ctx, panel, rounds)
	}
	if err != nil {
		return Result{}, out.abandon(err)
	}
	result := p.conclude(panel, rounds)
	result.Timestamp, result.Stamp, result.Dir = now.UTC().Truncate(time.Second), stamp, string(out)
	if err := out.saveResult(result); err != nil {
		return Result{}, out.abandon(err)
	}
	return result, nil
}

// answer interleaves the arms, each going first in turn, so that an endpoint that
// changes over time favours none.
func (p *Plan) answer(ctx context.Context, panel *ask.Panel, rounds []round, out folder) error {
	grader := eval.Grader{Panel: panel, Dir: p.named.Dir}
	return panel.Each(ctx, "Answers", len(rounds)*int(arms), func(ctx context.Context, i int) (err error) {
		r, a := &rounds[i/int(arms)], arm(i+i/int(arms))%arms
		s := &r.samples[a]
		if s.Answer, err = panel.Text(ctx, panel.Subject, eval.Request(p.versionOf(a), r.input.Task, r.repeat(a))); err != nil {
			return eval.In(r.input.Case, fmt.Errorf("run %d of %s: %w", r.run+1, a.folder(), err))
		}
		if err = out.saveAnswer(a, r, s.Answer); err == nil {
			s.Checks, err = grader.Rules(ctx, r.input.Task, s.Answer)
		}
		return eval.In(r.input.Case, err)
	})
}

func (p *Plan) conclude(panel *ask.Panel, rounds []round) Result {
	r := Result{
		Skill: p.named.Title(), A: describe(p.a), B: describe(p.b), Runs: p.runs,
		Subject: panel.Subject.Name(), Judge: panel.Judge.Name(), Usage: panel.Usage(), Warnings: append([]string{}, p.Warnings...),
	}
	for runs := range slices.Chunk(rounds, p.runs) {
		in := Input{Label: runs[0].input.label, Where: runs[0].input.Where}
		var ofA, ofB []traits
		for _, run := range runs {
			in.Pairs, in.NoisePairs = append(in.Pairs, run.pairs[armB]), append(in.NoisePairs, run.pairs[armAgain])
			ofA, ofB = append(ofA, traitsOf(run.samples[armA].Answer, r.A.Markers)), append(ofB, traitsOf(run.samples[armB].Answer, r.B.Markers))
		}
		in.A, in.B = metricsOf(ofA), metricsOf(ofB)
		r.Inputs = append(r.Inputs, in)
	}
	r.Quality, r.MetricRule = decide(r.Inputs), applyMetricRule(r.Inputs)
	r.Recommendation = r.recommend(p.moreInputs())
	if warning := panel.SelfJudged(); warning != "" {
		r.Warnings = append(r.Warnings, warning)
	}
	r.Warnings = append(r.Warnings, roundWarnings(rounds)...)
	return r
}

func roundWarnings(rounds []round) (warnings []string) {
	byPlace, truncated := 0, false
	for _, r := range rounds {
		if r.pairs[armB].byPlace() {
			byPlace++
		}
		truncated = truncated || slices.ContainsFunc(r.samples[:], func(s sample) bool { return s.Truncated })
	}
	if 2*byPlace > len(rounds) {
		warnings = append(warnings, fmt.Sprintf(
			"in %d of %d pairs the judge chose the same position in both orders, which counts as a tie; if the versions should differ, name a stronger one with --judge-model", byPlace, len(rounds)))
	}
	if truncated {
		warnings = append(warnings, eval.CutOff)
	}
	return warnings
}
