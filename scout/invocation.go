package scout

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/textfile"
	"autoresearch/templates"
)

// invocation is how a project runs its tests or its benchmark.
type invocation struct {
	// Build is what only the first run after an edit would pay for. It may be empty.
	Build, Command string
}

// testsOf prefers a script that only tests, as `test` often lints and audits too.
func testsOf(p templates.Facts) invocation {
	script := p.Script("tests-only", "test:unit", "unit", "test", "tests", "check", "pytest")
	switch {
	case script.Command == "", strings.Contains(script.Body, "no test specified"), script.Name == "check" && script.Source == "package.json":
		return unittestsOf(p)
	case script.Source == "Cargo.toml":
		return invocation{"cargo test --no-run", script.Command}
	case script.Source == "pom.xml":
		return invocation{script.Command + "-compile --batch-mode --quiet", script.Command + " --batch-mode"}
	case strings.Contains(script.Source, ".gradle"):
		return invocation{} // it answers from its cache, and does not say how many passed
	case script.Source == "go.mod":
		if len(p.Glob("**/*_test.go")) == 0 {
			return invocation{}
		}
	case strings.HasPrefix(script.Command, "make ") && p.Script("all").Source == script.Source:
		return invocation{"make all", script.Command}
	}
	return invocation{Command: script.Command}
}

func unittestsOf(p templates.Facts) invocation {
	if !slices.Contains(p.Languages, "python") {
		return invocation{}
	}
	const mostRead = 5
	files := p.Glob("test*.py", "{test,tests}/test*.py", "*/{test,tests}/test*.py")
	for _, file := range files[:min(mostRead, len(files))] {
		if !strings.Contains(p.Read(file), "unittest") {
			continue
		}
		// Discovery enters only packages.
		if dir := file[:strings.LastIndexByte(file, '/')+1]; dir != "" && !p.Exists(dir+"__init__.py") {
			return invocation{Command: p.Python.Command + " -m unittest discover -s " + textfile.ShellWord(dir)}
		}
		return invocation{Command: p.Python.Command + " -m unittest"}
	}
	return invocation{}
}

func benchmarkOf(p templates.Facts) invocation {
	if script := p.Script("bench", "benchmark", "benchmarks", "perf"); script.Command != "" {
		return invocation{Command: script.Command}
	}
	// A benchmark may be a package of its own, to keep its dependencies apart.
	if p.Node.Manager != "" {
		for _, dir := range []string{"bench", "benchmark", "benchmarks"} {
			manifest := p.Read(dir + "/package.json")
			for _, name := range []string{"bench", "benchmark"} {
				if gjson.Get(manifest, "scripts."+name).Exists() {
					return invocation{Command: "npm --prefix " + dir + " run " + name}
				}
			}
		}
	}
	if p.Depends("pytest-benchmark") != "" {
		return invocation{Command: p.Python.Command + " -m pytest -q -p no:cacheprovider --benchmark-only"}
	}
	return invocation{}
}
