package llm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"autoresearch/internal/capture"
)

const (
	maxFile = 8 << 20
	// maxName is the longest part of a path that common file systems take.
	maxName = 255
)

var (
	errMissing = errors.New("does not exist")
)

// tree is the private tree as the model may see it. The model uses names, which
// are relative to the study's directory. A place is relative to the root.
type tree struct {
	root *os.Root
	// top is the root's path, free of links, and dir the study's place.
	top, dir string
}

func openTree(root, dir string) (*tree, error) {
	place, err := filepath.Rel(root, dir)
	if err != nil {
		return nil, fmt.Errorf("find the study's directory in the private tree: %w", err)
	}
	t := &tree{dir: filepath.ToSlash(place)}
	if t.top, err = filepath.EvalSymlinks(root); err == nil {
		t.root, err = os.OpenRoot(t.top)
	}
	if err != nil {
		return nil, fmt.Errorf("open the private tree: %w", err)
	}
	return t, nil
}

func (t *tree) close() { _ = t.root.Close() }

// locate returns the place of a name, and the place that it leads to by links.
func (t *tree) locate(name string) (place, target string, err error) {
	place = path.Join(t.dir, name)
	tooLong := func(part string) bool { return len(part) > maxName }
	switch {
	case strings.ContainsFunc(name, unicode.IsControl), len(name) > 4*maxName, slices.ContainsFunc(strings.Split(name, "/"), tooLong):
		return "", "", fmt.Errorf("%q is not a valid path", clip(name, 80))
	case path.IsAbs(name):
		return "", "", fmt.Errorf("%s is an absolute path; write paths as the brief does", name)
	}
	if err := t.permitted(place); err != nil {
		return "", "", fmt.Errorf("%s %w", name, err)
	}
	target = t.follow(place)
	if err := t.permitted(target); err != nil {
		return "", "", fmt.Errorf("%s is behind a link to what %w", name, err)
	}
	return place, target, nil
}

func (t *tree) permitted(place string) error {
	switch {
	case !filepath.IsLocal(place):
		return errors.New("is outside the repository")
	case slices.Contains(strings.Split(strings.ToLower(place), "/"), ".git"):
		return errors.New("is git's own data")
	case t.isSecret(place):
		return errors.New("may hold secrets, and is withheld")
	}
	return nil
}

func (t *tree) isSecret(place string) bool {
	if !capture.IsSecretFile(place) {
		return false
	}
	info, err := t.root.Stat(place)
	return err != nil || !info.IsDir() || capture.IsSecretFile(place+"/")
}

// follow resolves the links in as much of a place as exists.
func (t *tree) follow(place string) string {
	full, err := filepath.EvalSymlinks(filepath.Join(t.top, place))
	if err != nil {
		if place == "." {
			return place
		}
		return path.Join(t.follow(path.Dir(place)), path.Base(place))
	}
	target, err := filepath.Rel(t.top, full)
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(target)
}

// name is the inverse of locate.
func (t *tree) name(place string) string {
	name, err := filepath.Rel(t.dir, place)
	if err != nil {
		return place
	}
	return filepath.ToSlash(name)
}

// stat fails unless a regular file is at a place that follow has resolved.
func (t *tree) stat(place string) (fs.FileInfo, error) {
	info, err := t.root.Lstat(place)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s %w", t.name(place), errMissing)
	case err != nil:
		return nil, fmt.Errorf("%s cannot be opened: %w", t.name(place), errors.Unwrap(err))
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory", t.name(place))
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", t.name(place))
	}
	return info, nil
}

// read returns the bytes of a text file.
func (t *tree) read(place string) (string, error) {
	info, err := t.stat(place)
	if err != nil {
		return "", err
	}
	if info.Size() > maxFile {
		return "", fmt.Errorf("%s is larger than %d MB", t.name(place), maxFile>>20)
	}
	data, err := t.root.ReadFile(place)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", t.name(place), errors.Unwrap(err))
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s is not UTF-8 text", t.name(place))
	}
	return string(data), nil
}

// walk returns the places of the permitted files at or under a place.
func (t *tree) walk(top string) []string {
	var places []string
	// What cannot be listed is left out, so the walk itself never fails.
	_ = fs.WalkDir(t.root.FS(), top, func(place string, entry fs.DirEntry, err error) error {
		visible := err == nil && t.permitted(place) == nil
		switch {
		case entry == nil:
		case entry.IsDir() && !visible:
			return fs.SkipDir
		case !entry.IsDir() && visible:
			places = append(places, place)
		}
		return nil
	})
	return places
}
