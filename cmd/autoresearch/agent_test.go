package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"autoresearch/internal/agent/agenttest"
	"autoresearch/internal/proc"
)

// TestAgentScripts has a PATH of its own, on which no real agent can be found.
func TestAgentScripts(t *testing.T) {
	t.Parallel()
	commands := scriptCommands()
	commands["agent"] = fakeAgent
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "agent"), RequireExplicitExec: true, Cmds: commands,
		Condition: func(name string) (bool, error) { return name == "confined" && proc.Confinement().Name != "", nil },
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			bin := agenttest.NewBin(t)
			// testscript has put a folder with this binary first.
			own := filepath.SplitList(os.Getenv("PATH"))[0]
			env.Vars = append(append(env.Vars, isolated(env.WorkDir)...), "PATH="+bin.Dir+string(os.PathListSeparator)+own, "BIN="+bin.Dir)
			env.Values[sceneKey{}], env.Values[agenttest.Bin{}] = &scene{t: t, env: env.Vars}, bin
			env.Cd = filepath.Join(env.WorkDir, "repo")
			if err := os.MkdirAll(env.Cd, 0o777); err != nil {
				return err
			}
			return os.WriteFile(env.Getenv("GIT_CONFIG_GLOBAL"), []byte(gitconfig), 0o666)
		},
	})
}

var recordedReset = regexp.MustCompile(`"resetsAt":\d+`)

// agent NAME CALL... installs a fake agent. A CALL is a recorded situation, with
// an optional colon and a shell command to run first. A limit ends in three hours.
func fakeAgent(ts *testscript.TestScript, _ bool, args []string) {
	var scripts []string
	for _, call := range args[1:] {
		situation, first, _ := strings.Cut(call, ":")
		replay := recordedReset.ReplaceAllString(agenttest.Replay(args[0], situation), fmt.Sprint(`"resetsAt":`, time.Now().Add(3*time.Hour).Unix()))
		scripts = append(scripts, first+"\n"+replay)
	}
	ts.Value(agenttest.Bin{}).(agenttest.Bin).Install(args[0], scripts...)
}
