package loop

import (
	"slices"

	"autoresearch/internal/study"
)

// artifacts follows whose files the checkout holds. They are copied only when they
// are the best's, or are about to be overwritten while they may yet be, so a clear
// loser costs no copy.
type artifacts struct {
	// visitor is the commit that has had the latest runs, and inherited what it found.
	visitor   string
	inherited map[string]study.Artifact
	// unsaved says that its last run of the harness passed, and that nothing has run since.
	unsaved bool
	// sought is the best that was last run only to get its artifacts.
	sought string
}

// noteArtifacts follows a run that counts.
func (s *session) noteArtifacts(t task, o outcome) error {
	s.artifacts.unsaved = t.command == s.config.Harness && !o.failed()
	if best := s.journal.Unmeasured == "" && t.commit == s.journal.Tip; best && !s.store.HasArtifacts(s.journal.Best().Commit) {
		return s.keepArtifacts(t.commit, s.journal.Best().Commit)
	}
	return nil
}

// setArtifactsAside saves what the next run would overwrite, if it may still be wanted.
func (s *session) setArtifactsAside(next task) (err error) {
	visitor := s.artifacts.visitor
	undecided := slices.ContainsFunc(s.journal.Open, func(e *study.Experiment) bool { return e.Commit == visitor }) ||
		s.journal.Unmeasured != "" && visitor == s.journal.Tip
	if undecided && (next.commit != visitor || next.command != s.config.Harness) {
		err = s.saveArtifacts(visitor, visitor)
	}
	if s.artifacts.unsaved = false; next.commit != visitor {
		// Before the first candidate, whatever is there is the baseline's.
		if s.artifacts.visitor = next.commit; len(s.journal.Rows) > 0 || visitor != "" {
			s.artifacts.inherited = study.FindArtifacts(s.dir, s.config.Artifacts)
		}
	}
	return err
}

// saveArtifacts copies the checkout's artifacts under a name, if they are that commit's.
func (s *session) saveArtifacts(commit, name string) error {
	if len(s.config.Artifacts) == 0 || !s.artifacts.unsaved || s.artifacts.visitor != commit {
		return nil
	}
	s.artifacts.unsaved = false
	var files []string
	for pattern, found := range study.FindArtifacts(s.dir, s.config.Artifacts) {
		if len(found.Files) == 0 || found.Written.Equal(s.artifacts.inherited[pattern].Written) {
			s.notice("Warning: the runs of %.7s did not write the artifact %s, so that is not saved.", commit, pattern)
		} else {
			files = append(files, found.Files...)
		}
	}
	if len(files) == 0 {
		s.artifacts.sought = name
		return nil
	}
	return s.store.SaveArtifacts(name, s.dir, files)
}

// settleArtifacts follows a verdict.
func (s *session) settleArtifacts(row Row) error {
	if row.Status == study.Keep {
		return s.keepArtifacts(row.Commit, row.Commit)
	}
	return s.pruneArtifacts()
}

func (s *session) keepArtifacts(commit, best string) error {
	if err := s.saveArtifacts(commit, best); err != nil {
		return err
	}
	return s.pruneArtifacts()
}

// pruneArtifacts keeps an earlier best's until the present one has its own.
func (s *session) pruneArtifacts() error {
	wanted := []string{s.journal.Best().Commit}
	if len(s.config.Artifacts) == 0 || !s.store.HasArtifacts(wanted[0]) {
		return nil
	}
	for _, e := range s.journal.Open {
		wanted = append(wanted, e.Commit)
	}
	return s.store.PruneArtifacts(wanted)
}

// artifactsDue reports, once for each best, whether it must run again because its
// artifacts are missing, as they are after a kill or when the key is new.
func (s *session) artifactsDue() bool {
	best := s.journal.Best().Commit
	if len(s.config.Artifacts) == 0 || s.ending != nil || s.outage.open() || s.artifacts.sought == best || s.store.HasArtifacts(best) {
		return false
	}
	s.artifacts.sought = best
	return true
}
