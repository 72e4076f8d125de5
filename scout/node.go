package scout

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/textfile"
	"autoresearch/templates"
)

func (p *project) readNode() {
	if !p.top["package.json"] {
		return
	}
	text := p.manifest("package.json")
	if !gjson.Valid(text) {
		p.warn("package.json", cmp.Or(json.Unmarshal([]byte(text), new(any)), errors.New("not JSON")))
	}
	// gjson reads what it can of a broken document.
	fields := gjson.Parse(text).Map()
	for _, key := range []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"} {
		p.Dependencies = append(p.Dependencies, slices.Sorted(maps.Keys(fields[key].Map()))...)
	}
	p.workspace = fields["workspaces"].Exists() || p.has("pnpm-workspace.yaml", "lerna.json")
	p.Node = nodeCommands(p.nodeManager(text))
	if fields["scripts"].IsObject() {
		for name, body := range fields["scripts"].ForEach {
			if body.Type == gjson.String {
				p.script(name.Str, p.Node.Run+" "+textfile.ShellWord(name.Str), "package.json", body.Str)
			}
		}
	}
	p.inheritNodeTools()
	if p.top["tsconfig.json"] || p.extensions[".ts"]+p.extensions[".tsx"] > p.extensions[".js"]+p.extensions[".jsx"] {
		p.uses("typescript", p.Node.Manager)
	} else {
		p.uses("javascript", p.Node.Manager)
	}
}

// inheritNodeTools counts as dependencies the programs that a package's scripts
// run and that a package above it installs, as is usual in a workspace.
func (p *project) inheritNodeTools() {
	for _, dir := range p.above[1:] {
		shared := gjson.Get(readFile(filepath.Join(dir, "package.json")), "devDependencies").Map()
		for _, script := range p.Scripts {
			for word := range strings.FieldsSeq(script.Body) {
				if shared[word].Exists() {
					p.Dependencies = append(p.Dependencies, word)
				}
			}
		}
	}
}

// nodeManager takes the nearest declaration or lock file.
func (p *project) nodeManager(manifest string) string {
	for i, dir := range p.above {
		if i > 0 {
			manifest = readFile(filepath.Join(dir, "package.json"))
		}
		name, _, _ := strings.Cut(gjson.Get(manifest, "packageManager").Str, "@")
		if slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name) {
			return name
		}
		for _, sign := range [][2]string{
			{"pnpm-lock.yaml", "pnpm"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}, {"yarn.lock", "yarn"},
			{"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"}, {".yarnrc.yml", "yarn"},
		} {
			if i == 0 && p.top[sign[0]] || i > 0 && exists(dir, sign[0]) {
				return sign[1]
			}
		}
	}
	return "npm"
}

func nodeCommands(manager string) templates.Node {
	node := templates.Node{Manager: manager, Run: manager + " run", Exec: manager + " run"}
	switch manager {
	case "npm":
		node.Exec, node.Args = "npx --no-install", "--"
	case "pnpm":
		node.Exec = "pnpm exec"
	}
	return node
}
