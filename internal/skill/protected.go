package skill

import (
	"fmt"
	"regexp"
	"strings"
)

var protectMark = regexp.MustCompile(`(?i)<!--\s*(/\s*|end[ :_-]*)?protect(?:ed)?(?:[ :_-]*(?:start|begin|(end)))?\s*-->`)

// protected returns each passage from <!-- protected --> to <!-- /protected -->,
// with its marks.
func (s Skill) protected() ([]string, error) {
	var passages []string
	open := -1
	line := func(at int) int { return 1 + strings.Count(s.Text[:at], "\n") }
	for _, mark := range protectMark.FindAllStringSubmatchIndex(s.Text, -1) {
		closes := mark[2] >= 0 || mark[4] >= 0
		if closes && open < 0 {
			return nil, fmt.Errorf("line %d ends a protected passage that never began; put <!-- protected --> before it", line(mark[0]))
		}
		if closes {
			passages, open = append(passages, s.Text[open:mark[1]]), -1
		} else if open < 0 {
			open = mark[0]
		}
	}
	if open >= 0 {
		return nil, fmt.Errorf("line %d begins a protected passage that never ends; put <!-- /protected --> after it", line(open))
	}
	return passages, nil
}
