package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"time"

	"autoresearch/internal/proc"
	"autoresearch/internal/study"
)

// output runs a program that must succeed.
func output(dir string, env []string, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(name, args...)
	command.Dir, command.Env, command.Stderr = dir, env, &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %q: %w\n%s%s", name, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// agreedRows returns the journal's rows, if they are numbered without a gap and
// the study files in dir have the same.
func agreedRows(dir string, env []string) ([]study.Row, error) {
	var rows []study.Row
	log, err := output(dir, env, "autoresearch", "log", "--json")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(log), &rows); err != nil || len(rows) == 0 {
		return nil, err
	}
	lines := func(name string) []string {
		content, _ := os.ReadFile(filepath.Join(dir, name)) // a missing file has too few lines
		return strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
	}
	jsonl, tsv := lines(study.RowsFile), lines(study.TableFile)[1:]
	if len(jsonl) != len(rows) || len(tsv) != len(rows) {
		return nil, fmt.Errorf("the journal has %d rows, %s %d and %s %d", len(rows), study.RowsFile, len(jsonl), study.TableFile, len(tsv))
	}
	for i, row := range rows {
		var copied study.Row
		if err := json.Unmarshal([]byte(jsonl[i]), &copied); err != nil {
			return nil, err
		}
		cells := strings.Split(tsv[i], "\t")
		if row.Iter != i+1 || !reflect.DeepEqual(row, copied) ||
			len(cells) < 8 || cells[0] != strconv.Itoa(row.Iter) || cells[1] != row.Commit || cells[5] != string(row.Status) {
			return nil, fmt.Errorf("the copies of row %d differ:\n%+v\n%s\n%s", i+1, row, jsonl[i], tsv[i])
		}
	}
	return rows, nil
}

// survivors picks the processes that still run from a list of ids. In a container, a
// dead one may never be reaped.
func survivors(ids string) []int {
	var alive []int
	for id := range strings.FieldsSeq(ids) {
		if pid, err := strconv.Atoi(id); err == nil && syscall.Kill(pid, 0) == nil && proc.Alive(pid) {
			alive = append(alive, pid)
		}
	}
	return alive
}

// eventually waits for a condition. The limit only keeps a failure from hanging.
func eventually(holds func() bool) bool {
	for limit := time.Now().Add(2 * time.Minute); time.Now().Before(limit); time.Sleep(20 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}
