package skill

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autoresearch/internal/textfile"
)

// maxReferenceBytes bounds what goes to a model beside the skill itself.
const maxReferenceBytes = 256 << 10

// References are the text files that a model without tools is given with a skill.
type References struct {
	Files []File
	// Warnings name the files that it will not get.
	Warnings []string
}

var (
	link    = regexp.MustCompile(`\]\(<?([^)#>\s:]+)[)#>\s]`)
	mention = regexp.MustCompile("(?:^|[\\s`\"'(])((?:\\./)?[\\pL\\pN_-][\\pL\\pN_./-]*\\.\\pL\\w*)")
	ownDir  = regexp.MustCompile(`^(references?|assets|scripts)/`)
)

// References reads the files of the skill's folder that its body names, then
// the rest of references/. Cases are never among them.
func (s Skill) References() References {
	var r References
	var missing []string
	room := int64(maxReferenceBytes)
	for _, name := range s.named() {
		info, err := os.Stat(filepath.Join(s.Dir, name))
		switch {
		case err != nil && ownDir.MatchString(name):
			missing = append(missing, name)
		case err == nil && ownDir.MatchString(name) && !private.MatchString(name) && !s.shares(name):
			r.Warnings = append(r.Warnings, name+" is a link that leads out of the skill, so a model is not given it; put a copy in its place")
		case err != nil, !info.Mode().IsRegular(), !s.shares(name):
		case info.Size() > room:
			r.Warnings = append(r.Warnings, fmt.Sprintf(
				"%s does not fit in the %d KiB of references that a model is given; to have it read, use --subject-command", name, maxReferenceBytes>>10))
		default:
			if text, err := textfile.Read(filepath.Join(s.Dir, name), room); err == nil { // an image is of no use as text
				r.Files, room = append(r.Files, File{Path: name, Content: text}), room-info.Size()
			}
		}
	}
	if len(missing) > 0 {
		r.Warnings = append(r.Warnings, "the body names files that its folder lacks: "+strings.Join(missing, ", ")+"; add them, or correct the paths")
	}
	return r
}

func (s Skill) named() []string {
	var names []string
	for _, match := range slices.Concat(link.FindAllStringSubmatch(s.Body, -1), mention.FindAllStringSubmatch(s.Body, -1)) {
		names = append(names, path.Clean(strings.ReplaceAll(match[1], "%20", " ")))
	}
	if strings.TrimSpace(s.Body) != "" { // nothing would lead an agent there
		names = append(names, s.filesIn("references")...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
}
