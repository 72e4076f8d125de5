package study

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/textfile"
)

// Store is a study's directory under the git directory, which linked worktrees
// share and which no reset, clean or stash reaches.
type Store struct{ dir string }

// StoreOf returns the store of a tag. It need not exist.
func StoreOf(commonDir, tag string) Store {
	return Store{filepath.Join(commonDir, "autoresearch", tag)}
}

// LatestTag returns the study that was written to last, or "".
func LatestTag(commonDir string) string {
	return append(Tags(commonDir), "")[0]
}

// Tags lists the studies that have a journal, the one that was written to last
// first.
func Tags(commonDir string) []string {
	entries, _ := os.ReadDir(filepath.Join(commonDir, "autoresearch"))
	var names []string
	written := map[string]os.FileInfo{}
	for _, entry := range entries {
		if info, err := os.Stat(StoreOf(commonDir, entry.Name()).journalPath()); err == nil {
			names, written[entry.Name()] = append(names, entry.Name()), info
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return written[b].ModTime().Compare(written[a].ModTime()) })
	return names
}

// TagOf returns the tag of a study's branch, or "" for any other branch.
func TagOf(branch string) string {
	if tag, ok := strings.CutPrefix(branch, branchPrefix); ok && validTag(tag) {
		return tag
	}
	return ""
}

// BranchOf returns the branch of a tag.
func BranchOf(tag string) string { return branchPrefix + tag }

var word = regexp.MustCompile(`[\pL\pN]+`)

// Slug makes a tag of the first words of a text.
func Slug(text string) string {
	slug := strings.Join(word.FindAllString(strings.ToLower(text), 5), "-")
	if !validTag(slug) {
		return "study"
	}
	return slug
}

// Dir is where the store lies.
func (s Store) Dir() string { return s.dir }

const (
	// ControlDir in a store holds the daemon's socket.
	ControlDir = "control"
	// ControlPointer is a file with that directory's path, if it has to lie elsewhere.
	ControlPointer = "control.path"
	// MostPathBytes bounds that file.
	MostPathBytes = 4 << 10
)

// ControlDirs lists where the daemon's socket may be.
func (s Store) ControlDirs() []string {
	dirs := []string{filepath.Join(s.dir, ControlDir)}
	if elsewhere, _ := textfile.ReadBytes(filepath.Join(s.dir, ControlPointer), MostPathBytes); filepath.IsAbs(string(elsewhere)) {
		dirs = append(dirs, string(elsewhere))
	}
	return dirs
}

func (s Store) journalPath() string { return filepath.Join(s.dir, "journal.jsonl") }

// LogPath is the daemon's JSON log.
func (s Store) LogPath() string { return filepath.Join(s.dir, "daemon.log") }

// Exists reports whether the store has a journal.
func (s Store) Exists() bool { return isFile(s.journalPath()) }

// KeepVoid moves the directory of a settled void among the others, and returns where
// the changed files are now. They may be the user's, so no disk cap prunes them.
func (s Store) KeepVoid(dir string) (string, error) {
	place := filepath.Join(s.dir, "voided", filepath.Base(dir))
	if err := os.MkdirAll(filepath.Dir(place), 0o700); err != nil {
		return "", err
	}
	return place, os.Rename(dir, place)
}

// Remove deletes the store of a study that never measured anything.
func (s Store) Remove() error {
	err := os.RemoveAll(s.dir)
	_ = os.Remove(filepath.Dir(s.dir)) // stays if there are other studies
	return err
}
