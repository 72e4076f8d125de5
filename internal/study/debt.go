package study

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"autoresearch/internal/textfile"
)

// Debt is what a set-up spent before it was undone. It lies beside the stores, and the
// next study of that tag takes it over.
type Debt struct{ path string }

// DebtOf returns the debt of a tag. There need not be one.
func DebtOf(commonDir, tag string) Debt {
	return Debt{filepath.Join(commonDir, "autoresearch.spent."+tag)}
}

// Save replaces the debt.
func (d Debt) Save(usage Usage) error {
	data, err := json.Marshal(usage)
	if err != nil {
		return err
	}
	return textfile.Replace(d.path, data)
}

// Settle hands the debt, if there is one, to pay, and then forgets it.
func (d Debt) Settle(pay func(Usage) error) error {
	data, err := textfile.ReadBytes(d.path, maxDocumentBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var usage Usage
	if err != nil || json.Unmarshal(data, &usage) != nil {
		return Refuse("%s, which has what an earlier set-up spent, cannot be read; delete it to go on without that", d.path)
	}
	if err := pay(usage); err != nil {
		return err
	}
	return os.Remove(d.path)
}
