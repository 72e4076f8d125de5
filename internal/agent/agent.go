// Package agent has a coding agent's CLI do a task: it starts the program,
// follows its output, enters what it spends and waits out its failures.
package agent

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"autoresearch/internal/llm"
	"autoresearch/internal/proc"
)

// Agent is a coding agent as the user named it.
type Agent struct {
	Name string
	// Model may be empty, for the agent's own choice.
	Model string
	// Args are more arguments, as typed in a shell.
	Args   string
	Prices llm.Prices
	// Timeout ends one attempt, and so does Silence without output. Zero is no limit.
	Timeout, Silence time.Duration
	// Patience is how long failures are waited out, unless they say when they end.
	Patience time.Duration
	// Hold, if set, stays open until the agent's last process is dead.
	Hold *os.File
	// Meter is shared by all who draw on one allowance. It may be nil.
	Meter *llm.Meter
	// Answered, if not nil, says that the agent has worked before, and is set when it
	// does. A failure that is not understood is then likely to pass.
	Answered *atomic.Bool
	// Vigil, if not nil, is shared by the tasks that wait out a limit or an outage together.
	Vigil *llm.Vigil
}

// Purpose decides the tools that an agent gets.
type Purpose int

// An agent may Edit a repository, Work in a folder that may hold a skill, or only
// Reply. Greet is a Reply that someone is waiting for, so it has no patience.
const (
	Edit Purpose = iota
	Work
	Reply
	Greet
)

func (p Purpose) writes() bool { return p == Edit || p == Work }

// Task is one thing for an agent to do. All of its functions but Blocked must be set.
type Task struct {
	Purpose Purpose
	Prompt  string
	Dir     string
	// Files, relative to Dir, are handed to an agent that cannot look for itself.
	Files []string
	// Env is the whole environment.
	Env []string
	// Fence may be nil. The agent's own state stays writable besides.
	Fence *proc.Fence
	Log   io.Writer
	// Hurried says that another model could take over. A failed attempt is then an
	// [llm.DownError], and is not made again.
	Hurried bool

	// Spend takes each change of the bill, and Allowance returns the dollars that
	// are left after it, or +Inf.
	Spend     func(llm.Bill)
	Allowance func() float64
	// Wait is told of a failure that is about to be waited out.
	Wait func(cause error, delay time.Duration)
	// Undo takes back whatever a failed attempt did in Dir.
	Undo func() error
	// Blocked is asked after an attempt that was denied leave to write these files,
	// and says whether that makes it a failure. A name is empty if it is unknown.
	Blocked func(files []string) bool
}

// Check says why the agent cannot start, with or without a cap in dollars. It
// starts no process.
func (a Agent) Check(capped bool) error {
	c, err := a.cli()
	if err != nil {
		return err
	}
	if !a.Installed() {
		return fmt.Errorf("%s is not on PATH; install it with: %s", a.Name, c.install)
	}
	if _, priced := llm.PriceOf(a.Prices, a.Model, time.Now()); capped && !c.dollars && !priced && (a.Model != "" || !c.namesModel) {
		return a.unpriced(a.Model)
	}
	return nil
}

// ArgsNameModel reports whether Args choose the model, whatever Model says.
func (a Agent) ArgsNameModel() bool { return (&commandLine{Agent: a}).given("--model", "-m") }

// Installed reports whether the agent is on PATH.
func (a Agent) Installed() bool { return proc.Installed(a.Name) }

// SkillFolder is where the agent looks for a project's skills. It is empty for
// one that has no tool to read them with.
func (a Agent) SkillFolder() string {
	c, _ := a.cli()
	return c.skills
}

// unpriced says that a cap cannot be held for this model, which may have no name.
func (a Agent) unpriced(model string) error {
	if model == "" {
		return unnamedError{a.Name}
	}
	return llm.UnpricedError{Model: model}
}

type unnamedError struct{ agent string }

func (unnamedError) Unwrap() error { return llm.UnpricedError{} }

func (e unnamedError) Error() string {
	return e.agent + " states no cost and does not say which model it uses, so budget_max_cost_usd cannot be held. " +
		"Name its model with --model, or for a skill with --subject-model or --judge-model"
}
