package skill

import (
	"regexp"
	"strings"
)

var fenceLine = regexp.MustCompile("^\\s*(`{3,}|~{3,})\\s*([^`\\s]*)[^`]*$")

// Unwrap takes off a fence around the whole of an answer, and gives its language.
// Models nest fences of one length, so two code blocks with prose between them
// are told from a wrapper by whether the next fence opens or closes.
func Unwrap(answer string) (inner, language string, wrapped bool) {
	lines := strings.Split(strings.TrimSpace(answer), "\n")
	first, last := fenceLine.FindStringSubmatch(lines[0]), fenceLine.FindStringSubmatch(lines[len(lines)-1])
	if len(lines) < 2 || first == nil || last == nil || last[2] != "" || !strings.HasPrefix(last[1], first[1]) {
		return answer, "", false
	}
	language, lines = strings.ToLower(first[2]), lines[1:len(lines)-1]
	open := false
	for _, line := range lines {
		fence := fenceLine.FindStringSubmatch(line)
		if fence == nil || !strings.HasPrefix(fence[1], first[1]) {
			continue
		}
		if !open && fence[2] == "" && language != "markdown" && language != "md" || open && fence[2] != "" {
			return answer, "", false
		}
		open = !open
	}
	return strings.Join(lines, "\n"), language, true
}
