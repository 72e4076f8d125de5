// Package cases reads the cases that skill authors already keep, and splits them
// for a study.
package cases

import (
	"fmt"
	"slices"
	"strings"

	"autoresearch/internal/skill"
)

// Case is what every kind of case has.
type Case struct {
	// ID is unique in its set, as in evals:3.
	ID string `json:"id"`
	// Where names the file and the position in it.
	Where string `json:"where"`
	Part  Part   `json:"part"`
	// ModelLabelled says that a model wrote the case, and nobody has vouched for it.
	ModelLabelled bool `json:"model_labelled,omitempty"`
}

// Trigger is a request that should or should not load the skill.
type Trigger struct {
	Case
	Query  string `json:"query"`
	Should bool   `json:"should_trigger"`
	Edge   bool   `json:"edge,omitempty"`
}

// Task is a request that the skill should answer well.
type Task struct {
	Case
	Name     string `json:"name,omitempty"`
	Prompt   string `json:"prompt"`
	Expected string `json:"expected_output,omitempty"`
	// Assertions are graded by a judge, and Rules by code.
	Assertions []string `json:"assertions,omitempty"`
	Rules      []Rule   `json:"rules,omitempty"`
	// Rubric is empty if the case is not to be rated.
	Rubric Rubric       `json:"rubric,omitempty"`
	Files  []skill.File `json:"files,omitempty"`
	// Missing are the files that the case names and that do not exist.
	Missing []string `json:"missing,omitempty"`
	// PairedWith is the session or source that the task was written to go with.
	PairedWith string `json:"paired_with,omitempty"`
	// Regression marks one of the reference inputs.
	Regression bool `json:"regression,omitempty"`
}

// Set is a skill's cases.
type Set struct {
	Triggers []Trigger
	Tasks    []Task
	// Paths are the files and folders that hold cases, their attachments or the
	// scripts that check them.
	Paths []string
}

// Len is the number of cases.
func (s Set) Len() int { return len(s.Triggers) + len(s.Tasks) }

// Complete refuses a set whose tasks lack their files.
func (s Set) Complete() error {
	var faults []string
	for _, task := range s.Tasks {
		if len(task.Missing) > 0 {
			faults = append(faults, fmt.Sprintf("%s: it names what does not exist: %s; add that, or take it out of files", task.Where, strings.Join(task.Missing, ", ")))
		}
	}
	return refusal(faults)
}

// Texts lists all that a skill could copy from the cases.
func (s Set) Texts() []string {
	texts := s.Requests()
	for _, task := range s.Tasks {
		texts = append(append(texts, task.Expected), task.Assertions...)
	}
	return texts
}

// Requests lists what the cases ask.
func (s Set) Requests() (requests []string) {
	for _, trigger := range s.Triggers {
		requests = append(requests, trigger.Query)
	}
	for _, task := range s.Tasks {
		requests = append(requests, task.Prompt)
	}
	return requests
}

// Describe returns the request of a case, or "".
func (s Set) Describe(id string) string {
	if i := slices.IndexFunc(s.Triggers, func(t Trigger) bool { return t.ID == id }); i >= 0 {
		return s.Triggers[i].Query
	}
	if i := slices.IndexFunc(s.Tasks, func(t Task) bool { return t.ID == id }); i >= 0 {
		return s.Tasks[i].Prompt
	}
	return ""
}

// Room is how many more cases the set may have.
func (s Set) Room() int { return maxCases - s.Len() }

// OneSided is a warning if the trigger cases all expect one decision, and otherwise "".
func (s Set) OneSided() string {
	has := func(should bool) bool {
		return slices.ContainsFunc(s.Triggers, func(t Trigger) bool { return t.Should == should })
	}
	switch {
	case has(true) == has(false):
		return ""
	case has(true):
		return `every trigger case should trigger, so a description that always does gets full marks; add nearby requests with "should_trigger": false`
	}
	return `no trigger case should trigger, so a description that never does gets full marks; add requests with "should_trigger": true`
}
