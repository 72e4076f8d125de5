package metrics

import (
	"cmp"
	"slices"
)

// Locate finds out how a metric that the user has named is printed, given what
// [Detect] found in the output. It accepts a label that has other words before
// the name, as in "final val_loss: 0.4", and a number without a label if there is
// no other. It also finds a value that cannot be read, so that a [Reader] can
// say why.
func Locate(name, output string, found []Found) (Found, bool) {
	if i := slices.IndexFunc(found, func(f Found) bool { return f.Name == name }); i >= 0 {
		return found[i], true
	}
	for _, f := range found {
		if f.Source != (Source{}) && foldLabel(f.Name) == foldLabel(name) {
			return readAs(name, f.Source, output)
		}
	}
	for _, kind := range []string{kindColon, kindEquals} {
		source := Source{Kind: kind}
		for _, f := range slices.Backward(found) {
			if label, unit := cutUnit(f.Source.Argument); f.Source.Kind == kind && unit != "" && endsInWords(label, foldLabel(name)) {
				source.Argument = "in " + unit
			}
		}
		if f, ok := readAs(name, source, output); ok {
			return f, true
		}
	}
	if len(found) == 1 && slices.Contains([]string{bareNumber, diskUsage}, found[0].Source.Argument) {
		return readAs(name, found[0].Source, output)
	}
	return Found{}, false
}

func readAs(name string, source Source, output string) (Found, bool) {
	read := func(last ...string) (float64, string) {
		r := NewReader(nil, last).From(map[string]Source{name: source})
		r.readAll(output)
		value, fault := r.extracted(r.extractions[foldMicro(name)])
		return value, cmp.Or(fault, &Fault{}).Reason
	}
	value, lastFault := read(name)
	_, fault := read()
	return Found{Name: name, Source: source, Value: value, Curve: fault != lastFault}, lastFault != "no_metric" || source.BuiltIn()
}
