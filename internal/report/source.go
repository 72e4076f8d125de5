package report

import (
	"os"
	"path/filepath"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/internal/study/foreign"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// A Source makes the reports of one study or log. It is not safe for concurrent use.
type Source struct {
	differ *differ
	// refresh returns a new report, or nil if nothing in the last has changed.
	refresh func() (*Report, error)
	latest  *Report
}

// Report returns the report as it is now. Until that changes, it returns the same pointer.
func (s *Source) Report() (*Report, error) {
	fresh, err := s.refresh()
	if fresh != nil || err != nil {
		s.latest = fresh
	}
	return s.latest, err
}

// Censor returns what makes any text of a study as fit to be posted as its report.
func Censor(of study.Snapshot, repo *gitops.Repo) func(string) string { return censorOf(of, repo).text }

func censorOf(of study.Snapshot, repo *gitops.Repo) censor {
	if of.Worktree == nil {
		return newCensor(repo.Root)
	}
	return newCensor(repo.Root, of.Worktree.Path, of.Worktree.Home)
}

// OfStudy follows a study. skill returns what is known of the skill that the study
// changes, or nil if it changes none; it is given a state that has a baseline.
func OfStudy(from study.Snapshot, repo *gitops.Repo, skill func(*study.State) *Skill) *Source {
	s := &Source{differ: &differ{repo: repo, censor: censorOf(from, repo)}}
	var follower *study.Follower
	s.refresh = func() (_ *Report, err error) {
		now, changed := from, s.latest == nil
		if follower == nil { // a single report needs no second replay
			follower = study.Follow(from)
		} else if now, err = follower.Look(func(e study.Event) { changed = changed || isNews(e) }); err != nil {
			return nil, err
		}
		if !changed && now.Phase == s.latest.State {
			return nil, nil
		}
		c := s.differ.censor
		r := Report{Source: ofStudy, Tag: c.line(now.Tag, shortText), Branch: c.line(now.Branch(), shortText), State: now.Phase, Reason: c.line(now.Reason, longText)}
		if now.Auditing && now.Phase != study.Finished { // what held it up may quote the holdout's output
			r.Reason = ""
		}
		var about *Skill
		if len(now.Rows) > 0 {
			about = skill(now.State)
		}
		return build(r, now.State, about, s.differ)
	}
	return s
}

// isNews leaves out the events within an experiment. A report made for each would take
// processor time from the runs that are being timed.
func isNews(e study.Event) bool {
	return e.Start != nil || e.Session != nil || e.Verdict != nil || e.Audit != nil || e.Excuse != nil || e.Stop != nil ||
		e.Rebaseline != "" || e.Reinstate != nil
}

// OfLog follows a log. named are the metrics that the user gave, the primary one first.
func OfLog(path string, named []metrics.Metric) *Source {
	dir, _ := filepath.Abs(filepath.Dir(path)) // without it, paths there are shortened as any other
	s := &Source{differ: &differ{censor: newCensor(dir)}}
	var read os.FileInfo
	s.refresh = func() (*Report, error) {
		info, err := os.Stat(path) // Read explains a failure
		if err == nil && s.latest != nil && info.Size() == read.Size() && info.ModTime().Equal(read.ModTime()) {
			return nil, nil
		}
		var choice foreign.Choice
		if read = info; len(named) > 0 {
			choice = foreign.Choice{Metric: named[0].Name, Direction: named[0].Direction}
		}
		log, err := foreign.Read(path, choice)
		if err != nil {
			return nil, withLogBeside(path, err)
		}
		state := log.State()
		for _, metric := range named[min(1, len(named)):] {
			if len(study.LastRows(log.Rows, 1, func(row *study.Row) bool { _, has := row.Secondary[metric.Name]; return has })) == 0 {
				return nil, study.Refuse("%s has no metric %q; see which it has: autoresearch report %s --json", path, metric.Name, textfile.ShellWord(path))
			}
			state.Plan.Secondary = append(state.Plan.Secondary, metric)
		}
		c := s.differ.censor
		r := Report{Source: log.Format, File: c.line(filepath.Base(path), shortText), Warnings: log.Warnings}
		if log.Unit != log.Primary.Name && !strings.HasSuffix(log.Primary.Name, "_"+log.Unit) {
			r.Unit = c.line(log.Unit, nameText)
		}
		return build(r, state, nil, s.differ)
	}
	return s
}

// withLogBeside points from a study's document, which has no rows, to the log that goes with it.
func withLogBeside(path string, refusal error) error {
	stem, isDocument := strings.CutSuffix(path, ".md")
	if !isDocument {
		return refusal
	}
	dir := filepath.Dir(path)
	for _, log := range []string{stem + ".jsonl", filepath.Join(dir, "log.jsonl"), filepath.Join(dir, study.TableFile)} {
		if _, err := os.Stat(log); err == nil {
			return study.Refuse("%v\nThere is a log beside it: autoresearch report %s", refusal, textfile.ShellWord(log))
		}
	}
	return refusal
}
