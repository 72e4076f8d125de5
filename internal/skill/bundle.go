package skill

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// private matches a path in a skill's folder that is no part of the skill: its
// cases, a study's files, other versions, and hidden files such as .env.
var private = regexp.MustCompile(`(?i)^(` + EvalsDir + `(/|$)|autoresearch\.|results\.tsv$|skill\.([^/]*\.)?md$)|(^|/)(\.[^/]|node_modules(/|$))`)

// shares reports whether a path in the skill's folder may be shown to a subject.
func (s Skill) shares(name string) bool {
	root, _ := filepath.EvalSymlinks(s.Dir)
	resolved, err := filepath.EvalSymlinks(filepath.Join(s.Dir, name))
	inside, _ := filepath.Rel(root, resolved)
	return err == nil && filepath.IsLocal(name) && filepath.IsLocal(inside) && !private.MatchString(name) && !private.MatchString(inside)
}

func (s Skill) filesIn(dir string) []string {
	var names []string
	_ = fs.WalkDir(os.DirFS(s.Dir), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // most skills have no such folder
		case entry.IsDir() && name != dir && !s.shares(name):
			return fs.SkipDir
		case !entry.IsDir() && s.shares(name):
			names = append(names, name)
		}
		return nil //nolint:nilerr // what cannot be read is left out
	})
	return names
}

// Bundle is the whole skill, for a subject that has tools: SKILL.md first, then
// its scripts, references and assets as they are.
func (s Skill) Bundle() ([]File, error) {
	const most = 32 << 20
	files, size := []File{{Path: FileName, Content: s.Text}}, int64(0)
	if strings.TrimSpace(s.Body) == "" {
		return files, nil
	}
	for _, name := range s.filesIn(".") {
		info, err := os.Stat(filepath.Join(s.Dir, name))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if size += info.Size(); size > most {
			return nil, Refuse("with %s the skill's folder exceeds %d MiB, and it is copied for every answer; move large files out", name, most>>20)
		}
		content, err := os.ReadFile(filepath.Join(s.Dir, name))
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(name, ".md") && s.Name != "" && s.With(string(content)).Name == s.Name {
			continue // another version, as for skill ab
		}
		files = append(files, File{name, string(content), info.Mode()&0o100 != 0})
	}
	return files, nil
}
