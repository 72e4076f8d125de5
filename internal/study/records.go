package study

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"autoresearch/internal/textfile"
)

// Record names one of the texts that are kept with an experiment.
type Record string

// An experiment has those of these that its steps produced.
const (
	BriefRecord    Record = "brief.md"
	RepairRecord   Record = "repair.md"
	ProposerRecord Record = "proposer.log"
	OutputRecord   Record = "output.log"
	HoldoutRecord  Record = "holdout.log"
	ProfileRecord  Record = "profile.log"
	ChecksRecord   Record = "checks.log"
	BeforeRecord   Record = "before.log"
	AfterRecord    Record = "after.log"
)

// BestKey names the records of runs that belong to no experiment.
const BestKey = "best"

// TrialKey names the records of the latest runs of a finalize.
const TrialKey = "best-trial"

// JunkKey names the records of the runs on a target filled with junk.
const JunkKey = "baseline-junk"

// RecordKey names the directory of an experiment's records. Keys of drafts
// sort by age, after those of baselines.
func RecordKey(draft, segment int) string {
	if draft == 0 {
		return fmt.Sprintf("baseline-%d", segment)
	}
	return fmt.Sprintf("draft-%06d", draft)
}

func (s Store) recordsDir() string { return filepath.Join(s.dir, "records") }

// RecordsOf is the directory of a key's records.
func (s Store) RecordsOf(key string) string { return filepath.Join(s.recordsDir(), key) }

// maxRecordBytes has room for the longest brief.
const maxRecordBytes = 64 << 20

// ReadRecord returns a record, or "" if there is none or it was pruned.
func (s Store) ReadRecord(key string, record Record) (string, error) {
	data, err := textfile.ReadBytes(filepath.Join(s.recordsDir(), key, string(record)), maxRecordBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(data), err
}

// Records writes a study's records, and prunes the oldest to a cap.
type Records struct {
	dir         string
	limit, used int64
	keys        []string // oldest first
	sizes       map[string]int64
}

// Records takes stock of the records on disk.
func (s Store) Records(limit int64) *Records {
	r := &Records{dir: s.recordsDir(), limit: limit, sizes: map[string]int64{}}
	entries, _ := os.ReadDir(r.dir) // none yet
	for _, entry := range entries {
		r.count(entry.Name())
	}
	return r
}

// Write saves a record, replacing an earlier one of that name.
func (r *Records) Write(key string, record Record, text string) error {
	dir := filepath.Join(r.dir, key)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, string(record)), []byte(text), 0o666); err != nil {
		return err
	}
	r.count(key)
	for r.used > r.limit && len(r.keys) > 1 {
		i := slices.IndexFunc(r.keys, func(other string) bool { return other != key })
		oldest := r.keys[i]
		if err := os.RemoveAll(filepath.Join(r.dir, oldest)); err != nil {
			return err
		}
		r.keys, r.used = slices.Delete(r.keys, i, i+1), r.used-r.sizes[oldest]
		delete(r.sizes, oldest)
	}
	return nil
}

func (r *Records) count(key string) {
	old, known := r.sizes[key]
	if !known {
		r.keys = append(r.keys, key)
	}
	var size int64
	files, _ := os.ReadDir(filepath.Join(r.dir, key))
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
	}
	r.sizes[key], r.used = size, r.used+size-old
}
