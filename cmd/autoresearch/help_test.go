package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"
)

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		eachCommand(child, visit)
	}
}

// invocations returns the arguments of each call of autoresearch in a shell script.
func invocations(script string) (calls [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(file) {
		if call, is := node.(*syntax.CallExpr); is && len(call.Args) > 0 && call.Args[0].Lit() == "autoresearch" {
			var words []string
			for _, word := range call.Args[1:] {
				words = append(words, script[word.Pos().Offset():word.End().Offset()])
			}
			calls = append(calls, words)
		}
	}
	return calls, nil
}

// accepts returns the command that arguments name, if it has those flags and takes so many words.
func accepts(args []string) (*cobra.Command, error) {
	command, rest, err := newRoot().Find(args)
	if err != nil {
		return nil, err
	}
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	if err := command.ParseFlags(rest); err != nil {
		return nil, err
	}
	return command, command.ValidateArgs(command.Flags().Args())
}

func TestEveryCommandHasAnExampleThatItAccepts(t *testing.T) {
	eachCommand(newRoot(), func(command *cobra.Command) {
		calls, err := invocations(command.Example)
		if err != nil {
			t.Errorf("%s: %v", command.CommandPath(), err)
		}
		own := command.Hidden
		for _, args := range calls {
			if named, err := accepts(args); err != nil {
				t.Errorf("%s has the example %q: %v", command.CommandPath(), args, err)
			} else {
				own = own || strings.HasPrefix(named.CommandPath(), command.CommandPath())
			}
		}
		if !own {
			t.Errorf("%s has no example of itself", command.CommandPath())
		}
	})
}

func TestNoHelpNamesAValueByItsGoType(t *testing.T) {
	typed := regexp.MustCompile(`(?m)^ +(-\w, )?--[\w-]+ (strings?|u?ints?|bools|floats?|[a-z]+(\d+|[A-Z])\w*)\b`)
	eachCommand(newRoot(), func(command *cobra.Command) {
		for _, flag := range typed.FindAllString(command.UsageString(), -1) {
			t.Errorf("%s shows %q; put the value's name in backquotes in its usage", command.CommandPath(), strings.TrimSpace(flag))
		}
	})
}
