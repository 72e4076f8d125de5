package review

import (
	"encoding/json"
	"os"
	"path/filepath"

	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// memo has the ablation's runs, so that an interrupted or repeated finalize need not
// make them again. Trials go by their code, since the study files may change.
type memo struct {
	// Stamp stands for the best and for how it is measured.
	Stamp string `json:"stamp"`
	// Values has an exact study's runs by trial, and Pairs a noisy one's by [pairKey].
	Values map[string]metrics.Values      `json:"values"`
	Pairs  map[string][2][]metrics.Values `json:"pairs"`

	path string
}

// openMemo starts afresh unless the file is whole and has this stamp.
func openMemo(dir, stamp string, fresh bool) *memo {
	m := &memo{path: filepath.Join(dir, "runs.json")}
	data, _ := textfile.ReadBytes(m.path, 64<<20)
	if fresh || json.Unmarshal(data, m) != nil || m.Stamp != stamp || m.Values == nil || m.Pairs == nil {
		m.Stamp, m.Values, m.Pairs = stamp, map[string]metrics.Values{}, map[string][2][]metrics.Values{}
	}
	return m
}

func pairKey(sides [2]trial) string { return sides[0].code + " " + sides[1].code }

// forget drops the runs of a comparison's first side.
func (m *memo) forget(sides [2]trial) error {
	delete(m.Values, sides[0].code)
	delete(m.Pairs, pairKey(sides))
	return m.save()
}

func (m *memo) save() error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return saveFile(m.path, data)
}

func saveFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return textfile.Replace(path, data)
}
