package tune

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyCodeThatFitsAModelIsTraining(t *testing.T) {
	for source, want := range map[string]bool{
		"import torch\nloss.backward()":                      true,
		"from sklearn import linear_model\nm.partial_fit(x)": true,
		"import sklearn\nm.predict(x)":                       false,
		"box.fit(window)":                                    false,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.py"), []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := isTraining(dir, []string{"main.py"}); got != want {
			t.Errorf("%q: %v", source, got)
		}
	}
}
