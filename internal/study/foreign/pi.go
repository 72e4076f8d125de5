package foreign

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// The scripts in pi-autoresearch's folder.
const (
	autoHarness = ".auto/measure.sh"
	autoChecks  = ".auto/checks.sh"
)

// piConfig is empty if there is none that can be read.
func (s *Study) piConfig() fields {
	for _, name := range []string{".auto/config.json", "autoresearch.config.json"} {
		if text, _ := s.read(name); gjson.Valid(text) {
			return fieldsOf(gjson.Parse(text))
		}
	}
	return nil
}

// deriveFromPi reads what only pi-autoresearch has: its checks, its budget and its hooks.
func (s *Study) deriveFromPi(tracked []string) {
	if s.has(autoChecks) {
		s.set("checks_script", "./"+autoChecks)
	}
	if most := s.piConfig().first("maxiterations"); most.Int() > 0 {
		s.set("budget_max_experiments", most.String())
	}
	for _, script := range []string{autoHarness, autoChecks} {
		if _, found := slices.BinarySearch(tracked, path.Join(s.prefix, script)); s.has(script) && !found {
			s.warn("git does not track %s, so a clone cannot resume the study until you commit it", script)
		}
	}
	for _, hooks := range []string{".auto/hooks", "autoresearch.hooks"} {
		if s.has(hooks) {
			s.warn("the hooks in %s are not run, since ours get other input; see before_experiment and after_experiment", hooks)
		}
	}
}

// refuseWorkingDir points to a study that pi's config has put in another directory.
func (s *Study) refuseWorkingDir() error {
	dir := s.piConfig().text("workingdir")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.dir, dir)
	}
	there := Study{dir: filepath.Clean(dir)}
	if there.dir == s.dir || !there.has(study.AutoLogFile) && !there.has(study.RowsFile) {
		return nil
	}
	return study.Refuse("pi-autoresearch's config puts its study in another directory; go on there: autoresearch -C %s run", textfile.ShellWord(there.dir))
}
