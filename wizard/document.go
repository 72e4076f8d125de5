package wizard

import (
	_ "embed"
	"strings"
	"text/template"

	"autoresearch/internal/study"
)

//go:embed document.md.tmpl
var documentTemplate string

// files returns the study files to create, by name.
func (o *outline) files() (map[string]string, error) {
	if o.inherited {
		return nil, nil
	}
	front, err := o.frontMatter()
	if err != nil {
		return nil, err
	}
	config, _ := o.config() // the loop refuses a config that cannot run
	var out strings.Builder
	out.WriteString(front)
	text := template.New("").Funcs(template.FuncMap{"sentence": sentence})
	err = template.Must(text.Parse(documentTemplate)).Execute(&out, struct {
		study.Config
		Advice string
	}{config, strings.TrimSpace(o.plan.Advice)})

	files := map[string]string{study.DocumentFile: out.String()}
	for name, script := range o.plan.Scripts {
		if o.writes(name) {
			files[name] = script
		}
	}
	return files, err
}

// sentence puts text on one line, with a capital and a full stop.
func sentence(text string) string {
	if text = strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."); text == "" {
		return ""
	}
	return study.Capital(text) + "."
}
