package clustertest

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// unpack returns a new directory with an archive's files.
func unpack(archive string) (string, error) {
	content, err := os.ReadFile(archive)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "tree")
	for reader := tar.NewReader(bytes.NewReader(content)); err == nil; {
		var header *tar.Header
		if header, err = reader.Next(); err != nil {
			break
		}
		switch name := filepath.Join(dir, header.Name); header.Typeflag {
		case tar.TypeDir:
			err = os.Mkdir(name, 0o777)
		case tar.TypeSymlink:
			err = os.Symlink(header.Linkname, name)
		default:
			data, unread := io.ReadAll(reader)
			err = errors.Join(unread, os.WriteFile(name, data, fs.FileMode(header.Mode).Perm()))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return dir, err
}

func regularFiles(top string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	_ = filepath.Walk(top, func(name string, info fs.FileInfo, _ error) error { // top need not exist
		if info != nil && info.Mode().IsRegular() {
			files[name] = info
		}
		return nil
	})
	return files
}

// stampOf changes with any write to a regular file, and is "" for all else.
func stampOf(name string) string {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return ""
	}
	return fmt.Sprint(stat.Mode, stat.Mtim, stat.Ctim)
}
