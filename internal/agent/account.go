package agent

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/llm"
	"autoresearch/internal/proc"
	"autoresearch/internal/textfile"
)

const ownLogin = "its own login or subscription"

// Payer names the key or the login that the agent would use. It goes by the
// environment alone, and reads none of the agent's files.
func (a Agent) Payer(env []string) string {
	c, err := a.cli()
	if err != nil {
		return ""
	}
	return c.payer(a, env)
}

// Payment says who pays for the agent, and how the dollars are counted.
func (a Agent) Payment(env []string) string {
	c, _ := a.cli()
	price, known := llm.PriceOf(a.Prices, a.Model, time.Now())
	counted := "Its tokens are counted at the list price of its model, if that is known."
	switch {
	case c.dollars:
		counted = "Dollars are counted by its own figures, even if a subscription pays."
	case known:
		counted = fmt.Sprintf("Its tokens are counted at $%g in and $%g out for a million, even if a subscription pays.", price.Input, price.Output)
	case a.Model != "" || !c.namesModel:
		counted = "The price of its model is unknown, so only tokens are counted."
	}
	return fmt.Sprintf("%s uses %s. %s", a.Name, a.Payer(env), counted)
}

// ownPrice reports whether the user has priced the agent's model.
func (a Agent) ownPrice() bool {
	price, known := llm.PriceOf(a.Prices, a.Model, time.Now())
	return known && price.Date == ""
}

// anyProvider is the payer of an agent that works with many providers.
func anyProvider(a Agent, env environment) string {
	if keys := providerKeys(a, env); keys != "" {
		return "its own login if it has one for the model, or else " + keys
	}
	return ownLogin
}

// providerKeys names the keys that are set, or the one of them that the model names.
func providerKeys(a Agent, env environment) string {
	var keys []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); value != "" && capture.IsModelKey(name) && name != "AUTORESEARCH_API_KEY" {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	provider, _, _ := strings.Cut(a.Model, "/")
	if own := strings.ToUpper(provider) + "_API_KEY"; slices.Contains(keys, own) {
		keys = []string{own}
	}
	if keys == nil {
		return ""
	}
	return "the key in " + strings.Join(slices.Compact(keys), " or ")
}

// Login is what an agent says of being logged in.
type Login string

// Not every agent can tell without calling a model.
const (
	LoggedIn     Login = "yes"
	LoggedOut    Login = "no"
	LoginUnknown Login = "unknown"
)

func loginOf(in, out bool) Login {
	switch {
	case in:
		return LoggedIn
	case out:
		return LoggedOut
	}
	return LoginUnknown
}

// Health is what an installed agent says of itself.
type Health struct {
	Version string
	Login   Login
	// LoginCommand is the way to log in.
	LoginCommand string
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+\S*`)

// Examine asks the agent for its version and its login, which calls no model.
func (a Agent) Examine(ctx context.Context, env []string) (Health, error) {
	c, err := a.cli()
	if err != nil {
		return Health{}, err
	}
	// An empty folder has no settings for it to load.
	dir, err := os.MkdirTemp("", "autoresearch-doctor-")
	if err != nil {
		return Health{}, err
	}
	defer os.RemoveAll(dir)
	ask := func(args string) (string, proc.Result, error) {
		secrets := capture.Secrets(env)
		stdout, stderr := capture.New(16<<10, 0, secrets), capture.New(0, tailBytes, secrets)
		result, err := proc.Run(ctx, proc.Command{
			Shell: "exec " + a.Name + " " + args, Dir: dir, Env: slices.Concat(c.env, env), Stdout: stdout, Stderr: stderr, Timeout: time.Minute,
		})
		return textfile.Printable(stdout.String() + "\n" + stderr.String()), result, err
	}
	output, result, err := ask("--version")
	if err != nil {
		return Health{}, err
	}
	if result.Code != 0 || result.TimedOut {
		return Health{}, fmt.Errorf("`%s --version` fails (%s); install it again with: %s", a.Name, textfile.Line(capture.Tail(output, 3, 200), 200), c.install)
	}
	health := Health{Version: versionNumber.FindString(output), Login: LoginUnknown, LoginCommand: c.login}
	if c.status != "" {
		if output, result, err = ask(c.status); err == nil && !result.TimedOut {
			health.Login = c.loggedIn(output, result.Code, env)
		}
	}
	return health, err
}
