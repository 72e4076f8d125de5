package foreign

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

// Prefer makes doc the study's document, so that only the logs are taken over.
func (s *Study) Prefer(doc study.Document) { s.own, s.source, s.prose = &doc, "", "" }

// Settings are the config's values that [Study.Derive] found, by key.
func (s *Study) Settings() map[string]*yaml.Node {
	if s.own != nil {
		return s.own.Settings()
	}
	return maps.Clone(s.settings)
}

// Missing lists the keys that the study cannot start without, and that neither the other
// loop's files nor the user have set. A metric that is not named is found by a first run.
func (s *Study) Missing(flags study.Flags) (keys []string) {
	if s.own != nil { // the config's own messages fit
		return nil
	}
	configured, _ := study.ConfiguredKeys() // set-up says what is wrong with them
	settings := s.with(flags)
	isSet := func(key string) bool { return settings[key] != nil || slices.Contains(configured, key) }
	if !isSet("target") {
		keys = append(keys, "target")
	}
	if !isSet("eval_harness") && !s.has(study.HarnessFile) {
		keys = append(keys, "eval_harness")
	}
	if isSet("primary_metric") && !isSet("metric_direction") {
		keys = append(keys, "metrics")
	}
	return keys
}

// Require refuses a study that has [Study.Missing] keys, with the flags to add to command.
func (s *Study) Require(flags study.Flags, command string) error {
	var open []string
	for _, key := range s.Missing(flags) {
		switch key {
		case "target":
			open, command = append(open, "which files may be changed"), command+" --target src/"
		case "eval_harness":
			open, command = append(open, "which command measures the code"), command+" --harness ./bench.sh"
		default:
			name := "ms"
			if node := s.with(flags)["primary_metric"]; node != nil {
				name = node.Value
			}
			open, command = append(open, "whether a lower or a higher "+name+" is better"), command+" --metrics "+textfile.ShellWord(name+":lower")
		}
	}
	if len(open) == 0 {
		return nil
	}
	return study.Refuse("another loop has left a study here, and it cannot be told from %s %s. Nothing was changed. Say so, as in:\n  %s",
		s.sources(), strings.Join(open, ", or "), command)
}

func (s *Study) sources() string {
	var names []string
	if s.source != "" {
		names = append(names, s.source)
	}
	if len(s.logs) > 0 {
		names = append(names, s.logs[0].name)
	}
	return strings.Join(names, " and ")
}

// with lays flags over the settings. An empty one removes its key.
func (s *Study) with(flags study.Flags) map[string]*yaml.Node {
	settings := s.Settings()
	for key, value := range flags {
		if settings[key] = scalar(value); value == "" {
			delete(settings, key)
		}
	}
	return settings
}

func scalar(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value}
	if node.ShortTag() == "!!null" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// Account tells the user what a take-over has read and will do.
func (s *Study) Account(flags study.Flags) []string {
	lines := []string{"Taking over another loop's study, from " + s.sources() + "."}
	if s.own == nil {
		settings := s.with(flags)
		for _, key := range []string{"target", "off_limits", "eval_harness", "checks_script", "primary_metric", "metric_direction", "budget_max_experiments"} {
			if node := settings[key]; node != nil && flags[key] == "" {
				var items []string
				for _, item := range node.Content {
					items = append(items, item.Value)
				}
				lines = append(lines, fmt.Sprintf("  %s: %s", key, textfile.Line(cmp.Or(node.Value, strings.Join(items, ", ")), 300)))
			}
		}
	}
	for _, at := range s.copies() {
		lines = append(lines, fmt.Sprintf("  %s is to be saved as %s.", at.name, at.saved))
	}
	if len(s.logs) > 0 && len(s.logs[0].Rows) > 0 {
		lines = append(lines, fmt.Sprintf("  The briefs draw on its %s, as unverified. The baseline is measured afresh.", study.Plural(len(s.logs[0].Rows), "row")))
	}
	for _, warning := range s.warnings {
		lines = append(lines, "Warning: "+warning+".")
	}
	return lines
}

// Document is autoresearch.md as it is after the take-over.
func (s *Study) Document(flags study.Flags) (study.Document, error) {
	if s.own != nil {
		return *s.own, nil
	}
	data, err := s.compose(flags)
	if err != nil {
		return study.Document{}, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return study.Document{}, err
	}
	return study.ParseDocument(text)
}

// compose puts front matter above the bytes of autoresearch.md, in that file's encoding,
// and below them the text of a document that has another name.
func (s *Study) compose(flags study.Flags) ([]byte, error) {
	settings, mapping := s.with(flags), &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range study.Keys() {
		if settings[key] != nil {
			mapping.Content = append(mapping.Content, scalar(key), settings[key])
		}
	}
	var front strings.Builder
	encoder := yaml.NewEncoder(&front)
	if encoder.SetIndent(2); len(mapping.Content) > 0 {
		if err := encoder.Encode(mapping); err != nil {
			return nil, fmt.Errorf("writing the settings of %s: %w", study.DocumentFile, err)
		}
	}
	data, err := textfile.ReadBytes(filepath.Join(s.dir, study.DocumentFile), maxDocumentBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	notes := map[string]string{study.AutoDocumentFile: s.prose, programFile: outlineOf(s.prose).without(aboutProcedure)}[s.source]
	if len(data) > 0 && notes != "" {
		notes = "\n" + notes
	}
	form := textfile.Detect(data)
	mark := len(form.Encode(""))
	return slices.Concat(form.Encode("---\n"+front.String()+"---\n\n"), data[mark:], form.Encode(notes)[mark:]), nil
}
