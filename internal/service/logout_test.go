package service

import (
	"testing"
	"testing/fstest"
)

func TestKilledAtLogout(t *testing.T) {
	const login, unit = "0::/user.slice/user-1000.slice/session-4.scope\n", "0::/user.slice/user-1000.slice/user@1000.service/a.service\n"
	for _, c := range []struct {
		group, user, main, dropIn string
		want                      bool
	}{
		{login, "ada", "", "", false},
		{login, "ada", "#KillUserProcesses=no", "", false},
		{login, "ada", "#KillUserProcesses=yes\n#KillExcludeUsers=root", "", true},
		{login, "ada", "#KillUserProcesses=no", "KillUserProcesses = true", true},
		{login, "ada", "KillUserProcesses=yes", "KillUserProcesses=no", false},
		{login, "ada", "KillUserProcesses=yes\nKillExcludeUsers=ada", "KillExcludeUsers=b", false},
		{login, "ada", "KillOnlyUsers=b ada", "", true},
		{login, "root", "KillUserProcesses=yes", "", false},
		{unit, "ada", "KillUserProcesses=yes", "", false},
	} {
		root := fstest.MapFS{
			"proc/self/cgroup":                     {Data: []byte(c.group)},
			"etc/systemd/logind.conf":              {Data: []byte(c.main)},
			"usr/lib/systemd/logind.conf.d/a.conf": {Data: []byte(c.dropIn)},
		}
		if KilledAtLogout(root, c.user) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

// Whatever the main file has, a drop-in has the last word.
func FuzzLogindsSettings(f *testing.F) {
	f.Add("#KillUserProcesses=yes\nKillOnlyUsers = ada b\r\nKillExcludeUsers=ada\nKillExcludeUsers=b")
	f.Fuzz(func(t *testing.T, main string) {
		const reset = "KillOnlyUsers=\nKillExcludeUsers=\n"
		for dropIn, want := range map[string]bool{reset + "KillUserProcesses=yes": true, reset + "KillUserProcesses=no": false, "KillExcludeUsers=ada": false} {
			root := fstest.MapFS{
				"proc/self/cgroup":                 {Data: []byte("0::/user.slice/session-4.scope\n")},
				"etc/systemd/logind.conf":          {Data: []byte(main)},
				"etc/systemd/logind.conf.d/a.conf": {Data: []byte(dropIn)},
			}
			if KilledAtLogout(root, "ada") != want {
				t.Errorf("with %q, got %v", dropIn, !want)
			}
		}
	})
}
