package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

//go:embed page
var pageFiles embed.FS

// What a page holds at most. Every row is on its plots and in its table.
const (
	// shownKeeps are in view, and listedKeeps under a fold.
	shownKeeps, listedKeeps = 8, 300
	listedItems             = 100
	// detailedRows is how many of the latest rows have their notes and, in a file, their diff.
	detailedRows = 500
	diffRoom     = 2 << 20
)

// page is what the template is given.
type page struct {
	*Report
	// Live says that the page is served, and so can ask for more.
	Live   bool
	Policy string
	Style  template.CSS
	Script template.JS

	Progress  plot
	Tradeoffs []plot
	Whiskers  []whisker
	Legend    []legendItem
	// Diffs are drawn, by iteration. Spare are those of them that no listed keep shows.
	Diffs, Spare map[int]template.HTML
	Table        []tableRow
}

type legendItem struct {
	Kind, Name string
	Count      int
}

// tableRow is a row as the script has it, in page/rows.js.
type tableRow struct {
	Kind        string `json:"kind"`
	Outcome     string `json:"outcome"`
	Description string `json:"text"`
	Value       string `json:"value,omitempty"`
	Change      string `json:"change,omitempty"`
	// Facts are names and texts.
	Facts [][2]string `json:"facts,omitempty"`
	// Diff says that there may be one, whether or not the page has it.
	Diff bool `json:"diff,omitempty"`
}

// Page returns one of the source's reports as an HTML page that needs nothing else.
func (s *Source) Page(r *Report) ([]byte, error) { return s.page(r, false) }

func (s *Source) page(r *Report, live bool) ([]byte, error) {
	p := page{Report: r, Live: live, Progress: r.progress(), Tradeoffs: r.tradeoffs(), Whiskers: r.whiskers(), Legend: r.legend()}
	p.Style, p.Script, p.Policy = assets(live)
	templates := pageTemplates()
	if err := p.drawDiffs(templates, s.differ); err != nil {
		return nil, err
	}
	for _, e := range r.Rows {
		p.Table = append(p.Table, e.tableRow(e.Iter > len(r.Rows)-detailedRows || p.Diffs[e.Iter] != "", s.differ.mayHave(e)))
	}
	var out bytes.Buffer
	err := templates.ExecuteTemplate(&out, "page.html.tmpl", p)
	return out.Bytes(), err
}

// assets returns the style, the script, and a content security policy that allows no other.
func assets(live bool) (template.CSS, template.JS, string) {
	join := func(names ...string) (text, source string) {
		for _, name := range names {
			data, _ := pageFiles.ReadFile("page/" + name) // it is embedded
			text += string(data)
		}
		sum := sha256.Sum256([]byte(text))
		return text, "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	style, styleSource := join("page.css", "plot.css", "diff.css")
	script, scriptSource := join("rows.js", "inspector.js", "plot.js", "table.js", "live.js", "start.js")
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + styleSource + "; script-src " + scriptSource
	if live {
		policy += "; connect-src 'self'"
	}
	return template.CSS(style), template.JS(script), policy
}

var hyphenAsMinus = regexp.MustCompile(`(^|[\s(])-(\d)`)

// signed gives the numbers in a text true minus signs.
func signed(text string) string { return hyphenAsMinus.ReplaceAllString(text, "$1−$2") }

func pageTemplates() *template.Template {
	return template.Must(template.New("").Funcs(phrases()).Funcs(template.FuncMap{
		"signed": signed, "seconds": study.FormatSeconds, "listed": func() int { return listedItems },
		"percent": func(v float64) string { return strconv.FormatFloat(math.Round(100*v)/100, 'f', -1, 64) + "%" },
	}).ParseFS(pageFiles, "page/*.tmpl"))
}

// drawnDiff is what the template "diff" is given.
type drawnDiff struct {
	Iter int
	*Diff
}

// drawDiffs fills the room for diffs with those of flagged keeps, of the other keeps, of
// setbacks, then of the latest rows. A live page asks for all but the keeps' as it needs them.
func (p *page) drawDiffs(templates *template.Template, d *differ) error {
	wanted, listed := slices.Clone(p.Flagged[:min(listedItems, len(p.Flagged))]), map[int]bool{}
	for _, keep := range p.Keeps[:min(listedKeeps, len(p.Keeps))] {
		wanted, listed[keep.Iter] = append(wanted, keep.Iter), true
	}
	if !p.Live {
		wanted = slices.Concat(wanted, p.NearMisses, p.DeadEnds)
		for iter := len(p.Rows); iter > max(0, len(p.Rows)-detailedRows); iter-- {
			wanted = append(wanted, iter)
		}
	}
	p.Diffs, p.Spare = map[int]template.HTML{}, map[int]template.HTML{}
	for room := diffRoom; len(wanted) > 0 && room > 0; wanted = wanted[1:] {
		iter := wanted[0]
		if p.Diffs[iter] != "" {
			continue
		}
		drawn, err := drawDiff(templates, d, p.Row(iter))
		if err != nil {
			return err
		}
		if p.Diffs[iter], room = drawn, room-len(drawn); drawn != "" && !listed[iter] {
			p.Spare[iter] = drawn
		}
	}
	return nil
}

// drawDiff returns "" if a row has no diff.
func drawDiff(templates *template.Template, d *differ, e Entry) (template.HTML, error) {
	diff, err := d.of(e)
	if diff == nil {
		return "", err
	}
	var out strings.Builder
	err = templates.ExecuteTemplate(&out, "diff", drawnDiff{e.Iter, diff})
	return template.HTML(out.String()), err
}

func (e Entry) tableRow(detailed, mayHaveDiff bool) tableRow {
	row := tableRow{Kind: e.Kind(), Outcome: e.Outcome(), Description: e.Description, Change: signed(e.Change()), Diff: mayHaveDiff}
	add := func(name, text string) {
		if text != "" {
			row.Facts = append(row.Facts, [2]string{name, text})
		}
	}
	if e.Value != nil {
		row.Value = signed(study.FormatNumber(*e.Value))
	}
	if e.Effect != nil {
		add("95% interval", signed(interval(*e.Effect)))
	}
	if !detailed {
		row.Description = textfile.Line(e.Description, shortText/2)
		return row
	}
	for _, flag := range e.Flags {
		add("Review", flag.Detail)
	}
	add("Why", e.Detail)
	add("Hypothesis", e.Hypothesis)
	add("Lesson", e.Lesson)
	add("Other metrics", textfile.Line(study.FormatValues(e.Secondary), longText))
	if e.Runs > 0 {
		add("Runs", strconv.Itoa(e.Runs))
	}
	add("Model", e.Model)
	add("Commit", fmt.Sprintf("%.7s", e.Commit))
	return row
}

func (r Report) legend() (items []legendItem) {
	counts := map[string]int{}
	for _, e := range r.Rows {
		counts[e.Kind()]++
	}
	for _, item := range []legendItem{
		{Kind: "baseline", Name: "baseline"}, {Kind: "keep", Name: "kept"}, {Kind: "discard", Name: "discarded"},
		{Kind: "checks_failed", Name: "failed the checks"}, {Kind: "crash", Name: "crashed"}, {Kind: "other", Name: "of another status"},
	} {
		if item.Count = counts[item.Kind]; item.Count > 0 {
			items = append(items, item)
		}
	}
	return items
}

// keepCard is what the template "keep" is given.
type keepCard struct {
	Keep
	Note, Tone string
	// Bar is its gain in percent of the largest.
	Bar   float64
	Drawn template.HTML
	Open  bool
}

// Cards returns the keeps in view, and those under the fold.
func (p page) Cards() (cards [2][]keepCard) {
	var largest float64
	for _, keep := range p.Keeps {
		largest = max(largest, min(widest, math.Abs(keep.gain(p.Metric.Direction))))
	}
	for i, keep := range p.Keeps[:min(listedKeeps, len(p.Keeps))] {
		card := keepCard{Keep: keep, Note: p.Note(keep), Tone: neutral, Drawn: p.Diffs[keep.Iter]}
		if keep.Effect != nil && keep.Value != nil && largest > 0 { // else its direction is not known
			card.Tone, card.Bar = p.tone(p.Metric.Name, *keep.Effect), max(2, 100*min(1, math.Abs(keep.gain(p.Metric.Direction))/largest))
		}
		card.Open = i == 0 && (keep.Hypothesis != "" || card.Drawn != "") && strings.Count(string(card.Drawn), "\n") < 40
		fold := bit(i >= shownKeeps && len(p.Keeps) > shownKeeps+2)
		cards[fold] = append(cards[fold], card)
	}
	return cards
}

// Unlisted is how many keeps have no card.
func (p page) Unlisted() int { return max(0, len(p.Keeps)-listedKeeps) }

// HoldoutTone is that of the headline's sentence on the holdout.
func (p page) HoldoutTone() string {
	name := p.heldOut(p.Headline.Metric)
	effect, same := p.Audit.Holdout.Effects[name]
	if p.Audit.Holdout.Failure != "" || same && p.tone(name, effect) != good {
		return bad
	}
	return neutral
}
