package wizard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

const mostQuestions = 3

const scopeQuestion = "Which files may be changed?"

// settleRest asks for the budget, the scope and the proposer, where those are
// open. If that would be too many questions, the budget keeps its default.
func (w *interview) settleRest() error {
	o := &w.outline
	if o.ownHarness() && !o.isSet("primary_metric") {
		w.notice("Your harness stands in for the template's, so the metric is taken from its output.")
	}
	if w.asker == nil {
		return w.requireTarget()
	}
	if w.Manual {
		if _, err := w.edit(fullForm()); err != nil || o.hasProposer() {
			return err
		}
		return w.askProposer()
	}
	var open []func() error
	if o.plan.ScopeUnclear && !o.isSet("target") {
		open = append(open, w.askScope)
	}
	if !o.hasProposer() {
		open = append(open, w.askProposer)
	}
	if config, _ := o.config(); config.Primary.Name == "" {
		w.asked++ // the first run may leave the metric in doubt
	}
	if !o.hasBudget() && w.asked+len(open) < mostQuestions {
		open = slices.Insert(open, 0, w.askBudget)
	}
	for _, ask := range open {
		if err := ask(); err != nil {
			return err
		}
	}
	return nil
}

// requireTarget refuses a template that could not tell what to edit.
func (w *interview) requireTarget() error {
	o := &w.outline
	if o.isSet("target") || o.text("target") != "" {
		return nil
	}
	example := "src/"
	if len(o.plan.Targets) > 0 {
		example = strings.Join(o.plan.Targets, ",")
	}
	return study.Refuse("it is unclear which files may be changed; name them, as in:\n  %s --target %s", w.Command, textfile.ShellWord(example))
}

func (w *interview) askBudget() error {
	type offer struct{ value, label, preview string }
	offers := []offer{
		{"10", "10 experiments", "A quick look: enough for a few settings and easy wins."},
		{"50", "50 experiments", "Room for changes of structure and of algorithm."},
		{"100", "100 experiments", "Room for long shots as well."},
		{"8h", "8 hours", "As many experiments as fit into a night."},
		{"unlimited", "No limit", "It runs until you stop it."},
	}
	if config, _ := w.outline.config(); config.MaxExperiments != study.Unlimited || config.MaxTime > 0 {
		usual := budgetInWords(config)
		offers = slices.DeleteFunc(offers, func(o offer) bool { return o.label == usual })
		offers = slices.Insert(offers, 0, offer{"", usual + recommended, "The usual budget for this kind of study. You can raise it later."})
	}
	var choices []choice
	for _, o := range offers {
		choices = append(choices, choice{label: o.label, preview: o.preview})
	}
	picked, err := w.asker.pick("How long should it go on?", choices)
	if err != nil || offers[picked].value == "" {
		return err
	}
	return w.outline.flags.SetBudget(offers[picked].value)
}

func (w *interview) askScope() error {
	o := &w.outline
	if len(o.plan.Targets) == 0 {
		_, err := w.edit([]section{{scopeQuestion, only(fullForm(), "target")}})
		return err
	}
	config, _ := o.config()
	usual := config.Target
	var choices []choice
	for _, target := range o.plan.Targets {
		config.Target = []string{target}
		files := w.editableUnder(config, w.prefix(o))
		label := fmt.Sprintf("%s (%s)", target, study.Plural(len(files), "file"))
		if slices.Equal(files, config.Target) {
			label = target
		}
		if slices.Contains(w.found.ConfigFiles, path.Join(o.plan.Dir, target)) {
			label += " (configuration: may change how the project builds)"
		}
		choices = append(choices, choice{label: label, ticked: slices.Contains(usual, target)})
	}
	picked, err := w.asker.pickMany(scopeQuestion, choices)
	if err != nil {
		return err
	}
	// The template's target may have entries that are not up for choice.
	targets := slices.DeleteFunc(usual, func(target string) bool { return slices.Contains(o.plan.Targets, target) })
	for _, i := range picked {
		targets = append(targets, o.plan.Targets[i])
	}
	o.flags["target"] = strings.Join(targets, ", ")
	return nil
}
