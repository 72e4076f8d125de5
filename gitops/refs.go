package gitops

import (
	"fmt"
	"strings"
)

const heads = "refs/heads/"

// Branch returns the checked-out branch, or "" when HEAD is detached.
func (r *Repo) Branch() (string, error) {
	ref, err := r.line(call{}, "symbolic-ref", "--quiet", "HEAD")
	if exitedWith(err, 1) {
		return "", nil
	}
	return strings.TrimPrefix(ref, heads), err
}

// Tip returns a branch's commit, or "" if there is no such branch.
func (r *Repo) Tip(branch string) (string, error) {
	tip, err := r.line(call{}, "rev-parse", "--quiet", "--verify", heads+branch+"^{commit}")
	if exitedWith(err, 1) {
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
