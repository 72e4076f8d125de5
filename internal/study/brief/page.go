package brief

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

//go:embed brief.md.tmpl
var sectionTemplates string

// page holds the sections of a brief, which together never exceed its budget.
type page struct {
	templates *template.Template
	sections  map[string]string
	// budget, used and left are in bytes.
	budget, used, left int
	err                error
}

func newPage(budget int) *page {
	return &page{budget: budget, sections: map[string]string{}, templates: template.Must(template.New("").Funcs(template.FuncMap{
		"join": strings.Join, "values": study.FormatValues, "sentence": study.Sentence, "fenced": textfile.Fenced,
		"words": func(v any) string { return strings.ReplaceAll(fmt.Sprint(v), "_", " ") },
	}).Parse(sectionTemplates))}
}

// share is so many hundredths of the budget.
func (p *page) share(hundredths int) int { return p.budget * hundredths / 100 }

// limit lets the sections grow to that many bytes in all.
func (p *page) limit(bytes int) { p.left = bytes - p.used }

func (p *page) render(name string, data any) string {
	var out strings.Builder
	p.err = cmp.Or(p.err, p.templates.ExecuteTemplate(&out, name, data))
	return strings.TrimSpace(out.String())
}

// gap ends each section.
const gap = "\n\n"

// place adds a section if it fits in room.
func (p *page) place(section, text string, room int) bool {
	if text == "" || len(text)+len(gap) > min(room, p.left) {
		return false
	}
	p.sections[section] = text + gap
	p.used, p.left = p.used+len(text)+len(gap), p.left-len(text)-len(gap)
	return true
}

// put adds a section whole or not at all.
func (p *page) put(section string, share int, data any) bool {
	return p.place(section, p.render(section, data), p.share(share))
}

// putTask adds the section that says what to do, from one of several templates.
func (p *page) putTask(name string, data any) bool {
	return p.place("task", p.render(name, data), p.left)
}

// text adds a section that quotes a text, cut to fit in room.
func (p *page) text(section string, room int, cut func(string, int) string, text string, about any) {
	type quote struct {
		Text  string
		About any
	}
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	frame := len(p.render(section, quote{text, about})) - len(text) + len(gap)
	if text = cut(text, min(room, p.left)-frame); text != "" {
		p.place(section, p.render(section, quote{text, about}), room)
	}
}

// list adds a section of the first items that fit, and returns how many did. arrange
// puts those in the order for reading.
func (p *page) list(section string, share int, items []string, arrange func([]string)) int {
	room := min(p.share(share), p.left)
	n := p.fitting(section, room, items)
	if n > 0 {
		arrange(items[:n])
		p.place(section, p.render(section, strings.Join(items[:n], "\n")), room)
	}
	return n
}

// counted is list, with a last line that counts the items which do not fit.
func (p *page) counted(section string, share int, items []string, arrange func([]string)) {
	more := func(n int) string { return "\n" + p.render("more", n) }
	room := min(p.share(share), p.left)
	n := p.fitting(section, room, items)
	if n < len(items) {
		n = p.fitting(section, room-len(more(len(items))), items)
	}
	if n == 0 {
		return
	}
	arrange(items[:n])
	text := strings.Join(items[:n], "\n")
	if n < len(items) {
		text += more(len(items) - n)
	}
	p.place(section, p.render(section, text), room)
}

// fitting is how many of the first items a section has room for.
func (p *page) fitting(section string, room int, items []string) (n int) {
	for left := room - len(p.render(section, ".")) - len(gap); n < len(items) && len(items[n]) < left; n++ {
		left -= len(items[n]) + 1
	}
	return n
}

func asGiven([]string) {}

func (p *page) join(sections ...string) string {
	var out strings.Builder
	for _, section := range sections {
		out.WriteString(p.sections[section])
	}
	return out.String()
}
