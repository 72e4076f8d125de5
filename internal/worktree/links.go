package worktree

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"autoresearch/internal/textfile"
)

const maxScriptBytes = 1 << 20

// Source is the user's checkout.
type Source struct {
	Root string
	// Untracked is what git does not track there, and Ignored the ignored part of
	// it. A directory that is wholly of the kind is one entry.
	Untracked, Ignored []string
}

// Named returns the untracked paths that the entries of `link` stand for. The
// entries are relative to dir.
func (s Source) Named(dir string, entries []string) ([]string, error) {
	var links []string
	for _, entry := range entries {
		matches, err := s.matches(dir, entry)
		if err != nil {
			return nil, err
		}
		before := len(links)
		for _, match := range matches {
			for _, name := range s.Untracked {
				if within(match, name) {
					links = append(links, match)
				} else if within(name, match) {
					links = append(links, name)
				}
			}
		}
		if len(links) == before {
			return nil, fmt.Errorf("link: %s matches nothing untracked in %s; correct it, or remove it", entry, filepath.Join(s.Root, dir))
		}
	}
	slices.Sort(links)
	return slices.Compact(links), nil
}

func (s Source) matches(dir, entry string) ([]string, error) {
	name := path.Join(dir, entry)
	if within(name, "..") {
		return nil, fmt.Errorf("link: %s is outside the repository; reach it by an absolute path, or make the link in setup", entry)
	}
	if _, err := os.Lstat(filepath.Join(s.Root, name)); err == nil {
		return []string{name}, nil
	}
	base, pattern := doublestar.SplitPattern(path.Clean(entry))
	base = path.Join(dir, base)
	matches, err := doublestar.Glob(os.DirFS(filepath.Join(s.Root, base)), pattern, doublestar.WithNoFollow())
	for i, match := range matches {
		matches[i] = path.Join(base, match)
	}
	return matches, err
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// dataName matches a path in a directory that is named for input. Checkpoints
// and results are not, since a run would write over the user's.
var dataName = regexp.MustCompile(`(?i)(^|/)\.?([^/]+[_-])?(data|datasets?|corpus|corpora|fixtures|testdata)(/|$)`)

// Usual returns what is linked unless the config says: data, and if nothing
// installs them, the dependencies that would not lead a run back to the source.
func (s Source) Usual(withDependencies bool) []string {
	ignored := slices.Sorted(slices.Values(s.Ignored))
	return slices.DeleteFunc(slices.Clone(s.Untracked), func(name string) bool {
		full := filepath.Join(s.Root, name)
		switch {
		case path.Base(name) == "node_modules":
			return !withDependencies || s.hasWorkspaces(full)
		case exists(filepath.Join(full, "pyvenv.cfg")):
			// uv would install the worktree's project into the user's environment.
			return !withDependencies || exists(filepath.Join(filepath.Dir(full), "uv.lock")) || s.hasEditable(full)
		case path.Base(name) == "__pycache__":
			return true
		case dataName.MatchString(path.Base(name)) && exists(full+"/."):
			return false
		}
		// Beside tracked files, what is not ignored may be the user's new code.
		_, isIgnored := slices.BinarySearch(ignored, name)
		return !isIgnored || !dataName.MatchString(path.Dir(name))
	})
}

// IsLooseScript reports whether a file that a command runs is to be copied. A
// built program is not, since the copy would pass for a fresh build.
func (s Source) IsLooseScript(name string) bool {
	inside := func(dir string) bool { return within(name, dir) }
	if !slices.ContainsFunc(s.Untracked, inside) || !slices.Contains(s.Untracked, name) && slices.ContainsFunc(s.Ignored, inside) {
		return false
	}
	file := filepath.Join(s.Root, name)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
		return false
	}
	content, err := os.ReadFile(file)
	return err == nil && !slices.Contains(content, 0)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// hasWorkspaces reports whether a package in modules is a link to the source's
// own code.
func (s Source) hasWorkspaces(modules string) bool {
	packages, _ := doublestar.Glob(os.DirFS(modules), "{*,@*/*}")
	return slices.ContainsFunc(packages, func(name string) bool {
		resolved, err := filepath.EvalSymlinks(filepath.Join(modules, name))
		return err == nil && within(resolved, s.Root) && !strings.Contains(strings.TrimPrefix(resolved, s.Root)+"/", "/node_modules/")
	})
}

// hasEditable reports whether a virtual environment imports from the source.
func (s Source) hasEditable(venv string) bool {
	hooks, _ := doublestar.Glob(os.DirFS(venv), "lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py,_editable_impl_*.py,*/direct_url.json}")
	return slices.ContainsFunc(hooks, func(name string) bool {
		content, err := textfile.ReadBytes(filepath.Join(venv, name), maxScriptBytes)
		if errors.Is(err, textfile.ErrTooLarge) {
			return true // a link on a guess could have the user's code measured
		}
		return strings.Contains(string(content), s.Root) || strings.Contains(strings.ReplaceAll(string(content), " ", ""), `"editable":true`)
	})
}
