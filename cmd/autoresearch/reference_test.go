package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func flagsIn(text string) []string {
	return regexp.MustCompile(`--[a-z][-a-z]*`).FindAllString(text, -1)
}

func flagsOf(command *cobra.Command) (names []string) {
	command.InitDefaultVersionFlag()
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && flag.Name != "help" {
			names = append(names, "--"+flag.Name)
		}
	})
	return names
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// flagsByKey is the first two columns of the table of keys.
func flagsByKey(pages map[string]string) map[string][]string {
	_, table, _ := strings.Cut(pages["../../docs/config.md"], "\n## Keys\n")
	table, _, _ = strings.Cut(table, "\n## ")
	flags := map[string][]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|([^|]*)\\|").FindAllStringSubmatch(table, -1) {
		flags[row[1]] = flagsIn(row[2])
	}
	return flags
}

// flagsByCommand reads the table of commands, and spells out each "Those of".
func flagsByCommand(pages map[string]string) map[string][]string {
	table, ofModels, _ := strings.Cut(pages["../../docs/commands.md"], "\n## The models of a skill\n")
	models, exception, _ := strings.Cut(ofModels, "Of these and")
	also, excepted, _ := strings.Cut(exception, "take only")
	keys := slices.DeleteFunc(slices.Concat(slices.Collect(maps.Values(flagsByKey(pages)))...), func(flag string) bool {
		return slices.Contains(flagsIn(models+also), flag) && !slices.Contains(flagsIn(excepted), flag)
	})
	listed := map[string][]string{"the keys": keys, "the models": flagsIn(models)}
	those := regexp.MustCompile("Those of [`[]?([a-z ]+)")
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z]+(?: [a-z]+)?)[^|]*\\|[^|]*\\|([^|]*)\\|$").FindAllStringSubmatch(table, -1) {
		flags := flagsIn(row[2])
		if other := those.FindStringSubmatch(row[2]); other != nil {
			flags = append(flags, listed[other[1]]...)
		}
		listed[row[1]] = distinct(flags)
	}
	delete(listed, "the keys")
	delete(listed, "the models")
	return listed
}

func TestTheReferenceListsExactlyTheCommandsAndTheirFlags(t *testing.T) {
	listed := flagsByCommand(manual(t))
	eachCommand(newRoot(), func(command *cobra.Command) {
		name := strings.TrimPrefix(command.CommandPath(), "autoresearch ")
		if command.Hidden || name == "help" || command.HasParent() && command.HasSubCommands() {
			return
		}
		if strings.HasPrefix(name, "completion ") { // one row stands for every shell
			if name != "completion bash" {
				return
			}
			name = "completion"
		}
		if flags, has := listed[name]; !has || !slices.Equal(flags, distinct(flagsOf(command))) {
			t.Errorf("docs/commands.md gives %s the flags\n%s, and it has\n%s", name, flags, distinct(flagsOf(command)))
		}
		delete(listed, name)
	})
	for name := range listed {
		t.Errorf("docs/commands.md has %s, which is no command", name)
	}
}

func TestTheReferenceGivesEachKeyItsFlag(t *testing.T) {
	listed := flagsByKey(manual(t))
	for _, flag := range append(keyFlags(), modelListFlags()...) {
		if !slices.Equal(listed[flag.key], []string{"--" + flag.name}) {
			t.Errorf("--%s sets %s, for which docs/config.md has %s", flag.name, flag.key, listed[flag.key])
		}
	}
}

// A span of code that opens with one of our commands may have only that command's flags.
func TestTheManualsProseHasNoUnknownFlag(t *testing.T) {
	root := newRoot()
	for path, page := range manual(t) {
		for _, span := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
			command, _, err := root.Find(strings.Fields(strings.TrimPrefix(span[1], "autoresearch ")))
			if err != nil || command == root {
				continue
			}
			for _, flag := range flagsIn(span[1]) {
				if flag != "--help" && !slices.Contains(flagsOf(command), flag) {
					t.Errorf("%s has %s, but %s takes no %s", path, span[0], command.CommandPath(), flag)
				}
			}
		}
	}
}
