// Package uplift measures what a skill adds: one model does each task with it and
// without it, and a grader that cannot tell which is which scores both answers.
package uplift

import (
	"context"
	"embed"
	"fmt"
	"path/filepath"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
)

//go:embed prompts/*.md
var prompts embed.FS

// Options say how to measure.
type Options struct {
	// Repeats is how often each task is answered each way. 0 means once.
	Repeats int
	// Refreeze accepts a task set that differs from the frozen one.
	Refreeze bool
	// Tools says that the subject can read the skill's whole folder.
	Tools bool
	// Calibration names the file of labelled answers, if it is not the usual one.
	Calibration string
}

// home is the folder of all that this package writes. No case is read from it.
func home(s skill.Skill) string { return filepath.Join(cases.Folder(s), "uplift") }

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// Run freezes the tasks, checks them for leaks, calibrates the grader, has the
// tasks answered, saves the answers and grades them, in that order.
func Run(ctx context.Context, panel *ask.Panel, s skill.Skill, tasks []cases.Task, opts Options) (Result, error) {
	labels, err := readLabels(s, opts.Calibration, tasks)
	if err != nil {
		return Result{}, err
	}
	files, err := visible(s, opts.Tools)
	if err != nil {
		return Result{}, err
	}
	frozen, err := freeze(s, tasks, opts.Refreeze)
	if err != nil {
		return Result{}, err
	}
	panel.Conceal(s)
	record := newRecord(panel, s, frozen, tasks, max(1, opts.Repeats))
	record.excludePlainly(files)
	estimate := ask.Estimate{}
	record.expectAnswers(estimate, panel, s, files)
	expectGrading(estimate, panel, record, labels)
	panel.Expect(estimate)

	if err := record.excludeAnswered(ctx, panel, files); err != nil {
		return Result{}, err
	}
	calibration, err := labels.grade(ctx, panel)
	if err != nil {
		return Result{}, err
	}
	if err := record.generate(ctx, panel, s); err != nil {
		return Result{}, err
	}
	dir, err := record.save(s)
	if err != nil {
		return Result{}, err
	}
	result, err := score(ctx, panel, record, dir, calibration)
	if err != nil {
		return Result{}, fmt.Errorf("%w\nThe answers are saved; to grade them without asking the subject again, add --rescore %s", err, runArgument(dir))
	}
	if !opts.Tools {
		result.Warnings = append(result.Warnings, s.References().Warnings...)
	}
	return result, result.save()
}

// Rescore grades the answers that are saved in dir with the panel's judge. Which
// tasks count was settled before they were answered, and stays so.
func Rescore(ctx context.Context, panel *ask.Panel, s skill.Skill, dir string, opts Options) (Result, error) {
	if filepath.Base(dir) == recordName {
		dir = filepath.Dir(dir)
	}
	record, err := readRecord(s, dir)
	if err != nil {
		return Result{}, err
	}
	labels, err := readLabels(s, opts.Calibration, record.tasks())
	if err != nil {
		return Result{}, err
	}
	panel.Conceal(s) // the saved answers say which had the skill
	estimate := ask.Estimate{}
	expectGrading(estimate, panel, record, labels)
	panel.Expect(estimate)
	calibration, err := labels.grade(ctx, panel)
	if err != nil {
		return Result{}, err
	}
	result, err := score(ctx, panel, record, dir, calibration)
	if err != nil {
		return Result{}, err
	}
	result.Rescored, result.Warnings = true, append(result.Warnings, record.outdated(s)...)
	return result, result.save()
}

// score grades saved answers, and offers some of them for labelling.
func score(ctx context.Context, panel *ask.Panel, record *record, dir string, calibration Calibration) (Result, error) {
	if err := calibration.offer(record); err != nil {
		return Result{}, err
	}
	gradings, err := gradeAll(ctx, panel, record)
	if err != nil {
		return Result{}, err
	}
	result := newResult(record, gradings, calibration)
	result.Judge, result.Dir, result.Usage = capture.Masked(panel.Judge.Name()), dir, panel.Usage()
	result.conclude(record)
	return result, nil
}
