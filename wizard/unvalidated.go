package wizard

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// writeUnvalidated leaves the study's files for the user to edit. No study
// exists until a later run has validated them.
func (w *interview) writeUnvalidated() error {
	if w.outline.inherited {
		return w.writeInherited()
	}
	files, err := w.outline.files()
	if err != nil {
		return err
	}
	var written []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(w.outline.dir, name)
		if err := create(path, files[name]); err != nil {
			for _, path := range written {
				err = errors.Join(err, os.Remove(path))
			}
			return fmt.Errorf("writing the study's files: %w", err)
		}
		written = append(written, path)
	}
	w.mentionWritten(written)
	return nil
}

func (w *interview) mentionWritten(written []string) {
	command := "autoresearch"
	if dir := filepath.Clean(w.outline.dir); dir != "." {
		command += " -C " + textfile.ShellWord(dir)
	}
	them := "them"
	if len(written) == 1 {
		them = "it"
	}
	w.notice("Wrote %s. Edit %s, then:\n  %s validate\n  %[3]s run", strings.Join(written, ", "), them, command)
}

// create never writes over a file, and leaves no part of one.
func create(path, text string) error {
	mode := os.FileMode(0o666)
	if strings.HasSuffix(path, ".sh") {
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// explain adds the ways on to the failure of a script that the user never saw.
func (w *interview) explain(failure error) error {
	_, refused := errors.AsType[*study.ConfigError](failure)
	if refused || !w.outline.writes(study.HarnessFile) || !strings.Contains(failure.Error(), "harness") {
		return failure
	}
	return fmt.Errorf("%w\nThe harness was the template's, and was taken back. To have its files to edit:\n  %s --write-only", failure, w.Command)
}
