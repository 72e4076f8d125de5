package cases

import (
	"os"
	"path/filepath"
	"strings"

	"autoresearch/internal/skill"
)

// FolderName is the name of the skill's evals folder, in the letter case that it has.
func FolderName(s skill.Skill) string {
	if found := entriesOf(s.Dir, skill.EvalsDir); len(found) > 0 {
		return filepath.Base(found[0])
	}
	return skill.EvalsDir
}

// Folder is where that folder is or would be, named as the user named the skill.
func Folder(s skill.Skill) string { return filepath.Join(filepath.Dir(s.Path), FolderName(s)) }

// RegressionDir is .claude/regression/<skill> in the nearest folder above the
// skill that has it. Failing that, it is where it would be in the skill's project.
func RegressionDir(s skill.Skill) string {
	project := ""
	for dir := s.Dir; ; dir = filepath.Dir(dir) {
		for _, name := range []string{filepath.Base(s.Dir), s.Title()} {
			if path := filepath.Join(dir, ".claude", "regression", name); filepath.IsLocal(name) && exists(path) {
				return path
			}
		}
		top := exists(filepath.Join(dir, ".git"))
		if project == "" && (top || strings.HasPrefix(s.Dir, filepath.Join(dir, ".claude")+"/")) {
			project = dir
		}
		if top || dir == filepath.Dir(dir) {
			break
		}
	}
	if project == "" {
		project = s.Dir
	}
	return filepath.Join(project, ".claude", "regression", filepath.Base(s.Dir))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// entriesOf lists what matches a lower-case pattern in any letter case.
func entriesOf(dir, pattern string) []string {
	entries, _ := os.ReadDir(dir) // a folder that is absent has none
	var paths []string
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, strings.ToLower(entry.Name())); ok && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
