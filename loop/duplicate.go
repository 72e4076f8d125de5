package loop

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"autoresearch/internal/study"
)

// repetition says which experiment a candidate repeats on the same best, or else
// returns its fingerprint.
func (s *session) repetition(c study.Candidate) (_ *study.Fault, fingerprint string, err error) {
	if fingerprint, err = s.fingerprint(c); err != nil {
		return nil, "", err
	}
	repeats := func(format string, args ...any) (*study.Fault, string, error) {
		return &study.Fault{Reason: study.ReasonDuplicate, Detail: s.line(fmt.Sprintf(format, args...))}, "", nil
	}
	for _, row := range study.LastRows(s.journal.Rows[s.journal.Best().Iter:], 1, func(row *Row) bool {
		return row.Fingerprint == fingerprint && !study.SaysNothing(*row)
	}) {
		return repeats("it repeats iteration %d, %q (%s)", row.Iter, row.Description, study.Outcome(row))
	}
	for _, other := range s.journal.Open {
		if found := s.finding(other); other.Draft != c.Draft && found.fingerprint != "" &&
			(other.Parent == c.Parent && found.fingerprint == fingerprint || other.Parent != c.Parent && s.isAlike(c, other)) {
			return repeats("it repeats %q, which was being measured", other.Description)
		}
	}
	return nil, fingerprint, nil
}

// isAlike reports whether a new draft makes the same change as one on an earlier best. A
// candidate that is only back from a rebase is the original, and may be a winner.
func (s *session) isAlike(c study.Candidate, other *study.Experiment) bool {
	if c.Took == 0 || c.Rewrites > 0 || c.Params != nil {
		return false
	}
	gist := s.gistOf(&study.Experiment{Candidate: c})
	return gist != "" && gist == s.gistOf(other)
}

// gistOf covers a candidate's patch, but for where its lines are. It is "" if that cannot be told.
func (s *session) gistOf(e *study.Experiment) string {
	found := s.finding(e)
	if found.gist != "" {
		return found.gist
	}
	patch, err := s.repo.Patch(e.Parent, e.Commit)
	if err != nil || strings.Contains(patch, "\nBinary files ") {
		return ""
	}
	hash := sha256.New()
	for line := range strings.Lines(patch) {
		if !strings.HasPrefix(line, "index ") && !strings.HasPrefix(line, "@@") {
			hash.Write([]byte(line))
		}
	}
	found.gist = fmt.Sprintf("%.8x", hash.Sum(nil))
	return found.gist
}

// fingerprint covers the files that a candidate leaves, and the rules by which it is
// judged: once the owner has relaxed those, a change deserves another try.
func (s *session) fingerprint(c study.Candidate) (string, error) {
	changes, err := s.repo.Changes(c.Parent, c.Commit)
	if err != nil {
		return "", err
	}
	checks, _ := digestOf(filepath.Join(s.dir, study.ChecksFile)) // most studies have none
	config, hash := s.config, sha256.New()
	err = json.NewEncoder(hash).Encode([]any{changes, config.Rule, config.TimeLimit, config.Checks, config.ChecksTimeout, config.Precheck, checks})
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
}
