package local

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

func FuzzWhatLinuxSaysOfCPUs(f *testing.F) {
	f.Add("0-3,8,2")
	f.Add("processor\t: 0\nmodel name\t: A  \x1b[1mchip\n\nprocessor : 1\nCPU part : 0xd0c\n")
	f.Fuzz(func(t *testing.T, text string) {
		for cpu, model := range modelsIn(text) {
			if len([]rune(model)) > 64 || strings.ContainsFunc(model, unicode.IsControl) {
				t.Errorf("CPU %d is %q", cpu, model)
			}
		}
		if model := modelsIn(text + "\nprocessor : 7\nmodel name : Last\n")[7]; model != "Last" {
			t.Errorf("the last CPU is %q", model)
		}
		cpus := slices.Compact(slices.Sorted(slices.Values(parseCPUs(text))))
		if again := parseCPUs(formatCPUs(cpus)); !slices.Equal(again, cpus) {
			t.Errorf("%v came back as %v", cpus, again)
		}
	})
}

func FuzzNoGPUIsVisibleTwice(f *testing.F) {
	f.Add("GPU 0: A100 (UUID: GPU-a1)\n  MIG 1g.5gb Device 0: (UUID: MIG-b2)\nGPU 1: A100 (UUID: GPU-c3)\n", "1,GPU-c,MIG-b2,0", true)
	f.Fuzz(func(t *testing.T, listing, devices string, inBusOrder bool) {
		seen := map[string]bool{}
		for _, g := range visibleGPUs(parseGPUs(listing), devices, inBusOrder) {
			if g.id == "" || seen[g.id] {
				t.Errorf("%+v after %v", g, seen)
			}
			seen[g.id] = true
		}
	})
}
