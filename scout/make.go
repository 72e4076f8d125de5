package scout

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/textfile"
	"autoresearch/templates"
)

// makeRule matches a rule's targets and its recipe, and no assignment.
var makeRule = regexp.MustCompile(`(?m)^(\w[\w \t./-]*)::?(?:[^=:\n][^\n]*)?$((?:\n\t.*)*)`)

func (p *project) readMakefile() {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	i := slices.IndexFunc(names, func(name string) bool { return p.top[name] })
	if i < 0 {
		return
	}
	p.PackageManagers = append(p.PackageManagers, "make")
	if len(p.Languages) == 0 {
		switch cpp := p.extensions[".cpp"] + p.extensions[".cc"] + p.extensions[".cxx"]; {
		case cpp > p.extensions[".c"]:
			p.Languages = []string{"cpp"}
		case p.extensions[".c"] > 0:
			p.Languages = []string{"c"}
		default:
			p.Languages = []string{"generic"}
		}
	}
	// A Makefile says how this project wants a thing done, so it comes before a
	// tool's own way, though not before a script that a manifest spells out.
	own := slices.Clone(p.Scripts)
	p.Scripts = slices.DeleteFunc(p.Scripts, func(s templates.Script) bool { return s.Body == "" })
	seen := map[string]bool{}
	for _, rule := range makeRule.FindAllStringSubmatch(p.manifest(names[i]), -1) {
		for target := range strings.FieldsSeq(rule[1]) {
			if !seen[target] && !strings.ContainsAny(target, "./") {
				seen[target] = true
				p.script(target, "make "+target, names[i], strings.TrimSpace(rule[2]))
			}
		}
	}
	p.Scripts = append(p.Scripts, slices.DeleteFunc(own, func(s templates.Script) bool { return s.Body != "" })...)
}

func (p *project) readShellScripts() {
	for _, file := range p.Glob("*.sh", "scripts/*.sh") {
		info, err := fs.Stat(p.FS, file)
		if err != nil || strings.HasPrefix(file, "autoresearch.") {
			continue
		}
		command := "bash " + textfile.ShellWord("./"+file)
		if info.Mode()&0o100 != 0 {
			command = textfile.ShellWord("./" + file)
		}
		p.script(strings.TrimSuffix(strings.TrimPrefix(file, "scripts/"), ".sh"), command, file, p.Read(file))
	}
}
