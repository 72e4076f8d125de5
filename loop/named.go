package loop

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/study"
)

// mostNamed bounds the files that are guarded because a candidate names them.
const mostNamed = 20

var fileName = regexp.MustCompile(`[\w-]+(\.[\w-]+)+`)

// namedIn lists the other files that a patch's new lines name: the study's settings,
// and tracked files outside the target, such as a scorer that the harness imports.
// The user may edit these at any time, so only a run that names them is held to them.
func (s *session) namedIn(patch string) []string {
	words := map[string]bool{}
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++ ") {
			for _, word := range fileName.FindAllString(line, -1) {
				words[word] = true
			}
		}
	}
	var named []string
	if words[study.DocumentFile] {
		named = append(named, s.rooted(study.DocumentFile))
	}
	for _, name := range s.seal.tracked {
		if words[path.Base(name)] && len(named) < mostNamed && !s.scope.InTarget(name) && !s.scope.IsStudyFile(name) {
			named = append(named, name)
		}
	}
	return named
}

// isWrittenTo reports whether the harness or the user has written to a file during the
// study, so that one more write says nothing.
func (s *session) isWrittenTo(name string) bool {
	info, err := os.Lstat(filepath.Join(s.repo.Root, name))
	return err == nil && info.ModTime().After(s.journal.Began) && !s.scope.IsStudyFile(name) && !s.news.tampered[name]
}

// noteOtherChanges reports the tracked files that are not guarded, and became dirty
// between the end of the last run and that of a candidate's.
func (s *session) noteOtherChanges(t task, before []string) {
	changed := slices.DeleteFunc(slices.Clone(s.dirty), func(name string) bool { return slices.Contains(before, name) })
	if s.findings[t.commit] != nil && len(changed) > 0 {
		s.notice("Warning: %s changed during or just before a run, and takes part in every run from now on.", s.names(changed))
		s.flagRun(t, s.names(changed)+" changed during or just before its run, by your edit or by its code")
	}
}

// flagRun asks for a review of the candidate that ran, should it be kept.
func (s *session) flagRun(t task, detail string) {
	if found := s.findings[t.commit]; found != nil && len(found.flags) == 0 {
		found.flags = []study.Flag{{Kind: "files_changed", Detail: s.line(detail)}}
	}
}
