package study

import (
	"fmt"
	"strings"
	"testing"
)

func TestDrafters(t *testing.T) {
	for front, want := range map[string]string{
		"model: a":                                          "a",
		"models: b, c":                                      "b c",
		"model: a\nmodels: b":                               "a b",
		"model: a\nmodels: b, a, b":                         "b a",
		"model: a\nfallback_models: a, b":                   "a ?b",
		"proposer: claude\nfallback_models: b":              "claude ?b",
		"model: a\nmodels: {model: a, api: chat}":           "a",
		"model: a\nfallback_models: {model: a, key_env: B}": "a ?a (2)",
	} {
		config, err := LoadConfig(t.TempDir(), document(t, required+front), nil)
		check(t, err)
		var names []string
		for _, d := range Drafters(config) {
			names = append(names, map[bool]string{true: "?"}[d.Fallback]+d.Name)
		}
		equal(t, front, strings.Join(names, " "), want)
	}
}

func TestAKeyGoesOnlyWhereItIsMeantTo(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "own")
	t.Setenv("OTHER", "other")
	const home, away = "http://home.invalid/v1", "http://away.invalid/v1"
	for entry, want := range map[ModelEntry]string{
		{}:                                         "own chat",
		{BaseURL: home + "/"}:                      "own chat",
		{KeyEnv: "OTHER", API: "responses"}:        "other responses",
		{BaseURL: away}:                            " ",
		{BaseURL: "http://home.invalid:81/v1"}:     " ",
		{BaseURL: away, KeyEnv: "OTHER"}:           "other ",
		{BaseURL: away, KeyEnv: "UNSET_IN_A_TEST"}: " ",
		{BaseURL: away, KeyEnv: "OPENAI_API_KEY"}:  "own ",
	} {
		options := EndpointFor(Config{BaseURL: home, API: "chat"}, entry)
		equal(t, fmt.Sprint(entry), options.Key+" "+options.API, want)
	}
}

func FuzzModelEntries(f *testing.F) {
	for _, text := range []string{"a, b[1m]", "[a, {model: b, key_env: B}]", "&x {model: a}, *x", "[{model: [a]}]", "[a]\n---\n{"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := modelEntries(scalar(text))
		for _, entry := range entries {
			if entry.Model == "" || strings.ContainsAny(entry.KeyEnv, " =\x00") {
				t.Errorf("read %+v", entry)
			}
		}
	})
}
