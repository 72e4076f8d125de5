package builtin

import (
	"context"
	"fmt"
	"path"
	"slices"

	"autoresearch/gitops"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
)

// precheck holds a candidate against the baseline's skill, with no call. On the
// baseline itself it tries the evaluation out.
func (e *Executor) precheck(ctx context.Context, job loop.Job, s skill.Skill) ([]string, error) {
	if job.Commit == job.Baseline {
		if objections := e.guard(s).Objections(s); len(objections) > 0 {
			return objections, nil
		}
		return e.tryOut(ctx, job, s)
	}
	repo, err := gitops.Open(job.Dir)
	if err != nil {
		return nil, err
	}
	changes, err := repo.Changes(job.Baseline, job.Commit)
	if err != nil {
		return nil, fmt.Errorf("%w; if this clone lacks the baseline's commit, fetch it: git fetch --unshallow", err)
	}
	own := path.Join(repo.Prefix, e.name)
	guard := e.guard(s.With(textAt(repo, job.Baseline, own)))
	objections := guard.Objections(s)
	for _, change := range changes { // a target may include references
		if change.Path == own || slices.Contains(study.Files(), path.Base(change.Path)) {
			continue
		}
		if why := guard.Copying(textAt(repo, job.Commit, change.Path), textAt(repo, job.Baseline, change.Path)); why != "" {
			objections = append(objections, change.Path+": "+why)
		}
	}
	return objections, nil
}

// textAt is a commit's file, or "" if it has no such text.
func textAt(repo *gitops.Repo, commit, name string) string {
	content, _ := repo.ReadFile(commit, name)
	text, _ := textfile.Decode(content)
	return text
}

func (e *Executor) guard(original skill.Skill) skill.Guard {
	measured := e.set.Only(cases.Verdict)
	guard := skill.Guard{
		Original: original, MaxTokens: original.DefaultMaxTokens(),
		Shown: e.set.Only(cases.Practice).Texts(), Unseen: e.set.Only(cases.Verdict, cases.Sealed).Texts(),
		FixedSummary: len(measured.Triggers) == 0, FixedBody: len(measured.Tasks) == 0,
	}
	for _, limit := range e.config.Limits {
		if limit.Name == eval.SkillTokens && (limit.Op == "<=" || limit.Op == "<") {
			if guard.MaxTokens = int(limit.Bound); limit.OfBaseline {
				guard.MaxTokens = skill.Tokens(original.Text)
			}
		}
	}
	return guard
}

// tryOut says what the study will cost and what it cannot tell. It objects if the
// cases do not prefer the skill to an empty one, since they would then reward noise
// or deletion. Any failure here keeps the study from starting.
func (e *Executor) tryOut(ctx context.Context, job loop.Job, s skill.Skill) (objections []string, err error) {
	panel, err := e.panel(ctx, job)
	if err != nil {
		return nil, err
	}
	e.notice(e.set.Shares())
	for _, warning := range e.set.Doubts(s) {
		e.notice("Warning: " + warning)
	}
	e.notice(fmt.Sprintf("Estimate for one run: %s. A clear loser takes one run, and a keep three or more.",
		eval.Estimate(panel, s, e.set.Only(cases.Verdict), e.options())))
	open := e.set.Only(cases.Practice, cases.Verdict)
	var scores [2]eval.Result
	for i, version := range []skill.Skill{s, s.Emptied()} {
		if scores[i], err = e.evaluate(ctx, job, version, open, true); aboutMoney(err) {
			return nil, err
		} else if err != nil {
			return []string{"the skill could not be evaluated: " + err.Error()}, nil //nolint:nilerr // an objection undoes the set-up
		}
	}
	for _, warning := range scores[0].Warnings {
		e.notice("Warning: " + warning + ".")
	}
	whole, empty := scores[0].Metrics, scores[1].Metrics
	if empty[eval.SkillScore] >= whole[eval.SkillScore] {
		return []string{fmt.Sprintf("an emptied skill scores %.3g, and the skill itself %.3g, so these cases cannot tell a good skill from none; "+
			"add cases that a model fails without the skill, or have some drafted: %s", empty[eval.SkillScore], whole[eval.SkillScore], s.Command("init"))}, nil
	}
	e.notice(fmt.Sprintf("An emptied skill scores %.3g, against %.3g.", empty[eval.SkillScore], whole[eval.SkillScore]))
	if len(open.Tasks) > 0 && empty[eval.TaskScore] >= whole[eval.TaskScore] {
		e.notice("Warning: the tasks score no worse without the skill's body, so they would not notice its loss. Protect what must stay, or add harder tasks.")
	}
	return nil, nil
}
