package cases

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
)

// attach adds a file, or a folder's files, named from the skill's folder or the
// case file's. An {path, content} is a file written in place.
func (l *loader) attach(t *Task, item gjson.Result, caseDir string) error {
	name, content := strings.ReplaceAll(Text(item), `\`, "/"), Field(item, "content")
	if item.IsObject() {
		name = Text(Field(item, "path", "name"))
	}
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q is not a path inside the skill's folder; move the file there", name)
	}
	if name = filepath.Clean(name); content.Exists() {
		t.Files = append(t.Files, skill.File{Path: name, Content: content.String()})
		return nil
	}
	root := l.skill.Dir
	if !exists(filepath.Join(root, name)) {
		root = caseDir
	}
	if !exists(filepath.Join(root, name)) {
		t.Missing = append(t.Missing, name)
		return nil
	}
	l.note(filepath.Join(root, name))
	room := int64(maxFileBytes)
	return fs.WalkDir(os.DirFS(root), name, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(filepath.Join(root, path))
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		if room -= info.Size(); room < 0 {
			return fmt.Errorf("%s is larger than %d MiB; attach less", name, maxFileBytes>>20)
		}
		if !l.admit(filepath.Join(root, path), 0, info.Size()) {
			return l.tooLarge
		}
		data, err := os.ReadFile(filepath.Join(root, path))
		t.Files = append(t.Files, skill.File{Path: path, Content: string(data), Executable: info.Mode()&0o100 != 0})
		return err
	})
}
