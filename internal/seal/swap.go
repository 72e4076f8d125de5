package seal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// ErrLost means that a change cannot be undone.
var ErrLost = errors.New("cannot be restored")

// Swap holds both versions of some changed files in a directory. Its steps can be
// repeated, so one that a crash cut short is finished by doing it again.
type Swap struct {
	Root, Dir string
	Changes   []Change
}

// ChangedDir is where the changed versions are while they are out of the checkout.
func (w Swap) ChangedDir() string { return filepath.Join(w.Dir, "changed") }

func (w Swap) paths(name string) (current, changed, original string) {
	return filepath.Join(w.Root, name), filepath.Join(w.ChangedDir(), name), filepath.Join(w.Dir, "original", name)
}

// Prepare saves the sealed versions of some changed files in dir, and changes nothing
// under the root.
func (s *Seal) Prepare(dir string, changes []Change) (Swap, error) {
	w := Swap{Root: s.root, Dir: dir, Changes: changes}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return w, err
	}
	for _, change := range changes {
		if change.Kind == Touched {
			continue
		}
		if now := s.stampOf(change.Path).mode; now.IsDir() || now&fs.ModeIrregular != 0 || s.behindLink(change.Path) {
			return w, fmt.Errorf("%s %w: something else is in its place", change.Path, ErrLost)
		}
		if change.Kind == Added {
			continue
		}
		f := s.files[change.Path]
		content, known := s.original(change.Path, f)
		if !known {
			return w, fmt.Errorf("%s %w: git has no copy, and it was too large to hold one", change.Path, ErrLost)
		}
		_, _, original := w.paths(change.Path)
		if err := create(original, f.mode, bytes.NewReader(content)); err != nil {
			return w, err
		}
	}
	return w, nil
}

func (s *Seal) behindLink(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if now := s.stampOf(dir); now != (stamp{}) && !now.mode.IsDir() {
			return true
		}
	}
	return false
}

// Restore moves the changed versions out of the checkout, and the sealed ones in.
func (w Swap) Restore() error {
	for _, change := range w.Changes {
		current, changed, original := w.paths(change.Path)
		if (change.Kind == Edited || change.Kind == Added) && !exists(changed) && exists(current) {
			if err := move(current, changed); err != nil {
				return err
			}
		}
		if exists(original) && !exists(current) {
			if err := duplicate(original, current); err != nil {
				return err
			}
			renew(current, changed)
		}
	}
	return nil
}

// PutBack is the inverse of Restore. It leaves out the files that have changed again
// since, and names them.
func (w Swap) PutBack() (left []string, err error) {
	for _, change := range w.Changes {
		current, changed, original := w.paths(change.Path)
		switch {
		case change.Kind == Touched, change.Kind == Removed && !exists(current), change.Kind != Removed && !exists(changed):
		case exists(current) && !same(current, original):
			left = append(left, change.Path)
		case change.Kind == Removed:
			err = os.Remove(current)
		default:
			if err = move(changed, current); err == nil {
				renew(current, original)
			}
		}
		if err != nil {
			return left, err
		}
	}
	return left, nil
}

// Restored takes note that a swap has put the sealed versions back.
func (s *Seal) Restored(changes []Change) {
	for _, change := range changes {
		if f := s.files[change.Path]; f != nil {
			f.stamp = s.stampOf(change.Path)
		}
	}
}

// OnlyTouched reports whether all the files have their old content.
func OnlyTouched(changes []Change) bool {
	return !slices.ContainsFunc(changes, func(change Change) bool { return change.Kind != Touched })
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// renew makes a file a whole second younger than its other version, for the caches
// that go by mtime and size.
func renew(name, other string) {
	moment := time.Now()
	if info, err := os.Lstat(other); err == nil && moment.Sub(info.ModTime()).Abs() < time.Second {
		moment = moment.Add(time.Second)
	}
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
		_ = os.Chtimes(name, time.Time{}, moment) // the content is right in any case
	}
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	err := os.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := duplicate(from, to); err != nil {
		return err
	}
	return os.Remove(from)
}

func duplicate(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	source, err := open(from, info.Mode())
	if err != nil {
		return err
	}
	defer source.Close()
	return create(to, info.Mode(), source)
}

// create makes a file or a link appear whole, and durably.
func create(name string, mode fs.FileMode, content io.Reader) error {
	temp := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+".autoresearch-tmp")
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.RemoveAll(temp)); err != nil {
		return err
	}
	defer os.Remove(temp)
	if mode.Type() == fs.ModeSymlink {
		target, err := io.ReadAll(content)
		if err = errors.Join(err, os.Symlink(string(target), temp)); err != nil {
			return err
		}
		return os.Rename(temp, name)
	}
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	if err = errors.Join(err, out.Chmod(mode.Perm()), out.Sync(), out.Close()); err != nil {
		return err
	}
	return os.Rename(temp, name)
}
