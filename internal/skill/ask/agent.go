package ask

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/agent"
	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
)

const agentPrefix = "builtin:agent "

// AgentCommand stands for a coding agent where [Models] take a command. The model
// may be empty.
func AgentCommand(name, model string) string {
	return strings.TrimSpace(agentPrefix + name + " " + model)
}

// codingAgent answers in a fresh folder. With tools, that holds the attached files
// and the skill, where the agent looks for one. Without, they are in the prompt.
type codingAgent struct {
	agent agent.Agent
	tools bool
	env   []string
	// guarded, if set, is a directory that it may not write to.
	guarded string
}

// HasTools reports whether a model can read and write files.
func HasTools(m Model) bool {
	_, isCommand := m.(command)
	c, _ := m.(codingAgent)
	return isCommand || c.tools
}

func (c codingAgent) Name() string {
	if c.agent.Model == "" {
		return c.agent.Name
	}
	return c.agent.Name + " with " + c.agent.Model
}

// Key is empty, since an agent changes with its version and its settings.
func (c codingAgent) Key(Question) string { return "" }

func (c codingAgent) Payment() string { return c.Name() + ", which uses " + c.agent.Payer(c.env) }

func (c codingAgent) Answer(ctx context.Context, q Question, hooks Hooks) (Answer, error) {
	task := agent.Task{
		Purpose: agent.Reply, Env: c.env, Log: io.Discard, Spend: hooks.Spend, Allowance: hooks.Allowance, Wait: hooks.Wait,
	}
	if task.Wait == nil {
		task.Wait = func(error, time.Duration) {}
	}
	var given []skill.File
	var skillDir string
	var err error
	if c.tools {
		task.Purpose = agent.Work
		if given, skillDir, err = q.files(c.agent.SkillFolder()); err != nil {
			return Answer{}, err
		}
	}
	task.Dir, err = skill.Workspace(given)
	defer func() { _ = proc.RemoveAll(task.Dir) }()
	if err != nil {
		return Answer{}, err
	}
	hidden := hooks.withheld
	if q.Skill == nil {
		hidden = slices.Concat(hidden, hooks.concealed)
	}
	task.Fence = c.fence(task.Dir, hidden)
	system, user := q.render(c.tools, skillDir)
	task.Prompt, task.Undo = Prompt(prompts, "agent", strings.TrimSpace(system+"\n\n"+user)), func() error { return refill(task.Dir, given) }
	text, err := c.agent.Do(ctx, task)
	if err != nil {
		return Answer{}, err
	}
	return Answer{Text: text, Files: written(task.Dir, given, capture.Secrets(c.env))}, nil
}

// fence confines an answer that is written in dir, or is nil.
func (c codingAgent) fence(dir string, withheld []string) *proc.Fence {
	if c.guarded == "" {
		return nil
	}
	return &proc.Fence{Writable: []string{dir}, Guarded: []string{c.guarded}, Hidden: withheld}
}

// Withhold hides the cases of these skills from every agent of the panel, since a
// candidate could tell one to look the answers up. No question may be under way.
func (p *Panel) Withhold(skills ...skill.Skill) {
	for _, s := range skills {
		if folder := filepath.Join(s.Dir, cases.FolderName(s)); !slices.Contains(p.withheld, folder) {
			p.withheld = append(p.withheld, folder)
		}
	}
}

// Conceal is [Panel.Withhold], and also hides the skill itself from an agent that is
// asked without it, and might come upon it or have it installed.
func (p *Panel) Conceal(s skill.Skill) {
	p.Withhold(s)
	p.concealed = append(p.concealed, filepath.Join(s.Dir, filepath.Base(s.Path)))
	// A whole checkout may hold what the agent needs to run.
	if _, err := os.Stat(filepath.Join(s.Dir, ".git")); err != nil {
		p.concealed = append(p.concealed, s.Dir)
	}
}

// refill makes a workspace hold only the files that it was given.
func refill(dir string, given []skill.File) error {
	fresh, err := skill.Workspace(given)
	defer func() { _ = proc.RemoveAll(fresh) }()
	if err == nil {
		err = proc.RemoveAll(dir)
	}
	if err != nil {
		return fmt.Errorf("make its folder anew: %w", err)
	}
	return os.Rename(fresh, dir)
}
