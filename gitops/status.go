package gitops

import (
	"slices"
	"strings"
)

// Status is where a checkout stands.
type Status struct {
	// Branch is empty when HEAD is detached, and Commit before the first commit.
	Branch, Commit string
	// Changed lists the tracked paths with staged or unstaged changes.
	Changed []string
}

// Status looks at the checkout without writing to it. If files or directories are
// named, it looks for changes only in those.
func (r *Repo) Status(within ...string) (Status, error) {
	index := version(r.GitDir, "index")
	out, err := r.run(call{}, append([]string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=no", "--no-renames", "--ignore-submodules=dirty", "--",
	}, within...)...)
	if err != nil {
		return Status{}, err
	}
	status := readStatus(out)
	r.last = sighting{index, status.Commit, slices.Clone(within), slices.Clone(status.Changed)}
	return status, nil
}

func readStatus(out []byte) (status Status) {
	for _, entry := range splitNUL(out) {
		if oid, ok := strings.CutPrefix(entry, "# branch.oid "); ok && oid != "(initial)" {
			status.Commit = oid
		}
		if head, ok := strings.CutPrefix(entry, "# branch.head "); ok && head != "(detached)" {
			status.Branch = head
		}
		n := map[byte]int{'1': 9, 'u': 11}[entry[0]]
		if fields := strings.SplitN(entry, " ", n); n > 0 && len(fields) == n {
			status.Changed = append(status.Changed, fields[n-1])
		}
	}
	return status
}

// sighting is what the latest [Repo.Status] saw, with the version of the index.
type sighting struct {
	index, commit   string
	within, changed []string
}

// seenAsIn reports whether the index is known to have a commit's entries at the changed paths.
func (r *Repo) seenAsIn(commit string, changes []Change) bool {
	last := r.last
	return last.commit == commit && last.index == version(r.GitDir, "index") && !slices.ContainsFunc(changes, func(c Change) bool {
		covers := func(place string) bool { return place == "." || strings.HasPrefix(c.Path+"/", place+"/") }
		return len(last.within) > 0 && !slices.ContainsFunc(last.within, covers) || slices.Contains(last.changed, c.Path)
	})
}
