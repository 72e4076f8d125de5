package loop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"autoresearch/gitops"
	"autoresearch/internal/study"
)

// refuseNewer refuses a study of a later format before anything is written, even a lock.
// Off a study's branch the latest one counts, since it may be this checkout's in a worktree.
func refuseNewer(repo *gitops.Repo, branch, tagFlag string) error {
	here := study.TagOf(branch)
	tag := cmp.Or(study.TagOf(tagFlag), tagFlag, here)
	prefix, err := study.StoreOf(repo.CommonDir, cmp.Or(tag, study.LatestTag(repo.CommonDir))).CheckFormat()
	switch {
	case err != nil && tag == "":
		return fmt.Errorf("%w, or start another study with --tag NAME", err)
	case err != nil:
		return err
	case prefix == "" || tag != here || here == "":
		prefix = repo.Prefix
	}
	_, err = study.ReadDocument(filepath.Join(repo.Root, prefix))
	if errors.Is(err, fs.ErrNotExist) && here != "" {
		tip, _ := repo.Tip(branch) // without one there is no study
		if prefix, found := onlyStudy(repo, tip); found {
			_, err = study.ReadDocument(filepath.Join(repo.Root, prefix))
		}
	}
	if errors.Is(err, study.ErrNewer) {
		return err
	}
	return nil
}
