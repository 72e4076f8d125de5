package study

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"autoresearch/internal/notes"
)

// waysToSave are the forms that an editor or a hand gives a file.
func waysToSave() map[string]func(string) string {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	return map[string]func(string) string{
		"plain":          func(s string) string { return s },
		"a BOM":          func(s string) string { return "\ufeff" + s },
		"CRLF":           crlf,
		"UTF-16LE":       func(s string) string { return inUTF16("\ufeff"+crlf(s), false) },
		"UTF-16BE":       func(s string) string { return inUTF16("\ufeff"+s, true) },
		"UTF-16, no BOM": func(s string) string { return inUTF16(s, false) },
		"Windows-1252":   strings.NewReplacer("é", "\xe9").Replace,
		"capitals":       strings.NewReplacer("target", "Target", "primary_metric", "PRIMARY_METRIC", "lower", "Lower", "[x]", "[X]").Replace,
		"stray spaces":   strings.NewReplacer("\n", " \t\n", ": ", " :  ", "] ", "]   ").Replace,
		"blank lines":    func(s string) string { return "\n\n" + strings.ReplaceAll(s, "\n", "\n\n") },
		"a title":        func(s string) string { return "# The night's plan\n\n" + s },
	}
}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	for name, save := range waysToSave() {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "mon café")
			saved := map[string]string{
				DocumentFile: save("---\ntarget: données brutes/\neval_harness: make bench\nprimary_metric: ms\nmetric_direction: lower\n---\nKeep it léger.\n"),
				IdeasFile:    save("- [x] unroll\n- [ ] précompute\n- batch\n"),
			}
			for file, text := range saved {
				write(t, filepath.Join(dir, file), text)
			}
			state := stateOf(measuredRow(1, Keep, 10))
			state.Memory.take(notes.Parse("Idea: the proposer's own"))
			for range 2 { // before and after the generated parts are written
				doc, err := ReadDocument(dir)
				check(t, err)
				config, err := LoadConfig(dir, doc, nil)
				check(t, err)
				ideas, err := ReadIdeas(dir)
				check(t, err)
				equal(t, "settings", fmt.Sprintf("%q %q %s %s", config.Target, config.Harness, config.Primary.Name, config.Primary.Direction),
					`["données brutes/"] "make bench" ms lower_is_better`)
				equal(t, "notes", strings.HasSuffix(doc.Prose, "Keep it léger."), true)
				equal(t, "ideas", ideas, []string{"précompute", "batch"})
				check(t, (&Derived{Dir: dir}).Rewrite(state))
			}
			for file, text := range saved {
				if got := read(t, filepath.Join(dir, file)); !strings.HasPrefix(got, text) || got == text {
					t.Errorf("%s became %q", file, got)
				}
			}
		})
	}
}

func TestIdeasPastedFromATerminal(t *testing.T) {
	equal(t, "ideas", parseIdeas("- [x] a\n\x1b[32m- [ ] b\x1b[0m\n\x1b[9m- [x] c\x1b[0m\n\ufeff- d\n"), []string{"b", "d"})
}

func TestAFileOverTheLimitIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, DocumentFile)
	write(t, path, "")
	check(t, os.Truncate(path, 1<<36))
	check(t, (&Derived{Dir: dir}).Rewrite(stateOf(measuredRow(1, Keep, 10))))
	info, err := os.Stat(path)
	check(t, err)
	equal(t, "size", info.Size(), int64(1<<36))
	_, err = ReadFile(dir, DocumentFile)
	mentions(t, err, "over the limit", "shorten it")
}

func TestAPipeInAFilesPlaceIsRefused(t *testing.T) {
	dir := t.TempDir()
	store := Store{dir}
	check(t, os.MkdirAll(store.RecordsOf(BestKey), 0o777))
	for _, name := range []string{DocumentFile, IdeasFile, RowsFile, "journal.jsonl", ControlPointer, "records/best/output.log", "autoresearch.spent.t"} {
		check(t, syscall.Mkfifo(filepath.Join(dir, name), 0o666))
	}
	second := func(_ any, err error) error { return err }
	_, _, unread := store.Read()
	for _, err := range []error{
		second(ReadDocument(dir)), second(ReadIdeas(dir)), second(ReadFile(dir, RowsFile)), second(store.ReadRecord(BestKey, OutputRecord)), unread,
		new(Start).Recall(dir, Document{}), replaceGenerated(filepath.Join(dir, IdeasFile), ""), CopyFiles(dir, t.TempDir(), []string{RowsFile}),
	} {
		mentions(t, err, "pipe", "move it away")
	}
	equal(t, "a worktree", store.hasWorktree(), false)
	equal(t, "places of the socket", len(store.ControlDirs()), 1)
	refused(t, DebtOf(dir, "t").Settle(nil), "delete it")
}
