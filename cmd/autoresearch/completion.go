package main

import (
	"github.com/spf13/cobra"

	"autoresearch/gitops"
	"autoresearch/internal/study"
)

// addCompletion adds the commands help and completion, and the values that a shell can offer.
func addCompletion(root *cobra.Command, dir *string) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for example, path := range map[string][]string{
		"autoresearch help skill eval":           {"help"},
		"source <(autoresearch completion bash)": {"completion"},
		"autoresearch completion bash >~/.local/share/bash-completion/completions/autoresearch": {"completion", "bash"},
		`autoresearch completion zsh >"${fpath[1]}/_autoresearch"`:                              {"completion", "zsh"},
		"autoresearch completion fish >~/.config/fish/completions/autoresearch.fish":            {"completion", "fish"},
		"autoresearch completion powershell | Out-String | Invoke-Expression":                   {"completion", "powershell"},
	} {
		command, _, _ := root.Find(path)
		command.Example = "  " + example
	}
	refuseUnknownWords(root)
	_ = root.MarkPersistentFlagDirname("directory") // it is declared
	offerValues(root, dir)
}

// refuseUnknownWords makes bad usage of what Cobra's own commands answer with their help.
func refuseUnknownWords(root *cobra.Command) {
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		topic, rest, err := root.Find(args)
		if err != nil {
			return err
		}
		return cobra.NoArgs(topic, rest)
	}
}

func offerValues(command *cobra.Command, dir *string) {
	among := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	for flag, offer := range map[string]cobra.CompletionFunc{
		"proposer": among(append([]string{"llm", "tune", "command"}, study.Agents()...)...),
		"executor": among(study.Local, "ray", "slurm"),
		"mode":     among("single", "primary_secondary", "pareto", "weighted"),
		"sandbox":  among("agent", "strict", "off"),
		"verdict":  among("tested", "greedy"),
		"tag": func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			repo, err := gitops.Open(*dir)
			if err != nil {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return study.Tags(repo.CommonDir), cobra.ShellCompDirectiveNoFileComp
		},
	} {
		_ = command.RegisterFlagCompletionFunc(flag, offer) // most commands lack the flag
	}
	for _, child := range command.Commands() {
		offerValues(child, dir)
	}
}
