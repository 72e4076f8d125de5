package gitops

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Change is one path that differs between two commits.
type Change struct {
	Path     string
	Old, New Entry
}

// check refuses what would damage the repository if a tree held it.
func (c Change) check(digits int) error {
	for part := range strings.SplitSeq(c.Path, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git") || strings.Contains(part, "\x00") {
			return fmt.Errorf("a commit cannot hold the path %q; give a clean path from the repository's root", c.Path)
		}
	}
	switch kind := c.New.Kind; {
	case kind == Absent, c.New == Entry{}:
	case !kind.isFile() && kind != Link && kind != Submodule:
		return fmt.Errorf("%s has the kind %q; give one of the constants of Kind", c.Path, kind)
	case len(c.New.Hash) != digits || !isHash.MatchString(c.New.Hash):
		return fmt.Errorf("%s has the hash %q; give all of its %d digits", c.Path, c.New.Hash, digits)
	}
	return nil
}

func pathsOf(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Changes lists the paths that differ between two commits. A rename is a
// deletion and an addition.
func (r *Repo) Changes(from, to string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	if changes, known := r.diffs.changes(from, to); known {
		return changes, nil
	}
	out, err := r.run(r.withoutIndex(), "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return nil, err
	}
	changes, err := readChanges(out)
	if err == nil {
		r.diffs.add(diff{from, to, slices.Clone(changes)})
	}
	return changes, err
}

func readChanges(out []byte) (changes []Change, _ error) {
	for fields := splitNUL(out); len(fields) >= 2; fields = fields[2:] {
		raw := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		if len(raw) < 4 {
			return nil, fmt.Errorf("git diff-tree printed %q, which is not a change", fields[0])
		}
		changes = append(changes, Change{
			Path: fields[1], Old: Entry{Kind(raw[0]), raw[2]}, New: Entry{Kind(raw[1]), raw[3]},
		})
	}
	return changes, nil
}

// Patch returns the unified diff between two commits. It may be called while another
// goroutine uses the repository.
func (r *Repo) Patch(from, to string) (string, error) {
	const longest = 1 << 20
	if known := r.patch.Load(); known != nil && known.from == from && known.to == to {
		return known.text, nil
	}
	out, err := r.run(r.withoutIndex(), "diff-tree", "-r", "-p", "--no-color", "--no-ext-diff", from, to, "--")
	latest := patch{from, to, string(out)}
	if err == nil && isHash.MatchString(from) && isHash.MatchString(to) && len(out) <= longest {
		r.patch.Store(&latest)
	}
	return latest.text, err
}

// patch is the latest answer of [Repo.Patch].
type patch struct{ from, to, text string }

// withoutIndex spares a command that compares commits the reading of a large index.
func (r *Repo) withoutIndex() call {
	return call{env: []string{"GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "autoresearch.no-index")}}
}

// diffs are the latest answers of [Repo.Changes], which one experiment needs many times.
type diffs struct {
	mu     sync.Mutex
	latest []diff
}

type diff struct {
	from, to string
	changes  []Change
}

// A name other than a hash may come to mean another commit.
var isHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func (d *diffs) add(latest diff) {
	const most, mostChanges = 16, 1000
	if isHash.MatchString(latest.from) && isHash.MatchString(latest.to) && len(latest.changes) <= mostChanges {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.latest = append(d.latest[max(0, len(d.latest)+1-most):], latest)
	}
}

// addEdits notes the changes of a commit that was made by setting entries, if each took
// the place of an old one. Otherwise a directory may have made way.
func (d *diffs) addEdits(from, to string, old, entries map[string]Entry) {
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if !old[name].Kind.isFile() || !entries[name].Kind.isFile() {
			return
		}
		if old[name] != entries[name] {
			changes = append(changes, Change{name, old[name], entries[name]})
		}
	}
	d.add(diff{from, to, changes})
}

func (d *diffs) changes(from, to string) ([]Change, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, known := range d.latest {
		back := known.from == to && known.to == from
		if !back && (known.from != from || known.to != to) {
			continue
		}
		changes := slices.Clone(known.changes)
		for i := 0; back && i < len(changes); i++ {
			changes[i].Old, changes[i].New = changes[i].New, changes[i].Old
		}
		return changes, true
	}
	return nil, false
}
