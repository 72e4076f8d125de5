package skill

import (
	"slices"
	"strings"
	"unicode"
)

func isCJK(r rune) bool {
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// Words splits text into CJK characters and other words, without punctuation at
// their ends. Marks that stand alone, such as ## or a dash, are no words.
func Words(text string) []string {
	var spaced strings.Builder
	for _, r := range text {
		switch wide := r >= 0x3000 && r <= 0x303f || r >= 0xff00 && r <= 0xffef; {
		case isCJK(r):
			spaced.WriteString(" " + string(r) + " ")
		case wide && isMark(r), r == '—':
			spaced.WriteByte(' ')
		default:
			spaced.WriteRune(r)
		}
	}
	words := strings.Fields(spaced.String())
	for i, word := range words {
		words[i] = strings.TrimFunc(word, isMark)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }

// Length counts an answer's CJK characters plus its other words.
func Length(answer string) int {
	inner, _, _ := Unwrap(answer)
	return len(Words(inner))
}

// Tokens estimates a text's tokens without any one model's tokenizer: one for
// each CJK character, and one for every four others. A run of blanks and line ends
// is one character: tokenizers merge most of it, and an editor's habits must not
// move a study's cap.
func Tokens(text string) int {
	quarters := 0
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if quarters++; isCJK(r) {
			quarters += 3
		}
	}
	return (quarters + 3) / 4
}

// folded is a text's words in lower case, each between spaces, so that a search
// ignores layout and punctuation and matches whole words only.
func folded(words []string) string { return " " + strings.ToLower(strings.Join(words, " ")) + " " }
