package study

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ModelEntry is an item of `models` or `fallback_models`. What it leaves out
// follows from the study's own keys.
type ModelEntry struct {
	Model, BaseURL, API string
	// KeyEnv is the name of the variable that holds its key.
	KeyEnv string
}

// Drafter is a model that may write drafts.
type Drafter struct {
	ModelEntry
	// Name is what rows and notices call it. No other drafter has it.
	Name     string
	Fallback bool
}

// Drafters lists the models that share the drafts, `model` among them, and then the
// fallbacks. If none is named to share them, the first has no model.
func Drafters(c Config) []Drafter {
	sharing := c.Models
	named := func(e ModelEntry) bool { return e.Model == c.Model }
	if len(sharing) == 0 || c.Model != "" && !slices.ContainsFunc(sharing, named) {
		sharing = append([]ModelEntry{{Model: c.Model}}, sharing...)
	}
	var drafters []Drafter
	namesakes := map[string]int{}
	for i, entry := range slices.Concat(sharing, c.FallbackModels) {
		if slices.ContainsFunc(drafters, func(d Drafter) bool { return d.ModelEntry == entry }) {
			continue
		}
		name := cmp.Or(entry.Model, c.Proposer)
		if namesakes[name]++; namesakes[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, namesakes[name])
		}
		drafters = append(drafters, Drafter{entry, name, i >= len(sharing)})
	}
	return drafters
}

// KeyVariables lists the variables that key_env names.
func KeyVariables(c Config) (names []string) {
	for _, entry := range slices.Concat(c.Models, c.FallbackModels) {
		if entry.KeyEnv != "" {
			names = append(names, entry.KeyEnv)
		}
	}
	return names
}

// modelEntries reads names with commas, a map, or a list of names and maps. A flag
// or a variable may hold the last two as text.
func modelEntries(node *yaml.Node) ([]ModelEntry, error) {
	if text := strings.TrimSpace(node.Value); node.Kind == yaml.ScalarNode && strings.ContainsAny(text, "{[") && !plainNames.MatchString(text) {
		if !strings.HasPrefix(text, "[") {
			text = "[" + text + "]"
		}
		var inner yaml.Node
		if yaml.Unmarshal([]byte(text), &inner) != nil || len(inner.Content) != 1 || inner.Content[0].Kind != yaml.SequenceNode {
			return nil, errors.New("this is not a list of models; write it as in [small, {model: large, base_url: 'https://host/v1', key_env: HOST_KEY}]")
		}
		node = inner.Content[0]
	}
	items := node.Content
	switch node.Kind {
	case yaml.ScalarNode:
		names, _ := list(node) // a scalar is always one
		items = sequence(names).Content
	case yaml.MappingNode:
		items = []*yaml.Node{node}
	}
	var entries []ModelEntry
	for i, item := range items {
		entry, err := modelEntry(cmp.Or(item.Alias, item))
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

var (
	// plainNames may have brackets of their own, as in opus[1m].
	plainNames   = regexp.MustCompile(`^[^\[{][^{]*$`)
	variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
)

func modelEntry(node *yaml.Node) (entry ModelEntry, err error) {
	fields := node.Content
	if node.Kind != yaml.MappingNode {
		fields = []*yaml.Node{scalar("model"), node}
	}
	unread := map[string]func(*yaml.Node) error{
		"model": into(&entry.Model, text), "base_url": into(&entry.BaseURL, address),
		"api": into(&entry.API, oneOf("auto", "chat", "responses")), "key_env": into(&entry.KeyEnv, parsed(keyVariable)),
	}
	for pair := range slices.Chunk(fields, 2) {
		name := normalWord(pair[0].Value)
		read := unread[name]
		switch delete(unread, name); {
		case strings.HasSuffix(name, "key"):
			return entry, errors.New("keys are never read from a file; export the key, and name its variable in key_env")
		case read == nil:
			return entry, fmt.Errorf("%q is unknown or comes twice; an entry has model, base_url, api and key_env", pair[0].Value)
		}
		if err := read(pair[1]); err != nil {
			return entry, fmt.Errorf("%s: %w", name, err)
		}
	}
	if entry.Model == "" {
		return entry, errors.New("it names no model; write a name, or a map such as {model: NAME, base_url: URL}")
	}
	return entry, nil
}

// keyVariable never quotes its value, which may be the key itself.
func keyVariable(value string) (string, error) {
	if value = strings.TrimPrefix(value, "$"); !variableName.MatchString(value) {
		return "", errors.New("this takes the name of a variable in capitals, such as OPENROUTER_API_KEY, and never the key itself")
	}
	return value, nil
}
