package gitops

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Switch takes a checkout and its branch from one commit to another. It is
// plain data, so that it can be saved before it is applied and applied again
// after a crash.
type Switch struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Stamp is the modification time of the files written. Its whole second is
	// later than any that they had, for caches keyed on mtime and size.
	Stamp time.Time `json:"stamp,omitzero"`
	// Modes has the permissions of what this switch deletes or changes the kind
	// of, since git stores only the executable bit. A key is a path, followed
	// by / for a directory and by * for an executable. One that ends in /. marks
	// an empty directory of the user's.
	Modes map[string]fs.FileMode `json:"modes,omitempty"`
}

// PlanSwitch prepares a switch from a checkout at from, whose files were last
// stamped at previous. It also returns the changes that the user's work is in
// the way of: an edited file, or an untracked one where to has a file.
func (r *Repo) PlanSwitch(from, to string, previous time.Time) (Switch, []Change, error) {
	changes, err := r.Changes(from, to)
	if err != nil {
		return Switch{}, nil, err
	}
	plan := Switch{From: from, To: to, Modes: map[string]fs.FileMode{}}
	var blocked []Change
	for _, change := range changes {
		intact, err := r.holds(change.Path, change.Old)
		if err != nil {
			return Switch{}, nil, err
		}
		if !intact {
			blocked = append(blocked, change)
			continue
		}
		if info, err := os.Lstat(r.abs(change.Path)); err == nil && info.ModTime().After(previous) {
			previous = info.ModTime()
		}
		if change.Old.Kind == Absent {
			r.saveEmptyDir(change.Path, plan.Modes)
		} else if change.New.Kind != change.Old.Kind {
			r.saveModes(change.Path, change.Old.Kind, plan.Modes)
		}
	}
	plan.Stamp = stampAfter(previous)
	return plan, blocked, nil
}

// stampAfter is the present, unless that is not in a later second than previous.
func stampAfter(previous time.Time) time.Time {
	if now := time.Now(); now.Unix() > previous.Unix() {
		return now.UTC()
	}
	return time.Unix(previous.Unix()+1, 0).UTC()
}

// Apply carries a switch out, from wherever an earlier attempt got to: files,
// then index, then branch. Only the paths that differ between the two commits
// are touched. A file or index entry that matches neither is the user's work;
// it is left alone, and its path is returned. modes are those saved by earlier
// switches.
func (r *Repo) Apply(branch string, s Switch, modes map[string]fs.FileMode) (spared []string, err error) {
	changes, err := r.Changes(s.From, s.To)
	if err != nil {
		return nil, err
	}
	staged, err := r.indexEntries(s.From, changes)
	if err != nil {
		return nil, err
	}
	r.verbatim(call{}, pathsOf(changes)...) // asks for all at once
	var restage []Change
	for _, change := range changes {
		if entry := staged[change.Path]; !sameEntry(entry, change.Old) && !sameEntry(entry, change.New) {
			spared = append(spared, change.Path)
			continue
		}
		restage = append(restage, change)
		done, err := r.switchFile(change, s.Stamp, modes)
		if err != nil {
			return nil, err
		}
		if !done {
			spared = append(spared, change.Path)
		}
	}
	if r.finishAtOnce(branch, s, restage) {
		return spared, nil
	}
	if err := r.stage(call{}, restage); err != nil {
		return nil, err
	}
	return spared, r.Advance(branch, s.From, s.To)
}

// finishAtOnce writes the index while the git that then moves the branch starts up. It waits
// for no lock, since that git would pass for the lock's owner.
func (r *Repo) finishAtOnce(branch string, s Switch, restage []Change) bool {
	staged := false
	_, err := r.run(call{hasty: true, late: func() []byte {
		if staged = r.stage(call{hasty: true}, restage) == nil; !staged {
			return nil
		}
		return joinNUL([]string{"update " + heads + branch, s.To, s.From})
	}}, "update-ref", "-m", "autoresearch", "-z", "--stdin")
	return staged && err == nil
}

// sameEntry compares an index entry, which is zero for an untracked path, with
// a commit's.
func sameEntry(staged, committed Entry) bool {
	return staged == committed || staged == Entry{} && committed.Kind == Absent
}

// Restage updates the index entries that differ between two commits, and no
// file. It is for a commit that was made from the checkout's own files.
func (r *Repo) Restage(from, to string) error {
	changes, err := r.Changes(from, to)
	if err != nil {
		return err
	}
	return r.stage(call{}, changes)
}

// switchFile applies one change, and reports false if the user's work is there.
func (r *Repo) switchFile(change Change, stamp time.Time, modes map[string]fs.FileMode) (bool, error) {
	intact, err := r.holds(change.Path, change.Old)
	switch {
	case err != nil:
		return false, err
	case !intact:
		_ = os.Remove(r.temporary(change.Path)) // only there after a kill
		done, err := r.holds(change.Path, change.New)
		if done && change.New.Kind == Absent {
			err = r.prune(change.Path, modes)
		}
		return done, err
	case change.New.Kind == Absent:
		return true, r.remove(change.Path, modes)
	}
	return true, r.write(change, stamp, modes)
}

func (r *Repo) stage(c call, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	c.stdin = indexInfo(changes)
	_, err := r.run(c, "update-index", "-z", "--index-info")
	return err
}

// indexEntries reads the user's index at the paths of changes to a commit.
func (r *Repo) indexEntries(commit string, changes []Change) (map[string]Entry, error) {
	const pathsPerCall = 200
	entries := map[string]Entry{}
	if r.seenAsIn(commit, changes) {
		for _, change := range changes {
			entries[change.Path] = change.Old
		}
		return entries, nil
	}
	for paths := range slices.Chunk(pathsOf(changes), pathsPerCall) {
		out, err := r.run(call{}, append([]string{"ls-files", "--stage", "-z", "--"}, paths...)...)
		if err != nil {
			return nil, err
		}
		readStaged(out, entries)
	}
	return entries, nil
}

// readStaged adds what ls-files --stage has printed.
func readStaged(out []byte, entries map[string]Entry) {
	for _, line := range splitNUL(out) {
		head, name, _ := strings.Cut(line, "\t")
		mode, rest, _ := strings.Cut(head, " ")
		hash, stage, _ := strings.Cut(rest, " ")
		if unmerged := stage != "0"; unmerged {
			hash = "" // equals no commit's entry
		}
		entries[name] = Entry{Kind(mode), hash}
	}
}

func (r *Repo) abs(name string) string {
	return filepath.Join(r.Root, filepath.FromSlash(name))
}
