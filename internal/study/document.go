package study

import (
	"bytes"
	_ "embed"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"autoresearch/internal/textfile"
)

const maxDocumentBytes = 1 << 20

// The generated part of autoresearch.md stands between these two lines.
const (
	beginMarker = "<!-- autoresearch:begin -->"
	endMarker   = "<!-- autoresearch:end -->"
)

// Document is autoresearch.md.
type Document struct {
	// Prose is the user's text: all but the front matter and the generated part.
	Prose string

	settings  settings
	generated string
}

// ReadDocument reads the autoresearch.md in dir. If there is none, the error is
// [fs.ErrNotExist].
func ReadDocument(dir string) (Document, error) {
	source, err := textfile.Read(filepath.Join(dir, DocumentFile), maxDocumentBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Document{}, err
	}
	if err != nil {
		return Document{}, Refuse("%v", err)
	}
	return ParseDocument(source)
}

// ParseDocument parses the text of an autoresearch.md.
func ParseDocument(source string) (Document, error) {
	if err := checkNote(source); err != nil { // first, since a later format may have other keys
		return Document{}, err
	}
	lines := strings.Split(source, "\n")
	open, end := frontMatter(lines)
	if open >= 0 && end < 0 {
		return Document{}, Refuse("%s, line %d: the front matter never ends; add a line `---` after its last key", DocumentFile, open+1)
	}
	doc := Document{Prose: source}
	if open >= 0 {
		// The padding makes YAML's line numbers the file's.
		padded := strings.Repeat("\n", open+1) + strings.Join(lines[open+1:end], "\n") + "\n"
		var err error
		if doc.settings, err = parseSettings(DocumentFile, padded); err != nil {
			return Document{}, err
		}
		doc.Prose = strings.Join(append(lines[:open:open], lines[end+1:]...), "\n")
	} else if buried := buriedFrontMatter(lines); buried >= 0 {
		return Document{}, Refuse("%s, line %d: these settings have text above them, so they would not be read; move them, with their `---` lines, to the top", DocumentFile, buried+1)
	}
	if from, to, ok := between([]byte(doc.Prose), []byte(beginMarker), []byte(endMarker)); ok {
		doc.generated = doc.Prose[from:to]
		doc.Prose = doc.Prose[:from] + doc.Prose[to:]
	}
	doc.Prose = strings.TrimSpace(doc.Prose)
	return doc, nil
}

// HasFrontMatter reports whether the document has a place for settings.
func (d Document) HasFrontMatter() bool { return d.settings != nil }

// Settings are the values in the front matter, by key.
func (d Document) Settings() map[string]*yaml.Node {
	nodes := map[string]*yaml.Node{}
	for name, value := range d.settings {
		nodes[name] = value.node
	}
	return nodes
}

// HasProgress reports whether a study has written to the document.
func (d Document) HasProgress() bool { return d.generated != "" }

// ChangedKeys lists the keys whose values differ from an older document's.
func (d Document) ChangedKeys(old Document) []string {
	return slices.DeleteFunc(Keys(), func(name string) bool { return d.settings.canonical(name) == old.settings.canonical(name) })
}

// Reverted returns the document with some keys as an older one has them.
func (d Document) Reverted(old Document, which func(key string) bool) Document {
	current := d.settings
	d.settings = settings{}
	maps.Copy(d.settings, current)
	for _, name := range slices.DeleteFunc(d.ChangedKeys(old), func(name string) bool { return !which(name) }) {
		delete(d.settings, name)
		if value, set := old.settings[name]; set {
			d.settings[name] = value
		}
	}
	return d
}

// frontMatter returns the lines of the two fences, or -1. Blank lines and a
// title may stand above the first.
func frontMatter(lines []string) (open, end int) {
	open = -1
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		switch {
		case open >= 0 && strings.TrimRight(line, " \t") == "---":
			return open, i
		case open >= 0:
		case trimmed == "---":
			open = i
		case trimmed != "" && !strings.HasPrefix(trimmed, "#"):
			return -1, -1
		}
	}
	return open, -1
}

// buriedFrontMatter returns the first line `---` that a key follows, outside a block of code, or -1.
func buriedFrontMatter(lines []string) int {
	quoted := false
	for i, line := range lines[:len(lines)-1] {
		line = strings.TrimRight(line, " \t")
		quoted = quoted != (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"))
		if name, _, found := strings.Cut(lines[i+1], ":"); found && line == "---" && !quoted && slices.Contains(Keys(), name) {
			return i
		}
	}
	return -1
}

// between finds the generated part, markers included. A marker that has lost
// its partner, or does not start a line, counts as the user's text.
func between(data, begin, end []byte) (from, to int, ok bool) {
	ends := lineStarts(data, end)
	for _, from := range slices.Backward(lineStarts(data, begin)) {
		if i, _ := slices.BinarySearch(ends, from); i < len(ends) {
			return from, ends[i] + len(end), true
		}
	}
	return 0, 0, false
}

// lineStarts lists the offsets at which a line starts with marker.
func lineStarts(data, marker []byte) []int {
	var offsets []int
	for at := 0; ; at++ {
		i := bytes.Index(data[at:], marker)
		if i < 0 {
			return offsets
		}
		if at += i; at%2 == 1 && bytes.IndexByte(marker, 0) >= 0 { // halves of other characters, in UTF-16
			continue
		}
		before := bytes.TrimSuffix(data[:at], []byte{0}) // the high byte, in UTF-16
		if len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], "\r\n") {
			offsets = append(offsets, at)
		}
	}
}

// replaceGenerated rewrites the generated part of a file, in the file's own
// encoding. Every other byte stays. A file over the limit is left alone: its reader
// reports that, and the study goes on.
func replaceGenerated(path, generated string) error {
	err := textfile.Edit(path, maxDocumentBytes, func(data []byte) []byte {
		form := textfile.Detect(data)
		encode := func(s string) []byte { return form.Encode(s)[len(form.Encode("")):] }
		part := beginMarker + "\n" + generated + endMarker
		from, to, ok := between(data, encode(beginMarker), encode(endMarker))
		if !ok {
			from, to, part = len(data), len(data), "\n"+part+"\n"
		}
		return slices.Concat(data[:from], encode(part), data[to:])
	})
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil
	}
	return err
}

//go:embed document.md.tmpl
var documentTemplate string

// NewDocument returns the text of an autoresearch.md that holds flags, for a
// study with the config that they give.
func NewDocument(flags Flags, config Config) (string, error) {
	front := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range Keys() {
		value := scalar(flags[name])
		if name == "objective" {
			value.Value = config.Objective
		}
		if value.ShortTag() == "!!null" {
			value.Style = yaml.DoubleQuotedStyle
		}
		if value.Value != "" {
			front.Content = append(front.Content, scalar(name), value)
		}
	}
	header, err := yaml.Marshal(front)
	if err != nil {
		return "", err
	}
	config.Objective = strings.TrimSuffix(strings.Join(strings.Fields(config.Objective), " "), ".")
	var out strings.Builder
	err = template.Must(template.New("").Parse(documentTemplate)).Execute(&out, struct {
		Config
		Header string
	}{config, string(header)})
	return out.String(), err
}
