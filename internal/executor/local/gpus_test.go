package local

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autoresearch/internal/study"
)

// listing is a script that prints what `nvidia-smi -L` would of some models.
func listing(models ...string) (script string) {
	for n, model := range models {
		script += fmt.Sprintf("echo 'GPU %d: %s (UUID: GPU-%d%[3]d-aa)'\n", n, model, n)
	}
	return script
}

func TestSlotsDivideTheGPUs(t *testing.T) {
	const unset = "unset"
	four := listing("H100", "H100", "H100", "H100")
	mig := listing("A100") + "echo '  MIG 3g.20gb     Device  0: (UUID: MIG-a)'; echo '  MIG 3g.20gb     Device  1: (UUID: MIG-b)'"
	mixed := mig + "; echo 'GPU 1: A100 (UUID: GPU-11-aa)'"
	lost := listing("H100") + "echo 'Unable to determine the device handle for gpu 0000:0B:00.0: Unknown Error'; echo 'GPU 2: H100 (UUID: GPU-22-aa)'; exit 255"
	for _, c := range []struct {
		name, smi, visible string
		slots              int
		gpus               *float64
		// want is what each slot sees, and says a part of the terms or of the refusal.
		want, says string
	}{
		{"one each", four, unset, 3, nil, "0 1 2", "each slot has 1 H100."},
		{"two each", four, unset, 2, new(2.0), "0,1 2,3", "each slot has 2 H100."},
		{"halves", listing("H100", "H100"), unset, 4, new(0.5), "0 1 0 1", "each slot has 1/2 H100."},
		{"shares are spread", four, unset, 2, new(0.5), "0 1", "each slot has 1 H100."},
		{"thirds", listing("H100"), unset, 3, new(0.33), "0 0 0", "each slot has 1/3 H100."},
		{"shared unasked", listing("H100", "H100"), unset, 3, nil, "0 1 0", "Warning: the 3 slots share 2 GPUs"},
		{"none wanted", four, unset, 2, new(0.0), " ", "the slots see none"},
		{"too few", four, unset, 3, new(2.0), "", "need 6 GPUs, and the daemon may use 4"},
		{"too few for halves", listing("H100"), unset, 3, new(0.5), "", "need 2 GPUs"},
		{"one kind if it can be", listing("T4", "H100", "H100"), unset, 2, nil, "1 2", "each slot has 1 H100."},
		{"two kinds", listing("T4", "H100"), unset, 2, nil, "0 1", "compared only within a kind"},
		{"the user's numbers", four, "3, 1", 2, nil, "3 1", "each slot has 1 H100."},
		{"the user's UUIDs", four, "GPU-22,GPU-00-aa", 2, nil, "GPU-22 GPU-00-aa", "each slot has 1 H100."},
		{"numbers do not tell models apart", listing("T4", "H100"), "0,1", 2, nil, "0 1", "1 slot with 1 GPU 0"},
		{"the user's are too few", four, "2,9,1", 2, new(1.0), "", `may use 1 (CUDA_VISIBLE_DEVICES is "2,9,1")`},
		{"the user hides all", four, "", 2, nil, "- -", ""},
		{"MIG", mig, unset, 2, nil, "MIG-a MIG-b", "each slot has 1 A100 MIG 3g.20gb."},
		{"two MIG instances", mig, unset, 1, new(2.0), "", "only one MIG instance"},
		{"a whole GPU beside MIG", mixed, unset, 3, nil, "MIG-a MIG-b GPU-11-aa", "1 slot with 1 A100."},
		{"numbers do not tell MIG from a whole GPU", mixed, "0,1", 2, nil, "0 1", "compared only within a kind"},
		{"a lost GPU", lost, unset, 2, nil, "GPU-00-aa GPU-22-aa", "Warning: a GPU may be missing, since `nvidia-smi -L` exited 255: Unable to determine"},
		{"no driver", "echo no driver; exit 9", unset, 2, nil, "- -", "Warning: no slot gets a GPU of its own, since `nvidia-smi -L` exited 9: no driver"},
		{"no nvidia-smi", "", unset, 2, nil, "- -", ""},
		{"no nvidia-smi, though wanted", "", unset, 2, new(1.0), "", "nvidia-smi is not installed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			bin := t.TempDir()
			t.Setenv("PATH", bin)
			t.Setenv(deviceOrder, "")
			if t.Setenv(visibleDevices, c.visible); c.visible == unset {
				os.Unsetenv(visibleDevices)
			}
			if c.smi != "" {
				if err := os.WriteFile(filepath.Join(bin, "nvidia-smi"), []byte("#!/bin/sh\n"+c.smi), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			shares, terms, err := shareGPUs(surveyGPUs(), study.Config{Parallel: c.slots, GPUs: c.gpus})
			var seen []string
			for _, s := range shares {
				value := "-"
				if len(s.env) > 0 {
					value = strings.TrimPrefix(s.env[len(s.env)-1], visibleDevices+"=")
				}
				// The user's numbers mean what they meant to the user.
				if ordered := slices.Contains(s.env, deviceOrder+"="+busOrder); ordered != (c.visible == unset && s.place != "") {
					t.Errorf("a slot has %q", s.env)
				}
				seen = append(seen, value)
			}
			text := strings.Join(terms, "\n")
			if err != nil {
				text = err.Error()
			}
			if strings.Join(seen, " ") != c.want || !strings.Contains(text, c.says) || c.says == "" && text != "" {
				t.Errorf("got %q and %q", seen, text)
			}
		})
	}
}
