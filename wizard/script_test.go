package wizard

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autoresearch/internal/agent/agenttest"
	"autoresearch/internal/study"
	"autoresearch/loop"
	"autoresearch/metrics"
)

const ctrlC = "^C"

// scripted answers each question with its next line: the starts of labels, or
// for a form LABEL=VALUE, separated by "|". An empty line takes the defaults.
type scripted struct {
	t       *testing.T
	answers []string
	titles  []string
	// screen has all labels, previews and values that were shown.
	screen strings.Builder
}

func (s *scripted) next(title string) ([]string, error) {
	s.titles = append(s.titles, title)
	if len(s.answers) == 0 {
		s.t.Fatalf("no answer is left for the last of %q", s.titles)
	}
	answer := s.answers[0]
	if s.answers = s.answers[1:]; answer == ctrlC {
		return nil, ErrInterrupted
	}
	return strings.FieldsFunc(answer, func(r rune) bool { return r == '|' }), nil
}

func (s *scripted) pick(title string, choices []choice) (int, error) {
	picked, err := s.pickMany(title, choices)
	return append(picked, 0)[0], err
}

func (s *scripted) pickMany(title string, choices []choice) ([]int, error) {
	labels, err := s.next(title)
	var picked []int
	for i, c := range choices {
		s.screen.WriteString(c.label + "\n" + c.preview + "\n")
		if len(labels) == 0 && c.ticked || slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(c.label, label) }) {
			picked = append(picked, i)
		}
	}
	if len(picked) < len(labels) {
		s.t.Fatalf("%q does not offer %q: %v", title, labels, choices)
	}
	return picked, err
}

func (s *scripted) fill(pages ...page) error {
	edits, err := s.next(pages[0].title)
	if err != nil {
		return err
	}
	for _, p := range pages {
		for _, f := range p.fields {
			s.screen.WriteString(f.label + "=" + f.value + "\n")
			if i := slices.IndexFunc(edits, func(edit string) bool { return strings.HasPrefix(edit, f.label+"=") }); i >= 0 {
				f.value, edits = edits[i][len(f.label)+1:], slices.Delete(edits, i, i+1)
			}
			if f.check != nil && f.check(f.value) != nil {
				s.t.Fatalf("%s refuses %q: %v", f.label, f.value, f.check(f.value))
			}
		}
	}
	if len(edits) > 0 {
		s.t.Fatalf("%q has no field for %q", pages[0].title, edits)
	}
	return nil
}

const speedTemplate = `title: Make the toy faster
rank: 90
words: [toy speed]
detect: [{file: toy.txt}]
front_matter: |
  target: [src/]
  primary_metric: ms
  metric_direction: lower_is_better
  secondary_metrics: {mem: lower}
  metric_mode: primary_secondary
  limits: [passed >= baseline]
  profile_command: ./autoresearch.sh profile
  threshold: 2
  time_budget: 2m
  budget_max_experiments: 30
  model: costly
  proposer: llm
targets: '[src/, lib/]'
scope_unclear: '{{.Exists "unclear"}}'
`

const sizeTemplate = `title: Make the toy smaller
rank: 10
words: [toy size]
detect: [{file: toy.txt}]
front_matter: |
  target: [lib/]
  primary_metric: kb
  metric_direction: lower_is_better
`

// scene is a repository that two templates of the user's fit, and a stand-in for
// the loop.
type scene struct {
	*scripted
	dir, config string
	// failures are the results of the first validations.
	failures []error
	warnings []string
	found    []metrics.Found

	starts  int
	files   map[string]string
	started study.Config
	notices string
}

func newScene(t *testing.T, extra ...string) *scene {
	s := &scene{scripted: &scripted{t: t}, dir: t.TempDir(), config: t.TempDir()}
	t.Setenv("PATH", agenttest.NewBin(t).Dir) // an installed agent would be offered
	t.Setenv("XDG_CONFIG_HOME", s.config)
	for name, text := range map[string]string{
		"speed/template.yaml": speedTemplate, "speed/autoresearch.sh": "measure", "speed/autoresearch.checks.sh": "check",
		"speed/advice.md": "- Wind it up.", "size/template.yaml": sizeTemplate, "size/autoresearch.sh": "weigh",
	} {
		s.write(filepath.Join(s.config, "autoresearch", "templates", name), text)
	}
	for _, name := range append(extra, "toy.txt", "src/a.c", "src/b.c", "lib/c.c") {
		s.write(filepath.Join(s.dir, name), "text\n")
	}
	s.git("init", "-q", "--template=")
	s.git("add", ".")
	s.git("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "-qm", "start")
	return s
}

func (s *scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) write(path, text string) {
	s.check(os.MkdirAll(filepath.Dir(path), 0o777))
	s.check(os.WriteFile(path, []byte(text), 0o666))
}

func (s *scene) git(args ...string) {
	s.check(exec.Command("git", append([]string{"-C", s.dir}, args...)...).Run())
}

// run goes through the wizard. Without answers, there is no terminal.
func (s *scene) run(opts Options, answers ...string) error {
	s.t.Helper()
	opts.Dir, opts.Command = s.dir, "COMMAND"
	opts.OnNotice = func(text string) { s.notices += text + "\n" }
	var questions asker
	if s.answers = answers; len(answers) > 0 {
		questions = s.scripted
	}
	err := run(opts, questions, s.start)
	if len(s.answers) > 0 {
		s.t.Fatalf("after %q, the answers %q are left; the result is %v", s.titles, s.answers, err)
	}
	return err
}

// start has the files on the disk while it asks, as the loop does.
func (s *scene) start(opts loop.Options) error {
	s.starts, s.files = s.starts+1, opts.Files
	if len(s.failures) >= s.starts {
		return s.failures[s.starts-1]
	}
	for name, text := range opts.Files {
		s.write(filepath.Join(opts.Dir, name), text)
		defer os.Remove(filepath.Join(opts.Dir, name))
	}
	doc, _ := study.ReadDocument(opts.Dir)
	config, err := study.LoadConfig(opts.Dir, doc, study.Overrides{}.With(opts.Flags, doc))
	if err == nil && config.Primary.Name == "" {
		config.Primary.Name, config.Primary.Direction, err = opts.Choose(s.found)
	}
	if err == nil && opts.Confirm != nil {
		err = opts.Confirm(loop.Validated{Config: config, Warnings: s.warnings})
	}
	if err == nil {
		s.started = config
	}
	return err
}

func (s *scene) document() string { return cmp.Or(s.files[study.DocumentFile], "no document") }

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
