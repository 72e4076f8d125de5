package gitops

import (
	"bytes"
	"slices"
	"strings"
)

// Unignored lists the tracked files under the opened directory and the untracked
// ones that no rule ignores, relative to that directory. A tracked file may be
// missing from the disk, and one in conflict is listed once for each side.
func (r *Repo) Unignored() ([]string, error) {
	out, err := r.run(call{dir: r.Root + "/" + r.Prefix}, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return splitNUL(out), err
}

// Untracked lists what the checkout has and git does not track, and the ignored
// part of that. A directory that is wholly of the kind is one entry.
func (r *Repo) Untracked() (all, ignored []string, err error) {
	list := func(how ...string) ([]string, error) {
		out, err := r.run(call{}, append([]string{"ls-files", "-z", "--others", "--directory"}, how...)...)
		return splitNUL(bytes.ReplaceAll(out, []byte("/\x00"), []byte{0})), err
	}
	if all, err = list(); err != nil {
		return nil, nil, err
	}
	ignored, err = list("--ignored", "--exclude-standard")
	return all, ignored, err
}

// Loose lists the files of the whole checkout that are neither tracked nor ignored.
// Those of a repository inside it are left out.
func (r *Repo) Loose() ([]string, error) {
	out, err := r.run(call{}, "ls-files", "-z", "--others", "--exclude-standard")
	return slices.DeleteFunc(splitNUL(out), func(name string) bool { return strings.HasSuffix(name, "/") }), err
}

// Ignored picks the untracked paths that a rule ignores.
func (r *Repo) Ignored(paths []string) ([]string, error) {
	// This command refuses literal pathspecs. After ./ no name is taken for magic.
	stdin := []byte("./" + strings.Join(paths, "\x00./") + "\x00")
	out, err := r.run(call{stdin: stdin}, "--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
	if foundNone(err) {
		return nil, nil
	}
	ignored := splitNUL(out)
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored, err
}
