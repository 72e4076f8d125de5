package draft

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/textfile"
)

const modelLabelled = "model-labelled"

// Result is what was written.
type Result struct {
	Label       string `json:"label"`
	TriggerFile string `json:"trigger_file,omitempty"`
	TaskFile    string `json:"task_file,omitempty"`
	// Drafted counts the new cases by kind.
	Drafted map[string]int `json:"drafted"`
	// Triggers and Tasks count all that the skill now has.
	Triggers int       `json:"trigger_cases"`
	Tasks    int       `json:"task_cases"`
	Usage    ask.Usage `json:"usage"`
}

type triggerCase struct {
	Query  string `json:"query"`
	Should bool   `json:"should_trigger"`
	Edge   bool   `json:"edge,omitempty"`
	Label  string `json:"label"`
}

type taskCase struct {
	ID         int      `json:"id"`
	Prompt     string   `json:"prompt"`
	Assertions []string `json:"assertions"`
	Label      string   `json:"label"`
}

type taskFile struct {
	Skill string     `json:"skill_name"`
	Evals []taskCase `json:"evals"`
}

func writable(s skill.Skill) error {
	dir := cases.Folder(s)
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		dir = filepath.Dir(dir)
	}
	if err := unix.Access(dir+"/.", unix.W_OK); err != nil {
		return skill.Refuse("cases cannot be written in %s (%v); make that a folder that you may write to", dir, err)
	}
	return nil
}

// write adds the files, and takes them away again unless the whole set then loads.
func write(s skill.Skill, existing cases.Set, proposals []proposal) (r Result, err error) {
	r = Result{Label: modelLabelled, Drafted: map[string]int{}}
	var triggers []triggerCase
	tasks := taskFile{Skill: s.Title()}
	for _, p := range proposals {
		if r.Drafted[p.kind]++; p.kind == task {
			tasks.Evals = append(tasks.Evals, taskCase{r.Drafted[task], p.request, p.assertions, modelLabelled})
		} else {
			triggers = append(triggers, triggerCase{p.request, p.should, p.kind == edge, modelLabelled})
		}
	}
	dir := cases.Folder(s)
	err = os.MkdirAll(dir, 0o777)
	if err == nil && len(triggers) > 0 {
		r.TriggerFile, err = create(dir, "trigger", len(existing.Triggers) == 0, triggers)
	}
	if err == nil && len(tasks.Evals) > 0 {
		r.TaskFile, err = create(dir, "evals", len(existing.Tasks) == 0, tasks)
	}
	var all cases.Set
	if err == nil {
		all, err = cases.Load(s, cases.All())
	}
	if err != nil {
		for _, path := range []string{r.TriggerFile, r.TaskFile} {
			_ = os.Remove(path) // "" if it was not made
		}
		return Result{}, fmt.Errorf("nothing was written: %w", err)
	}
	r.Triggers, r.Tasks = len(all.Triggers), len(all.Tasks)
	return r, nil
}

// create writes stem.json for the first cases of a kind, and otherwise
// stem-drafted.json, stem-drafted-2.json and so on. A name that differs from
// another only in letter case is taken, as it would be on some file systems.
func create(dir, stem string, first bool, content any) (string, error) {
	data, err := cases.Encode(content)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	path, err := textfile.CreateNumbered(func(n int) string {
		if first {
			n--
		}
		name := fmt.Sprintf("%s-drafted-%d.json", stem, n)
		if n < 2 {
			name = stem + []string{".json", "-drafted.json"}[n]
		}
		if at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); at >= 0 {
			name = entries[at].Name()
		}
		return filepath.Join(dir, name)
	}, data)
	if err != nil {
		return "", err
	}
	return path, nil
}

// Write tells the user what was written, and what to do next.
func (r Result) Write(w io.Writer, s skill.Skill) {
	if r.TriggerFile != "" {
		fmt.Fprintf(w, "Wrote %s: %d positive, %d negative and %d edge trigger cases\n",
			textfile.Printable(r.TriggerFile), r.Drafted[positive], r.Drafted[negative], r.Drafted[edge])
	}
	if r.TaskFile != "" {
		fmt.Fprintf(w, "Wrote %s: %d task cases, with assertions\n", textfile.Printable(r.TaskFile), r.Drafted[task])
	}
	fmt.Fprintf(w, `The skill now has %d trigger and %d task cases.

The new cases and their labels are a model's, and may be wrong. Read each one,
correct it, and then remove its "label": %q. Next:
  %s
For more cases, run this again. It adds files, and changes none.
`, r.Triggers, r.Tasks, modelLabelled, s.Command("eval"))
}
