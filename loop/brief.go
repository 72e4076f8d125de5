package loop

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/capture"
	"autoresearch/internal/codemap"
	"autoresearch/internal/constants"
	"autoresearch/internal/study"
	"autoresearch/internal/study/brief"
	"autoresearch/internal/suspect"
	"autoresearch/internal/textfile"
)

// briefing is what the briefs of one best have in common, so that it is read once.
type briefing struct {
	tip string
	// wanted are the ideas and messages that there were at first. Later ones do not
	// change the code that is quoted, which providers have cached.
	wanted   string
	patches  map[string]string
	excerpts map[excerpt]string
	// related is the excerpt of the files that may not be edited, which no keep changes.
	related    string
	relatedFor excerpt
}

// excerpt identifies a view of a commit's code.
type excerpt struct {
	commit, profile, text string
	room                  int
}

// brief fills in what a proposer is told. The private tree must be in order.
func (s *session) brief(request *Request, job assignment) error {
	sources := s.sources(*request, job)
	write := func() (err error) {
		*job.told, err = brief.Write(sources, min(s.config.BriefTokens, cmp.Or(s.briefLimit, s.config.BriefTokens)))
		return err
	}
	if err := write(); err != nil {
		return err
	}
	request.Brief, request.Stable = job.told.Text, job.told.Stable
	request.Shorten = func() (text string, ok bool) {
		s.call(func() error {
			before := len(job.told.Text)
			// Another draft may have found that out while this one was under way.
			known := s.briefLimit != 0 && before > s.briefLimit*brief.BytesPerToken
			if !known {
				s.briefLimit = max(study.LeastBriefTokens, before/brief.BytesPerToken/2)
			}
			if err := write(); err != nil {
				return err
			}
			if text, ok = job.told.Text, len(job.told.Text) < before; !ok {
				return nil
			}
			if !known {
				s.notice("Note: the brief is too long for the model, so it is cut to %d tokens. To start there, set brief_tokens.", s.briefLimit)
			}
			return s.records.Write(s.recordKey(job.Draft), job.briefRecord(), text)
		})
		return text, ok
	}
	return nil
}

func (s *session) sources(request Request, job assignment) brief.Sources {
	ideas := s.ownersIdeas()
	s.renewBriefing(ideas)
	// The last good notes stand in for a file that is missing, or broken in mid-edit.
	if doc, err := study.ReadDocument(s.dir); err == nil && len(doc.ChangedKeys(s.doc)) == 0 {
		s.settings.notes = doc.Prose
	}
	sources := brief.Sources{
		Config: s.config, State: s.journal.State, Draft: job.Draft, Plan: job.plan, Conflict: job.conflict, Crashed: job.crashed,
		Notes: s.settings.notes, Ideas: ideas, Earlier: s.earlier, Scripts: s.harnessScripts(request), Profile: s.profile.text, Noise: s.evidence.Noise(),
		ByCommand: s.config.ProposerCommand != "" && (s.config.Proposer == "" || s.config.Proposer == "command"),
		Sweeps:    s.maySweep() && slices.ContainsFunc(request.Files, constants.Supported),
		Discreet:  s.scope.Hides() || s.config.Harness == study.SkillHarness,
		Patch:     s.patchOf, Record: s.recordOf, Mask: func(text string) string { return capture.Mask(text, s.secrets) },
	}
	switch sources.Writing = s.plansUnderWay(); {
	case job.conflict != nil:
		sources.Gain = s.evidence.slots.Promise(job.Draft)
	case job.crashed == nil:
		sources.Hooked = s.hookOutput()
	}
	texts := []string{s.config.Objective, s.config.Harness, study.Visible(sources.Notes)}
	for _, script := range sources.Scripts {
		texts = append(texts, script.Text)
	}
	named := strings.Join(texts, "\n")
	others, b := s.editable.others, &s.briefing
	sources.Related = func(room int) string {
		if key := (excerpt{profile: s.profile.text, text: named, room: room}); key != b.relatedFor {
			b.relatedFor, b.related = key, codemap.Related(request.Dir, others, codemap.Focus{Profile: key.profile, Text: key.text}, room)
		}
		return b.related
	}
	sources.Code = func(room int, related string) string {
		key := excerpt{commit: job.start(), profile: s.profile.text, text: named + "\n" + related + "\n" + b.wanted, room: room}
		if _, known := b.excerpts[key]; !known {
			b.excerpts[key], _ = codemap.Render(request.Dir, request.Files, codemap.Focus{Profile: key.profile, Text: key.text, Changed: s.changedLately(job)}, room)
		}
		return b.excerpts[key]
	}
	return sources
}

func (s *session) renewBriefing(ideas []string) {
	const remembered, mostWanted = 32, 25
	b := &s.briefing
	if b.tip != s.journal.Tip {
		wanted := s.journal.Backlog(ideas)
		wanted = wanted[:min(len(wanted), mostWanted)]
		for _, message := range s.journal.Messages {
			wanted = append(wanted, message.Text)
		}
		*b = briefing{tip: s.journal.Tip, wanted: strings.Join(wanted, "\n"), related: b.related, relatedFor: b.relatedFor}
	}
	if b.patches == nil || len(b.patches)+len(b.excerpts) > remembered {
		b.patches, b.excerpts = map[string]string{}, map[excerpt]string{}
	}
}

// ownersIdeas warns of a file that cannot be read, once for each fault.
func (s *session) ownersIdeas() []string {
	ideas, err := study.ReadIdeas(s.dir)
	fault := ""
	if err != nil {
		fault = err.Error()
	}
	if fault != "" && fault != s.news.ideasFault {
		s.notice("Warning: the briefs go without your ideas: %s", fault)
	}
	s.news.ideasFault = fault
	for i, idea := range ideas { // as a row will have it
		ideas[i] = capture.Mask(idea, s.secrets)
	}
	return ideas
}

// harnessScripts reads, in the private tree, the scripts that the harness names and the
// proposer may not edit.
func (s *session) harnessScripts(request Request) []brief.File {
	var scripts []brief.File
	named := s.config.Harness
	for _, name := range append([]string{s.rooted(study.HarnessFile)}, s.scope.Scripts()...) {
		relative, file := s.scope.Relative(name), filepath.Join(request.Root, name)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || s.scope.Check(name) == nil || !strings.Contains(named, relative) {
			continue
		}
		if text, err := textfile.Read(file, 1<<20); err == nil { // a program is not worth quoting
			text = study.WithoutProfile(text)
			scripts, named = append(scripts, brief.File{Name: relative, Text: text}), named+"\n"+text
		}
	}
	return scripts
}

// changedLately lists the files that an assignment is about, then those of the last keeps.
func (s *session) changedLately(job assignment) []string {
	const keeps = 3
	commits := []string{job.Commit}
	if job.conflict != nil {
		commits = append(commits, job.conflict.Commit)
	}
	for _, row := range slices.Backward(s.journal.Latest(keeps, study.Keep)) {
		commits = append(commits, row.Commit)
	}
	var files []string
	for _, commit := range commits {
		for _, file := range suspect.Parse(s.patchOf(commit)) {
			files = append(files, s.scope.Relative(file.Path))
		}
	}
	return files
}

// patchOf is a candidate's diff, or "" if a clone lacks it.
func (s *session) patchOf(commit string) string {
	const longest = 64 << 10
	patch, known := s.briefing.patches[commit]
	if known || commit == "" {
		return patch
	}
	if read, err := s.repo.ReadCommit(commit); err == nil {
		patch, _ = s.repo.Patch(read.Parent, commit) // the description may do
	}
	patch = strings.Clone(patch[:min(len(patch), longest)])
	s.briefing.patches[commit] = patch
	return patch
}

func (s *session) recordOf(row Row, record study.Record) string {
	return s.tailOf(study.RecordKey(row.Draft, row.Segment), record)
}
