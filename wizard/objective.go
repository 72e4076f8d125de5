package wizard

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/scout"
)

const inlineExample = `autoresearch run src/ "./bench.sh" --metrics ms:lower`

func errManual() error {
	return study.Refuse("--manual asks for every setting, so it needs a terminal and no --yes; give the settings as flags: %s", inlineExample)
}

// settleObjective puts a template under the outline, or leaves it to the form.
func (w *interview) settleObjective() error {
	goal := cmp.Or(w.Goal, w.Flags["objective"])
	if w.Manual && w.asker == nil {
		return errManual()
	}
	if w.Template == "" && (w.Manual && goal == "" || w.WriteOnly && w.Flags["target"] != "" && w.Flags["eval_harness"] != "") {
		return nil
	}
	if err := w.mentionLatest(goal); err != nil {
		return err
	}
	var err error
	if w.found, err = scout.Scan(w.Dir); err != nil {
		return err
	}
	for _, warning := range w.found.Warnings {
		w.notice("Warning: %s", warning)
	}
	candidates, isClear := w.found.ForGoal(goal)
	if w.Template != "" {
		all, _ := w.found.ForGoal("")
		if candidates, err = w.named(all); err != nil {
			return err
		}
		isClear = len(candidates) == 1
	}
	switch {
	case isClear && len(candidates) > 0:
		w.notice("Template: %s (%s).", candidates[0].Tag, evidence(candidates[0]))
		w.outline, err = w.outlineOf(candidates[0])
		return err
	case w.Manual:
		return nil
	case w.asker == nil:
		return w.refuseUnclear(goal, candidates)
	case len(candidates) == 0:
		w.notice("No template fits this project, so the settings are yours to give.")
		w.Manual = true
		return nil
	}
	return w.askObjective(candidates)
}

// mentionLatest keeps a bare command on another branch from starting a second
// study unawares.
func (w *interview) mentionLatest(goal string) error {
	tag, which := study.LatestTag(w.repo.CommonDir), "the latest"
	if named := w.Flags["tag"]; named != "" && w.hasBranch(named) {
		tag, which = named, named
	}
	if goal != "" || w.Template != "" || w.InitOnly || tag == "" || !w.hasBranch(tag) {
		return nil
	}
	resume := fmt.Sprintf("git switch %s && autoresearch run", study.BranchOf(tag))
	if w.asker == nil {
		return study.Refuse("there is no study on this branch; give a goal for a new one, or resume %s: %s", which, resume)
	}
	w.notice("This starts a new study. To resume %s: %s", which, resume)
	return nil
}

func (w *interview) hasBranch(tag string) bool {
	tip, _ := w.repo.Tip(study.BranchOf(tag)) // the loop reports a repository that cannot be read
	return tip != ""
}

// named picks the matches that --template names. A bare tag means the match in
// this very directory, if there is one.
func (w *interview) named(matches []scout.Match) ([]scout.Match, error) {
	tag, dir, _ := strings.Cut(w.Template, ":")
	var named []scout.Match
	for _, match := range matches {
		if match.Tag == tag && path.Clean(match.Dir) == path.Clean(dir) {
			return []scout.Match{match}, nil
		}
		if match.Tag == tag && dir == "" {
			named = append(named, match)
		}
	}
	switch {
	case len(named) > 0:
		return named, nil
	case len(matches) == 0:
		return nil, study.Refuse("--template %s: no template fits this project; name a target and a harness: %s", w.Template, inlineExample)
	}
	return nil, study.Refuse("--template %s does not fit this project; these do:\n%s", w.Template, w.commandsFor(matches))
}

func (w *interview) refuseUnclear(goal string, candidates []scout.Match) error {
	if len(candidates) == 0 {
		return study.Refuse("there is no %s here, and no template fits this project; name a target and a harness: %s", study.DocumentFile, inlineExample)
	}
	cause := fmt.Sprintf("there is no %s here, and no goal", study.DocumentFile)
	switch {
	case w.Template != "":
		cause = w.Template + " fits several directories"
	case goal != "":
		cause = fmt.Sprintf("the goal %q does not single out a template", goal)
	}
	return study.Refuse("%s; choose one:\n%s\nOr name a target and a harness: %s", cause, w.commandsFor(candidates), inlineExample)
}

func (w *interview) commandsFor(matches []scout.Match) string {
	var lines []string
	for _, match := range matches {
		name := match.Tag
		if path.Clean(match.Dir) != "." {
			name += ":" + match.Dir
		}
		lines = append(lines, fmt.Sprintf("  %s (%s)", titleOf(match), evidence(match)),
			fmt.Sprintf("    %s --template %s", w.Command, textfile.ShellWord(name)))
	}
	return strings.Join(lines, "\n")
}

func (w *interview) askObjective(candidates []scout.Match) error {
	var choices []choice
	var outlines []outline
	for _, match := range candidates {
		o, err := w.outlineOf(match)
		if err != nil {
			w.notice("Left out: %s: %v", match.Tag, err)
			continue
		}
		config, _ := o.config()
		facts := slices.Concat([]fact{{"Found", evidence(match)}}, factsOf(config, len(w.editable(&o))))
		choices, outlines = append(choices, choice{label: titleOf(match), preview: table(facts, 1)}), append(outlines, o)
	}
	if len(choices) > 0 {
		choices[0].label += recommended
	}
	choices = append(choices, choice{label: "Something else", preview: "You give the target, the harness and the metric in a form."})
	w.asked++
	picked, err := w.asker.pick("What should get better?", choices)
	if err != nil {
		return err
	}
	if w.Manual = picked == len(outlines); !w.Manual {
		w.outline = outlines[picked]
	}
	return nil
}

func (w *interview) outlineOf(match scout.Match) (outline, error) {
	match.Goal = cmp.Or(w.Goal, w.Flags["objective"])
	plan, err := w.found.Plan(match)
	if err != nil {
		return outline{}, err
	}
	o, err := w.outline.withPlan(plan, match.Title)
	if err != nil {
		return outline{}, err
	}
	// The user did not choose this name, so its being taken is no reason to stop.
	wanted := cmp.Or(flatten(o.preset["tag"], ""), match.Tag)
	tag := wanted
	for n := 2; w.hasBranch(tag) || study.StoreOf(w.repo.CommonDir, tag).Exists(); n++ {
		tag = fmt.Sprint(wanted, "-", n)
	}
	o.preset["tag"] = &yaml.Node{Kind: yaml.ScalarNode, Value: tag}
	return o, nil
}

func titleOf(match scout.Match) string {
	if path.Clean(match.Dir) == "." {
		return match.Title
	}
	return match.Title + " in " + match.Dir
}

func evidence(match scout.Match) string { return strings.Join(match.Evidence, "; ") }
