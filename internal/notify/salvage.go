package notify

import (
	"path/filepath"
	"regexp"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// ownKey matches a key that notifications need, with the further lines of its value.
var ownKey = regexp.MustCompile(`(?im)^(notify[_ -](url|format|command|on)|hook[_ -]timeout) *:.*\n(([ \t\]#]|- ).*\n|\n)*`)

// Salvage reads the keys of notifications for the study in dir, even if the rest of
// its config is broken or missing.
func Salvage(dir string) (study.Config, error) {
	source, _ := textfile.Read(filepath.Join(dir, study.DocumentFile), 1<<20)
	// The prose may quote such a key, which is then not the user's wish.
	_, matter, _ := strings.Cut("\n"+source, "\n---")
	matter, _, _ = strings.Cut(matter, "\n---")
	own := strings.Join(ownKey.FindAllString(matter+"\n", -1), "")
	doc, err := study.ParseDocument("---\ntarget: .\neval_harness: exit\n" + own + "---\n")
	if err != nil {
		return study.Settings(nil)
	}
	return study.LoadConfig(dir, doc, nil)
}
