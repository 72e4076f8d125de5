package capture

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const masked = "[masked]"

// Mask replaces every secret in text. Secrets that overlap or touch become one
// replacement, so that no end of either is left. Text in which a colour code or a stray
// byte parts a secret comes back without those, since showing it would join the parts.
func Mask(text string, secrets []string) string {
	if len(secrets) == 0 {
		return text
	}
	text = maskPart(text, 0, len(text), secrets)
	if shown := visible(text); shown != text && secretBytes(shown, secrets) != nil {
		return maskPart(shown, 0, len(shown), secrets)
	}
	return text
}

// visible leaves out what takes no room on a screen. It goes line by line, so that an
// unfinished escape sequence hides only one.
func visible(text string) string {
	lines := strings.Split(strings.ToValidUTF8(text, ""), "\n")
	for i, line := range lines {
		if strings.Contains(line, "\x1b") {
			line = ansi.Strip(line)
		}
		lines[i] = strings.Map(func(r rune) rune {
			if !unicode.IsSpace(r) && (unicode.IsControl(r) || unicode.Is(unicode.Cf, r)) {
				return -1
			}
			return r
		}, line)
	}
	return strings.Join(lines, "\n")
}

// maskPart returns text[from:to] masked, also where a secret lies only partly
// in that range.
func maskPart(text string, from, to int, secrets []string) string {
	hidden := secretBytes(text, secrets)
	if hidden == nil {
		return text[from:to]
	}
	var out strings.Builder
	for i := from; i < to; i++ {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == from || !hidden[i-1]:
			out.WriteString(masked)
		}
	}
	return out.String()
}

// secretBytes marks the bytes that belong to a secret, or is nil if none do.
func secretBytes(text string, secrets []string) []bool {
	var hidden []bool
	for _, secret := range secrets {
		for at := 0; secret != ""; at++ {
			skip := strings.Index(text[at:], secret)
			if skip < 0 {
				break
			}
			if hidden == nil {
				hidden = make([]bool, len(text))
			}
			at += skip
			for i := range len(secret) {
				hidden[at+i] = true
			}
		}
	}
	return hidden
}
