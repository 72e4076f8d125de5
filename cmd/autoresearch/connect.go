package main

import (
	"slices"

	"autoresearch/internal/executor/builtin"
	"autoresearch/internal/executor/local"
	"autoresearch/internal/llm"
	"autoresearch/internal/propose/agent"
	"autoresearch/internal/propose/command"
	llmproposer "autoresearch/internal/propose/llm"
	"autoresearch/internal/propose/tune"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

const proposerFlags = `  --proposer llm --model MODEL    a model at any OpenAI-compatible endpoint (--base-url)
  --proposer claude               a coding agent: also codex, gemini, opencode, pi, aider
  --proposer-command CMD          your own program, with the brief on stdin
  --proposer tune                 a free search of the target's constants`

func connect(setup loop.Setup) (loop.Proposer, loop.Executor, error) {
	return connectTo(setup, notify, countOnTerminal)
}

// connectTo says where an evaluation's notices and its count of cases go.
func connectTo(setup loop.Setup, notice func(string), count func(stage string, done, total int)) (loop.Proposer, loop.Executor, error) {
	proposer, err := proposerFor(setup)
	if err == nil && setup.Config.HasSlots() {
		pool, err := poolFor(setup)
		return proposer, pool, err
	}
	shell := local.Executor{Hold: setup.Hold}
	if err != nil || setup.Config.Harness != study.SkillHarness {
		return proposer, shell, err
	}
	evaluator, err := builtin.New(setup, shell, safely(notice))
	if err != nil {
		return nil, nil, err
	}
	if paid, is := proposer.(interface{ Meter() *llm.Meter }); is { // or each takes the other's estimates for money spent
		evaluator.Share(paid.Meter())
	}
	evaluator.Progress = count
	return proposer, evaluator, nil
}

func proposerFor(setup loop.Setup) (loop.Proposer, error) {
	config := setup.Config
	switch {
	case setup.NoDrafts:
		return nil, nil
	case config.Proposer == "llm":
		return llmproposer.New(setup)
	case slices.Contains(study.Agents(), config.Proposer):
		return agent.New(setup)
	case config.Proposer != "tune" && config.ProposerCommand != "":
		return command.Proposer{
			Command: config.ProposerCommand, Timeout: config.ProposerTimeout, Patience: config.OutageTimeout, Hold: setup.Hold, Vigil: new(llm.Vigil),
		}, nil
	case config.Proposer == "command":
		return nil, study.Refuse("the command proposer has no command; pass --proposer-command CMD, or set proposer_command")
	}
	return tuner(setup)
}

func tuner(setup loop.Setup) (loop.Proposer, error) {
	found, err := tune.Survey(setup.Dir, setup.Files)
	unnamed := setup.Config.Proposer == "" && !found.IsFairGame(setup.Dir, setup.Files)
	switch {
	case unnamed && setup.InitOnly:
		return nil, nil
	case err != nil:
		return nil, study.Refuse("%v", err)
	case unnamed:
		return nil, study.Refuse("no proposer is named; choose what drafts the changes:\n%s", proposerFlags)
	case found.Constants == 0:
		return nil, study.Refuse("tune finds no constant in the target; mark one with a comment such as `# tune: 1..8`, or choose another --proposer")
	}
	return tune.Proposer{}, nil
}

func tunable(dir string, files []string) (constants int, byDefault bool) {
	found, err := tune.Survey(dir, files)
	if err != nil {
		return 0, false // naming tune brings the error out
	}
	return found.Constants, found.IsFairGame(dir, files)
}
