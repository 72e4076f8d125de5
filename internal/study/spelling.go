package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"autoresearch/internal/textfile"
)

// Unmatched refuses a target entry that matches none of files, as a typo would.
func (s Scope) Unmatched(files []string) error {
	for _, entry := range s.target {
		if coversAny(entry, files) {
			continue
		}
		track := "correct it, or track the files: git add " + textfile.ShellWord(s.Relative(entry)) + " && git commit"
		return Refuse("target %s matches no tracked file; %s", s.Relative(entry), cmp.Or(s.respelling(entry, files), track))
	}
	return nil
}

// Misspelt describes the entries of off_limits and hidden that miss a tracked file only
// by their spelling. Others may well match nothing, since they also cover new files.
func (s Scope) Misspelt() (faults []string) {
	find := func(key string, entries []string) {
		for _, entry := range entries {
			if coversAny(entry, s.files) {
				continue
			}
			if advice := s.respelling(entry, s.files); advice != "" {
				faults = append(faults, fmt.Sprintf("%s in %s matches no tracked file; %s", s.Relative(entry), key, advice))
			}
		}
	}
	find("off_limits", s.offLimits)
	find("hidden", s.hidden)
	return faults
}

func coversAny(pattern string, files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool { return covers(pattern, name) })
}

// respelling names a file that the pattern would cover on macOS, where letter case and
// the encoding of accents make no difference. To git they do. It also knows a list
// that lacks its commas.
func (s Scope) respelling(pattern string, files []string) string {
	composed := norm.NFC.String(pattern)
	lower := strings.ToLower(composed)
	for _, name := range files {
		switch same := norm.NFC.String(name); {
		case covers(composed, same):
			return fmt.Sprintf("its accents look like those of %s, but are encoded in another way: copy the name from here", s.Relative(name))
		case covers(lower, strings.ToLower(same)):
			return "letter case matters, and there is " + s.Relative(name)
		}
	}
	words := strings.FieldsFunc(s.Relative(pattern), func(r rune) bool { return r == ' ' || r == '\t' || r == ';' })
	if len(words) > 1 && slices.ContainsFunc(anywhere(s.dir, words), func(word string) bool { return coversAny(word, files) }) {
		return "if these are several paths, put commas between them"
	}
	return ""
}
