package study

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// Discovery is what a first run showed about the metrics.
type Discovery struct {
	// Primary is set if the config named none.
	Primary metrics.Metric
	Formats map[string]metrics.Source
	// Curves are printed many times.
	Curves []string
}

// Amend writes a discovery into the front matter of the document in dir, as new
// lines at its top. No other byte changes, so it refuses a key that is there.
func (d Discovery) Amend(dir string) error {
	doc, err := ReadDocument(dir)
	if err != nil {
		return err
	}
	lines, err := d.lines()
	if err != nil {
		return err
	}
	byHand := Refuse("the harness's output can be read with these settings; put them in %s, beside those that it has:\n%s", DocumentFile, lines)
	if _, taken := doc.settings["metric_format"]; taken && len(d.Formats) > 0 {
		return byHand
	}
	path := filepath.Join(dir, DocumentFile)
	data, err := textfile.ReadBytes(path, maxDocumentBytes)
	if err != nil {
		return err
	}
	form := textfile.Detect(data)
	encode := func(s string) []byte { return form.Encode(s)[len(form.Encode("")):] }
	source, _ := textfile.Decode(data) // it has just been read
	all := strings.SplitAfter(source, "\n")
	open, _ := frontMatter(all)
	if open < 0 {
		lines = "---\n" + lines + "---\n"
	}
	above := form.Encode(strings.Join(all[:open+1], ""))
	below, found := bytes.CutPrefix(data, above)
	if !found { // its line ends are mixed
		return byHand
	}
	amended := slices.Concat(above, encode(lines), below)
	if text, err := textfile.Decode(amended); err != nil {
		return byHand
	} else if _, err := ParseDocument(text); err != nil {
		return byHand
	}
	return textfile.Replace(path, amended)
}

func (d Discovery) lines() (string, error) {
	front := &yaml.Node{Kind: yaml.MappingNode}
	if d.Primary.Name != "" {
		front.Content = append(front.Content, scalar("primary_metric"), scalar(d.Primary.Name),
			scalar("metric_direction"), scalar(string(d.Primary.Direction)))
	}
	if len(d.Formats) > 0 {
		formats := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		for _, name := range slices.Sorted(maps.Keys(d.Formats)) {
			formats.Content = append(formats.Content, scalar(name), scalar(d.Formats[name].String()))
		}
		front.Content = append(front.Content, scalar("metric_format"), formats)
	}
	if len(d.Curves) > 0 {
		front.Content = append(front.Content, scalar("metric_last"), scalar(strings.Join(d.Curves, ", ")))
	}
	text, err := yaml.Marshal(front)
	return string(text), err
}
