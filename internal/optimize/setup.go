// Package optimize sets up the study of a skill, and says what it changed. The
// study itself is an ordinary one.
package optimize

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
)

//go:embed notes.md
var notes string

// defaultBudget ends a study that names no budget, since every run is paid for.
const defaultBudget = "30"

// Options are what the user has said.
type Options struct {
	// Dir is where the command was given.
	Dir      string
	Flags    study.Flags
	Worktree bool
	// Environ is searched for the keys that a subject's or judge's command needs.
	Environ []string
}

// Study returns the Dir, Flags, Files and Worktree of a skill's study, which may
// exist already. It writes nothing.
func Study(s skill.Skill, opts Options) (loop.Options, error) {
	if !strings.EqualFold(filepath.Base(s.Path), skill.FileName) {
		return loop.Options{}, study.Refuse("%s is not a %s; name the skill's folder", s.Path, skill.FileName)
	}
	repo, dir, err := place(s, opts.Dir)
	if err != nil {
		return loop.Options{}, err
	}
	target := relative(dir, filepath.Join(s.Dir, filepath.Base(s.Path)))
	if !strings.EqualFold(filepath.Base(target), skill.FileName) {
		return loop.Options{}, study.Refuse("%s is a link to %s, and a study edits the skill's own file; put that file in its place", s.Path, target)
	}
	result := loop.Options{Dir: dir, Flags: opts.Flags, Worktree: opts.Worktree}
	if doc, err := study.ReadDocument(dir); !errors.Is(err, fs.ErrNotExist) {
		return result, errors.Join(err, sameStudy(repo, dir, doc, target))
	}
	objective := "Improve the skill " + s.Title()
	if located, err := loop.Locate(result, objective, ""); err != nil || located != dir {
		return loop.Options{Dir: located, Flags: opts.Flags}, err
	}
	if broken := s.Faults(); len(broken) > 0 {
		return result, study.Refuse("every candidate must pass lint, and %s does not:\n  %s", s.Path, strings.Join(broken, "\n  "))
	}
	set, err := cases.Split(s)
	if err != nil {
		return result, err
	}
	keys, err := settings(s, opts)
	if err != nil {
		return result, err
	}
	keys["objective"], keys["target"] = objective, listed(target)
	if opts.Worktree {
		if keys["link"], err = links(repo, dir, s, set); err != nil {
			return result, err
		}
	}
	maps.Copy(keys, opts.Flags)
	text, err := study.NewDocument(keys, study.Config{Objective: keys["objective"]})
	result.Files = map[string]string{study.DocumentFile: text + notes}
	return result, err
}

// place finds the study's directory: that of the study on this branch, or where
// the command was given, if that is in the skill's repository, or else its root.
func place(s skill.Skill, given string) (*gitops.Repo, string, error) {
	repo, err := gitops.Open(s.Dir)
	if errors.Is(err, gitops.ErrNoRepository) {
		return nil, "", study.Refuse("%v, and a study keeps its changes as commits; make one: git init && git add . && git commit -m start", err)
	} else if err != nil {
		return nil, "", err
	}
	if branch, _ := repo.Branch(); study.TagOf(branch) != "" { // the loop reports a failure
		if snapshot, err := study.Look(study.Checkout{Root: repo.Root, CommonDir: repo.CommonDir, Branch: branch}, study.TagOf(branch)); err == nil {
			return repo, filepath.Join(repo.Root, snapshot.Dir), nil
		}
	}
	if here, err := gitops.Open(given); err == nil && here.Root == repo.Root {
		return repo, filepath.Join(here.Root, here.Prefix), nil
	}
	return repo, repo.Root, nil
}

func relative(dir, name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	inside, _ := filepath.Rel(dir, name) // both are absolute
	return inside
}

// listed spells a path as an item of a key's list.
func listed(name string) string { return strings.ReplaceAll(name, ",", `\,`) }

// sameStudy refuses a document that describes anything but this skill's study.
func sameStudy(repo *gitops.Repo, dir string, doc study.Document, target string) error {
	config, err := study.LoadConfig(dir, doc, nil)
	covers := func(entry string) bool { return path.Clean(entry) == target || path.Clean(entry) == path.Dir(target) }
	if err != nil || config.Harness == study.SkillHarness && slices.ContainsFunc(config.Target, covers) {
		return err
	}
	if branch, _ := repo.Branch(); study.TagOf(branch) != "" {
		return study.Refuse("the branch %s has another study; leave it first: git switch -", branch)
	}
	file := filepath.Join(dir, study.DocumentFile)
	aside := fmt.Sprintf("mv %s %s", textfile.ShellWord(file), textfile.ShellWord(file+".old"))
	if len(untracked(repo, []string{file})) == 0 {
		aside = "git " + aside + " && git commit -m 'Set a study aside'"
	}
	return study.Refuse("%s here describes another study; start from another directory or branch, or move it aside: %s", study.DocumentFile, aside)
}

// settings are the keys that say how the skill is measured, and by whom.
func settings(s skill.Skill, opts Options) (study.Flags, error) {
	config, err := study.Settings(opts.Flags)
	if err != nil {
		return nil, err
	}
	keys := study.Flags{
		"eval_harness": study.SkillHarness, "holdout_harness": study.SkillHoldout,
		"precheck_script": study.SkillPrecheck, "profile_command": study.SkillProfile,
		"primary_metric": eval.SkillScore, "metric_direction": "higher_is_better",
		"limits": fmt.Sprint(eval.SkillTokens, " <= ", s.DefaultMaxTokens()),
	}
	if config.MaxExperiments == study.Unlimited && config.MaxTime == 0 {
		keys["budget_max_experiments"] = defaultBudget
	}
	switch {
	case config.ProposerCommand != "", config.Proposer == "llm", slices.Contains(study.Agents(), config.Proposer):
	case study.Drafters(config)[0].Model == "":
		return nil, study.Refuse("nothing is named to draft the changes; pass --model NAME, --proposer with a coding agent, or --proposer-command CMD")
	default:
		keys["proposer"] = "llm"
	}
	if config.SubjectCommand != "" || config.JudgeCommand != "" {
		var names []string
		for _, entry := range opts.Environ {
			if name, _, _ := strings.Cut(entry, "="); capture.IsModelKey(name) {
				names = append(names, name)
			}
		}
		keys["pass_env"] = strings.Join(names, ", ")
	}
	return keys, nil
}
