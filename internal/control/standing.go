package control

import (
	"fmt"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// Standing says in a clause what a study is doing, and why.
func Standing(s study.Snapshot) string {
	text := fmt.Sprintf("the study %s is %s", s.Tag, s.Phase)
	switch {
	case s.Live:
		return fmt.Sprintf("%s, as process %d", text, s.PID)
	case s.Phase == study.Failed:
		text = fmt.Sprintf("the study %s has failed", s.Tag)
	case s.CutOff() && !Resumable(s):
		return fmt.Sprintf("the study %s was cut off, and you have %s it", s.Tag, s.Halting)
	}
	return fmt.Sprintf("%s (%s)", text, textfile.Line(s.Reason, 200))
}

// Resumable leaves out a study that was cut off after it had been told to stop or to pause.
func Resumable(snapshot study.Snapshot) bool { return snapshot.CutOff() && snapshot.Halting == "" }
