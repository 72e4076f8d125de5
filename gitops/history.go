package gitops

import (
	"fmt"
	"strings"
)

// FirstParents lists a commit and its line of first parents, newest first. It ends
// after most, or where the branch named except has them, if there is such a branch.
func (r *Repo) FirstParents(commit, except string, most int) ([]string, error) {
	args := []string{"rev-list", "--first-parent", fmt.Sprint("--max-count=", most), commit}
	if except != "" {
		if tip, err := r.Tip(except); err != nil {
			return nil, err
		} else if tip != "" {
			args = append(args, "^"+tip)
		}
	}
	out, err := r.run(call{}, append(args, "--")...)
	return strings.Fields(string(out)), err
}

// Recommit commits changes on top of parent, with the message, the author and the
// merged parents of an original. No branch moves.
func (r *Repo) Recommit(original, parent string, changes []Change) (string, error) {
	data, err := r.object("commit", original)
	if err != nil {
		return "", err
	}
	tree, err := r.editTree(parent, indexInfo(changes), "-z", "--index-info")
	if err != nil {
		return "", err
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	var parents []string
	w := wording{message: message}
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "parent":
			parents = append(parents, value)
		case "author":
			w.author = value
		case "encoding":
			w.encoding = value
		}
	}
	return r.commitAs(w, batch{}, tree, append([]string{parent}, parents[min(1, len(parents)):]...))
}
