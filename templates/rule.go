package templates

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// rule is one condition of `detect`.
type rule struct {
	Language   names  `yaml:"language"`
	Dependency names  `yaml:"dependency"`
	Script     names  `yaml:"script"`
	File       names  `yaml:"file"`
	Any        []rule `yaml:"any"`
	All        []rule `yaml:"all"`
	None       []rule `yaml:"none"`

	Except   names  `yaml:"except"`
	Contains string `yaml:"contains"`
	Lacks    string `yaml:"lacks"`
	As       string `yaml:"as"`
	Optional bool   `yaml:"optional"`
	Bonus    int    `yaml:"bonus"`

	globs            []glob
	wanted, unwanted *pattern
}

// names is one string or a list of them.
type names []string

func (n *names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = names{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

func (n names) match(name string) bool {
	return slices.ContainsFunc(n, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

func (r *rule) UnmarshalYAML(node *yaml.Node) error {
	if err := knownKeys(node, "language", "dependency", "script", "file", "any", "all", "none",
		"except", "contains", "lacks", "as", "optional", "bonus"); err != nil {
		return err
	}
	type plain rule
	if err := node.Decode((*plain)(r)); err != nil {
		return err
	}
	kinds := []int{len(r.Language), len(r.Dependency), len(r.Script), len(r.File), len(r.Any), len(r.All), len(r.None)}
	if len(slices.DeleteFunc(kinds, func(n int) bool { return n == 0 })) != 1 {
		return fmt.Errorf("line %d: a rule has exactly one of language, dependency, script, file, any, all and none", node.Line)
	}
	if (r.Contains != "" || r.Lacks != "" || r.Except != nil) && r.File == nil && r.Script == nil {
		return fmt.Errorf("line %d: contains, lacks and except go only with file or script", node.Line)
	}
	for _, glob := range slices.Concat(r.Dependency, r.Script, r.File, r.Except) {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("line %d: %q is not a glob; close its brackets, and quote it if it has a comma", node.Line, glob)
		}
	}
	r.globs = parseGlobs(r.File)
	var err error
	if r.wanted, err = compile(r.Contains); err == nil {
		r.unwanted, err = compile(r.Lacks)
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

// accepts applies contains and lacks to a text, and returns what contains found.
func (r rule) accepts(text string) (found string, ok bool) {
	if r.wanted != nil {
		if found, ok = r.wanted.find(text); !ok {
			return "", false
		}
	}
	if r.unwanted != nil {
		if _, has := r.unwanted.find(text); has {
			return "", false
		}
	}
	return found, true
}

// declared lists the names that rules may bind.
func declared(rules []rule) (all []string) {
	for _, r := range rules {
		all = flatten(all, r.As, declared(r.Any), declared(r.All))
	}
	return all
}
