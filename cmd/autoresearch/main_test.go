package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"autoresearch/internal/testenv"
)

// TestMain puts this binary on PATH as autoresearch.
func TestMain(m *testing.M) {
	syscall.Umask(0o022)
	testscript.Main(m, map[string]func(){"autoresearch": main})
}

// isolated is an environment with nothing of the developer's in it but PATH.
func isolated(work string) []string {
	return append(testenv.Fixed(),
		"PATH="+os.Getenv("PATH"),
		"WORK="+work,
		"HOME="+filepath.Join(work, "home"),
		"XDG_CONFIG_HOME="+filepath.Join(work, "home", "config"),
		"XDG_CACHE_HOME="+filepath.Join(work, "home", "cache"),
		"GIT_CONFIG_GLOBAL="+filepath.Join(work, "gitconfig"),
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(work),
		"LC_ALL=C",
		"AUTORESEARCH_KEEP_AWAKE=false",
	)
}

const gitconfig = testenv.GitConfig + "[user]\nname = Ada\nemail = ada@example.com\n"

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams(t))
}

func scriptParams(t *testing.T) testscript.Params {
	bin, err := filepath.Abs(filepath.Join("testdata", "bin"))
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Cmds:                scriptCommands(),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolated(env.WorkDir)...)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Values[sceneKey{}] = &scene{t: env.T().(testing.TB), env: env.Vars}
			env.Cd = filepath.Join(env.WorkDir, "repo")
			if err := os.MkdirAll(env.Cd, 0o777); err != nil {
				return err
			}
			return os.WriteFile(env.Getenv("GIT_CONFIG_GLOBAL"), []byte(gitconfig), 0o666)
		},
	}
}
