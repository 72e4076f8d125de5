package loop

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"autoresearch/gitops"
	"autoresearch/internal/study"
)

const outOfScope = "out_of_scope"

// admit makes a commit reachable, then journals it as a candidate.
func (s *session) admit(candidate study.Candidate) error {
	var ahead sync.WaitGroup
	defer ahead.Wait()
	if candidate.Rejected == nil {
		ahead.Go(func() { _, _ = s.repo.Patch(candidate.Parent, candidate.Commit) }) // remembered for the screening
	}
	if err := s.pin(candidate.Draft, candidate.Commit); err != nil {
		return err
	}
	if old := s.journal.Experiment(candidate.Draft); old != nil {
		delete(s.findings, old.Commit)
	}
	return s.record(study.Event{Candidate: &candidate})
}

func (s *session) pin(draft int, commit string) error {
	return s.repo.Pin(fmt.Sprintf("%s/%d-%.12s", s.journal.Tag, draft, commit), commit)
}

// objection says why a candidate must not run, going by its diff alone.
func (s *session) objection(c study.Candidate) (*study.Fault, error) {
	changes, err := s.repo.Changes(c.Parent, c.Commit)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		return &study.Fault{Reason: study.ReasonNoChange}, nil
	}
	for _, change := range changes {
		why := s.scope.Check(change.Path)
		switch {
		case why != nil:
		case change.Old.Kind == gitops.Submodule || change.New.Kind == gitops.Submodule:
			why = errors.New(s.scope.Relative(change.Path) + " is a submodule")
		case change.New.Kind == gitops.Link:
			why = s.checkLink(c.Commit, change.Path)
		}
		if why != nil {
			return &study.Fault{Reason: outOfScope, Detail: s.line(why.Error())}, nil
		}
	}
	return nil, nil
}

// checkLink allows only a link straight to a regular file of the commit that
// may itself be edited. A link to a directory or through another link could
// lead anywhere.
func (s *session) checkLink(commit, name string) error {
	content, err := s.repo.ReadFile(commit, name)
	target := string(content)
	resolved := path.Join(path.Dir(name), target)
	if err == nil && !path.IsAbs(target) && path.Clean(target) == strings.TrimPrefix(target, "./") && s.scope.Check(resolved) == nil {
		if kind, _ := s.repo.KindOf(commit, resolved); kind == gitops.Regular || kind == gitops.Executable {
			return nil
		}
	}
	return fmt.Errorf("%s is a link to %s, which is not a file of the target", s.scope.Relative(name), target)
}
