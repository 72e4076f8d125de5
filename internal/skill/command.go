package skill

import (
	"path/filepath"
	"strings"

	"autoresearch/internal/textfile"
)

// Command spells `autoresearch skill VERB` on this skill, for the user to paste.
func (s Skill) Command(verb string) string {
	return "autoresearch skill " + verb + " " + Argument(filepath.Dir(s.Path)) + " --model MODEL"
}

// Argument spells a path so that no shell splits it, and no command takes it for a flag.
func Argument(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return textfile.ShellWord(path)
}
