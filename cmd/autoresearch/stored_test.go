package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"autoresearch/internal/study"
)

// storedPlace stands for the folder in which the stored studies were written.
const storedPlace = "/stored"

func storedArchive(format int) string {
	return filepath.Join("testdata", "stored", fmt.Sprintf("format-%d.tar.gz", format))
}

func storedReadings() []string { return []string{"status", "log", "show 2", "show 4", "report"} }

// If this fails, users' studies would not resume: mend the code, and never the archive.
func TestEveryStoredStudyResumes(t *testing.T) {
	t.Parallel()
	for format := 1; format <= study.FormatVersion; format++ {
		for _, kind := range []string{"stopped", "killed", "cloned"} {
			t.Run(fmt.Sprint(format, "/", kind), func(t *testing.T) {
				t.Parallel()
				s := unpack(t, storedArchive(format), kind)
				if kind == "cloned" {
					s.run("git", "clone", "-q", "--no-local", ".", "../fresh")
					s.dir = filepath.Join(s.place, "fresh")
					s.stillPrints("log")
				} else {
					for _, command := range storedReadings() {
						s.stillPrints(command)
					}
				}
				s.resumes(kind == "killed")
			})
		}
	}
}

// unpacked is a stored study. Its place has the checkout, dir, and the stored outputs.
type unpacked struct {
	*testing.T
	place, dir string
	env        []string
}

func unpack(t *testing.T, archive, kind string) *unpacked {
	work := t.TempDir()
	s := &unpacked{T: t, place: filepath.Join(work, strings.Replace(kind, "cloned", "stopped", 1)), dir: ".", env: isolated(work)}
	s.check(os.WriteFile(filepath.Join(work, "gitconfig"), []byte(gitconfig), 0o666))
	s.run("tar", "-xzof", archive, "-C", work, filepath.Base(s.place))
	s.dir = filepath.Join(s.place, "repo")
	return s
}

func (s *unpacked) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *unpacked) run(command string, args ...string) string {
	s.Helper()
	out, err := output(s.dir, s.env, command, args...)
	s.check(err)
	return out
}

func (s *unpacked) stored(command string, into any) {
	data, err := os.ReadFile(filepath.Join(s.place, command+".json"))
	s.check(err)
	s.check(json.Unmarshal(data, into))
}

func (s *unpacked) prints(command string, into any) {
	s.check(json.Unmarshal([]byte(s.run("autoresearch", append(strings.Fields(command), "--json")...)), into))
}

func (s *unpacked) stillPrints(command string) {
	var was, now any
	s.stored(command, &was)
	s.prints(command, &now)
	s.holds(command, was, now)
}

// holds allows new fields, and other words in those that are prose or a path.
func (s *unpacked) holds(path string, was, now any) {
	free := []string{"status.reason", "status.artifacts", "report.reason", "report.warnings", "report.headline.text", "report.headline.holdout", "report.headline.next"}
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range was {
			if field, present := fields[name]; !present {
				s.Errorf("%s.%s is gone", path, name)
			} else if !slices.Contains(free, path+"."+name) {
				s.holds(path+"."+name, value, field)
			}
		}
	case []any:
		items, isList := now.([]any)
		if !isList || len(items) != len(was) {
			s.Fatalf("%s was %v, and is %v", path, was, now)
		}
		for i, item := range was {
			s.holds(fmt.Sprint(path, ".", i), item, items[i])
		}
	case float64: // the last bit of an estimate depends on the processor
		if number, is := now.(float64); !is || fmt.Sprintf("%.9g", number) != fmt.Sprintf("%.9g", was) {
			s.Errorf("%s was %v, and is %v", path, was, now)
		}
	default:
		if was != now {
			s.Errorf("%s was %v, and is %v", path, was, now)
		}
	}
}

// resumes runs two more experiments, which take no new baseline. One gains less than
// the threshold that a flag once set.
func (s *unpacked) resumes(inMidExperiment bool) {
	type standing struct {
		Experiments int
		Messages    []study.Message
		Cost        float64 `json:"cost_usd"`
	}
	var before, after standing
	s.stored("status", &before)
	head := s.run("git", "rev-parse", "HEAD")
	s.run("autoresearch", "run", "--budget", strconv.Itoa(before.Experiments+2))

	var was, now []any
	s.stored("log", &was)
	s.prints("log", &now)
	rows, err := agreedRows(s.dir, s.env)
	if s.check(err); len(rows) != len(was)+2 {
		s.Fatalf("%d rows have become %d", len(was), len(rows))
	}
	s.holds("log", was, now[:len(was)])
	small, large := rows[len(was)], rows[len(was)+1]
	if small.Reason != "below_threshold" || large.Status != study.Keep || large.Delta != -10 || large.Segment != rows[len(was)-1].Segment {
		s.Errorf("the new rows are\n%+v\n%+v", small, large)
	}
	if inMidExperiment && small.Commit != head {
		s.Errorf("the candidate %s was not the first to be measured", head)
	}
	s.prints("status", &after)
	if before.Experiments += 2; fmt.Sprint(after) != fmt.Sprint(before) {
		s.Errorf("the study stands at %v, want %v", after, before)
	}
	if changed := s.run("git", "status", "--porcelain", "--untracked-files=no"); changed != "" {
		s.Errorf("the checkout is left with\n%s", changed)
	}
}
