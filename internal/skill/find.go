package skill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Find resolves what a user names, relative to dir: a file, a skill's folder, or
// the name of a skill that is installed there or further up in the repository.
func Find(dir, name string) (string, error) {
	places := []string{name}
	if !filepath.IsAbs(name) {
		places = []string{filepath.Join(dir, name)}
		projects := []string{dir}
		if filepath.IsLocal(name) {
			projects = append(projects, ancestors(dir)...)
		}
		for _, project := range projects {
			for _, home := range Homes(project) {
				places = append(places, filepath.Join(home, name))
			}
		}
	}
	for _, place := range places {
		if info, err := os.Stat(place); err == nil && !info.IsDir() {
			return place, nil
		}
		if path := fileIn(place); path != "" {
			return path, nil
		}
	}
	if inside := Within(places[0]); len(inside) > 0 {
		return "", Refuse("%s is not a skill, but holds %d; name one, such as %s", name, len(inside), Argument(filepath.Dir(inside[0])))
	}
	return "", Refuse("there is no %s in %s; name a skill's folder or file, or a skill under .claude/skills", FileName, name)
}

// Homes are the folders of a project in which skills are installed.
func Homes(dir string) []string {
	return []string{filepath.Join(dir, ".claude", "skills"), filepath.Join(dir, ".agents", "skills"), filepath.Join(dir, "skills")}
}

// ancestors are the folders above dir in its repository, if it is in one.
func ancestors(dir string) (above []string) {
	for dir, _ = filepath.Abs(dir); !isRoot(dir); dir = filepath.Dir(dir) { // "" ends at "."
		if dir == filepath.Dir(dir) {
			return nil
		}
		above = append(above, filepath.Dir(dir))
	}
	return above
}

// Within lists the files of the skills in a folder's subfolders.
func Within(dir string) []string {
	entries, _ := os.ReadDir(dir) // what cannot be listed holds none
	var paths []string
	for _, entry := range entries {
		if path := fileIn(filepath.Join(dir, entry.Name())); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// fileIn returns a folder's SKILL.md, in any letter case, or "".
func fileIn(dir string) string {
	entries, _ := os.ReadDir(dir) // sorted, so upper case comes first
	at := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return strings.EqualFold(entry.Name(), FileName) })
	if at < 0 {
		return ""
	}
	return filepath.Join(dir, entries[at].Name())
}

// Neighbours are the skills in the folders beside this one's.
func (s Skill) Neighbours() []Skill {
	const most = 30
	var found []Skill
	for _, path := range Within(filepath.Dir(s.Dir)) {
		other, err := Load(path)
		if err == nil && other.Dir != s.Dir && other.Title() != s.Title() && other.Description != "" && len(found) < most {
			found = append(found, other)
		}
	}
	return found
}

func isRoot(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// FindAll is [Find] for names that may also be folders of skills, or projects.
func FindAll(dir string, names []string) (paths []string, err error) {
	for _, name := range names {
		path, err := Find(dir, name)
		found := []string{path}
		if err != nil {
			if !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			found = Within(name)
			for _, home := range Homes(name) {
				found = append(found, Within(home)...)
			}
		}
		if len(found) == 0 {
			return nil, err
		}
		paths = append(paths, found...)
	}
	return paths, nil
}
