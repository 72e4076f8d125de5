package skill

import (
	"slices"
	"strings"
)

// Copied returns a stretch of source that text repeats and original does not, or
// "". A stretch is 8 words, with two CJK characters to a word, or the whole of a
// source of at least 4.
func Copied(text, source, original string) string {
	return copied(folded(Words(text)), source, folded(Words(original)))
}

// copied is [Copied] for texts that are folded already.
func copied(now, source, before string) string {
	const stretch, shortest = 8, 4
	words := Words(source)
	for from := range words {
		to, size := from, 0.0
		for ; to < len(words) && size < stretch; to++ {
			if size++; slices.ContainsFunc([]rune(words[to]), isCJK) {
				size -= 0.5
			}
		}
		if size < stretch && (from > 0 || size < shortest) {
			break
		}
		if run := folded(words[from:to]); strings.Contains(now, run) && !strings.Contains(before, run) {
			return strings.TrimSpace(run)
		}
	}
	return ""
}
