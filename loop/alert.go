package loop

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/study"
)

// Phase is what a study is doing: running, waiting, paused, finished, stopped or failed.
type Phase = study.Phase

// An Alert is news of a study that matters to someone who is not watching it.
type Alert struct {
	Kind AlertKind
	Tag  string
	// Phase is what the study does from now on, and Text says why, with secrets masked.
	Phase Phase
	Text  string
	// Config is the one in force.
	Config Config
}

// AlertKind is the occasion of an [Alert].
type AlertKind string

const (
	// Started comes when the daemon has the study in order and begins to work, also
	// after a pause, and after a change of settings.
	Started AlertKind = "started"
	// Checkpoint comes at each multiple of checkpoint_mode.
	Checkpoint AlertKind = "checkpoint"
	// Blocked says that the study cannot go on, at least for a long while.
	Blocked AlertKind = "blocked"
	// Finished says that a budget has ended, and that the audit is done.
	Finished AlertKind = "finished"
	// Halted says that the study is paused or stopped because it was told to.
	Halted AlertKind = "halted"
)

// longStall is how long a study may get nowhere before that is news.
const longStall = 15 * time.Minute

// news keeps the user from being told the same thing twice.
type news struct {
	// stalled is when the waits since the last progress began.
	stalled time.Time
	// told is the last obstacle that was reported since then.
	told string
	// tampered are the files that a candidate has been rejected for.
	tampered map[string]bool
	// consult says that a checkpoint has not been put to the user yet.
	consult bool
	// said counts the user's messages.
	said int
	// ideasFault is why the ideas file could not be read the last time.
	ideasFault string
}

func (n *news) learn(event study.Event) {
	if event.Message != nil {
		n.said++
	}
	if event.Candidate != nil || event.Run != nil && event.Run.Fault == nil {
		n.stalled, n.told = time.Time{}, ""
	}
}

func (s *session) alert(kind AlertKind, phase Phase, text string) {
	if s.OnAlert != nil && (s.purpose == forExperiments || kind == Started) {
		s.OnAlert(Alert{Kind: kind, Tag: s.journal.Tag, Phase: phase, Text: capture.Mask(text, s.secrets), Config: s.config})
	}
}

// alertWait reports the first wait that makes a stall a long one.
func (s *session) alertWait(wait study.Wait) {
	if s.news.stalled.IsZero() {
		s.news.stalled = time.Now()
	}
	if wait.Until.Sub(s.news.stalled) >= longStall && s.news.told == "" {
		s.news.told = wait.Cause
		s.alert(Blocked, study.Waiting, fmt.Sprintf("waiting until %s: %s", study.FormatMoment(wait.Until, time.Now()), wait.Cause))
	}
}

// alertTampering reports the first rejection over a file, since the user may have saved
// it twice, or the harness may be at fault.
func (s *session) alertTampering(paths []string, where, advice string) {
	if s.news.tampered == nil {
		s.news.tampered = map[string]bool{}
	}
	if slices.ContainsFunc(paths, func(name string) bool { return !s.news.tampered[name] }) {
		s.alert(Blocked, study.Running, fmt.Sprintf("a candidate is rejected, since %s changed %s, and the study goes on. "+
			"%sIf the file is the harness's output, add it to .gitignore.", s.names(paths), where, advice))
	}
	for _, name := range paths {
		s.news.tampered[name] = true
	}
}

// alertEnd reports a stop or a pause, and the error that caused it, if one did.
func (s *session) alertEnd(stop study.Stop, cause error) {
	pause, paused := errors.AsType[*pauseError](cause)
	switch {
	case paused && pause.cause == byDisk && s.news.told == pause.fix:
		s.alert(Halted, stop.Phase, stop.Reason)
	case paused:
		s.news.told = pause.fix
		s.alert(Blocked, stop.Phase, pause.Error())
	case stop.Phase == study.Failed:
		s.alert(Blocked, stop.Phase, stop.Reason)
	case stop.Phase == study.Finished:
		s.alert(Finished, stop.Phase, stop.Reason)
	default:
		s.alert(Halted, stop.Phase, stop.Reason)
	}
}
