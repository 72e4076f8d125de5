package skill

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Workspace makes a temporary folder that holds files. The caller removes it,
// also after an error.
func Workspace(files []File) (string, error) {
	dir, err := os.MkdirTemp("", "autoresearch-skill-")
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return dir, err
	}
	defer root.Close()
	for _, file := range files {
		mode := fs.FileMode(0o600)
		if file.Executable {
			mode = 0o700
		}
		err = errors.Join(err, root.MkdirAll(filepath.Dir(file.Path), 0o700), root.WriteFile(file.Path, []byte(file.Content), mode),
			root.Chmod(file.Path, mode)) // it may replace an earlier one
	}
	return dir, err
}

// Written returns the first files of a workspace that differ from those that it
// was given. Hidden files, dependencies and files above limit bytes are left out.
func Written(dir string, given []File, limit int64) []File {
	const most = 50
	var files []File
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil //nolint:nilerr // what cannot be read is no part of the answer
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || entry.Name() == "__pycache__"
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !hidden && info.Mode().IsRegular() && info.Size() <= limit && len(files) < most {
			content, err := os.ReadFile(filepath.Join(dir, name))
			if file := (File{name, string(content), info.Mode()&0o100 != 0}); err == nil && !slices.Contains(given, file) {
				files = append(files, file)
			}
		}
		return nil
	})
	return files
}
