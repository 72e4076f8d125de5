package textfile

import "mvdan.cc/sh/v3/syntax"

// ShellWord quotes text for a shell, if it needs that.
func ShellWord(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return text
	}
	return quoted
}
