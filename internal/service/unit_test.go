package service

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

const oddDir = `/a b/100%/$HOME/R&D/"q"\<x>`

func written(t *testing.T, manager Manager, binary string) (file, advice string) {
	t.Helper()
	var unit, steps strings.Builder
	err := Unit{
		Manager: manager, Binary: binary, Dir: oddDir, Tag: "größe", Store: oddDir + "/.git/s", Home: "/h", ConfigHome: "/h/5% [c]",
		Environ: []string{
			"PATH=/bin:" + oddDir, "AUTORESEARCH_BUDGET_MAX_COST_USD=10", "EDITOR=SECRET", "OPENAI_API_KEY=SECRET", "RAY_AUTH_TOKEN=SECRET",
			"AUTORESEARCH_NOTIFY_URL=http://a.invalid/SECRET", "OPENAI_BASE_URL=http://a.invalid/?key=SECRET",
			"MY_TOKEN=SECRET-TOKEN", "AUTORESEARCH_SETUP=fetch SECRET-TOKEN",
		},
	}.Write(&unit, &steps)
	if err != nil {
		t.Fatal(err)
	}
	if all := unit.String() + steps.String(); strings.Contains(all, "SECRET") ||
		!strings.Contains(steps.String(), "left out: AUTORESEARCH_NOTIFY_URL, AUTORESEARCH_SETUP, OPENAI_API_KEY, OPENAI_BASE_URL, RAY_AUTH_TOKEN\n") {
		t.Errorf("a secret is shown, or not named:\n%s", all)
	}
	return unit.String(), steps.String()
}

func TestSystemdQuoting(t *testing.T) {
	unit, advice := written(t, Systemd, "/my bin/autoresearch")
	odd, _ := written(t, Systemd, "/$/autoresearch")
	for _, want := range []string{
		`ExecStart="/my bin/autoresearch" "-C" "/a b/100%%/$$HOME/R&D/\"q\"\\<x>" "run" "--if-cut-off" "--tag" "größe"` + "\n",
		`Environment="PATH=/bin:/a b/100%%/$HOME/R&D/\"q\"\\<x>"` + "\n",
		`Environment="AUTORESEARCH_BUDGET_MAX_COST_USD=10"` + "\n",
		`EnvironmentFile=-/h/5%% \[c]/autoresearch/env` + "\n",
		`ExecStart="/bin/sh" "-c" "exec \"$$@\"" "sh" "/$$/autoresearch" "-C"`,
		"enable --now autoresearch-gr_e-", "loginctl enable-linger", "-C '" + oddDir + "' service --systemd",
	} {
		if !strings.Contains(unit+odd+advice, want) {
			t.Errorf("%s is not in:\n%s%s", want, unit, advice)
		}
	}
}

func TestPlistParses(t *testing.T) {
	file, _ := written(t, Launchd, "/R&D/autoresearch")
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Variables []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(file), &plist); err != nil {
		t.Fatal(err)
	}
	want := []string{"/h/5% [c]/autoresearch/env", "/R&D/autoresearch", "-C", oddDir, "run", "--if-cut-off", "--tag", "größe"}
	if !slices.Equal(plist.Arguments[4:], want) || !slices.Equal(plist.Variables, []string{"10", "/bin:" + oddDir}) {
		t.Errorf("got %q", plist)
	}
}

func TestPathWithALineBreakIsRefused(t *testing.T) {
	var out strings.Builder
	if err := (Unit{Manager: Systemd, Dir: "/a\nb"}).Write(&out, &out); err == nil || out.Len() > 0 {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

// Without these the daemon would hand a key to its runs, and look for its jobs on another cluster.
func TestAUnitKnowsTheKeysAndTheCluster(t *testing.T) {
	var unit, advice strings.Builder
	environ := []string{"AUTORESEARCH_KEY_VARIABLES=MY_GATEWAY", "SLURM_CLUSTERS=north"}
	if err := (Unit{Manager: Systemd, Environ: environ}).Write(&unit, &advice); err != nil {
		t.Fatal(err)
	}
	for _, entry := range environ {
		if !strings.Contains(unit.String(), `Environment="`+entry+`"`) {
			t.Errorf("%s is not in:\n%s", entry, unit.String())
		}
	}
}
