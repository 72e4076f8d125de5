package scout

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"autoresearch/internal/proc"
	"autoresearch/internal/textfile"
	"autoresearch/templates"
)

// table is a TOML document, read without a schema so that one odd value loses
// nothing else.
type table map[string]any

func (p *project) readTOML(name string) table {
	var t map[string]any
	if !p.top[name] {
		return nil
	}
	if err := toml.Unmarshal([]byte(p.manifest(name)), &t); err != nil {
		p.warn(name, err)
		return nil
	}
	return t
}

func (t table) at(keys ...string) table {
	for _, key := range keys {
		t, _ = t[key].(map[string]any)
	}
	return t
}

func (t table) keys() []string { return slices.Sorted(maps.Keys(t)) }

// stringsIn lists the strings in a value, however deep.
func stringsIn(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			found = append(found, stringsIn(item)...)
		}
	case map[string]any:
		for _, key := range table(value).keys() {
			found = append(found, stringsIn(value[key])...)
		}
	}
	return found
}

var (
	requirement     = regexp.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*($|[\[<>=!~;@#(])`)
	requirementList = regexp.MustCompile(`(?s)(?:requires?|dependencies)\w*["']?\s*[=:]\s*[\[{(].*?[\]})]\s*[,)\n]`)
	quoted          = regexp.MustCompile(`["']([^"'\n]+)["']`)
)

func (p *project) readPython() {
	if p.extensions[".py"] == 0 && !p.has("pyproject.toml", "requirements.txt", "Pipfile") {
		return
	}
	manifest := p.readTOML("pyproject.toml")
	// Loose scripts need an interpreter too, but do not make a Go project Python.
	p.Python = p.pythonCommands(manifest)
	if !p.has("pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile") &&
		(p.extensions[".py"] == 0 || p.has("package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts") ||
			p.extensions[".py"] < p.extensions[".c"]+p.extensions[".cpp"]+p.extensions[".cc"]) {
		return
	}
	p.uses("python", p.Python.Manager)
	p.workspace = p.workspace || manifest.at("tool", "uv", "workspace") != nil
	for _, line := range p.requirements(manifest) {
		if match := requirement.FindStringSubmatch(strings.TrimSpace(line)); match != nil && match[1] != "python" {
			p.Dependencies = append(p.Dependencies, strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(match[1])))
		}
	}
	if manifest.at("tool", "pytest") != nil || p.has("pytest.ini", "conftest.py") || strings.Contains(p.manifest("setup.cfg"), "[tool:pytest]") {
		p.Dependencies = append(p.Dependencies, "pytest")
	}
	programs := p.Python.Command[:strings.LastIndex(p.Python.Command, "python")]
	for _, scripts := range []table{manifest.at("project", "scripts"), manifest.at("tool", "poetry", "scripts")} {
		for _, name := range scripts.keys() {
			p.script(name, programs+textfile.ShellWord(name), "pyproject.toml", strings.Join(stringsIn(scripts[name]), " "))
		}
	}
	if slices.Contains(p.Dependencies, "pytest") {
		p.script("pytest", p.Python.Command+" -m pytest", "", "")
	}
	for _, file := range p.Glob("{train,bench,eval}*.py") {
		p.script(strings.TrimSuffix(file, ".py"), p.Python.Run+" "+textfile.ShellWord(file), file, "")
	}
}

// requirements lists lines that may start with the name of a package.
func (p *project) requirements(manifest table) []string {
	poetry := manifest.at("tool", "poetry")
	lines := slices.Concat(
		stringsIn([]any{
			manifest.at("project")["dependencies"], manifest.at("project")["optional-dependencies"], manifest["dependency-groups"],
			manifest.at("tool", "uv")["dev-dependencies"], manifest.at("tool", "pdm")["dev-dependencies"],
		}),
		poetry.at("dependencies").keys(), poetry.at("dev-dependencies").keys())
	for _, group := range poetry.at("group").keys() {
		lines = append(lines, poetry.at("group", group, "dependencies").keys()...)
	}
	for _, name := range manifest.at("tool", "hatch", "envs").keys() {
		env := manifest.at("tool", "hatch", "envs", name)
		lines = append(lines, stringsIn([]any{env["dependencies"], env["extra-dependencies"]})...)
	}
	pipfile := p.readTOML("Pipfile")
	lines = slices.Concat(lines, pipfile.at("packages").keys(), pipfile.at("dev-packages").keys())
	for _, file := range p.Glob("*requirements*.{txt,in}", "requirements/*.{txt,in}", "{test,tests}/requirements*.txt") {
		lines = append(lines, strings.Split(readFile(filepath.Join(p.path, file)), "\n")...)
	}
	unparsed := p.manifest("setup.py")
	if manifest == nil {
		unparsed += readFile(filepath.Join(p.path, "pyproject.toml")) + "]\n"
	}
	for _, list := range requirementList.FindAllString(unparsed, -1) {
		for _, match := range quoted.FindAllStringSubmatch(list, -1) {
			lines = append(lines, match[1])
		}
	}
	return lines
}

func (p *project) pythonCommands(manifest table) templates.Python {
	uv := templates.Python{Manager: "uv", Command: "uv run python", Run: "uv run"}
	poetry := templates.Python{Manager: "poetry", Command: "poetry run python", Run: "poetry run python"}
	python := templates.Python{Manager: "pip", Command: "python3", Run: "python3"}
	switch {
	case p.top["uv.lock"]:
		python = uv
	case p.top["poetry.lock"], manifest.at("tool", "poetry") != nil:
		python = poetry
	case manifest.at("tool", "uv") != nil,
		manifest != nil && slices.ContainsFunc(p.above[1:], func(dir string) bool { return exists(dir, "uv.lock") }):
		python = uv
	}
	// A project's authors may use a manager that this user does without.
	if own := p.virtualEnvironment(); own != "" && (python.Manager == "pip" || !proc.Installed(python.Manager)) {
		python.Command, python.Run = own, own
	}
	return python
}

// virtualEnvironment returns the nearest one's interpreter, or "".
func (p *project) virtualEnvironment() string {
	for _, dir := range p.above {
		for _, name := range []string{".venv", "venv", "env"} {
			python := filepath.Join(dir, name, "bin", "python")
			if relative, err := filepath.Rel(p.path, python); err == nil && exists(python) {
				return relative
			}
		}
	}
	return ""
}
