package wizard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"autoresearch/internal/textfile"
)

// mostRows is how many choices are shown at once. With a preview below them,
// that fills 24 lines.
const mostRows = 9

const labelWidth = 15

// terminal asks on stdin and stderr.
type terminal struct {
	// ctx ends a question as an interruption does.
	ctx context.Context
}

// Pick asks the user at the terminal for one of some choices, and returns its index.
func Pick(ctx context.Context, question string, labels []string) (int, error) {
	if len(labels) == 0 {
		return 0, errors.New("there is nothing to pick from; give at least one label")
	}
	var choices []choice
	for _, label := range labels {
		choices = append(choices, choice{label: label})
	}
	return terminal{ctx}.pick(question, choices)
}

func (t terminal) pick(title string, choices []choice) (int, error) {
	var picked int
	list := huh.NewSelect[int]().Title(title).Options(optionsOf(choices)...).Value(&picked)
	if len(choices) > mostRows {
		list.Height(mostRows + 1)
	}
	if err := t.show(huh.NewGroup(&previewed{list, choices})); err != nil {
		return 0, err
	}
	echo(title, strings.TrimSuffix(choices[picked].label, recommended))
	return picked, nil
}

func (t terminal) pickMany(title string, choices []choice) ([]int, error) {
	var picked []int
	list := huh.NewMultiSelect[int]().Title(title).Options(optionsOf(choices)...).Value(&picked).
		Filterable(false).Height(min(len(choices), 2*mostRows) + 1).
		Validate(func(picked []int) error {
			if len(picked) == 0 {
				return errors.New("tick at least one, with the space bar")
			}
			return nil
		})
	if err := t.show(huh.NewGroup(list)); err != nil {
		return nil, err
	}
	slices.Sort(picked)
	var labels []string
	for _, i := range picked {
		labels = append(labels, choices[i].label)
	}
	echo(title, strings.Join(labels, ", "))
	return picked, nil
}

func (t terminal) fill(pages ...page) error {
	var groups []*huh.Group
	for _, p := range pages {
		var inputs []huh.Field
		for _, f := range p.fields {
			input := huh.NewInput().Title(fmt.Sprintf("%-*s", labelWidth, f.label)).Inline(true).Prompt("").Accessor(&trimmed{f, f.value})
			if f.check != nil {
				input.Validate(func(value string) error { return f.check(strings.TrimSpace(value)) })
			}
			inputs = append(inputs, &hinted{input, f.hint})
		}
		groups = append(groups, huh.NewGroup(inputs...).Title(p.title))
	}
	return t.show(groups...)
}

// trimmed keeps a field's value free of the spaces around what is being typed.
type trimmed struct {
	field *field
	typed string
}

func (t *trimmed) Get() string { return t.typed }

func (t *trimmed) Set(text string) { t.typed, t.field.value = text, strings.TrimSpace(text) }

func optionsOf(choices []choice) []huh.Option[int] {
	var options []huh.Option[int]
	for i, c := range choices {
		options = append(options, huh.NewOption(textfile.Line(c.label, 72), i).Selected(c.ticked))
	}
	return options
}

// echo leaves the answer on the screen, which a finished form does not.
func echo(title, answer string) {
	fmt.Fprintln(os.Stderr, title, textfile.Line(answer, 79-len(title)))
}

// show runs a form. In raw mode Ctrl-C is a key, which the daemon's handler never
// sees. Real signals are taken from Bubble Tea, for which SIGTERM is a submit.
func (t terminal) show(groups ...*huh.Group) error {
	ctx, release := signal.NotifyContext(t.ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer release()
	keys := huh.NewDefaultKeyMap()
	keys.Select.Submit.SetHelp("enter", "choose")
	keys.Input.Submit.SetHelp("enter", "done")
	keys.MultiSelect.Toggle.SetHelp("space", "tick")
	form := huh.NewForm(groups...).WithTheme(huh.ThemeFunc(theme)).WithKeyMap(keys).
		WithProgramOptions(tea.WithOutput(os.Stderr), tea.WithoutSignalHandler())
	err := form.RunWithContext(ctx)
	if ctx.Err() != nil || errors.Is(err, huh.ErrUserAborted) || err == nil && form.State != huh.StateCompleted {
		return ErrInterrupted
	}
	return err
}
