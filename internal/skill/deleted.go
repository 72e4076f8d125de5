package skill

import (
	"regexp"
	"strings"
)

var sentenceEnd = regexp.MustCompile(`([.!?] |[。！？])`)

// Deleted lists the passages of before that after lacks, in order. Text that was
// only moved or wrapped anew is not among them; text that was reworded is.
func Deleted(before, after string) []string {
	var passages []string
	remaining, joins := folded(Words(after)), false
	for line := range strings.Lines(before) {
		for sentence := range strings.Lines(sentenceEnd.ReplaceAllString(line, "$1\n")) {
			switch words := Words(sentence); {
			case len(words) == 0:
			case strings.Contains(remaining, folded(words)):
				joins = false
			case joins:
				passages[len(passages)-1] += " " + strings.TrimSpace(sentence)
			default:
				passages, joins = append(passages, strings.TrimSpace(sentence)), true
			}
		}
		joins = joins && strings.TrimSpace(line) != ""
	}
	return passages
}
