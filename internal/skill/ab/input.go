package ab

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
)

// input is a request that both versions answer.
type input struct {
	cases.Task
	// label starts the names of its files, as in input-3.
	label string
	// twins counts the earlier inputs that make the same request.
	twins int
}

// inputs are the reference inputs, or the tasks of evals.json if there are none.
// regression is the skill's folder under .claude/regression.
func inputs(s skill.Skill, regression string) ([]input, error) {
	set, err := cases.Load(s, cases.Kinds{Tasks: true})
	if err != nil {
		return nil, err
	}
	if references := slices.DeleteFunc(slices.Clone(set.Tasks), func(t cases.Task) bool { return !t.Regression }); len(references) > 0 {
		set.Tasks = references
	}
	if len(set.Tasks) == 0 {
		return nil, skill.Refuse("no reference inputs found for %s; write one request in each of %s, put tasks in %s, or have them drafted: %s", s.Title(),
			filepath.Join(regression, "inputs", "*.md"), filepath.Join(cases.Folder(s), "evals.json"), s.Command("init"))
	}
	return labelled(set.Tasks), set.Complete()
}

var numbered = regexp.MustCompile(`(?i)^(?:input[-_]?)?(\d{1,9})$`)

// labelled numbers tasks from 1, unless their files are numbered already.
func labelled(tasks []cases.Task) []input {
	byNumber := map[int]cases.Task{}
	for _, t := range tasks {
		if match := numbered.FindStringSubmatch(t.Name); match != nil && t.Regression {
			number, _ := strconv.Atoi(match[1]) // nine digits fit
			byNumber[number] = t
		}
	}
	if len(byNumber) < len(tasks) {
		clear(byNumber)
		for i, t := range tasks {
			byNumber[i+1] = t
		}
	}
	var all []input
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		next := input{Task: byNumber[number], label: fmt.Sprint("input-", number)}
		for _, earlier := range all {
			if earlier.Prompt == next.Prompt && slices.Equal(earlier.Files, next.Files) {
				next.twins++
			}
		}
		all = append(all, next)
	}
	return all
}
