package study

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Scope says which paths a candidate may change. Its paths are relative to the
// repository's root.
type Scope struct {
	dir       string
	target    []string
	offLimits []string
	hidden    []string
	defaults  []protection
	// scripts are what the study's commands run, and helpers those of them that
	// measure nothing.
	scripts, helpers []string
	// files are the tracked files, sorted. With usurpers and modules they tell
	// which new files would take the place of something else.
	files, usurpers, modules []string
}

// protection is a group of paths that are off limits by default. It yields to a
// target entry that is itself inside it or inside also, so targeting tests/ does
// not give up tests/.env too.
type protection struct{ paths, also []string }

// private is off limits although no result depends on it.
func private() []protection {
	return []protection{{paths: []string{"**/.claude"}}, {paths: []string{"**/.env", "**/.env.*", "**/*.pem", "**/*.key"}}}
}

// steering has the files that steer a harness which never names them.
func steering() protection {
	return protection{paths: []string{
		"**/{site,user}customize{,.py}", "**/site-packages/*.pth", "**/{,.}pytest.{ini,toml}", "**/tox.ini",
		"**/.git{attributes,ignore,modules}", "**/.{npmrc,yarnrc,yarnrc.yml,pnpmfile.cjs}",
	}}
}

// TestPaths are off limits to a study in dir that does not set off_limits.
func TestPaths(dir string) []string {
	return []string{
		path.Join(dir, "tests"), path.Join(dir, "test"), "**/__tests__",
		"**/*_test.go", "**/test_*.py", "**/*_test.py", "**/conftest.py", "**/*.{test,spec}.*",
	}
}

// NewScope makes the scope of the study in dir. files are the repository's
// tracked files, sorted.
func NewScope(config Config, dir string, files []string) (Scope, error) {
	s := Scope{dir: dir, files: files, defaults: append(private(), steering())}
	for _, entry := range config.Target {
		pattern := rooted(dir, entry)
		if pattern == ".." || strings.HasPrefix(pattern, "../") {
			return Scope{}, Refuse("target %s is outside the repository; name a path inside it", entry)
		}
		s.target = append(s.target, pattern)
	}
	s.offLimits, s.hidden = anywhere(dir, config.OffLimits), anywhere(dir, config.Hidden)
	if config.Harness == SkillHarness {
		s.hidden = append(s.hidden, skillCases(s.target)...)
	}
	if config.OffLimits == nil {
		s.defaults = append(s.defaults, protection{paths: TestPaths(dir)})
	} else {
		s.defaults = append(s.defaults, protection{[]string{"**/conftest.py"}, []string{"**/{test,tests,testing}"}})
	}
	s.scripts = Scripts(config, dir, s.tracks)
	measuring := scriptsOfAll(config.measuring(), dir, s.tracks)
	s.helpers = slices.DeleteFunc(slices.Clone(s.scripts), func(name string) bool { return slices.Contains(measuring, name) })
	s.usurpers, s.modules = usurpers(s.scripts), config.modules()
	return s, nil
}

func (s Scope) tracks(name string) bool {
	_, found := slices.BinarySearch(s.files, name)
	return found
}

// anywhere roots entries, of which a glob without a slash matches at any depth.
func anywhere(dir string, entries []string) (patterns []string) {
	for _, entry := range entries {
		if isGlob(entry) && !strings.Contains(entry, "/") {
			entry = "**/" + entry
		}
		patterns = append(patterns, rooted(dir, entry))
	}
	return patterns
}

// Hide keeps more paths from the proposer.
func (s *Scope) Hide(paths []string) { s.hidden = append(s.hidden, paths...) }

// Hides reports whether any path could be hidden.
func (s Scope) Hides() bool { return len(s.hidden) > 0 }

// IsHidden reports whether a path is kept from the proposer.
func (s Scope) IsHidden(name string) bool { return anyCovers(s.hidden, name) }

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// rooted makes an entry relative to the repository's root. Where that gives a
// glob, the directory's own name must not be read as one.
func rooted(dir, entry string) string {
	if isGlob(entry) {
		dir = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace(dir)
	}
	return path.Join(dir, entry)
}

// covers reports whether pattern names that path or a directory above it.
func covers(pattern, name string) bool {
	if pattern == "." || pattern == name || strings.HasPrefix(name, pattern+"/") {
		return true
	}
	return isGlob(pattern) &&
		(doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name))
}

func anyCovers(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, name) })
}

// InTarget reports whether the target includes a path, whatever else forbids it.
func (s Scope) InTarget(name string) bool {
	return anyCovers(s.target, name) && !s.IsStudyFile(name)
}

// IsScript reports whether a path is a tracked file that one of the study's
// commands runs, other than a study file.
func (s Scope) IsScript(name string) bool {
	return slices.Contains(s.scripts, name) && !s.IsStudyFile(name)
}

// Scripts lists the files that [Scope.IsScript] holds for.
func (s Scope) Scripts() []string {
	return slices.DeleteFunc(slices.Clone(s.scripts), s.IsStudyFile)
}

// IsStudyFile reports whether a path is one of this study's files, or one that another
// loop kept here to the same end.
func (s Scope) IsStudyFile(name string) bool { return IsFile(s.dir, name) }

// IsFile is [Scope.IsStudyFile] for the study in dir.
func IsFile(dir, name string) bool {
	s := Scope{dir: path.Clean(dir)}
	if strings.Contains(name, path.Dir(AutoLogFile)) && slices.Contains([]string{AutoLogFile, AutoDocumentFile, AutoIdeasFile}, s.Relative(name)) {
		return true
	}
	return path.Dir(name) == s.dir && slices.Contains(Files(), strings.ToLower(path.Base(name)))
}

// Check says why a candidate may not change a path, or returns nil.
func (s Scope) Check(name string) error {
	if err := s.forbids(name); err != nil {
		return err
	}
	if other := s.shadowed(name); other != "" {
		return errors.New(s.Relative(name) + " would take the place of " + other)
	}
	return nil
}

// forbids goes by the path alone, whether or not there is such a file.
func (s Scope) forbids(name string) error {
	why := ""
	switch {
	case s.IsStudyFile(name):
		why = "is a study file"
	case !anyCovers(s.target, name) || path.IsAbs(name) || strings.HasPrefix(name+"/", "../"):
		why = "is outside the target"
	case slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"), anyCovers(s.offLimits, name), s.IsHidden(name):
		why = "is off limits"
	case slices.Contains(s.scripts, name) && !slices.Contains(s.target, name):
		why = "is the harness or the checks script"
		if slices.Contains(s.helpers, name) {
			why = "is the script of a hook, a proposer or a judge"
		}
	case s.protectedByDefault(name):
		why = "is off limits by default"
	default:
		return nil
	}
	return errors.New(s.Relative(name) + " " + why)
}

func (s Scope) protectedByDefault(name string) bool {
	return slices.ContainsFunc(s.defaults, func(group protection) bool {
		yields := func(entry string) bool {
			return covers(entry, name) && (anyCovers(group.paths, entry) || anyCovers(group.also, entry))
		}
		return anyCovers(group.paths, name) && !slices.ContainsFunc(s.target, yields)
	})
}

// Relative rewrites a path to start at the study's directory.
func (s Scope) Relative(name string) string {
	up := ""
	for dir := s.dir; dir != "."; dir = path.Dir(dir) {
		if rest, inside := strings.CutPrefix(name, dir+"/"); inside {
			return up + rest
		}
		up += "../"
	}
	return up + name
}

// Named lists the target's entries as they stand, for finding those that name
// a file exactly.
func (s Scope) Named() []string { return s.target }

// Editable picks the files that a candidate may change, and returns them sorted
// and relative to the study's directory. It refuses a target that leaves none.
func (s Scope) Editable(files []string) ([]string, error) {
	var editable []string
	var refusal error
	for _, name := range files {
		if !anyCovers(s.target, name) {
			continue
		}
		if err := s.Check(name); err != nil {
			refusal = err
			continue
		}
		editable = append(editable, s.Relative(name))
	}
	if len(editable) == 0 && refusal != nil {
		return nil, Refuse("the target has no file that may be edited (%v); name the file itself in target, or change off_limits", refusal)
	}
	slices.Sort(editable)
	return editable, nil
}
