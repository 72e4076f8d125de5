package gitops

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// conversions remembers for which files git converts nothing, so that they can be
// copied without it. An answer holds until an attributes file on the way to the file or the
// repository's config is written. Global and included settings are not watched.
type conversions struct {
	mu    sync.Mutex
	known map[string]conversion // by absolute path
}

type conversion struct {
	rules string
	none  bool
}

// verbatim reports whether git checks all these files out as they are stored. It then
// also stores them as they are, unless they hold a carriage return. at names the work tree.
func (r *Repo) verbatim(at call, names ...string) bool {
	const most = 10000
	c, root := &r.conversions, cmp.Or(at.dir, r.Root)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || len(c.known) > most {
		c.known = map[string]conversion{}
	}
	rules, unknown := map[string]string{}, []string{}
	for _, name := range names {
		if rules[name] = r.rulesFor(root, name); c.known[filepath.Join(root, name)].rules != rules[name] {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) > 0 {
		converted, err := r.converted(at, unknown)
		if err != nil {
			return false // git is left to do it, and to say what is wrong
		}
		for _, name := range unknown {
			c.known[filepath.Join(root, name)] = conversion{rules[name], !converted[name]}
		}
	}
	return !slices.ContainsFunc(names, func(name string) bool { return !c.known[filepath.Join(root, name)].none })
}

// rulesFor changes with the files that say how a path is converted.
func (r *Repo) rulesFor(root, name string) string {
	var attributes []string
	for dir := name; dir != "." && dir != "/"; {
		dir = path.Dir(dir)
		attributes = append(attributes, path.Join(dir, ".gitattributes"))
	}
	return version(r.CommonDir, "config", "info/attributes") + version(r.GitDir, "config.worktree") + version(root, attributes...)
}

// version changes whenever one of the files is written, replaced or removed.
func version(dir string, names ...string) string {
	var all []byte
	for _, name := range names {
		var stat unix.Stat_t
		_ = unix.Stat(filepath.Join(dir, name), &stat) // a missing one has zeros
		all = fmt.Appendln(all, stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())
	}
	return string(all)
}

// converted asks git which of these files it may change on their way out.
func (r *Repo) converted(at call, names []string) (map[string]bool, error) {
	converted := map[string]bool{}
	settings, err := r.run(at, "config", "-z", "--get-regexp", `^core\.(autocrlf|eol)$`)
	if err != nil && !foundNone(err) {
		return nil, err
	}
	for _, setting := range splitNUL(settings) {
		if _, value, _ := strings.Cut(setting, "\n"); !slices.Contains([]string{"false", "input", "lf", "native"}, value) {
			for _, name := range names {
				converted[name] = true
			}
			return converted, nil
		}
	}
	at.stdin = joinNUL(names)
	out, err := r.run(at, "check-attr", "-z", "--stdin", "filter", "ident", "working-tree-encoding", "eol")
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		if name, value := fields[0], fields[2]; value != "unspecified" && (fields[1] != "eol" || value != "lf") {
			converted[name] = true
		}
	}
	return converted, err
}

// checkedOut returns a stored file as it would be in the checkout under that name.
func (r *Repo) checkedOut(name string, entry Entry) ([]byte, error) {
	if entry.Kind == Link || r.verbatim(call{}, name) {
		return r.ReadBlob(entry.Hash)
	}
	return r.run(call{}, "cat-file", "--filters", "--path="+name, entry.Hash)
}
