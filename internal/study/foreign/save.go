package foreign

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// Saves reports whether a take-over keeps a copy of the log with that name.
func (s *Study) Saves(name string) bool {
	return slices.ContainsFunc(s.logs, func(log foundLog) bool { return log.name == name })
}

// copies lists what a take-over saves.
func (s *Study) copies() []place {
	var copies []place
	for _, log := range s.logs {
		copies = append(copies, log.place)
	}
	if s.own == nil && s.has(study.DocumentFile) {
		copies = append(copies, place{study.DocumentFile, study.OldDocumentFile})
	}
	if s.own == nil && s.has(study.AutoIdeasFile) && !s.has(study.IdeasFile) {
		copies = append(copies, place{study.AutoIdeasFile, study.IdeasFile})
	}
	return copies
}

// Files returns the content of the study files that a take-over writes, by name.
func (s *Study) Files(flags study.Flags) (map[string]string, error) {
	files := map[string]string{}
	for _, at := range s.copies() {
		data, err := at.unsaved(s.dir)
		if err != nil {
			return nil, err
		}
		if data != nil {
			files[at.saved] = string(data)
		}
	}
	if s.own != nil {
		return files, nil
	}
	data, err := s.compose(flags)
	files[study.DocumentFile] = string(data)
	return files, err
}

// unsaved returns the original, or nil if its copy has all of it. A copy gives way only
// to a file that has grown from it.
func (p place) unsaved(dir string) ([]byte, error) {
	data, err := textfile.ReadBytes(filepath.Join(dir, p.name), maxLogBytes)
	if err != nil {
		return nil, err
	}
	switch saved, err := textfile.ReadBytes(filepath.Join(dir, p.saved), maxLogBytes); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil, bytes.HasPrefix(saved, data):
		return nil, err
	case !bytes.HasPrefix(data, saved):
		return nil, study.Refuse("%s is to be saved as %s, which exists with other content; move that aside: mv %[2]s %[2]s.1", p.name, p.saved)
	}
	return data, nil
}

// Write puts [Study.Files] in the directory, each after a call of before, and lists them.
// The document comes last, so that no kill leaves it changed and unsaved.
func (s *Study) Write(flags study.Flags, before func(name string) error) (written []string, err error) {
	files, err := s.Files(flags)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == study.DocumentFile })
	if s.own == nil {
		names = append(names, study.DocumentFile)
	}
	for i, name := range names {
		if err := before(name); err != nil {
			return names[:i], err
		}
		if err := textfile.Replace(filepath.Join(s.dir, name), []byte(files[name])); err != nil {
			return names[:i], err
		}
	}
	return names, s.keepModes(names)
}

// keepModes leaves the copy of a private file private.
func (s *Study) keepModes(written []string) (err error) {
	for _, at := range s.copies() {
		if info, missing := os.Stat(filepath.Join(s.dir, at.name)); missing == nil && slices.Contains(written, at.saved) {
			err = errors.Join(err, os.Chmod(filepath.Join(s.dir, at.saved), info.Mode().Perm()))
		}
	}
	return err
}

// SaveAgain adds to the saved logs in dir what their originals have gained. It is for
// the moment before a study first writes over those.
func SaveAgain(dir string) error {
	for _, at := range places() {
		text, _ := textfile.Read(filepath.Join(dir, at.name), maxLogBytes)
		log, _ := parse(text, Choice{})
		if _, err := os.Lstat(filepath.Join(dir, at.saved)); err != nil || text == "" || log.Format == Ours {
			continue
		}
		data, err := at.unsaved(dir)
		if data != nil {
			err = textfile.Replace(filepath.Join(dir, at.saved), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Saved reads the log that a take-over saved in dir, and gives its name. It has no rows
// if there is none. Its primary metric is that one, where the log has it.
func Saved(dir string, primary metrics.Metric) (string, Log, error) {
	for _, at := range places() {
		text, err := textfile.Read(filepath.Join(dir, at.saved), maxLogBytes)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var log Log
		if err == nil {
			log, err = parsePreferring(text, primary)
		}
		if err != nil {
			return "", Log{}, study.Refuse("%s: %v", at.saved, err)
		}
		if len(log.Rows) > 0 {
			return at.saved, log, nil
		}
	}
	return "", Log{}, nil
}

func parsePreferring(text string, primary metrics.Metric) (Log, error) {
	if log, err := parse(text, Choice{primary.Name, primary.Direction}); err == nil {
		return log, nil
	}
	return parse(text, Choice{})
}
