package gitops

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const heads = "refs/heads/"

// Branch returns the checked-out branch, or "" when HEAD is detached.
func (r *Repo) Branch() (string, error) {
	ref, err := r.line(call{}, "symbolic-ref", "--quiet", "HEAD")
	if foundNone(err) {
		return "", nil
	}
	return strings.TrimPrefix(ref, heads), err
}

// Tip returns a branch's commit, or "" if there is no such branch.
func (r *Repo) Tip(branch string) (string, error) {
	tip, err := r.line(call{}, "rev-parse", "--quiet", "--verify", heads+branch+"^{commit}")
	if foundNone(err) {
		return "", nil
	}
	return tip, err
}

// SetBranch moves a branch, provided that it is still at from. An empty from
// creates the branch, and an empty to deletes it. No file changes.
func (r *Repo) SetBranch(branch, from, to string) error {
	args := []string{"update-ref", "-m", "autoresearch", heads + branch, to, from}
	if to == "" {
		args = []string{"update-ref", "-d", heads + branch, from}
	}
	_, err := r.run(call{}, args...)
	return err
}

// Advance is [Repo.SetBranch], but also succeeds if the branch has arrived already.
func (r *Repo) Advance(branch, from, to string) error {
	err := r.SetBranch(branch, from, to)
	if err != nil {
		if tip, _ := r.Tip(branch); tip == to {
			return nil
		}
	}
	return err
}

// Attach points HEAD at a branch, or at the bare commit if branch is empty. No
// file changes, so the checkout must already hold that commit.
func (r *Repo) Attach(branch, commit string) error {
	args := []string{"symbolic-ref", "-m", "autoresearch", "HEAD", heads + branch}
	if branch == "" {
		args = []string{"update-ref", "-m", "autoresearch", "--no-deref", "HEAD", commit}
	}
	_, err := r.run(call{}, args...)
	return err
}

// Pin keeps a commit reachable as refs/autoresearch/<name>.
func (r *Repo) Pin(name, commit string) error {
	if _, err := r.run(call{}, "update-ref", "refs/autoresearch/"+name, commit); err != nil {
		return fmt.Errorf("keeping commit %s: %w", commit, err)
	}
	return nil
}

// CreateBranches makes branches at commits, all of them or none.
func (r *Repo) CreateBranches(commits map[string]string) error {
	return r.transact(commits, "commit")
}

// CanCreateBranches returns the error that [Repo.CreateBranches] would.
func (r *Repo) CanCreateBranches(commits map[string]string) error {
	return r.transact(commits, "abort")
}

func (r *Repo) transact(commits map[string]string, end string) error {
	orders := []string{"start"}
	for _, branch := range slices.Sorted(maps.Keys(commits)) {
		if name, err := r.line(call{}, "check-ref-format", "--branch", branch); err != nil || name != branch {
			return fmt.Errorf("git takes no branch named %q", branch)
		}
		orders = append(orders, "create "+heads+branch, commits[branch])
	}
	_, err := r.run(call{stdin: joinNUL(append(orders, "prepare", end))}, "update-ref", "-m", "autoresearch", "-z", "--stdin")
	return err
}
