package uplift

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
	"autoresearch/internal/textfile"
)

// sample is an entry of the file as it is offered. Label stays null: only the user
// gives one.
type sample struct {
	Task       string       `json:"task"`
	Request    string       `json:"request"`
	Expected   string       `json:"expected_output,omitempty"`
	Assertions []string     `json:"assertions,omitempty"`
	Answer     []string     `json:"answer"`
	Checks     []eval.Check `json:"checks,omitempty"`
	Label      *float64     `json:"label"`
}

// offer writes real answers for the user to label, unless there is a file. The
// user is as blind as the grader: hashes choose the tasks and order the answers.
func (c *Calibration) offer(r *record) error {
	const mostTasks = 5
	trials := r.counted()
	if c.exists || len(trials) == 0 {
		return nil
	}
	slices.SortFunc(trials, func(a, b *trial) int { return cmp.Compare(digest(a.Prompt), digest(b.Prompt)) })
	var samples []sample
	for _, t := range trials[:min(mostTasks, len(trials))] {
		answers := []generation{t.Pairs[0].Without, t.Pairs[0].With}
		slices.SortFunc(answers, func(a, b generation) int {
			return cmp.Compare(digest(t.Prompt+a.Whole()), digest(t.Prompt+b.Whole()))
		})
		for _, a := range slices.CompactFunc(answers, func(a, b generation) bool { return a.Whole() == b.Whole() }) {
			samples = append(samples, sample{t.ID, t.Prompt, t.Expected, t.Assertions, strings.Split(a.Whole(), "\n"), a.Checks, nil})
		}
	}
	data, err := cases.Encode(struct {
		How     string   `json:"how"`
		Answers []sample `json:"answers"`
	}{ask.Prompt(prompts, "label", nil), samples})
	if err == nil {
		err = textfile.Create(c.File, data)
	}
	if c.Unlabelled = len(samples); errors.Is(err, fs.ErrExist) { // another run was quicker
		return nil
	}
	return err
}
