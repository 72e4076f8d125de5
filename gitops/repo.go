// Package gitops does named git operations on explicit hashes and paths.
//
// It writes refs and indexes with git's plumbing commands, which respect git's
// locks, filters and formats, and never runs hooks or signs. It reads objects with go-git
// where go-git can open the repository. Paths have forward slashes and are
// relative to the repository's root.
package gitops

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"autoresearch/internal/proc"
)

// ErrNoRepository means that a directory is not in a git checkout.
var ErrNoRepository = errors.New("not in a git checkout")

// Repo is one checkout of a repository. It is not safe for concurrent use.
type Repo struct {
	// Root is the top of the checkout. GitDir belongs to this checkout alone,
	// and CommonDir is shared with its linked worktrees. All are absolute.
	Root, GitDir, CommonDir string
	// Prefix is the opened directory relative to Root, "." at the top.
	Prefix string
	// Hold, if set, stays open in every git process. A lock on it tells the
	// next daemon when those of a killed one have ended.
	Hold *os.File

	format   string // sha1 or sha256
	env      []string
	identity map[string]string // by role

	// These spare git processes.
	objects     objectReader
	diffs       diffs
	patch       atomic.Pointer[patch]
	conversions conversions
	last        sighting
	deflaters   sync.Pool
}

// Open finds the checkout that dir is in.
func Open(dir string) (*Repo, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is %w (it is not a directory)", dir, ErrNoRepository)
	}
	r := &Repo{identity: map[string]string{}, env: append(Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")}
	out, err := r.run(call{dir: dir}, "rev-parse", "--path-format=absolute", "--show-toplevel",
		"--git-dir", "--git-common-dir", "--show-object-format", "--show-prefix")
	if exit, ok := errors.AsType[*proc.ToolError](err); ok {
		return nil, fmt.Errorf("%s is %w (%s)", dir, ErrNoRepository, exit.Stderr)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; install git 2.31 or later", err)
	}
	lines := strings.Split(string(out), "\n")
	if len(lines) != 6 {
		return nil, errors.New("cannot read the output of git rev-parse; install git 2.31 or later")
	}
	r.Root, r.GitDir, r.CommonDir, r.format = lines[0], lines[1], lines[2], lines[3]
	r.Prefix = filepath.Clean(lines[4])
	r.objects.root = r.Root
	return r, nil
}

// Environ returns this process's environment without the variables that tie
// git to one repository, as they are set inside a hook or an alias.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
			"GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS",
			"GIT_ICASE_PATHSPECS":
			return true
		}
		return false
	})
}

// call is what differs between git processes, apart from the arguments.
type call struct {
	dir         string
	env, config []string
	stdin       []byte
	late        func() []byte
	// hasty fails at once if a lock is in the way.
	hasty bool
}

// run starts git, and again whenever a lock that was in its way has gone.
func (r *Repo) run(c call, args ...string) ([]byte, error) {
	var config []string
	for _, setting := range c.config {
		config = append(config, "-c", setting)
	}
	tool := proc.Tool{
		Name: "git", Dir: c.dir, Env: slices.Concat(r.env, c.env), Stdin: c.stdin, LateStdin: c.late, Hold: r.Hold,
		Args: slices.Concat([]string{
			"--literal-pathspecs",
			"-c", "core.hooksPath=/dev/null",
			"-c", "core.fsmonitor=false",
			"-c", "core.ignoreStat=false",
			"-c", "core.quotePath=false",
			"-c", "core.splitIndex=false",
			"-c", "core.safecrlf=false",
			"-c", "submodule.recurse=false",
			// The journal names objects, so they must reach the disk before it does.
			"-c", "core.fsync=committed,index",
		}, config, args),
	}
	if tool.Dir == "" {
		tool.Dir = r.Root
	}
	for attempt := 1; ; attempt++ {
		out, err := tool.Output()
		if err == nil {
			return out, nil
		}
		lock := lockNamedIn(err)
		if lock == "" || c.hasty || attempt == maxLockRetries {
			return out, fmt.Errorf("git %s: %w", args[0], err)
		}
		if err := r.outwait(lock); err != nil {
			return nil, err
		}
	}
}

// line runs git and returns its one line of output.
func (r *Repo) line(c call, args ...string) (string, error) {
	out, err := r.run(c, args...)
	return strings.TrimSpace(string(out)), err
}

// foundNone reports whether err is how git says that nothing matches.
func foundNone(err error) bool {
	exit, ok := errors.AsType[*proc.ToolError](err)
	return ok && exit.Code == 1
}

func splitNUL(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

func joinNUL(items []string) []byte {
	return []byte(strings.Join(items, "\x00") + "\x00")
}
