// Package seal notices changes to files that must stay as they are, and undoes them
// without losing either version.
//
// It goes by each file's change time, which no process can set, so it also sees a
// file that was changed and put back. Names have forward slashes and are relative to
// the root.
package seal

import (
	"bytes"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Kind is what happened to a file.
type Kind string

// A Touched file was written to, and has its old content.
const (
	Edited  Kind = "edited"
	Touched Kind = "touched"
	Added   Kind = "added"
	Removed Kind = "removed"
)

// Change is what happened to one file.
type Change struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
}

// Paths lists the files of some changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Rules are what a seal needs to know of a repository.
type Rules struct {
	// Guarded reports whether a file or a directory may not change or appear.
	Guarded func(name string) bool
	// Committed returns the content of a tracked file.
	Committed func(name string) ([]byte, error)
	// Ignored picks the names that git ignores.
	Ignored func(names []string) ([]string, error)
}

const (
	// The content of files that git cannot bring back is held in memory, up to these bounds.
	mostHeldEach = 4 << 20
	mostHeld     = 32 << 20
	// mostAdded bounds what one check finds in new directories.
	mostAdded = 1000
)

// Seal is the state of the guarded files under a root.
type Seal struct {
	root  string
	rules Rules
	files map[string]*file
	// dirs are watched for new files.
	dirs map[string]stamp
	held int64
}

type file struct {
	stamp
	// committed says that git has the content. Otherwise it is here, or nil if too large.
	committed bool
	content   []byte
}

// New seals those files that are guarded. committed are as git has them, and loose
// are not. New files are noticed beside either kind.
func New(root string, rules Rules, committed, loose []string) *Seal {
	s := &Seal{root: root, rules: rules, files: map[string]*file{}, dirs: map[string]stamp{".": {}}}
	for i, name := range slices.Concat(committed, loose) {
		if rules.Guarded(name) {
			s.cover(name, i < len(committed))
		}
		for dir := path.Dir(name); dir != "." && s.dirs[dir] == (stamp{}); dir = path.Dir(dir) {
			s.dirs[dir] = s.stampOf(dir)
		}
	}
	s.dirs["."] = s.stampOf(".")
	return s
}

// Blind stops the search for new files.
func (s *Seal) Blind() { clear(s.dirs) }

// Cover guards more files as they are now, until release is called.
func (s *Seal) Cover(names []string) (release func()) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.files[name] != nil })
	for _, name := range names {
		s.cover(name, false)
	}
	return func() {
		for _, name := range names {
			s.forget(name)
		}
	}
}

func (s *Seal) cover(name string, committed bool) {
	s.forget(name)
	f := &file{stamp: s.stampOf(name)}
	if f.committed = committed && f.mode.IsRegular(); !f.committed && f.size <= min(mostHeldEach, mostHeld-s.held) {
		f.content, _ = read(s.abs(name), f.mode, f.size) // without it, a change cannot be undone
	}
	s.files[name], s.held = f, s.held+int64(len(f.content))
}

func (s *Seal) forget(name string) {
	if f := s.files[name]; f != nil {
		s.held -= int64(len(f.content))
		delete(s.files, name)
	}
}

// Accept takes files as they are now to be right.
func (s *Seal) Accept(changes []Change) {
	for _, change := range changes {
		if change.Kind != Touched {
			s.cover(change.Path, false)
		} else if f := s.files[change.Path]; f != nil {
			f.stamp = s.stampOf(change.Path)
		}
	}
}

// Overlook makes the next check list new files again.
func (s *Seal) Overlook(changes []Change) {
	for _, change := range changes {
		if change.Kind == Added {
			s.files[change.Path] = new(file)
		}
	}
}

// Forget stops guarding files.
func (s *Seal) Forget(changes []Change) {
	for _, change := range changes {
		s.forget(change.Path)
	}
}

// Check lists the changes since the files were sealed or accepted, by path. A new
// file is listed only once.
func (s *Seal) Check() ([]Change, error) {
	var changes []Change
	for _, name := range s.moved(slices.Collect(maps.Keys(s.files)), func(name string) stamp { return s.files[name].stamp }) {
		switch f, now := s.files[name], s.stampOf(name); {
		case now == f.stamp:
		case f.stamp == stamp{}:
			changes = append(changes, Change{name, Added})
		case now == stamp{}:
			changes = append(changes, Change{name, Removed})
		case now.mode.Type() == f.mode.Type() && now.size == f.size && s.isIntact(name, f):
			changes = append(changes, Change{name, Touched})
		default:
			changes = append(changes, Change{name, Edited})
		}
	}
	added, err := s.additions()
	for _, name := range added {
		changes = append(changes, Change{name, Added})
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

// moved picks the names whose stamps are not as they were. It looks at many on every core.
func (s *Seal) moved(names []string, was func(name string) stamp) []string {
	const fewest = 500
	// Every part of a path costs time, so the root's are walked only once.
	stampOf := s.stampOf
	if root, err := unix.Open(s.root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
		defer unix.Close(root)
		stampOf = func(name string) stamp { return stampAt(root, name) }
	}
	var looking sync.WaitGroup
	for part := range slices.Chunk(names, max(fewest, 1+len(names)/runtime.GOMAXPROCS(0))) {
		looking.Go(func() {
			for i, name := range part {
				if stampOf(name) == was(name) {
					part[i] = ""
				}
			}
		})
	}
	looking.Wait()
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (s *Seal) isIntact(name string, f *file) bool {
	was, known := s.original(name, f)
	if !known {
		return s.stampOf(name).modified == f.modified
	}
	return holds(s.abs(name), bytes.NewReader(was))
}

func (s *Seal) original(name string, f *file) ([]byte, bool) {
	if !f.committed {
		return f.content, f.content != nil
	}
	content, err := s.rules.Committed(name)
	return content, err == nil
}

// additions finds the guarded files that have appeared in the watched directories,
// or in new ones below them.
func (s *Seal) additions() ([]string, error) {
	since := map[string]int64{}
	for _, dir := range s.moved(slices.Collect(maps.Keys(s.dirs)), func(dir string) stamp { return s.dirs[dir] }) {
		since[dir] = s.dirs[dir].changed
		s.dirs[dir] = s.stampOf(dir)
	}
	var added []string
	for len(since) > 0 && len(added) < mostAdded {
		var found []string
		for _, dir := range slices.Sorted(maps.Keys(since)) {
			found = append(found, s.newcomers(dir, since[dir])...)
		}
		if clear(since); len(found) == 0 {
			break
		}
		ignored, err := s.rules.Ignored(found)
		if err != nil {
			return nil, err
		}
		slices.Sort(ignored)
		for _, name := range found {
			switch _, skipped := slices.BinarySearch(ignored, name); {
			case skipped:
			case !s.stampOf(name).mode.IsDir():
				added = append(added, name)
			case s.stampOf(name+"/.git") == stamp{}: // another repository is not ours to look into
				s.dirs[name], since[name] = s.stampOf(name), 0
			}
		}
	}
	return added[:min(len(added), mostAdded)], nil
}

// newcomers are a directory's guarded entries that are unknown, and younger than a time.
func (s *Seal) newcomers(dir string, since int64) (names []string) {
	entries, _ := os.ReadDir(s.abs(dir)) // if it is gone, so are its files
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if _, watched := s.dirs[name]; !watched && s.files[name] == nil && s.rules.Guarded(name) && s.stampOf(name).changed > since {
			names = append(names, name)
		}
	}
	return names
}

func (s *Seal) abs(name string) string { return s.root + "/" + name }

func (s *Seal) stampOf(name string) stamp { return stampAt(unix.AT_FDCWD, s.abs(name)) }
