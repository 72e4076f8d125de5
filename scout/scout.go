// Package scout finds out what a repository holds, and which templates fit it.
// It reads files and asks git for their names, and runs nothing of the project's.
package scout

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/textfile"
	"autoresearch/templates"
)

// Result is what a scan found. Its paths are relative to the scanned directory.
type Result struct {
	// ProjectType and PackageManager are the main project's, or else "unknown"
	// and "none".
	ProjectType    string             `json:"project_type"`
	PackageManager string             `json:"package_manager"`
	Scripts        []templates.Script `json:"available_scripts"`
	SourceDirs     []string           `json:"source_dirs"`
	TestDirs       []string           `json:"test_dirs"`
	ConfigFiles    []string           `json:"config_files"`
	SensitiveFiles []string           `json:"sensitive_files"`
	Metrics        []templates.Metric `json:"detected_metrics"`
	// DomainMatch is the tag of the first match, or else "custom".
	DomainMatch string `json:"domain_match"`
	// Matches are ranked, the likeliest first.
	Matches []Match `json:"matches"`
	// Fallbacks are the projects' own tests and benchmarks that no template knows.
	Fallbacks []Match `json:"fallbacks"`
	// Projects are the scanned directory and those below it that have a manifest.
	Projects []templates.Facts `json:"projects"`
	// Warnings name the manifests that could not be understood.
	Warnings []string `json:"warnings"`

	templates []templates.Template
}

// Match is a template or a fallback that fits a project.
type Match struct {
	Tag   string `json:"tag"`
	Title string `json:"title"`
	// Dir is the project's directory.
	Dir      string   `json:"dir"`
	Evidence []string `json:"evidence"`
	// Goal is set by [Result.ForGoal], and becomes the plan's objective.
	Goal string `json:"-"`

	rank int
}

// Scan looks at dir and all below it that is not ignored. It need not be in a
// git repository.
func Scan(dir string) (Result, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return Result{}, err
	}
	all, err := templates.Load()
	if err != nil {
		return Result{}, err
	}
	files, err := listFiles(root)
	if err != nil {
		return Result{}, err
	}
	r := Result{templates: all, DomainMatch: "custom", Matches: []Match{}, Fallbacks: []Match{}, Warnings: []string{}}
	for _, p := range survey(root, files) {
		r.Projects = append(r.Projects, p.Facts)
		r.Warnings = append(r.Warnings, p.warnings...)
		var fitting []templates.Template
		for _, t := range all {
			if rank, evidence, fits := t.Detect(p.Facts); fits {
				fitting = append(fitting, t)
				r.Matches = append(r.Matches, Match{Tag: t.Tag, Title: t.Title, Dir: p.Dir, Evidence: evidence, rank: rank})
			}
		}
		r.Fallbacks = append(r.Fallbacks, fallbacksFor(p.Facts, fitting)...)
	}
	slices.SortStableFunc(r.Matches, byRank)
	slices.SortStableFunc(r.Fallbacks, byRank)
	if len(r.Matches) > 0 {
		r.DomainMatch = r.Matches[0].Tag
	}
	r.summarise()
	return r, nil
}

func byRank(a, b Match) int {
	return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(depth(a.Dir), depth(b.Dir)))
}

// choices are the matches and the fallbacks, the likeliest first.
func (r Result) choices() []Match {
	all := slices.Concat(r.Matches, r.Fallbacks)
	slices.SortStableFunc(all, byRank)
	return all
}

// Plan fills in a match's template.
func (r Result) Plan(m Match) (templates.Plan, error) {
	t := slices.IndexFunc(r.templates, func(t templates.Template) bool { return t.Tag == m.Tag })
	p := slices.IndexFunc(r.Projects, func(p templates.Facts) bool { return p.Dir == m.Dir })
	for _, f := range fallbacks() {
		if f.tag == m.Tag && t < 0 && p >= 0 {
			return f.plan(r.Projects[p], m.Goal)
		}
	}
	if t < 0 || p < 0 {
		return templates.Plan{}, fmt.Errorf("no template %q fits %s; `autoresearch scout` lists those that do", m.Tag, m.Dir)
	}
	return r.templates[t].Plan(r.Projects[p], m.Goal)
}

// summarise gathers the projects' facts at the top level.
func (r *Result) summarise() {
	r.Scripts, r.Metrics = []templates.Script{}, []templates.Metric{}
	for _, p := range r.Projects {
		if r.ProjectType == "" && len(p.Languages) > 0 {
			r.ProjectType = p.Languages[0]
		}
		if r.PackageManager == "" && len(p.PackageManagers) > 0 {
			r.PackageManager = p.PackageManagers[0]
		}
		for _, script := range p.Scripts {
			if script.Source = under(p.Dir, script.Source); p.Dir != "." {
				script.Command = "cd " + textfile.ShellWord(p.Dir) + " && " + script.Command
			}
			r.Scripts = append(r.Scripts, script)
		}
		for _, metric := range p.Metrics {
			metric.Source = under(p.Dir, metric.Source)
			r.Metrics = append(r.Metrics, metric)
		}
	}
	r.ProjectType, r.PackageManager = cmp.Or(r.ProjectType, "unknown"), cmp.Or(r.PackageManager, "none")
	r.SourceDirs = r.gather(func(p templates.Facts) []string { return p.SourceDirs })
	r.TestDirs = r.gather(func(p templates.Facts) []string { return p.TestDirs })
	r.ConfigFiles = r.gather(func(p templates.Facts) []string { return p.ConfigFiles })
	r.SensitiveFiles = r.gather(func(p templates.Facts) []string { return p.SensitiveFiles })
}

func (r *Result) gather(paths func(templates.Facts) []string) []string {
	var all []string
	for _, p := range r.Projects {
		for _, name := range paths(p) {
			all = append(all, under(p.Dir, name))
		}
	}
	return unique(all)
}

// under joins paths, and keeps a directory's last slash.
func under(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return strings.Count(dir, "/") + 1
}

// unique drops repeats and keeps the order. It is never nil, so that JSON has a list.
func unique(items []string) []string {
	kept, seen := []string{}, map[string]bool{}
	for _, item := range items {
		if !seen[item] {
			kept, seen[item] = append(kept, item), true
		}
	}
	return kept
}
