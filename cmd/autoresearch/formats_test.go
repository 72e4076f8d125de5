package main

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"autoresearch/internal/doctor"
	"autoresearch/internal/report"
	"autoresearch/internal/review"
	"autoresearch/internal/skill/ab"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
	"autoresearch/internal/skill/draft"
	"autoresearch/internal/skill/eval"
	"autoresearch/internal/skill/uplift"
	"autoresearch/internal/study"
	"autoresearch/internal/view"
	"autoresearch/scout"
)

// jsonFields adds the names that a type has in JSON, at any depth.
func jsonFields(of reflect.Type, names map[string]bool, seen map[reflect.Type]bool) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		jsonFields(of.Elem(), names, seen)
	case reflect.Struct:
		if seen[of] {
			return
		}
		seen[of] = true
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" || !field.IsExported() && !field.Anonymous {
				continue
			}
			if name != "" {
				names[name] = true
			} else if !field.Anonymous {
				names[field.Name] = true
			}
			jsonFields(field.Type, names, seen)
		}
	default:
	}
}

func TestTheManualHasEveryJSONField(t *testing.T) {
	pages := manual(t)
	quoted := regexp.MustCompile("`(\\w+)`")
	for page, values := range map[string][]any{
		"formats":  {study.Event{}, view.Status{}, view.Experiment{}},
		"report":   {report.Report{}},
		"finalize": {review.Result{}},
		"agents":   {doctor.Report{}},
		"scout":    {scout.Result{}},

		"skills":       {cases.Lint{}, draft.Result{}, eval.Result{}},
		"skill-ab":     {ab.Result{}},
		"skill-uplift": {uplift.Result{}},
	} {
		names := map[string]bool{}
		// formats.md specifies these for all commands.
		shared := map[reflect.Type]bool{}
		if page != "formats" {
			jsonFields(reflect.TypeFor[study.Event](), map[string]bool{}, shared)
		}
		if strings.HasPrefix(page, "skill-") { // and skills.md these
			shared[reflect.TypeFor[ask.Usage]()], shared[reflect.TypeFor[cases.Case]()] = true, true
		}
		for _, value := range values {
			jsonFields(reflect.TypeOf(value), names, shared)
		}
		for _, match := range quoted.FindAllStringSubmatch(pages["../../docs/"+page+".md"], -1) {
			delete(names, match[1])
		}
		for name := range names {
			t.Errorf("docs/%s.md lacks the field %s", page, name)
		}
	}
}
