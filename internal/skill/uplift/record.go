package uplift

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/eval"
	"autoresearch/internal/textfile"
)

const (
	recordName     = "generations.json"
	recordVersion  = 1
	maxRecordBytes = 1 << 30
	// maxFileBytes is for the files that hold no whole run: the labels and the freeze.
	maxFileBytes = 64 << 20
)

// record is all that is settled before grading, and enough to grade again.
type record struct {
	Version   int       `json:"version"`
	At        time.Time `json:"generated_at"`
	Skill     string    `json:"skill"`
	SkillText string    `json:"skill_text"`
	Subject   string    `json:"subject"`
	LeakJudge string    `json:"leak_judge"`
	// Unread are the skill's files that were too long for that judge.
	Unread  []string `json:"unread_by_leak_judge,omitempty"`
	TaskSet History  `json:"task_set"`
	Repeats int      `json:"repeats"`
	Trials  []trial  `json:"tasks"`
}

// trial is a task and its answers. A disqualified task gets none.
type trial struct {
	cases.Task
	Disqualified *Disqualification `json:"disqualified,omitempty"`
	Pairs        []pair            `json:"answers,omitempty"`
}

type pair struct {
	Without generation `json:"without_skill"`
	With    generation `json:"with_skill"`
}

// generation keeps the results of a task's rules with the answer, so that grading
// it again runs no script.
type generation struct {
	ask.Answer
	Checks []eval.Check `json:"checks,omitempty"`
}

func newRecord(panel *ask.Panel, s skill.Skill, history History, tasks []cases.Task, repeats int) *record {
	r := &record{
		Version: recordVersion, At: now(), Skill: s.Title(), SkillText: capture.Masked(s.Text),
		Subject: capture.Masked(panel.Subject.Name()), LeakJudge: capture.Masked(panel.Judge.Name()), TaskSet: history, Repeats: repeats,
	}
	for _, t := range tasks {
		r.Trials = append(r.Trials, trial{Task: t})
	}
	return r
}

func (r *record) tasks() (tasks []cases.Task) {
	for _, t := range r.Trials {
		tasks = append(tasks, t.Task)
	}
	return tasks
}

// counted are the trials that are not disqualified.
func (r *record) counted() (trials []*trial) {
	for i := range r.Trials {
		if r.Trials[i].Disqualified == nil {
			trials = append(trials, &r.Trials[i])
		}
	}
	return trials
}

func (r *record) expectAnswers(e ask.Estimate, panel *ask.Panel, s skill.Skill, files []skill.File) {
	for _, t := range r.counted() {
		e.Add(panel.Judge, leakQuestion(t.Task, files), 1, 0, ask.VerdictTokens)
		e.Add(panel.Subject, eval.Request(nil, t.Task, 0), r.Repeats, 0, ask.AnswerTokens)
		e.Add(panel.Subject, eval.Request(&s, t.Task, 0), r.Repeats, 0, ask.AnswerTokens)
	}
}

// generate asks for both answers of a pair together, so that an endpoint that
// drifts affects both alike.
func (r *record) generate(ctx context.Context, panel *ask.Panel, s skill.Skill) error {
	trials, rules := r.counted(), eval.Grader{Panel: panel, Dir: s.Dir}
	for _, t := range trials {
		t.Pairs = make([]pair, r.Repeats)
	}
	return panel.Each(ctx, "Answers", 2*r.Repeats*len(trials), func(ctx context.Context, i int) (err error) {
		t, repeat := trials[i/2/r.Repeats], i/2%r.Repeats
		g, loaded := &t.Pairs[repeat].Without, (*skill.Skill)(nil)
		if i%2 == 1 {
			g, loaded = &t.Pairs[repeat].With, &s
		}
		if g.Answer, err = panel.Text(ctx, panel.Subject, eval.Request(loaded, t.Task, repeat)); err == nil {
			g.Checks, err = rules.Rules(ctx, t.Task, g.Answer)
		}
		g.Text = capture.Masked(g.Text)
		return eval.In(t.Case, err)
	})
}

func runsDir(s skill.Skill) string { return filepath.Join(home(s), "runs") }

// savedRuns lists the folders of a skill's runs, oldest first.
func savedRuns(s skill.Skill) (dirs []string) {
	entries, _ := os.ReadDir(runsDir(s)) // there is none before the first run
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(runsDir(s), entry.Name()))
		}
	}
	return dirs
}

// save writes the record into a new folder, and returns that.
func (r *record) save(s skill.Skill) (string, error) {
	data, err := cases.Encode(r)
	if err != nil {
		return "", err
	}
	dir, err := textfile.CreateDir(filepath.Join(runsDir(s), r.At.Format("20060102-150405")))
	if err != nil {
		return "", err
	}
	return dir, textfile.Create(filepath.Join(dir, recordName), data)
}

func readRecord(s skill.Skill, dir string) (*record, error) {
	path, r := filepath.Join(dir, recordName), new(record)
	text, err := textfile.Read(path, maxRecordBytes)
	if runs := savedRuns(s); errors.Is(err, fs.ErrNotExist) && len(runs) > 0 {
		return nil, skill.Refuse("there is no %s in %s; name a saved run, such as --rescore %s", recordName, dir, runArgument(runs[len(runs)-1]))
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, skill.Refuse("there is no %s in %s, and %s has no saved run; run it without --rescore first", recordName, dir, s.Title())
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), r)
	}
	if err == nil {
		err = r.whole()
	}
	if err != nil {
		return nil, skill.Refuse("%s cannot be used (%v); restore it, or run without --rescore for new answers", path, err)
	}
	if r.Skill != s.Title() {
		return nil, skill.Refuse("%s has answers of the skill %s, and not of %s; name that skill", dir, r.Skill, s.Title())
	}
	return r, nil
}

// whole refuses a record from which a task or an answer was taken.
func (r *record) whole() error {
	if r.Version != recordVersion {
		return fmt.Errorf("its version is %d, and this program reads %d", r.Version, recordVersion)
	}
	if setHash(fingerprints(r.tasks())) != r.TaskSet.Hash {
		return errors.New("its tasks are not those that were frozen")
	}
	for _, t := range r.counted() {
		lacking := func(p pair) bool { return p.With.Whole() == "" || p.Without.Whole() == "" }
		if r.Repeats < 1 || len(t.Pairs) != r.Repeats || slices.ContainsFunc(t.Pairs, lacking) {
			return fmt.Errorf("%s lacks answers", t.ID)
		}
	}
	return nil
}

// outdated says how the skill and its tasks have moved on since the answers.
func (r *record) outdated(s skill.Skill) (warnings []string) {
	if r.SkillText != capture.Masked(s.Text) {
		warnings = append(warnings, skill.FileName+" has changed since these answers were given, so this is the uplift of the earlier text")
	}
	if set, err := cases.Load(s, cases.Kinds{Tasks: true}); err != nil || setHash(fingerprints(set.Tasks)) != r.TaskSet.Hash {
		warnings = append(warnings, "the tasks have changed since these answers were given, and were graded as they stood then")
	}
	return warnings
}

// runArgument spells a run's folder so that it works with any -C.
func runArgument(dir string) string {
	if whole, err := filepath.Abs(dir); err == nil {
		dir = whole
	}
	return skill.Argument(dir)
}
