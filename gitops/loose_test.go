package gitops

import (
	"os"
	"path/filepath"
	"testing"
)

func TestObjectsAreSharedAsTheRepositoryIs(t *testing.T) {
	t.Parallel()
	for shared, want := range map[string]string{"0600": "drwx------ -r--------", "0660": "drwxrwx--- -r--r-----", "umask": "drwxr-xr-x -r--r--r--"} {
		c := newCheckout(t, files{}, "--shared="+shared)
		hash, err := c.WriteBlob([]byte("text"))
		check(t, err)
		same(t, "the content", c.git("cat-file", "blob", hash), "text")
		dir, err := os.Stat(filepath.Join(c.GitDir, "objects", hash[:2]))
		check(t, err)
		file, err := os.Stat(filepath.Join(c.GitDir, "objects", hash[:2], hash[2:]))
		check(t, err)
		same(t, shared, (dir.Mode()&^os.ModeSetgid).String()+" "+file.Mode().String(), want)
	}
}
