package metrics_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"autoresearch/metrics"
)

func describe(f metrics.Found) string {
	text := fmt.Sprintf("%s <%s> %.6g", f.Name, f.Source, f.Value)
	if f.Curve {
		text += " curve"
	}
	return strings.TrimSpace(text + " " + strings.TrimSuffix(string(f.Direction), "_is_better"))
}

// Only a tool's own format implies a direction.
func TestDetectPutsTheLikeliestFirst(t *testing.T) {
	for output, want := range map[string]string{
		"depth: 8\ntraining_seconds: 300.1\nval_bpb:    0.997900\n":        "val_bpb <colon> 0.9979",
		"loss: 0.5 - val_loss: 0.4\nloss: 0.3 - val_loss: 0.35\n":          "val_loss <colon> 0.35 curve",
		"loss: 1\nMETRIC ms=2\n":                                           "ms <> 2",
		"epoch=1 lr=0.1 acc=0.9\n":                                         "acc <equals> 0.9",
		"Test set: Average loss: 0.0261, Accuracy: 9913/10000\n":           "average_loss <colon:Average loss> 0.0261",
		"Top 1 accuracy: 76\nTop 5 accuracy: 93\n":                         "top_1_accuracy <colon:Top 1 accuracy> 76",
		"latency: 12 ms\n":                                                 "latency <colon:latency in ms> 12",
		"latency_ms: 1.5 s\n":                                              "latency_ms <colon> 1500",
		"{\"loss\": NaN, \"eval\": {\"f1\": 0.5}, \"times\": [1, 2]}":      "eval_f1 <json:eval.f1> 0.5",
		"\nreal\t0m1.234s\nuser\t0m1.000s\n":                               "duration_seconds <wall_time> 1.234 lower",
		"building\n  4096\n":                                               `value <regex:^[-+]?[\d.]*\d(?:[eE][-+]?\d+)?$> 4096`,
		`{"a": {"max": 1,}, "b": {"max": 2,}}`:                             "",
		"index.js  143 kB | gzip: 46 kB\n4196\tdist\n":                     `size <regex:^(\d+)\t[^\s\d]\S*$> 4196`,
		"1\tapples\n2\tpears\n":                                            "",
		"1\tapples\ndone\n":                                                "",
		"1\n2\n":                                                           "",
		"METRIC ms=\n42\n":                                                 "",
		"main.go:12: see http://localhost:8080/?page=2\nversion: 3\n[3]\n": "",

		recorded(t, "go-bench.txt"):          "time_ns <go-bench> 26.7613 lower",
		recorded(t, "criterion.txt"):         "time_ns <criterion> 3.75401e+06 lower",
		recorded(t, "hyperfine.txt"):         "time_seconds <hyperfine> 0.109196 lower",
		recorded(t, "hyperfine.json"):        "time_seconds <hyperfine> 0.109011 lower",
		recorded(t, "pytest-benchmark.txt"):  "time_seconds <pytest-benchmark> 0.000248448 lower",
		recorded(t, "pytest-benchmark.json"): "time_seconds <pytest-benchmark> 0.000248448 lower",
		recorded(t, "lighthouse.json"):       "performance_score <lighthouse> 89 higher",
	} {
		got := ""
		if found := metrics.Detect(output); len(found) > 0 {
			got = describe(found[0])
		}
		if got != want {
			t.Errorf("%.60q: got %q, want %q", output, got, want)
		}
	}
}

func TestLocateFindsTheNamedMetric(t *testing.T) {
	for _, c := range []struct{ name, output, want string }{
		{"val_loss", "final val_loss: 0.4\n", "val_loss <colon> 0.4"},
		{"latency", "mean latency: 900 ms\n", "latency <colon:in ms> 900"},
		{"Loss", "loss = 2\nloss = 1\n", "Loss <equals> 1 curve"},
		{"loss", "loss: nan\nloss: 1\n", "loss <colon> 1 curve"},
		{"Bundle-Size", "Bundle size: 2 MB\n", "Bundle-Size <colon:Bundle size in MB> 2"},
		{"seed", "seed: 1,234\n42\n", "seed <colon> 0"},
		{"bytes", "42\n", `bytes <regex:^[-+]?[\d.]*\d(?:[eE][-+]?\d+)?$> 42`},
		{"bundle_kb", "built\n42\tdist\n", `bundle_kb <regex:^(\d+)\t[^\s\d]\S*$> 42`},
		{"loss", "val_loss: 1\n42\n", ""},
	} {
		got := ""
		if f, ok := metrics.Locate(c.name, c.output, metrics.Detect(c.output)); ok {
			got = describe(f)
		}
		if got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.name, c.output, got, c.want)
		}
	}
}

// What is written into the config must read the value that the user was shown.
func FuzzWhatIsDetectedCanBeRead(f *testing.F) {
	for _, name := range []string{"go-bench.txt", "criterion.txt", "hyperfine.txt", "hyperfine.json", "pytest-benchmark.txt", "lighthouse.json"} {
		f.Add(recorded(f, name))
	}
	f.Add("best loss: 0.3\nloss: 0.5 time=1m30s\n{\"a.b\": 1, \"x\": {\"loss\": 2}}\nsize (MB): 2\nrate: 1.5k/s\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, found := range metrics.Detect(output) {
			source, err := metrics.ParseSource(found.Source.String())
			if err != nil {
				t.Fatalf("%s: %v", describe(found), err)
			}
			var last []string
			if found.Curve {
				last = []string{found.Name}
			}
			if got, err := readFrom(found.Name, source, output, math.MaxInt, last...); !source.BuiltIn() && (err != nil || got != found.Value) {
				t.Errorf("%s reads as %v, %v", describe(found), got, err)
			}
		}
	})
}
