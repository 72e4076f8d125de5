package study

import (
	"path"
	"strings"
)

// Places lists files and directories that hold the whole target and the scripts.
func (s Scope) Places() []string {
	places := s.Scripts()
	for _, pattern := range s.target {
		if isGlob(pattern) {
			pattern = path.Dir(pattern[:strings.IndexAny(pattern, `*?[{\`)] + "x")
		}
		places = append(places, pattern)
	}
	return places
}
