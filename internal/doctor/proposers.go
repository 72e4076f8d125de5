package doctor

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"autoresearch/internal/agent"
	"autoresearch/internal/llm"
	"autoresearch/internal/study"
)

func proposers(ctx context.Context, config study.Config) []Finding {
	agents := make([]Finding, len(study.Agents()))
	var group sync.WaitGroup
	for i, name := range study.Agents() {
		group.Go(func() { agents[i] = codingAgent(ctx, name, config) })
	}
	group.Wait()
	tune := finding("tune", OK, "free; it needs constants in the target")
	return append([]Finding{model(config), tune, command(config)}, agents...)
}

func model(config study.Config) Finding {
	if config.Proposer != "llm" && config.Proposer != "" {
		config.Model, config.Models, config.FallbackModels = "", nil, nil // they are another proposer's
	}
	state, drafters := OK, study.Drafters(config)
	var details, payers []string
	for _, drafter := range drafters {
		options := study.EndpointFor(config, drafter.ModelEntry)
		options.Model = cmp.Or(drafter.Model, "any")
		if err := options.Check(); err != nil && len(drafters) > 1 {
			return finding("llm", Absent, drafter.Name+": "+err.Error())
		} else if err != nil {
			return finding("llm", Absent, err)
		}
		named, payer := drafter.Model, "no key"
		if options.Key != "" {
			payer = "the key in " + options.KeyName()
		}
		if named == "" {
			state, named = Absent, "pass --model NAME for a model"
		} else if drafter.Fallback {
			named = "as a fallback, " + named
		}
		details = append(details, named+" at "+cmp.Or(options.BaseURL, llm.DefaultBaseURL)+", with "+payer)
		if !slices.Contains(payers, payer) {
			payers = append(payers, payer)
		}
	}
	found := finding("llm", state, strings.Join(details, "; "))
	found.Payer = strings.Join(payers, ", ")
	return found
}

func command(config study.Config) Finding {
	if config.ProposerCommand == "" {
		return finding("command", Absent, "pass --proposer-command CMD")
	}
	return finding("command", OK, config.ProposerCommand)
}

func codingAgent(ctx context.Context, name string, config study.Config) Finding {
	a, named := agent.Agent{Name: name, Prices: config.Prices}, name == config.Proposer
	if named {
		a.Model = study.Drafters(config)[0].Model
	}
	if !a.Installed() {
		return finding(name, Absent, a.Check(false))
	}
	health, err := a.Examine(ctx, os.Environ())
	if err != nil {
		return finding(name, Broken, err)
	}
	payer := a.Payer(os.Environ())
	var found Finding
	for _, drafter := range study.Drafters(config) {
		a.Model = drafter.Model
		err = cmp.Or(err, a.Check(named && config.MaxCost > 0))
	}
	switch {
	case err != nil:
		found = finding(name, Broken, err)
	case health.Login == agent.LoggedIn:
		found = finding(name, OK, "logged in; it uses "+payer)
	case health.Login == agent.LoggedOut:
		found = finding(name, Broken, "not logged in; to log in: "+health.LoginCommand)
	default:
		found = finding(name, Unsure, "only a call would show whether it is logged in; it uses "+payer)
	}
	found.Version, found.Payer, found.Login = health.Version, payer, string(health.Login)
	return found
}
