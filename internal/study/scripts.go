package study

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// WithoutProfile returns a harness without the half that only profile_command runs.
func WithoutProfile(script string) string {
	measuring, _, _ := strings.Cut(script, "\nexit # The rest is profile_command")
	return measuring
}

func (c *Config) measuring() []string {
	return []string{c.Harness, c.Checks, c.Holdout, c.Precheck, c.Profile}
}

// commands also has those that run outside any sandbox, or judge a skill.
func (c *Config) commands() []string {
	return append(c.measuring(), c.BeforeHook, c.AfterHook, c.NotifyCommand, c.ProposerCommand, c.SubjectCommand, c.JudgeCommand)
}

// Scripts lists the files that the commands of the study in dir run, out of those
// that count.
func Scripts(c Config, dir string, counts func(name string) bool) []string {
	return scriptsOfAll(c.commands(), dir, counts)
}

// commandStart is a command up to the end of its first step that could build something.
var commandStart = regexp.MustCompile(`^(\s*(cd|export|set|source|\.) [^;&|\n]*(;|&&|\n))*[^;&|\n]*`)

// LeadingScripts are those of [Scripts] that no earlier step of their command
// can have built.
func LeadingScripts(c Config, dir string, counts func(name string) bool) []string {
	commands := c.commands()
	for i, command := range commands {
		commands[i] = commandStart.FindString(command)
	}
	return scriptsOfAll(commands, dir, counts)
}

func scriptsOfAll(commands []string, dir string, counts func(name string) bool) []string {
	var scripts []string
	for _, command := range commands {
		scripts = append(scripts, scriptsOf(command, dir, counts)...)
	}
	return scripts
}

// scriptsOf lists the tracked files that a shell command runs, as opposed to
// those that it only reads: bench.py in `python bench.py src/input.py`.
func scriptsOf(command, dir string, tracked func(string) bool) []string {
	program, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil // the shell will say what is wrong with it
	}
	return scriptsIn(program.Stmts, dir, tracked)
}

// scriptsIn follows one shell's statements, and its changes of directory.
func scriptsIn(statements []*syntax.Stmt, dir string, tracked func(string) bool) []string {
	var scripts []string
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			scripts = append(scripts, scriptsIn(node.Stmts, dir, tracked)...)
			return false
		case *syntax.CmdSubst:
			scripts = append(scripts, scriptsIn(node.Stmts, dir, tracked)...)
			return false
		case *syntax.CallExpr:
			if words := literals(node.Args); len(words) == 2 && words[0] == "cd" {
				dir = path.Join(dir, words[1])
			} else {
				scripts = append(scripts, scriptsOfCall(words, dir, tracked)...)
			}
		}
		return true
	}
	for _, statement := range statements {
		syntax.Walk(statement, visit)
	}
	return scripts
}

// literals unquotes words. What only a running shell knows is left out of them.
func literals(args []*syntax.Word) []string {
	var unquote func(parts []syntax.WordPart) string
	unquote = func(parts []syntax.WordPart) (word string) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				word += strings.ReplaceAll(part.Value, `\`, "")
			case *syntax.SglQuoted:
				word += part.Value
			case *syntax.DblQuoted:
				word += unquote(part.Parts)
			}
		}
		return word
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = unquote(arg.Parts)
	}
	return words
}

var (
	wrapper     = regexp.MustCompile(`^(env|time|timeout|nice|exec|nohup|stdbuf|taskset|srun|command|uv|poetry|pipenv|pdm|pixi|conda|npx|bundle)$`)
	interpreter = regexp.MustCompile(`^(python[0-9.]*|pypy3?|(ba|da|z)?sh|source|\.|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|julia|Rscript|java|torchrun|accelerate|deepspeed)$`)
	shell       = regexp.MustCompile(`^(ba|da|z)?sh$`)
	commandFlag = regexp.MustCompile(`^-[a-z]*c$`)
	nodeRunner  = regexp.MustCompile(`^(npm|pnpm|yarn)$`)
)

func scriptsOfCall(words []string, dir string, tracked func(string) bool) []string {
	found := func(names ...string) []string {
		for i, name := range names {
			names[i] = path.Join(dir, name)
		}
		return slices.DeleteFunc(names, func(name string) bool { return !tracked(name) })
	}
	for i, word := range words {
		name, rest := path.Base(word), words[i+1:]
		switch {
		case word == "":
		case len(found(word)) > 0:
			return found(word)
		case shell.MatchString(name) && len(rest) > 1 && commandFlag.MatchString(rest[0]):
			return scriptsOf(rest[1], dir, tracked)
		case interpreter.MatchString(name), name == "go" && len(rest) > 0 && rest[0] == "run":
			return interpreted(rest, found)
		case name == "make":
			return found(makefiles(rest)...)
		case name == "just":
			return found("justfile", "Justfile")
		case nodeRunner.MatchString(name):
			return found("package.json")
		case wrapper.MatchString(name):
		case i == 0 || slices.Contains([]string{"cat", "wc", "grep", "du", "gcc", "cc", "pytest"}, name):
			return nil
		}
	}
	return nil
}

// interpreted finds the script among an interpreter's arguments.
func interpreted(args []string, found func(...string) []string) []string {
	for i, arg := range args {
		switch {
		case arg == "-m" && i+1 < len(args):
			module := strings.ReplaceAll(args[i+1], ".", "/")
			return found(module+".py", module+"/__main__.py")
		case slices.Contains([]string{"-c", "-n", "--check", "--eval"}, arg):
			return nil
		case arg != "" && len(found(arg)) > 0:
			return found(arg)
		case strings.ContainsAny(arg, "./") && !strings.HasPrefix(arg, "-"):
			return nil // an untracked script, whose own arguments follow
		}
	}
	return nil
}

// makefiles lists the files that make may read, given its arguments.
func makefiles(args []string) []string {
	dir, names := ".", []string{"Makefile", "makefile", "GNUmakefile"}
	for i := 1; i < len(args); i++ {
		switch args[i-1] {
		case "-C":
			dir = path.Join(dir, args[i])
		case "-f":
			names = []string{args[i]}
		}
	}
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}
