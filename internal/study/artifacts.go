package study

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"autoresearch/internal/textfile"
)

// ArtifactsDir is where the artifacts of a commit are, if they have been saved.
func (s Store) ArtifactsDir(commit string) string {
	return filepath.Join(s.dir, "artifacts", commit[:min(12, len(commit))])
}

// HasArtifacts reports whether a commit's artifacts have been saved.
func (s Store) HasArtifacts(commit string) bool {
	_, err := os.Stat(s.ArtifactsDir(commit))
	return err == nil
}

// Artifact is what one entry of the key artifacts covers.
type Artifact struct {
	Files []string
	// Written is the latest of their times.
	Written time.Time
}

// FindArtifacts looks in dir for what each pattern covers.
func FindArtifacts(dir string, patterns []string) map[string]Artifact {
	root, found := os.DirFS(dir), map[string]Artifact{}
	for _, pattern := range patterns {
		var artifact Artifact
		visit := func(name string, _ fs.DirEntry, _ error) error {
			if info, err := fs.Stat(root, name); err == nil && info.Mode().IsRegular() {
				if artifact.Files = append(artifact.Files, name); info.ModTime().After(artifact.Written) {
					artifact.Written = info.ModTime()
				}
			}
			return nil
		}
		matches, _ := doublestar.Glob(root, path.Clean(pattern)) // the config has checked it
		for _, match := range matches {
			_ = fs.WalkDir(root, match, visit)
		}
		found[pattern] = artifact
	}
	return found
}

// SaveArtifacts copies files of dir as a commit's artifacts. They appear all at once,
// in place of any earlier ones.
func (s Store) SaveArtifacts(commit, dir string, files []string) error {
	place := s.ArtifactsDir(commit)
	partial := place + ".partial"
	defer os.RemoveAll(partial)
	if err := CopyFiles(dir, partial, files); err != nil {
		return err
	}
	return s.TakeArtifacts(commit, partial)
}

// IncomingDir is where a job's artifacts arrive.
func (s Store) IncomingDir(job string) string { return filepath.Join(s.dir, "incoming", job) }

// TakeArtifacts moves a directory into the place of a commit's artifacts.
func (s Store) TakeArtifacts(commit, dir string) error {
	place := s.ArtifactsDir(commit)
	if err := errors.Join(os.RemoveAll(place), os.MkdirAll(filepath.Dir(place), 0o777)); err != nil {
		return err
	}
	return os.Rename(dir, place)
}

// PruneArtifacts deletes the artifacts of all commits but these.
func (s Store) PruneArtifacts(commits []string) (err error) {
	all, _ := os.ReadDir(filepath.Join(s.dir, "artifacts")) // most studies have none
	for _, entry := range all {
		dir := filepath.Join(s.dir, "artifacts", entry.Name())
		if !slices.ContainsFunc(commits, func(commit string) bool { return s.ArtifactsDir(commit) == dir }) {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return err
}

// CopyFiles copies files, with their permissions, from under one directory to under another.
func CopyFiles(from, to string, files []string) error {
	for _, name := range files {
		if err := copyFile(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile shares the blocks where the file system can.
func copyFile(from, to string) error {
	source, err := textfile.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, source)
	return errors.Join(err, out.Sync(), out.Close())
}
