package ab

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/skill"
)

// home is the skill that is named, which has the inputs. If version A is given
// apart, a folder of inputs under that name is enough.
func home(o Options) (skill.Skill, error) {
	path, err := skill.Find(o.Dir, o.Skill)
	if err == nil {
		return skill.Load(path)
	}
	_, noInputs := os.Stat(filepath.Join(o.Dir, ".claude", "regression", o.Skill))
	if o.VersionA == "" || noInputs != nil || filepath.Base(o.Skill) != o.Skill {
		return skill.Skill{}, err
	}
	path = filepath.Join(o.Dir, ".claude", "skills", o.Skill, skill.FileName)
	dir, err := filepath.Abs(filepath.Dir(path))
	return skill.Skill{Path: path, Dir: dir}, err
}

// versions reads A and B.
func versions(o Options, named skill.Skill) (a, b skill.Skill, err error) {
	if a = named; o.VersionA != "" {
		if a, err = version(o.Dir, "--version-a", o.VersionA, named); err != nil {
			return a, b, err
		}
	}
	if b, err = version(o.Dir, "--version-b", o.VersionB, a); err != nil {
		return a, b, err
	}
	fileA, errA := os.Stat(a.Path)
	fileB, errB := os.Stat(b.Path)
	if err = cmp.Or(errA, errB); err == nil && os.SameFile(fileA, fileB) {
		err = skill.Refuse("version A (%s) and version B (%s) are the same file; %s", a.Path, b.Path, proposal(named))
	}
	return a, b, err
}

func proposal(s skill.Skill) string {
	return "save the proposed version as a copy, and pass its path: --version-b " + skill.Argument(filepath.Join(filepath.Dir(s.Path), "SKILL.proposed.md"))
}

// version reads a version. Unless it has a folder of its own it gets base's, so
// that the text is all that differs.
func version(dir, flag, name string, base skill.Skill) (skill.Skill, error) {
	path, err := skill.Find(dir, name)
	if err != nil {
		return skill.Skill{}, skill.Refuse("%s: %v", flag, err)
	}
	s, err := skill.Load(path)
	if err == nil && !hasOwnFolder(s, base) {
		s.Dir = base.Dir
	}
	return s, err
}

// hasOwnFolder reports whether s lies beside references or in a skill's folder. A
// lone SKILL.md that names base's files is only a copy of the text.
func hasOwnFolder(s, base skill.Skill) bool {
	own := s.References().Files
	if _, err := skill.Find("", s.Dir); err != nil {
		return slices.ContainsFunc(own, func(file skill.File) bool { return strings.HasPrefix(file.Path, "references/") })
	}
	return len(own) > 0 ||
		!slices.ContainsFunc(base.With(s.Text).References().Files, func(file skill.File) bool { return strings.Contains(s.Body, file.Path) })
}

// differences warns of two versions that differ in nothing, or in more than one thing.
func differences(a, b skill.Skill) (warnings []string) {
	ofA, ofB := a.References(), b.References()
	switch same := slices.Equal(ofA.Files, ofB.Files); {
	case same && a.Text == b.Text:
		warnings = append(warnings, "the two versions have identical content, so any difference between them is noise; check that the edit was saved")
	case !same && a.Dir != b.Dir:
		warnings = append(warnings, "version B has a folder of its own and its references differ from A's, so the result covers those too; to compare the texts alone, put B beside A")
	case a.Body == b.Body:
		warnings = append(warnings, "the versions differ only in their front matter, and both are always loaded here; to score a description, use: autoresearch skill eval PATH --only trigger")
	}
	for _, warning := range ofA.Warnings {
		warnings = append(warnings, "version A: "+warning)
	}
	for _, warning := range ofB.Warnings {
		warnings = append(warnings, "version B: "+warning)
	}
	return warnings
}
