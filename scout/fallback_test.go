package scout

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autoresearch/internal/codemap"
	"autoresearch/internal/study"
)

func TestAProjectsOwnCommandsStandInForATemplate(t *testing.T) {
	const unittest = "import unittest\n"
	for want, files := range map[string]tree{
		"own-tests: npm run test":       {"package.json": `{"scripts": {"test": "mocha"}}`},
		"own-tests: npm run tests-only": {"package.json": `{"scripts": {"test": "eslint . && tape", "tests-only": "tape"}}`},
		"own-bench: npm run bench":      {"package.json": `{"scripts": {"test": "vitest", "bench": "node b.js"}, "devDependencies": {"vitest": "3"}}`},
		"own-tests: cargo test":         {"Cargo.toml": "[package]"},
		"own-tests: make check":         {"Makefile": "check:\n\t./t"},

		"own-tests: mvn test --batch-mode":                  {"pom.xml": "<project/>"},
		"own-tests: python3 -m unittest":                    {"setup.py": "", "test.py": unittest},
		"own-tests: python3 -m unittest discover -s tests/": {"setup.py": "", "tests/test_a.py": unittest},

		"own-bench: python3 -m pytest -q -p no:cacheprovider --benchmark-only": {"requirements.txt": "pytest-benchmark", "test_a.py": ""},
	} {
		files["src/code"] = ""
		r := files.scan(t)
		var got []string
		for _, m := range r.Fallbacks {
			got = append(got, m.Tag+": "+strings.Trim(strings.TrimPrefix(m.Evidence[0], "can run "), "`"))
			equal(t, want+", objective", configOf(t, r, m).Objective, m.Title)
		}
		equal(t, "fallbacks", got, []string{want})
	}
	for name, files := range map[string]tree{
		"npm's placeholder": {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
		"no Go test":        {"go.mod": "", "a.go": ""},
		"templates fit":     {"go.mod": "", "a_test.go": goBenchmarks, "Makefile": "test bench:\n\tgo test"},
	} {
		equal(t, name, places(files.scan(t).Fallbacks), "")
	}
}

func TestAFallbackLeavesAloneWhatJudgesTheCode(t *testing.T) {
	files := tree{
		"package.json": `{"scripts": {"test": "mocha", "bench": "node bench.js"}}`, "index.js": "", "[id].js": "", "lib/a.js": "",
		"test.js": "", "bench.js": "", "eslint.config.js": "", "index.d.ts": "", "test/a.js": "", "lib/a.test.js": "", "lib/secrets.json": "",
	}
	r := files.scan(t)
	equal(t, "the domain", r.DomainMatch+" "+places(r.Fallbacks), "custom own-bench own-tests")
	for _, m := range r.Fallbacks {
		var names []string
		for name := range files {
			names = append(names, name)
		}
		slices.Sort(names)
		scope, err := study.NewScope(configOf(t, r, m), ".", names)
		check(t, err)
		equal(t, m.Tag, slices.DeleteFunc(names, func(name string) bool { return scope.Check(name) != nil }), []string{"[id].js", "index.js", "lib/a.js"})
	}
}

func TestAProfileIsOfferedWhereItNeedsNoTool(t *testing.T) {
	for want, files := range map[string]tree{
		"node":   {"package.json": `{"scripts": {"bench": "node b.js"}}`, "b.js": ""},
		"python": {"setup.py": "", "Makefile": "bench:\n\tpython b.py"},
		"":       {"Cargo.toml": "[package]", "src/lib.rs": ""},
	} {
		files["src/code"] = ""
		r := files.scan(t)
		plan, err := r.Plan(r.Fallbacks[0])
		check(t, err)
		script := plan.Scripts[study.HarnessFile]
		equal(t, want+", the command", configOf(t, r, r.Fallbacks[0]).Profile != "", want != "")
		equal(t, want+", the sampler", []bool{strings.Contains(script, "NODE_OPTIONS"), strings.Contains(script, "sitecustomize")}, []bool{want == "node", want == "python"})
		equal(t, want+", the measuring half", strings.Contains(study.WithoutProfile(script), "sampler"), false)
	}
}

func TestNoBriefQuotesASensitiveFile(t *testing.T) {
	files, named := tree{"setup.py": "", "bench.py": ""}, []string{"bench.py"}
	for _, name := range []string{"config/db.py", "app/migrations/a.py", "secrets.py", "data/credentials.csv", "a/.aws/b.py", "secret.xml", "id_rsa.pub"} {
		files[name], files["bench.py"], named = "swordfish = 1\n", files["bench.py"]+"open('"+name+"')\n", append(named, name)
	}
	dir := files.write(t)
	equal(t, "sensitive files", len(scan(t, dir).SensitiveFiles), len(named)-1)
	if got := codemap.Related(dir, named, codemap.Focus{Text: strings.Join(named, " ")}, 8000); !strings.Contains(got, "open(") || strings.Contains(got, "swordfish") {
		t.Error(got)
	}
}

// harnessOutput runs a project's first fallback.
func harnessOutput(t *testing.T, files tree) (string, error) {
	t.Helper()
	dir := files.write(t)
	r := scan(t, dir)
	plan, err := r.Plan(r.Fallbacks[0])
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "npm"), []byte("#!/bin/sh\ncat output\n"), 0o777))
	command := exec.Command("bash", "-c", plan.Scripts[study.HarnessFile])
	command.Dir, command.Env = dir, []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
	out, err := command.CombinedOutput()
	return string(out), err
}

func TestPassingTestsAreCounted(t *testing.T) {
	for output, want := range map[string]int{
		"ok 1 takes 3 passes\nok 2 b\n1..2\n# tests 2\n# pass  2\n":                          2,
		"ok 1 a\nok 2 b # SKIP\nok 3 c\n":                                                    2,
		"ℹ tests 9\nℹ pass 8\nℹ skipped 1\n":                                                 8,
		"  ✔ needs 2 passwords\n\x1b[32m  41 passing\x1b[0m (12ms)\n  2 pending\n":           41,
		"  7 tests passed\n":                                                                 7,
		"Test Suites: 2 passed, 2 total\nTests: 1 skipped, 5 passed, 6 total\n":              5,
		"test result: ok. 10 passed; 0 failed\ntest result: ok. 3 passed; 0 failed\n":        13,
		"Ran 12 tests in 0.1s\n\nOK (skipped=2)\n":                                           10,
		"Tests run: 6, Skipped: 1, Time elapsed: 1 s\nTests run: 6, Errors: 0, Skipped: 1\n": 5,
		"14 specs, 0 failures, 4 pending specs\n":                                            10,
		"100% tests passed, 0 tests failed out of 4\n":                                       4,
		"all is well\n": 0,
	} {
		got, err := harnessOutput(t, tree{"Makefile": "test:\n\t@cat output\n", "output": output})
		if err != nil || !strings.Contains(got, fmt.Sprintf("METRIC tests_passed=%d\nMETRIC duration_seconds=", want)) {
			t.Errorf("want %d passed, got %v and:\n%s", want, err, got)
		}
	}
	if got, err := harnessOutput(t, tree{"Makefile": "test:\n\t@echo 1 passed, 1 failed; false\n"}); err == nil || !strings.Contains(got, "1 failed") {
		t.Errorf("a failing test gives %v and:\n%s", err, got)
	}
}

func TestRatesBecomeOneMetric(t *testing.T) {
	for _, output := range []string{
		"parse 2 x 1,000 ops/sec ±1%\nwrite x 10 ops/sec ±2%\n",
		"│ (index) │ Task │ Latency (ns) │ Throughput avg (ops/s) │ Samples │\n├───┼───┤\n" +
			"│ 0 │ 'parse 2' │ '7 ± 1%' │ '1,000 ± 0.5%' │ 64 │\n│ 1 │ 'write' │ '9 ± 1%' │ '10 ± 2%' │ 64 │\n" +
			"│ (index) │ Version │\n│ 0 │ 3 │\n",
	} {
		got, err := harnessOutput(t, tree{"package.json": `{"scripts": {"bench": "node b.js"}}`, "output": output})
		if err != nil || !strings.HasSuffix(got, "METRIC ops_per_second=100\n") {
			t.Errorf("got %v and:\n%s", err, got)
		}
	}
}
