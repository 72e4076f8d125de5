package wizard

import (
	"errors"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/loop"
	"autoresearch/metrics"
)

// errChanged makes the loop undo a set-up whose settings the user has changed.
var errChanged = errors.New("the settings were changed")

// validate starts the study, and again after each change of its settings.
func (w *interview) validate() error {
	o := &w.outline
	if o.dir != w.Dir {
		w.notice("The study lives in %s.", o.plan.Dir)
	}
	for {
		if w.protectSensitive(); w.WriteOnly {
			return w.writeUnvalidated()
		}
		files, err := o.files()
		if err != nil {
			return err
		}
		w.notice("Validating, which runs the harness a few times.%s", map[bool]string{true: " You then confirm the study."}[w.asker != nil])
		planted := w.worktrees()
		err = w.start(loop.Options{Dir: o.dir, Flags: o.overrides(), Files: files, Choose: w.chooseMetric, Confirm: w.confirm})
		// With a study left behind, the failure came later, or could not be undone.
		if err == nil || errors.Is(err, ErrInterrupted) || w.hasStudy() || w.worktrees() > planted {
			return err
		}
		if w.asker == nil {
			return w.explain(err)
		}
		if !errors.Is(err, errChanged) {
			if err := w.mend(err); err != nil {
				return err
			}
		}
	}
}

// action is a choice that does something. It reports whether the settings changed.
type action struct {
	choice
	take func() (changed bool, err error)
}

func (w *interview) edits() []action {
	return []action{
		{choice{label: "Adjust", preview: "Change the target, harness, metrics, checks or budget, and validate again."},
			func() (bool, error) { return w.edit(shortForm()) }},
		{choice{label: "Manual", preview: "Go through every setting, and validate again."}, w.editAll},
	}
}

// editAll is the full form, and the proposer unless the user's own config names it.
func (w *interview) editAll() (bool, error) {
	changed, err := w.edit(fullForm())
	if err != nil || !w.proposerAsked {
		return changed, err
	}
	before := w.outline.proposer()
	err = w.askProposer()
	return changed || w.outline.proposer() != before, err
}

func (w *interview) choose(title string, actions []action) (int, error) {
	var choices []choice
	for _, a := range actions {
		choices = append(choices, a.choice)
	}
	return w.asker.pick(title, choices)
}

func (w *interview) confirm(v loop.Validated) error {
	if v.Config.Proposer == "" && v.Config.ProposerCommand == "" {
		if _, byDefault := w.tunable(v.Config, w.prefix(&w.outline)); byDefault {
			v.Config.Proposer = "tune"
		}
	}
	facts := slices.Concat([]fact{{"Branch", v.Branch}}, factsOf(v.Config, v.Files), []fact{
		{"Off limits", offLimitsInWords(v.Config)},
		{"Proposer", proposerInWords(v.Config)},
		{"Baseline", study.FormatValues(v.Baseline.Primary)},
	})
	if v.Config.Mode != metrics.Single {
		facts = append(facts, fact{"Mode", string(v.Config.Mode)})
	}
	if v.Config.Checkpoint > 0 {
		facts = append(facts, fact{"Checkpoint", "at each " + study.FormatNumber(100*v.Config.Checkpoint) + "% of gain"})
	}
	w.notice("\n%s\n", table(facts, 4))
	if w.asker == nil {
		return nil
	}
	title, first := "The study is valid. Start it?", choice{label: "Start", preview: "Experiments run until the budget is spent. Ctrl-C stops them."}
	if w.InitOnly {
		title, first = "The study is valid. Keep it?", choice{label: "Keep", preview: "`autoresearch run` starts it."}
	}
	if len(v.Warnings) > 0 {
		title = strings.Replace(title, "valid", "valid, with "+study.Plural(len(v.Warnings), "warning")+" above", 1)
	}
	actions := append([]action{{choice: first}}, w.edits()...)
	if slices.ContainsFunc(v.Warnings, func(text string) bool { return strings.HasPrefix(text, "the checks") }) {
		actions = append(actions, action{choice{label: "Drop the checks", preview: "Nothing then guards against a change that breaks the code."},
			func() (bool, error) {
				w.outline.flags["checks_script"] = "none"
				return true, nil
			}})
	}
	for {
		picked, err := w.choose(title, actions)
		if err != nil || picked == 0 {
			return err
		}
		if changed, err := actions[picked].take(); err != nil {
			return err
		} else if changed {
			return errChanged
		}
	}
}

// mend shows why validation failed, and returns that unless it is to be repeated.
func (w *interview) mend(failure error) error {
	w.notice("\nValidation failed: %v\n", failure)
	actions := append(w.edits(),
		action{choice{label: "Try again", preview: "For when you have mended the cause in another terminal."}, func() (bool, error) { return false, nil }},
		action{choice{label: "Write the files", preview: "Leaves the study's files here, for you to edit and validate."}, func() (bool, error) {
			w.WriteOnly = true
			return false, nil
		}},
		action{choice{label: "Give up", preview: "The repository is as it was."}, func() (bool, error) { return false, shownError{failure} }})
	picked, err := w.choose("What now?", actions)
	if err == nil {
		_, err = actions[picked].take()
	}
	return err
}

// shownError keeps the kind of a failure whose text is on the screen already.
type shownError struct{ cause error }

func (shownError) Error() string { return "validation failed, and nothing was changed" }

func (e shownError) Unwrap() error { return e.cause }
