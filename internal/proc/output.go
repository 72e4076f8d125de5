// Package proc starts every process that autoresearch starts.
package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Tool is one call of a trusted program that ends by itself, such as git. It
// is never killed, since that would leave its lock files behind, and it has a
// process group of its own, so Ctrl-C does not reach it.
type Tool struct {
	Name string
	Args []string
	Dir  string
	// Env is the whole environment. Nil inherits this process's.
	Env   []string
	Stdin []byte
	// LateStdin, if set, gives the input instead, and is called while the program starts up.
	LateStdin func() []byte
	// Hold, if set, stays open for as long as the program runs, so that a lock
	// on it outlasts a daemon that is killed meanwhile.
	Hold *os.File
}

// ToolError is a tool's non-zero exit.
type ToolError struct {
	Code   int
	Stderr string
}

func (e *ToolError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return e.Stderr
}

// Output runs the tool and returns its stdout, also beside a [*ToolError].
func (t Tool) Output() ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(t.Name, t.Args...)
	cmd.Dir, cmd.Env = t.Dir, t.Env
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = 5 * time.Second
	if t.Stdin != nil {
		cmd.Stdin = bytes.NewReader(t.Stdin)
	}
	if t.Hold != nil {
		cmd.ExtraFiles = []*os.File{t.Hold}
	}
	err := t.run(cmd)
	if cmd.ProcessState != nil && !cmd.ProcessState.Success() {
		err = &ToolError{Code: cmd.ProcessState.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), err
}

func (t Tool) run(cmd *exec.Cmd) error {
	if t.LateStdin == nil {
		return cmd.Run()
	}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	_, _ = stdin.Write(t.LateStdin()) // if it has ended, its exit says why
	_ = stdin.Close()
	return cmd.Wait()
}
