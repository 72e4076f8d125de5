package study

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"

	"autoresearch/internal/textfile"
)

// FormatVersion is the format of the journal and of the study files. A higher one is refused.
const FormatVersion = 1

// ErrNewer is wrapped by the error for a study of a higher format.
var ErrNewer = errors.New("a newer autoresearch wrote this study")

// A stamp is what every format keeps in its place, in a journal's start and in the
// document's note. It is read by itself, since all around it may have changed.
type stamp struct {
	Format int `json:"format"`
}

func (s stamp) check(file string) error {
	if s.Format <= FormatVersion {
		return nil
	}
	return fmt.Errorf("%w: %s has format %d, and this one reads up to %d. Nothing was changed; upgrade autoresearch", ErrNewer, file, s.Format, FormatVersion)
}

// checkStart looks at the format of a journal's first line, and returns the study's
// directory. It leaves damage to the replay.
func checkStart(line []byte, file string) (dir string, _ error) {
	var first struct {
		Start struct {
			stamp
			Dir string
		}
	}
	_ = json.Unmarshal(line, &first)
	return first.Start.Dir, first.Start.check(file)
}

// checkNote looks at the format of a document. It leaves damage to [Start.Recall].
func checkNote(source string) error {
	var found stamp
	if from, to, ok := between([]byte(source), []byte(beginMarker), []byte(endMarker)); ok {
		_ = json.Unmarshal([]byte(noteIn(source[from:to])), &found)
	}
	return found.check(DocumentFile)
}

// CheckFormat refuses a newer journal without a lock or a replay. It returns the study's
// directory relative to the repository's root, or "" if that cannot be read.
func (s Store) CheckFormat() (dir string, _ error) {
	return checkStart(s.firstLine(), s.journalPath())
}

// firstLine is as much of the journal's start as can be read. Whoever opens the study
// says what is wrong with it.
func (s Store) firstLine() []byte {
	file, err := textfile.Open(s.journalPath())
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	return line
}
