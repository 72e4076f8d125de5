package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const maxLinks = 40

// Replace gives the file at path this content, durably and all at once. It
// keeps the mode of an existing file, writes through symbolic links, and leaves
// a file that already has the content untouched.
//
// The temporary file has the fixed name .<base>.autoresearch-tmp, so kills leave
// at most one, which the next call clears. Calls for one path must therefore
// not overlap.
func Replace(path string, data []byte) error {
	return cannotWrite(path, replace(path, data, func() bool { return true }))
}

var errOvertaken = errors.New("it has been saved meanwhile")

// Edit is [ReadBytes] and [Replace] for a file that someone else may be saving. It
// looks again just before the new content takes its place, and starts over if there
// was a save. A file that never rests is left to its writer.
func Edit(path string, limit int64, edit func(data []byte) []byte) error {
	const attempts = 5
	for range attempts {
		data, err := ReadBytes(path, limit)
		if err != nil {
			return err
		}
		if err := replace(path, edit(data), func() bool { return hasContent(path, data) }); !errors.Is(err, errOvertaken) {
			return cannotWrite(path, err)
		}
	}
	return nil
}

func cannotWrite(path string, err error) error {
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, data []byte, stillWanted func() bool) error {
	path, old, err := followLinks(path)
	if err != nil {
		return err
	}
	dir, base := filepath.Split(path)
	temp := dir + "." + base + ".autoresearch-tmp"
	// Looking first keeps a no-op working on a read-only file system.
	if _, err := os.Lstat(temp); err == nil {
		if err := os.Remove(temp); err != nil {
			return err
		}
	}
	if old != nil {
		if err := requireRegular(path, old); err != nil {
			return err
		}
		if old.Size() == int64(len(data)) && hasContent(path, data) {
			return nil
		}
	}
	if err = writeSynced(temp, data, old); err == nil && !stillWanted() {
		err = errOvertaken
	} else if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
		return err
	}
	return syncDir(dir + ".")
}

// followLinks returns the file that path leads to, with nil info if that does
// not exist yet. Paths are never cleaned, since "link/.." is not ".".
func followLinks(path string) (string, fs.FileInfo, error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return "", nil, syscall.ELOOP
}

func hasContent(path string, data []byte) bool {
	current, err := os.ReadFile(path)
	return err == nil && bytes.Equal(current, data)
}

func writeSynced(path string, data []byte, old fs.FileInfo) error {
	mode := fs.FileMode(0o644)
	if old != nil {
		mode = 0o600 // private until it has the old file's mode
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && old != nil {
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			// Only root may give a file away, and only root needs to.
			_ = file.Chown(int(owner.Uid), int(owner.Gid))
		}
		err = file.Chmod(old.Mode())
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // some network file systems cannot sync a directory
	}
	return err
}
