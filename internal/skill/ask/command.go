package ask

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
	"autoresearch/internal/skill"
	"autoresearch/internal/textfile"
)

// maxAnswerBytes bounds a command's reply, and each file that it writes.
const maxAnswerBytes = 1 << 20

// command is a program that reads a question on stdin and prints the answer. It
// works in a fresh folder that holds the skill and the attached files.
type command struct {
	proc.Command
	// typed is the command as the user wrote it.
	typed string
}

func (c command) Name() string { return "`" + textfile.Line(c.typed, 200) + "`" }

// Key is empty, since the same command may run another program tomorrow.
func (c command) Key(Question) string { return "" }

func (c command) Answer(ctx context.Context, q Question, _ Hooks) (Answer, error) {
	given, skillDir, err := q.files(filepath.Join(".claude", "skills"))
	if err != nil {
		return Answer{}, err
	}
	dir, err := skill.Workspace(given)
	defer func() { _ = proc.RemoveAll(dir) }()
	if err != nil {
		return Answer{}, err
	}
	system, user := q.render(true, skillDir)
	secrets := capture.Secrets(os.Environ())
	stdout, stderr := capture.New(maxAnswerBytes, 0, secrets), capture.New(0, 4<<10, secrets)
	run := c.Command
	run.Dir, run.Stdin, run.Stdout, run.Stderr = dir, strings.NewReader(strings.TrimSpace(system+"\n\n"+user)+"\n"), stdout, stderr
	run.Env = append(capture.WithoutWebhook(run.Env), fmt.Sprint("AUTORESEARCH_REPEAT=", q.Repeat))
	if skillDir != "" {
		run.Env = append(run.Env, "AUTORESEARCH_SKILL_DIR="+filepath.Join(dir, skillDir))
	}
	result, err := proc.Run(ctx, run)
	switch {
	case err != nil:
		return Answer{}, err
	case result.TimedOut:
		return Answer{}, fmt.Errorf("%w: it ran past model_timeout (%s); raise that", ErrUnusable, c.Timeout)
	case result.Code != 0:
		return Answer{}, fmt.Errorf("%w: it exited %d (%s); it must read the request on stdin, print its answer and exit 0",
			ErrUnusable, result.Code, textfile.Line(capture.Tail(stderr.String(), 3, 300), 300))
	}
	return Answer{Text: strings.TrimSpace(textfile.Printable(stdout.String())), Files: written(dir, given, secrets)}, nil
}

// written is the files that are new or changed in a workspace, with secrets masked.
func written(dir string, given []skill.File, secrets []string) []skill.File {
	files := skill.Written(dir, given, maxAnswerBytes)
	for i := range files {
		files[i].Content = capture.Mask(files[i].Content, secrets)
	}
	return files
}
