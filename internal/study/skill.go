package study

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"autoresearch/metrics"
)

// The commands of the built-in skill evaluation, which stand where shell commands do.
const (
	SkillHarness  = "builtin:skill"
	SkillHoldout  = SkillHarness + " sealed"
	SkillProfile  = SkillHarness + " practice"
	SkillPrecheck = SkillHarness + " precheck"
)

// completeSkill gives a skill study the keys that it leaves out, so that the line
// `eval_harness: builtin:skill` brings the whole method with it.
func (c *Config) completeSkill() {
	if c.Harness != SkillHarness {
		return
	}
	c.Holdout, c.Profile, c.Precheck = cmp.Or(c.Holdout, SkillHoldout), cmp.Or(c.Profile, SkillProfile), cmp.Or(c.Precheck, SkillPrecheck)
	if c.Primary == (metrics.Metric{}) {
		c.Primary = metrics.Metric{Name: "skill_score", Direction: metrics.Higher}
	}
}

// skillDefault is a key's default in a skill's study, or "" for the usual one. A
// skill is not better for losing what no case needs, every run is paid for, and
// its triggers and tasks must not pay for each other.
func (c *Config) skillDefault(key string) string {
	if c.Harness != SkillHarness {
		return ""
	}
	return map[string]string{"simplicity": "false", "audit_runs": "6", "metric_mode": string(metrics.PrimarySecondary)}[key]
}

// skillCases are the usual places of the cases of a target's skill, from the
// repository's root.
func skillCases(target []string) []string {
	places := []string{"**/.claude/regression"}
	for _, entry := range target {
		places = append(places, path.Join(entry, "evals"), path.Join(path.Dir(entry), "evals"))
	}
	return places
}

// SkillFile picks the SKILL.md out of a study's editable files.
func SkillFile(files []string) (string, error) {
	found := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !strings.EqualFold(path.Base(name), "SKILL.md") })
	if len(found) != 1 {
		return "", Refuse("%s needs exactly one SKILL.md in the target, which has %d; name that file in target", SkillHarness, len(found))
	}
	return found[0], nil
}
