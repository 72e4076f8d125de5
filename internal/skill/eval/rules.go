package eval

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/textfile"
)

const scriptTimeout = 2 * time.Minute

// Rules applies those of a task's checks that need no model.
func (g Grader) Rules(ctx context.Context, t cases.Task, answer ask.Answer) (checks []Check, err error) {
	for _, rule := range t.Rules {
		check := Check{Text: rule.String()}
		if rule.Kind != cases.Script {
			check.Passed, check.Evidence = rule.Check(answer.Text)
		} else if check.Passed, check.Evidence, err = g.script(ctx, rule.Value, t, answer); err != nil {
			return nil, err
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// script runs a check with the answer on stdin. It may run what a model wrote, so
// it gets no model's key, and running too long is the answer's failure.
func (g Grader) script(ctx context.Context, shell string, t cases.Task, answer ask.Answer) (passed bool, evidence string, err error) {
	dir, err := skill.Workspace(slices.Concat(t.Files, answer.Files))
	defer func() { _ = proc.RemoveAll(dir) }()
	if err != nil {
		return false, "", err
	}
	env := capture.WithoutModelKeys(capture.WithoutWebhook(os.Environ()))
	output := capture.New(0, 4<<10, capture.Secrets(os.Environ()))
	result, err := proc.Run(ctx, proc.Command{
		Shell: shell, Dir: g.Dir, Env: append(env, "AUTORESEARCH_WORKDIR="+dir),
		Stdin: strings.NewReader(answer.Text + "\n"), Stdout: output, Stderr: output, Timeout: scriptTimeout,
	})
	last := textfile.Line(capture.Tail(output.String(), 3, 300), 300)
	const notExecutable, notFound = 126, 127
	switch {
	case err != nil:
		return false, "", err
	case result.TimedOut:
		return false, fmt.Sprint("it ran for more than ", scriptTimeout), nil
	case result.Code == notExecutable, result.Code == notFound:
		return false, "", fmt.Errorf("the check `%s` cannot be run (%s); it starts in the skill's folder, so correct its path or its mode", shell, last)
	}
	return result.Code == 0, cmp.Or(last, fmt.Sprint("it exited ", result.Code)), nil
}
