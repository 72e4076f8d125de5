package ask

import (
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/skill"
)

// Question is one request of a model.
type Question struct {
	System, User string
	// Skill, if set, is loaded for the request, and Files are attached to it.
	Skill *skill.Skill
	Files []skill.File
	// Form is optional, for a reply in JSON.
	Form Form
	// Repeat tells samples of one question apart in the cache.
	Repeat int
}

// Answer is a model's reply.
type Answer struct {
	Text string `json:"text"`
	// Files are those that a command wrote in its working directory.
	Files []skill.File `json:"files,omitempty"`
	// Truncated says that the endpoint cut the reply off.
	Truncated bool `json:"truncated,omitempty"`
}

// Whole is the reply and the files, as a judge is shown them.
func (a Answer) Whole() string {
	const mostOfFile = 64 << 10
	parts := []string{a.Text}
	for _, file := range a.Files {
		content := readable(file.Content)
		if len(content) > mostOfFile {
			content = strings.ToValidUTF8(content[:mostOfFile], "") + "\n(cut for length)"
		}
		parts = append(parts, "It wrote the file "+file.Path+":\n"+quote("file", content))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// files are the attached ones and the skill's, which go in a folder under skills.
func (q Question) files(skills string) (files []skill.File, skillDir string, err error) {
	files = slices.Clone(q.Files)
	if q.Skill == nil {
		return files, "", nil
	}
	skillDir = filepath.Join(skills, filepath.Base(q.Skill.Dir))
	bundle, err := q.Skill.Bundle()
	for _, file := range bundle {
		file.Path = filepath.Join(skillDir, file.Path)
		files = append(files, file)
	}
	return files, skillDir, err
}

// render spells a question out. skillDir is where a model with tools finds the
// skill; such a model is told where files are, and not what they hold.
func (q Question) render(onDisk bool, skillDir string) (system, user string) {
	data := struct {
		Question
		OnDisk   bool
		SkillDir string
	}{q, onDisk, skillDir}
	return strings.TrimSpace(q.System + "\n\n" + Prompt(prompts, "skill", data)), Prompt(prompts, "request", data)
}
