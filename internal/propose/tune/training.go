package tune

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"autoresearch/internal/textfile"
)

var trainingSigns = regexp.MustCompile(`(?m)^\s*(import|from)\s+(torch|tensorflow|keras|jax|flax|sklearn|xgboost|lightgbm)\b`)

// IsFairGame reports whether what a survey of files has found may be searched without
// being asked. Elsewhere tune would shrink a production timeout and call that a win.
func (f Found) IsFairGame(dir string, files []string) bool {
	return f.Marked || f.Constants > 0 && isTraining(dir, files)
}

// isTraining reports whether files train a model. There a constant is a
// hyperparameter, which is safe to search without being asked.
func isTraining(dir string, files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool {
		if base := path.Base(name); base == "train.py" {
			return true
		} else if path.Ext(base) != ".py" {
			return false
		}
		text, _ := textfile.Read(filepath.Join(dir, name), 1<<20) // what cannot be read is not evidence
		return trainingSigns.MatchString(text) && trainingStep.MatchString(text)
	})
}

var trainingStep = regexp.MustCompile(`\.backward\(|\.(partial_)?fit\(|grad\(|GradientTape|[Oo]ptimi[sz]er`)
