package gitops

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// holds reports whether the checkout has that content at a path. It reads the
// file itself, because the index can be told to overlook edits.
func (r *Repo) holds(name string, want Entry) (bool, error) {
	if behindNonDirectory(r.Root, name) {
		return false, nil
	}
	info, err := os.Lstat(r.abs(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return want.Kind == Absent, nil
	case err != nil:
		return false, err
	case want.Kind == Link && info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(r.abs(name))
		if err != nil {
			return false, err
		}
		hash, err := r.objectHash("blob", strings.NewReader(target), int64(len(target)))
		return hash == want.Hash, err
	case !want.Kind.isFile(), !info.Mode().IsRegular():
		return false, nil
	}
	file, err := os.Open(r.abs(name))
	if err != nil {
		return false, err
	}
	defer file.Close()
	hash, err := r.objectHash("blob", file, info.Size())
	if err == nil && hash != want.Hash { // line ends and filters may explain it
		hash, err = r.line(call{}, "hash-object", "--", name)
	}
	return hash == want.Hash, err
}

// behindNonDirectory reports whether a path leads through a link or a file.
func behindNonDirectory(root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

func (r *Repo) objectHash(kind string, content io.Reader, size int64) (string, error) {
	hash := sha1.New()
	if r.format == "sha256" {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "%s %d\x00", kind, size)
	_, err := io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// temporary is where a file's next content is prepared. The name is fixed, so
// that applying the switch again clears what a kill left.
func (r *Repo) temporary(name string) string {
	return r.abs(path.Join(path.Dir(name), ".autoresearch-tmp"))
}

// write replaces a file in one step, so that it never holds a third content,
// which would look like the user's edit.
func (r *Repo) write(change Change, stamp time.Time, modes map[string]fs.FileMode) (err error) {
	name, entry := change.Path, change.New
	content, err := r.checkedOut(name, entry)
	if err != nil {
		return err
	}
	if err := r.makeDirs(path.Dir(name), modes); err != nil {
		return err
	}
	temp := r.temporary(name)
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	defer os.Remove(temp)
	if entry.Kind == Link {
		err = os.Symlink(string(content), temp)
	} else {
		err = r.prepare(temp, change, content, modes)
		err = errors.Join(err, os.Chtimes(temp, time.Time{}, stamp))
	}
	if err != nil {
		return err
	}
	if err := os.Rename(temp, r.abs(name)); err != nil {
		return err
	}
	return syncDir(filepath.Dir(temp))
}

// prepare writes temp with the owner and permissions that the changed file
// should have.
func (r *Repo) prepare(temp string, change Change, content []byte, modes map[string]fs.FileMode) error {
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	like, err := os.Lstat(r.abs(change.Path))
	if err != nil || !like.Mode().IsRegular() {
		if like, err = file.Stat(); err != nil {
			return err
		}
	}
	if owner, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(owner.Uid), int(owner.Gid)) // only root may, and only root needs to
	}
	if err := file.Chmod(modeAfter(change, like.Mode().Perm(), modes)); err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Sync()
}

func (r *Repo) makeDirs(dir string, modes map[string]fs.FileMode) error {
	if _, err := os.Lstat(r.abs(dir)); err == nil {
		return nil
	}
	if err := r.makeDirs(path.Dir(dir), modes); err != nil {
		return err
	}
	saved, known := modes[dirKey(dir)]
	if !known {
		return os.Mkdir(r.abs(dir), 0o777)
	}
	// Made with its mode, a private directory stays private if a kill comes
	// before the chmod, which adds only what the umask took.
	if err := os.Mkdir(r.abs(dir), saved); err != nil {
		return err
	}
	return os.Chmod(r.abs(dir), saved)
}

// remove deletes a file, and the directories that this leaves empty.
func (r *Repo) remove(name string, modes map[string]fs.FileMode) error {
	if err := os.Remove(r.abs(name)); err != nil {
		return err
	}
	return r.prune(name, modes)
}

// prune removes the empty directories above a deleted file.
func (r *Repo) prune(name string, modes map[string]fs.FileMode) error {
	dir := path.Dir(name)
	for ; dir != "."; dir = path.Dir(dir) {
		if _, users := modes[emptyKey(dir)]; users {
			break
		}
		if err := syscall.Rmdir(r.abs(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return syncDir(r.abs(dir))
}

func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = file.Sync() // some file systems cannot sync a directory
	return file.Close()
}
