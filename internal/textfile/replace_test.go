package textfile

import (
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func wantFile(t *testing.T, path, content string, mode fs.FileMode) fs.FileInfo {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Lstat(path)
	must(t, err)
	if string(data) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, data, info.Mode(), content, mode)
	}
	return info
}

func TestReplaceModes(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	must(t, Replace("f", []byte("one")))
	wantFile(t, "f", "one", 0o640)
	for _, mode := range []fs.FileMode{0o777, 0o400} {
		must(t, os.Chmod("f", mode))
		must(t, Replace("f", []byte(mode.String())))
		wantFile(t, "f", mode.String(), mode)
	}
}

func TestReplaceWritesThroughLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o022))
	must(t, os.MkdirAll("a/b", 0o755))
	must(t, os.Symlink("a/b", "short"))
	must(t, os.Symlink("../real", "a/b/link"))
	for _, content := range []string{"the link dangles", "it does not"} {
		must(t, Replace("short/link", []byte(content)))
		wantFile(t, "a/real", content, 0o644)
	}
}

func TestReplaceClearsAStrayAndSparesEqualContent(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("f", []byte("old"), 0o600))
	var versions []fs.FileInfo
	for range 2 {
		must(t, os.WriteFile(".f.autoresearch-tmp", []byte("left by a kill"), 0o400))
		must(t, Replace("f", []byte("new")))
		versions = append(versions, wantFile(t, "f", "new", 0o600))
		if entries, _ := os.ReadDir("."); len(entries) != 1 {
			t.Errorf("left %v", entries)
		}
	}
	if !os.SameFile(versions[0], versions[1]) {
		t.Error("equal content was written again")
	}
}

func TestReplaceRefusesWhatIsNotAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("dir", 0o755))
	must(t, syscall.Mkfifo("fifo", 0o644))
	must(t, os.Symlink("loop", "loop"))
	for _, path := range []string{"dir", "fifo", "loop", "absent/f"} {
		if Replace(path, nil) == nil {
			t.Errorf("%s was replaced", path)
		}
	}
}

func TestASaveDuringAnEditIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	for saves, want := range map[int]string{0: "-ours", 2: "++-ours", 100: "+++++"} {
		must(t, os.WriteFile("notes", nil, 0o600))
		must(t, Edit("notes", 100, func(data []byte) []byte {
			if len(data) < saves {
				must(t, os.WriteFile("notes", []byte(string(data)+"+"), 0o600))
			}
			return []byte(string(data) + "-ours")
		}))
		wantFile(t, "notes", want, 0o600)
		if entries, _ := os.ReadDir("."); len(entries) != 1 {
			t.Errorf("the directory holds %v", entries)
		}
	}
}
