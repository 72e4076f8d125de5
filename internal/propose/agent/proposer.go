// Package agent is the proposer that has a coding agent edit the private tree.
package agent

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"autoresearch/internal/agent"
	"autoresearch/internal/llm"
	"autoresearch/internal/rota"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

var (
	//go:embed prompts/propose.md
	proposePrompt string
	//go:embed prompts/repair.md
	repairPrompt string
	//go:embed prompts/greeting.md
	greeting string
)

// Proposer implements [loop.Proposer], [loop.Repairer], [loop.Remote],
// [loop.Greeter] and [loop.Payer].
type Proposer struct {
	// agents are the one agent with each of the models.
	agents []agent.Agent
	models []study.Drafter
	rota   *rota.Rota
	// resumed says that the study has been under way, so a model may be down at its start.
	resumed bool
	warned  *sync.Once
}

// New returns the proposer that a study's config names, or refuses the study.
func New(setup loop.Setup) (Proposer, error) {
	c := setup.Config
	a := agent.Agent{
		Name: c.Proposer, Args: c.AgentArgs, Prices: c.Prices,
		Timeout: c.ProposerTimeout, Silence: c.AgentSilence, Patience: c.OutageTimeout, Hold: setup.Hold,
		Meter: llm.NewMeter(setup.Spent), Answered: new(atomic.Bool), Vigil: new(llm.Vigil),
	}
	a.Answered.Store(setup.Spent.InputTokens > 0 || setup.Spent.CostUSD > setup.Spent.EstimatedUSD)
	p := Proposer{models: study.Drafters(c), resumed: a.Answered.Load() && !setup.InitOnly, warned: new(sync.Once)}
	if p.rota = rota.New(p.models, c.OutageTimeout); p.rota.Shared() && a.ArgsNameModel() {
		return Proposer{}, study.Refuse("agent_args names a model, which would replace each of models and fallback_models; take it out of agent_args")
	}
	for _, model := range p.models {
		if model.ModelEntry != (study.ModelEntry{Model: model.Model}) {
			return Proposer{}, study.Refuse("%s reaches its models in its own way, so base_url, api and key_env do not apply to %s; "+
				"give only names in models and fallback_models, or use --proposer llm", a.Name, model.Model)
		}
		a.Model = model.Model
		if err := a.Check(c.MaxCost > 0); err != nil {
			return Proposer{}, study.Refuse("%v", err)
		}
		p.agents = append(p.agents, a)
	}
	return p, nil
}

// IsRemote reports whether the agent leaves this machine idle.
func (p Proposer) IsRemote() bool { return p.agents[0].IsRemote(os.Environ()) }

// Payment says which key or login pays.
func (p Proposer) Payment() string {
	if !p.rota.Shared() {
		return p.agents[0].Payment(os.Environ())
	}
	return p.rota.Payment(func(i int) string {
		return cmp.Or(p.agents[i].Model, "its own choice") + ": " + p.agents[i].Payment(os.Environ())
	})
}

// Meter is for whoever else draws on the proposer's allowance.
func (p Proposer) Meter() *llm.Meter { return p.agents[0].Meter }

// Greet asks the agent for one word from each model.
func (p Proposer) Greet(ctx context.Context, req loop.Request) error {
	return study.RefuseUnpriced(p.rota.Greet(rota.Task{Log: req.Log, Wait: req.Wait, Try: func(model int, _ bool) error {
		_, err := p.agents[model].Do(ctx, p.task(agent.Greet, req, greeting))
		return err
	}}, !p.resumed))
}

// Propose asks the agent for one change.
func (p Proposer) Propose(ctx context.Context, req loop.Request) (loop.Draft, error) {
	return p.draft(ctx, req, proposePrompt)
}

// Repair asks the agent to mend the candidate in the tree.
func (p Proposer) Repair(ctx context.Context, req loop.Request) (loop.Draft, error) {
	return p.draft(ctx, req, repairPrompt)
}

func (p Proposer) draft(ctx context.Context, req loop.Request, instructions string) (draft loop.Draft, err error) {
	if a := p.agents[0]; a.DropsOwnSandbox(req.Fence) {
		p.warned.Do(func() {
			req.Wait(fmt.Errorf("%s's own sandbox cannot start under Landlock, so its commands can use the network and write outside your repository; install bubblewrap to have both", a.Name), 0)
		})
	}
	err = p.rota.Do(ctx, rota.Task{
		Number: req.Number, History: req.History, Direction: req.Primary.Direction, Repair: instructions == repairPrompt, Log: req.Log, Wait: req.Wait,
		Try: func(model int, _ bool) (err error) {
			draft, err = p.edit(ctx, p.agents[model], req, instructions)
			draft.Model = p.models[model].Name
			return err
		},
	})
	return draft, err
}

// edit has the agent work with one model. A failure leaves the tree as it was.
func (p Proposer) edit(ctx context.Context, a agent.Agent, req loop.Request, instructions string) (loop.Draft, error) {
	before := survey(req.Root)
	edit := p.task(agent.Edit, req, instructions+"\n"+req.Brief)
	edit.Undo = func() error {
		before.sweep(req) // litter that git ignores would outlast the reset
		err := req.Reset()
		before = survey(req.Root)
		return err
	}
	edit.Blocked = func(denied []string) bool {
		before.sweep(req)
		return survey(req.Root).stamp == before.stamp && slices.ContainsFunc(denied, func(file string) bool { return inTarget(req, file) })
	}
	message, err := a.Do(ctx, edit)
	if before.sweep(req); err != nil {
		return loop.Draft{}, err
	}
	var draft loop.Draft
	draft.Description, draft.Notes = read(message)
	switch declines := declined(message); {
	case survey(req.Root).stamp != before.stamp:
	case declines != "":
		draft.Description = declines
	case len(draft.Notes.Tune) > 0:
		draft.Description = cmp.Or(draft.Description, "Sweep constants")
	default:
		draft.Description, draft.Problem = "", a.Name+" made no edit: "+cmp.Or(draft.Description, "it gave no reason")
	}
	return draft, nil
}

// inTarget takes a file as an agent names it. One without a name may be any.
func inTarget(req loop.Request, file string) bool {
	if !filepath.IsAbs(file) {
		return file == "" || req.MayEdit(filepath.Clean(file)) == nil
	}
	resolved, _ := filepath.EvalSymlinks(req.Dir) // Rel refuses an empty one
	return slices.ContainsFunc([]string{req.Dir, resolved}, func(dir string) bool {
		name, err := filepath.Rel(dir, file)
		return err == nil && req.MayEdit(name) == nil
	})
}

func (p Proposer) task(purpose agent.Purpose, req loop.Request, prompt string) agent.Task {
	return agent.Task{
		Purpose: purpose, Prompt: prompt, Dir: req.Dir, Files: req.Files, Env: req.Environ(), Fence: req.Fence, Log: req.Log,
		Spend: req.Spend, Allowance: req.Allowance, Wait: req.Wait, Undo: req.Reset, Hurried: p.rota.Shared(),
	}
}
