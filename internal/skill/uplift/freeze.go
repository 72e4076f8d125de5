package uplift

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/textfile"
)

// Freeze is one fixing of the task set.
type Freeze struct {
	Hash string    `json:"hash"`
	At   time.Time `json:"frozen_at"`
	// Changes say how it differs from the freeze before it.
	Changes []string `json:"changes,omitempty"`
}

// History is the freeze in force, and those that it replaced, oldest first.
type History struct {
	Freeze
	Earlier []Freeze `json:"earlier,omitempty"`
}

// frozenSet is a history, with enough of each task to say later what changed.
type frozenSet struct {
	History
	Tasks []fingerprint `json:"tasks"`
}

type fingerprint struct {
	ID      string `json:"id"`
	Request string `json:"request"`
	// Fields has a hash of each thing that bears on an answer or its score.
	Fields map[string]string `json:"fields"`
}

// digest hashes a value that has only strings and numbers, and so always encodes.
func digest(value any) string {
	data, _ := json.Marshal(value)
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}

func fingerprints(tasks []cases.Task) []fingerprint {
	var all []fingerprint
	for _, t := range tasks {
		files := slices.Clone(t.Files)
		for i, file := range files { // git may change a file's mode and line ends
			files[i].Content, files[i].Executable = strings.ReplaceAll(file.Content, "\r\n", "\n"), false
		}
		all = append(all, fingerprint{t.ID, capture.Masked(textfile.Line(t.Prompt, 80)), map[string]string{
			"prompt": digest(t.Prompt), "expected_output": digest(t.Expected), "assertions": digest(t.Assertions),
			"checks": digest(t.Rules), "rubric": digest(t.Rubric), "files": digest(files), "paired_with": digest(t.PairedWith),
		}})
	}
	return all
}

// setHash goes by content alone, so tasks may be renamed, moved and reformatted.
func setHash(tasks []fingerprint) string {
	var hashes []string
	for _, t := range tasks {
		hashes = append(hashes, digest(t.Fields))
	}
	slices.Sort(hashes)
	return digest(hashes)
}

// changes lists what was changed, dropped and added. A task without an id of its
// own is named by its position, so content is matched before names are.
func changes(before, after []fingerprint) (lines []string) {
	before, after = slices.Clone(before), slices.Clone(after)
	for _, same := range []func(a, b fingerprint) bool{
		func(a, b fingerprint) bool { return maps.Equal(a.Fields, b.Fields) },
		func(a, b fingerprint) bool { return a.Fields["prompt"] == b.Fields["prompt"] },
		func(a, b fingerprint) bool { return a.ID == b.ID },
	} {
		before = slices.DeleteFunc(before, func(old fingerprint) bool {
			at := slices.IndexFunc(after, func(t fingerprint) bool { return same(old, t) })
			if at < 0 {
				return false
			}
			t := after[at]
			fields := slices.DeleteFunc(slices.Sorted(maps.Keys(t.Fields)), func(name string) bool { return t.Fields[name] == old.Fields[name] })
			if after = slices.Delete(after, at, at+1); len(fields) > 0 {
				lines = append(lines, fmt.Sprintf("changed %s (%s): %s", t.ID, strings.Join(fields, ", "), t.Request))
			}
			return true
		})
	}
	for _, t := range before {
		lines = append(lines, fmt.Sprintf("dropped %s: %s", t.ID, t.Request))
	}
	for _, t := range after {
		lines = append(lines, fmt.Sprintf("added %s: %s", t.ID, t.Request))
	}
	return lines
}

func frozenPath(s skill.Skill) string { return filepath.Join(home(s), "frozen.json") }

// readFrozen returns the set in force, which has no hash if there is none. If its
// file is gone, the latest saved run still knows it.
func readFrozen(s skill.Skill) (frozen frozenSet, err error) {
	text, err := textfile.Read(frozenPath(s), maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		for _, dir := range slices.Backward(savedRuns(s)) {
			if r, err := readRecord(s, dir); err == nil {
				return frozenSet{r.TaskSet, fingerprints(r.tasks())}, nil
			}
		}
		return frozen, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &frozen)
	}
	if err == nil && frozen.Hash != setHash(frozen.Tasks) {
		err = errors.New("its hash is not that of its tasks")
	}
	if err != nil {
		return frozen, skill.Refuse("%s cannot be used (%v); restore it, or delete it to go by the latest saved run", frozenPath(s), err)
	}
	return frozen, nil
}

// freeze fixes the tasks on disk, or holds them to what was fixed before.
func freeze(s skill.Skill, tasks []cases.Task, anew bool) (History, error) {
	if err := os.MkdirAll(home(s), 0o777); err != nil {
		return History{}, skill.Refuse("the answers cannot be saved (%v); run it on a copy of the skill that you may write to", err)
	}
	frozen, err := readFrozen(s)
	if err != nil {
		return History{}, err
	}
	current := fingerprints(tasks)
	next := Freeze{Hash: setHash(current), At: now()}
	if frozen.Hash != "" && frozen.Hash != next.Hash {
		if next.Changes = changes(frozen.Tasks, current); !anew {
			return History{}, skill.Refuse("the tasks differ from those frozen on %s:\n  %s\nRestore them, or add --refreeze to freeze them anew; every later report will say so",
				frozen.At.Format(time.DateOnly), strings.Join(next.Changes, "\n  "))
		}
		frozen.Earlier = append(frozen.Earlier, frozen.Freeze)
	}
	if frozen.Hash != next.Hash {
		frozen.Freeze = next
	}
	frozen.Tasks = current
	data, err := cases.Encode(frozen)
	if err != nil {
		return History{}, err
	}
	return frozen.History, textfile.Replace(frozenPath(s), data)
}
