package executortest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autoresearch/internal/proc"
)

// history makes two commits, and leaves the checkout at the first. Their data.txt
// has one size.
const history = `git init -q; mkdir -p study/eval
commit() { git add -A; git -c maintenance.auto=false -c user.name=Test -c user.email=test@example.com commit -qm "$1"; git rev-parse HEAD; }
echo ignored >.gitignore; echo top >top.txt
cd study
echo committed >data.txt; echo old >gone.txt; echo accents >'é t.txt'; echo one >eval/one.txt; echo two >eval/two.txt
printf '#!/bin/sh\necho script\n' >tool.sh; chmod +x tool.sh; ln -s data.txt link.txt
echo 'kept.txt export-ignore' >.gitattributes; echo kept >kept.txt
commit first
echo candidate >data.txt; rm gone.txt; mkdir new; echo new >new/file.txt
commit second
git branch second; git reset -q --hard HEAD~`

// repository is a checkout at commit, with a study in dir.
type repository struct{ root, dir, commit, other string }

func newRepository(t *testing.T) repository {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	out, err := proc.Tool{
		Name: "sh", Args: []string{"-ec", history}, Dir: root,
		Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"},
	}.Output()
	if err != nil {
		t.Fatal(err)
	}
	commits := strings.Fields(string(out))
	return repository{root, filepath.Join(root, "study"), commits[0], commits[1]}
}

// write changes a file in the study's directory until the test ends.
func (r repository) write(t *testing.T, name, content string, mode os.FileMode) {
	t.Helper()
	name = filepath.Join(r.dir, name)
	was, absent := os.ReadFile(name)
	if err := os.WriteFile(name, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if absent != nil {
			_ = os.Remove(name) // a later cleanup may have
		} else if err := os.WriteFile(name, was, mode); err != nil {
			t.Error(err)
		}
	})
}
