package skill

import "strings"

// A stretch is 8 words in a row, with two CJK characters to a word, or the whole of
// a source of at least 4. These count half words.
const stretchSize, shortestSize = 2 * 8, 2 * 4

// Copied returns a stretch of source that text repeats and original does not, or "".
func Copied(text, source, original string) string {
	return copied(wordingOf(text), source, wordingOf(original))
}

// wording is a text made ready for many searches.
type wording struct {
	folded    string
	stretches map[string]bool
}

func wordingOf(text string) wording {
	words := Words(text)
	w := wording{folded(words), map[string]bool{}}
	for from := range words {
		run, _ := leading(words[from:])
		w.stretches[run] = true
	}
	return w
}

// leading is the stretch that words begin with, folded, or all of them if they are
// fewer. size is in half words.
func leading(words []string) (run string, size int) {
	to := 0
	for ; to < len(words) && size < stretchSize; to++ {
		if size++; !strings.ContainsFunc(words[to], isCJK) {
			size++
		}
	}
	return folded(words[:to]), size
}

func copied(now wording, source string, before wording) string {
	words := Words(source)
	for from := range words {
		run, size := leading(words[from:])
		whole := from == 0 && size >= shortestSize && size < stretchSize
		if whole && strings.Contains(now.folded, run) && !strings.Contains(before.folded, run) ||
			size >= stretchSize && now.stretches[run] && !before.stretches[run] {
			return strings.TrimSpace(run)
		}
	}
	return ""
}
