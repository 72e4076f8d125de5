package loop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// create starts a journal. With a tag, the branch is checked out already, as in
// a fresh clone, and its study files hold the history. Without one, the study
// is new, and exists once its branch is checked out.
func (s *session) create(tag string, status gitops.Status) (study.Overrides, error) {
	s.enter(s.repo.Prefix)
	start := study.Start{Tag: tag, Base: status.Commit}
	if tag == "" {
		s.undo = &setUp{origin: status.Branch, base: status.Commit, originals: map[string][]byte{}}
	}
	if err := s.writeStudyFiles(s.Files); err != nil {
		return nil, err
	}
	doc, newDocument, err := s.firstDocument(tag, status)
	if err == nil && tag != "" && s.left == nil {
		err = start.Recall(s.dir, doc)
	}
	if err != nil {
		return nil, err
	}
	start.Dir, start.Flags = s.prefix, start.Flags.With(s.Flags, doc)
	if err := s.configure(doc, start.Flags, status.Commit, start.State()); err != nil {
		return nil, err
	}
	if len(start.Rows) == 0 {
		if err := s.refuseUnclean(status); err != nil {
			return nil, err
		}
	}
	if tag == "" {
		if start.Tag, err = s.freeTag(); err != nil {
			return nil, err
		}
		start.Origin = status.Branch
	}
	return start.Flags, s.establish(start, newDocument)
}

// firstDocument returns the document that a journal starts with, and its text if that
// is yet to be written.
func (s *session) firstDocument(tag string, status gitops.Status) (doc study.Document, text string, err error) {
	if s.left != nil {
		doc, err = s.left.Document(s.Flags)
		return doc, "", err
	}
	doc, err = study.ReadDocument(s.dir)
	if errors.Is(err, fs.ErrNotExist) && tag != "" && s.enterOnlyStudy(status.Commit) {
		if err := s.refuseLeftElsewhere(); err != nil {
			return doc, "", err
		}
		doc, err = study.ReadDocument(s.dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if text, err = s.composeDocument(); err == nil {
			doc, err = study.ParseDocument(text)
		}
	}
	return doc, text, err
}

// enterOnlyStudy goes to the directory of a commit's only autoresearch.md.
func (s *session) enterOnlyStudy(commit string) bool {
	prefix, found := onlyStudy(s.repo, commit)
	if found {
		s.enter(prefix)
	}
	return found
}

func onlyStudy(repo *gitops.Repo, commit string) (prefix string, found bool) {
	files, _ := repo.Files(commit)
	files = slices.DeleteFunc(files, func(name string) bool { return path.Base(name) != study.DocumentFile })
	if len(files) != 1 {
		return "", false
	}
	return path.Dir(files[0]), true
}

func (s *session) composeDocument() (string, error) {
	if s.Flags["target"] == "" {
		if tag := study.LatestTag(s.repo.CommonDir); tag != "" {
			if tip, _ := s.repo.Tip(study.BranchOf(tag)); tip != "" {
				return "", study.Refuse("there is no study on this branch; resume the latest: git switch %s && autoresearch run", study.BranchOf(tag))
			}
		}
		return "", study.Refuse("there is no %s in %s; start a study: autoresearch run src/ \"./bench.sh\" --metrics ms:lower", study.DocumentFile, s.dir)
	}
	config, err := study.LoadConfig(s.dir, study.Document{}, study.Overrides{}.With(s.Flags, study.Document{}))
	if err != nil {
		return "", err
	}
	return study.NewDocument(s.Flags, config)
}

// refuseUnclean refuses to start on uncommitted work, or over a file of the
// user's that has a derived file's name.
func (s *session) refuseUnclean(status gitops.Status) error {
	if changed := slices.DeleteFunc(slices.Clone(status.Changed), s.scope.IsStudyFile); len(changed) > 0 {
		return fmt.Errorf("uncommitted changes in %s; commit them, or set them aside: git stash", s.names(changed))
	}
	for _, name := range []string{study.RowsFile, study.TableFile} {
		content, err := study.ReadFile(s.dir, name)
		if errors.Is(err, fs.ErrNotExist) || s.left != nil && s.left.Saves(name) {
			continue
		}
		committed, notTracked := s.repo.ReadFile(status.Commit, s.rooted(name))
		text, _ := textfile.Decode(content)
		if err != nil || notTracked != nil || string(committed) != string(content) || !study.IsDerived(name, text) {
			return fmt.Errorf("%s exists, and the study would write over it; move it aside: mv %[1]s %[1]s.old", name)
		}
	}
	return nil
}

// freeTag returns the configured tag, or makes one from the objective.
func (s *session) freeTag() (string, error) {
	namespace := path.Clean(study.BranchOf(""))
	if tip, _ := s.repo.Tip(namespace); tip != "" {
		return "", fmt.Errorf("git cannot have a branch named %s beside the study's; rename it: git branch -m %[1]s %[1]s-old", namespace)
	}
	wanted := cmp.Or(s.config.Tag, s.leftTag(), study.Slug(s.config.Objective))
	for n, tag := 2, wanted; ; n, tag = n+1, fmt.Sprint(wanted, "-", n) {
		tip, err := s.repo.Tip(study.BranchOf(tag))
		if err != nil {
			return "", err
		}
		store := study.StoreOf(s.repo.CommonDir, tag)
		if tip == "" && !store.Exists() {
			return tag, nil
		}
		// A set-up that was cut short holds nothing, and is done again.
		if state, live, err := store.Read(); err == nil && !live && len(state.Rows) == 0 && (tip == "" || tip == state.Base && state.Worktree == nil) {
			if tip != "" {
				err = s.repo.SetBranch(study.BranchOf(tag), tip, "")
			}
			return tag, errors.Join(err, store.Remove())
		}
		if s.config.Tag != "" && s.config.Tag != s.leftTag() {
			return "", study.Refuse("the study %s exists already; resume it with `git switch %s && autoresearch run`, or name a new one with --tag",
				tag, study.BranchOf(tag))
		}
	}
}

// establish writes the document, the journal and the branch, in that order.
func (s *session) establish(start study.Start, newDocument string) (err error) {
	if err := s.takeOver(); err != nil {
		return err
	}
	if newDocument != "" {
		if err := s.writeStudyFiles(map[string]string{study.DocumentFile: newDocument}); err != nil {
			return err
		}
	}
	s.store = study.StoreOf(s.repo.CommonDir, start.Tag)
	if err := s.store.Create(start); err != nil {
		return err
	}
	if s.journal, err = s.store.Open(); err != nil || s.undo == nil {
		return err
	}
	if err := s.repo.SetBranch(s.journal.Branch(), "", start.Base); err != nil {
		return err
	}
	return s.repo.Attach(s.journal.Branch(), start.Base)
}

// commitTargets tracks the untracked files that the target names exactly.
func (s *session) commitTargets() error {
	files, err := s.repo.Files(s.journal.Tip)
	if err != nil {
		return err
	}
	targets := s.untrackedTargets(files)
	if len(targets) == 0 {
		return nil
	}
	s.notice("Committing the untracked target on %s: %s", s.journal.Branch(), s.names(targets))
	return s.commitInPlace(targets, study.TargetMessage+s.journal.Tag)
}

// names lists a few paths for a message.
func (s *session) names(paths []string) string {
	const most = 8
	var shown []string
	for _, name := range paths[:min(most, len(paths))] {
		shown = append(shown, s.scope.Relative(name))
	}
	if len(paths) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(paths)-most))
	}
	return strings.Join(shown, ", ")
}
