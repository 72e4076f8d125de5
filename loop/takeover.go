package loop

import (
	"cmp"
	"maps"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/study/brief"
	"autoresearch/internal/study/foreign"
	"autoresearch/internal/textfile"
)

// findLeft looks for a study that another loop has left, and returns the tag to go on
// with. That loop's branch stays as it is, unless the flag names it.
func (s *session) findLeft(tag string, status gitops.Status) (_ string, err error) {
	if s.journal != nil {
		return tag, nil
	}
	at := study.Checkout{Root: s.repo.Root, CommonDir: s.repo.CommonDir, Prefix: s.repo.Prefix, Branch: status.Branch}
	if s.left, err = foreign.Find(at); s.left == nil {
		return tag, err
	}
	if s.purpose != forExperiments && s.purpose != forSetUp && s.purpose != forValidation {
		return "", s.left.Refusal()
	}
	tracked, err := s.repo.Files(status.Commit)
	if err != nil {
		return "", err
	}
	if text := s.Files[study.DocumentFile]; text != "" {
		doc, err := study.ParseDocument(text)
		if err != nil {
			return "", err
		}
		s.left.Prefer(doc)
	}
	s.left.Derive(tracked)
	if err := s.left.Require(s.Flags, "autoresearch run"); err != nil {
		return "", err
	}
	for _, line := range s.left.Account(s.Flags) {
		s.notice("%s", line)
	}
	if s.Flags["tag"] == "" || s.Worktree {
		tag = ""
	}
	return tag, nil
}

// hasLeft reports whether a branch with a study's name is another loop's.
func hasLeft(repo *gitops.Repo, branch string) bool {
	left, _ := foreign.Find(study.Checkout{Root: repo.Root, CommonDir: repo.CommonDir, Prefix: repo.Prefix, Branch: branch})
	return left != nil
}

// leftTag is that of the other loop's branch, or empty.
func (s *session) leftTag() string {
	if s.left == nil {
		return ""
	}
	return s.left.Tag
}

func (s *session) refuseLeftElsewhere() error {
	left, err := foreign.Find(study.Checkout{Root: s.repo.Root, Prefix: s.prefix})
	if left != nil {
		return study.Refuse("%s has a study of another loop's; take it over there: autoresearch -C %s run", s.prefix, textfile.ShellWord(s.dir))
	}
	return err
}

// takeOver saves the other loop's files, and gives the document its settings. Its logs
// stay in place until the baseline's row replaces them.
func (s *session) takeOver() error {
	if s.left == nil {
		return nil
	}
	_, err := s.left.Write(s.Flags, func(name string) error { return s.undo.remember(s.dir, name) })
	return err
}

// leftFiles is newStudyFiles for a take-over.
func (s *session) leftFiles(given map[string]string) (map[string]string, study.Document, error) {
	files, err := s.left.Files(s.Flags)
	if err != nil {
		return nil, study.Document{}, err
	}
	maps.Copy(files, given)
	doc, err := s.left.Document(s.Flags)
	return files, doc, err
}

// saveLateRows keeps what the other loop has logged since its files were saved. A
// worktree has only committed logs.
func (s *session) saveLateRows() error {
	if len(s.journal.Rows) > 0 || s.inWorktree() {
		return nil
	}
	if err := foreign.SaveAgain(s.dir); err != nil {
		return err
	}
	s.recallEarlier()
	return nil
}

// recallEarlier reads the saved log, for the briefs.
func (s *session) recallEarlier() {
	name, log, err := foreign.Saved(s.dir, s.config.Primary)
	if err != nil {
		s.notice("Warning: the briefs go without the earlier loop's results: %v", err)
	}
	s.earlier = brief.Earlier{File: name, Rows: log.Rows}
}

// compareEarlier sets the first baseline beside the value that the other loop ended on.
func (s *session) compareEarlier(baseline Row) {
	name := s.config.Primary.Name
	last := study.LastRows(s.earlier.Rows, 1, func(row *Row) bool { return row.Status == study.Keep && row.Primary != nil })
	if len(s.journal.Rows) > 0 || len(last) == 0 {
		return
	}
	if logged, same := last[0].Primary[name]; same {
		s.notice("The fresh baseline is %s. The other loop's last keep, %s, was logged as %s.",
			study.FormatValues(baseline.Primary), cmp.Or(last[0].Commit, "without a commit"), study.FormatNumber(logged))
	}
}
