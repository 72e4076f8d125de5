package loop

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// setUp is what it takes to put the repository back as it was found.
type setUp struct {
	origin, base string
	// originals has the files that were written, with nil for a new one.
	originals map[string][]byte
	// planted is set for a study that was given a worktree, and home is then the
	// user's checkout.
	planted *study.State
	home    *gitops.Repo
}

// remember saves a file before its first change. A nil setUp undoes nothing.
func (u *setUp) remember(dir, name string) error {
	if u == nil {
		return nil
	}
	path := filepath.Join(dir, name)
	if _, saved := u.originals[path]; saved {
		return nil
	}
	content, err := study.ReadFile(dir, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	u.originals[path] = content
	return nil
}

func (u *setUp) restoreFiles() (err error) {
	for path, content := range u.originals {
		if content != nil {
			err = errors.Join(err, textfile.Replace(path, content))
		} else if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// writeStudyFiles creates study files. The document comes last, since it is
// what makes the next start see a study.
func (s *session) writeStudyFiles(files map[string]string) error {
	names := slices.Sorted(maps.Keys(files))
	if i := slices.Index(names, study.DocumentFile); i >= 0 {
		names = append(slices.Delete(names, i, i+1), study.DocumentFile)
	}
	for _, name := range names {
		path := filepath.Join(s.dir, name)
		if lacking, err := s.lacksStudyFile(name, files[name]); err != nil {
			return err
		} else if !lacking {
			continue
		}
		if err := errors.Join(s.undo.remember(s.dir, name), textfile.Replace(path, []byte(files[name]))); err != nil {
			return err
		}
		if strings.HasSuffix(name, ".sh") {
			if err := os.Chmod(path, 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}

// lacksStudyFile refuses a file that is there with other content.
func (s *session) lacksStudyFile(name, text string) (bool, error) {
	if !slices.Contains(study.Files(), name) {
		return false, fmt.Errorf("%s is not a study file", name)
	}
	content, err := study.ReadFile(s.dir, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && string(content) == text {
		return err != nil, nil
	}
	return false, study.Refuse("%s exists, and set-up would write over it; move it aside: mv %[1]s %[1]s.old", name)
}

// abandon undoes a set-up that did not pass validation.
func (s *session) abandon() error {
	if void := s.journal.Void; void != nil { // its files would go with the store
		if left, err := s.swapOf(*void).PutBack(); err != nil || len(left) > 0 {
			s.mentionVoid()
			return err
		}
	}
	// An edit can stay in the user's checkout, but would go with a worktree.
	if moved := !s.inPlace(); moved || s.undo.planted != nil {
		s.guarded = s.guarded && !moved
		if err := s.guard(); err != nil {
			return err
		}
	}
	if _, err := s.removeSlots(0); err != nil {
		return err
	}
	if s.undo.planted != nil {
		return s.uproot()
	}
	if err := s.rest(); err != nil {
		return err
	}
	s.mentionChanges()
	tip := s.journal.Tip
	if err := s.repo.Restage(tip, s.undo.base); err != nil {
		return err
	}
	if err := s.repo.Attach(s.undo.origin, s.undo.base); err != nil {
		return err
	}
	return errors.Join(s.repo.SetBranch(s.journal.Branch(), tip, ""), s.store.Remove(), s.undo.restoreFiles())
}

// HasStudy reports whether dir is on a study's branch or has an autoresearch.md.
func HasStudy(dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, study.DocumentFile)); err == nil {
		return true
	}
	repo, err := gitops.Open(dir)
	if err != nil {
		return false
	}
	branch, _ := repo.Branch()
	return study.TagOf(branch) != ""
}
