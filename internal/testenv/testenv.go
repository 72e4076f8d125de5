// Package testenv keeps the developer's settings and files out of the tests.
package testenv

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// GitConfig fixes what differs between versions of git. A newer one maintains a
// repository in the background after a commit, even while a test removes it.
const GitConfig = `[init]
defaultBranch = main
defaultObjectFormat = sha1
defaultRefFormat = files
[gc]
auto = 0
[maintenance]
auto = false
`

// Fixed is the part of the environment that is the same in every test.
func Fixed() []string {
	return []string{
		"TZ=UTC", // which has no summer time
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_TEST_FSYNC=0", // no test cuts the power
	}
}

// Main is a TestMain. The tests get a new home, the usual umask, and of the environment
// only what it takes to start programs. Property tests get one seed, unless a flag names another.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains([]string{"PATH", "TMPDIR", "LD_LIBRARY_PATH", "GIT_EXEC_PATH", "GOCOVERDIR"}, name)
	})
	os.Clearenv()
	for _, entry := range slices.Concat(kept, Fixed(), []string{"HOME=" + home}) {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	syscall.Umask(0o022)
	if flag.Lookup("rapid.seed") != nil { // m.Run parses the flags
		err = errors.Join(err, flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true"))
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(GitConfig), 0o666)); err != nil {
		panic(err)
	}
	m.Run()
}
