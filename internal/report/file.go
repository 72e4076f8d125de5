package report

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// signature is near the start of every page.
const signature = `<meta name="generator" content="autoresearch report">`

// Save writes a page all at once. It replaces an earlier report or an empty file, and any
// other file only with force.
func Save(path string, page []byte, force bool) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return study.Refuse("there is no folder %s; make it: mkdir -p %s", filepath.Dir(path), textfile.ShellWord(filepath.Dir(path)))
		}
	case err != nil:
		return study.Refuse("cannot write the page: %v", err)
	case info.IsDir():
		return study.Refuse("%s is a folder; name a file, as in --html %s", path, textfile.ShellWord(filepath.Join(path, "report.html")))
	case !info.Mode().IsRegular():
		return study.Refuse("%s is not a regular file; to print the page, pass --html -", path)
	case !force && info.Size() > 0 && !isReport(path):
		return study.Refuse("%s exists and is not a report, so it was left alone; name another file, or pass --force to replace it", path)
	}
	return textfile.Replace(path, page)
}

func isReport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256)) // what cannot be read has no signature
	return bytes.HasPrefix(start, []byte("<!doctype html>")) && bytes.Contains(start, []byte(signature))
}
