package notify

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// Only the front matter can name a target, so the prose changes nothing.
func FuzzSalvage(f *testing.F) {
	f.Add("target: [\nnotify_url:\n- http://a.invalid\nNotify-On: [keep]\nwhat: 1", "notify_command: mail\n---\nnotify_url: http://b.invalid\n")
	f.Setenv("XDG_CONFIG_HOME", f.TempDir())
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, matter, prose string) {
		salvage := func(prose string) []string {
			source := "---\n" + textfile.Printable(matter) + "\n---\n" + textfile.Printable(prose)
			if err := os.WriteFile(filepath.Join(dir, study.DocumentFile), []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			config, _ := Salvage(dir) // a bad value may be refused
			return append(config.NotifyURLs, config.NotifyCommand)
		}
		if bare, got := salvage(""), salvage(prose); !slices.Equal(got, bare) {
			t.Errorf("the prose turns %q into %q", bare, got)
		}
	})
}
