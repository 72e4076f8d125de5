// Package brief writes what a proposer is told, within a budget of tokens. What
// changes only at a keep comes first, so that a provider's prompt cache serves it.
package brief

import (
	"fmt"
	"slices"
	"strings"

	"autoresearch/internal/notes"
	"autoresearch/internal/study"
	"autoresearch/internal/study/strategy"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// BytesPerToken is low for code and English, so that a budget holds for any tokenizer.
const BytesPerToken = 3

// Sources are what a brief is made of.
type Sources struct {
	Config study.Config
	State  *study.State
	// Draft is the one to write, and Plan what it is to try.
	Draft int
	Plan  strategy.Plan
	// Conflict is a candidate to write again, and Crashed one to repair. Either takes
	// the plan's place.
	Conflict *study.Candidate
	Crashed  *study.Experiment
	// Gain is what the runs of Conflict have shown, as a share of the best's value.
	Gain float64
	// Writing are the other drafts that have no candidate yet.
	Writing []strategy.Writing

	// Notes and Ideas are the owner's.
	Notes  string
	Ideas  []string
	Hooked []string
	// Earlier is empty unless the study took another loop's over.
	Earlier Earlier
	// Scripts are the harness's, which may not be edited.
	Scripts []File
	Profile string
	Noise   metrics.Noise
	// ByCommand says that the proposer is a command, and Sweeps that it may ask for one.
	ByCommand, Sweeps bool
	// Discreet withholds what a good run printed, since the harness reads hidden data.
	Discreet bool

	// Related shows other code that the harness runs, in at most that many bytes. Code
	// shows the target, above all what that other code calls.
	Related func(room int) string
	Code    func(room int, related string) string
	// Patch is a candidate's diff, and Record what one of its draft's steps printed.
	// Either is empty if that is gone.
	Patch  func(commit string) string
	Record func(row study.Row, record study.Record) string
	// Mask hides secrets, and makes no text longer.
	Mask func(string) string
}

// File is a quoted file.
type File struct{ Name, Text string }

// Brief is a written brief.
type Brief struct {
	Text string
	// Stable is the length of the start that changes only at a keep.
	Stable int

	// labels are the texts of the listed ideas and insights.
	labels map[string]string
	// latest is the last iteration that it tells of, and rows how many there were.
	latest, rows int
}

// Write returns the brief, in at most that many tokens.
func Write(src Sources, tokens int) (Brief, error) {
	w := writer{Sources: src, page: newPage(tokens * BytesPerToken), labels: map[string]string{}, diffed: map[int]bool{}}
	w.history = readHistory(src.State, src.Config.Primary.Direction, src.Noise)
	w.stable()
	w.changing()
	stable := src.Mask(w.page.join("rules", "answer", "notes", "earlier", "scripts", "related", "code", "profile", "output", "keeps"))
	rest := w.page.join("tried", "near", "insights", "ideas", "standing", "latest", "trying", "drafting", "printed", "failure", "hooked", "messages", "task", "apart")
	b := Brief{Text: strings.TrimSuffix(stable+src.Mask(rest), "\n"), Stable: len(stable), labels: w.labels, rows: len(src.State.Rows)}
	if n := len(w.history.latest); n > 0 {
		b.latest = w.history.latest[n-1].Iter
	}
	b.Stable = min(b.Stable, len(b.Text))
	return b, w.page.err
}

// Resolve turns the labels in a proposer's notes into their texts, and leaves out
// what refers to nothing, or only echoes a line of the brief.
func (b Brief) Resolve(n notes.Notes) notes.Notes {
	if len(n.Tune)+len(n.Ideas)+len(n.Insights) > 0 {
		echo := notes.Parse(b.Text)
		n.Tune, n.Ideas, n.Insights = except(n.Tune, echo.Tune), except(n.Ideas, echo.Ideas), except(n.Insights, echo.Insights)
	}
	texts := func(labels []string, kinds string) (found []string) {
		for _, label := range labels {
			if label = strings.ToUpper(label); b.labels[label] != "" && strings.Contains(kinds, label[:1]) {
				found = append(found, b.labels[label])
			}
		}
		return found
	}
	n.Uses, n.Drops = texts(n.Uses, "I"), texts(n.Drops, "IK")
	lessons := n.Lessons
	n.Lessons = nil
	for _, lesson := range lessons {
		if lesson.Iter == 0 {
			lesson.Iter = b.latest
		}
		if lesson.Iter > 1 && lesson.Iter <= b.rows {
			n.Lessons = append(n.Lessons, lesson)
		} else { // it may still be true
			n.Insights = append(slices.Clip(n.Insights), lesson.Text)
		}
	}
	return n
}

func except[T comparable](all, unwanted []T) (rest []T) {
	for _, item := range all {
		if !slices.Contains(unwanted, item) {
			rest = append(rest, item)
		}
	}
	return rest
}

// writer fills a page. Each part may take so many hundredths of the budget, and those
// that come first here are the last to go.
type writer struct {
	Sources
	page    *page
	history history
	labels  map[string]string
	// diffed has the iterations whose diff is shown.
	diffed map[int]bool
}

func (w *writer) stable() {
	const mostProfile, roomy, leastChanging = 16 << 10, 9000, 1100
	p := w.page
	p.limit(p.budget - max(p.share(20), leastChanging)) // fixed, so that the part does not depend on the rest
	p.place("rules", cutMiddle(p.render("rules", w.Config), p.share(35)-len(gap)), p.left)
	p.put("answer", 30, struct{ ByCommand, Sweeps, Roomy bool }{w.ByCommand, w.Sweeps, p.budget >= roomy})
	p.text("notes", p.share(10), cutEnd, withoutEchoes(study.Visible(w.Notes), w.Config), nil)
	w.earlier()
	reserved := p.share(8) + min(len(w.Profile), p.share(11))
	related := ""
	if p.budget >= roomy {
		var scripts []string
		for _, script := range w.Scripts {
			scripts = append(scripts, p.render("script", File{script.Name, cutEnd(script.Text, p.share(4))}))
		}
		p.list("scripts", 6, scripts, asGiven)
		related = w.Related(p.share(7))
		p.put("related", 8, related)
	}
	p.put("code", 100, w.Code(max(0, p.left-min(reserved, p.left/3)-len(p.render("code", "."))-len(gap)), related))
	w.keeps()
	p.text("profile", mostProfile, cutMiddle, w.Profile, w.Config.Profile)
	p.text("output", min(p.share(3), mostOutput), cutStart, w.printed(w.State.Best()), nil)
}

func (w *writer) changing() {
	p := w.page
	p.limit(p.budget)
	w.task()
	w.standing()
	var messages []string
	room := min(p.share(25), p.left-p.left/4)
	for _, message := range slices.Backward(w.State.Messages) {
		messages = append(messages, fmt.Sprintf("- After iteration %d: %s", message.After, cutEnd(indented(message.Text), room-len(p.render("messages", "- After iteration 1000000000: ")))))
	}
	p.list("messages", 25, messages, slices.Reverse)
	w.apart()
	w.latest()
	w.trying()
	w.drafting()
	w.failure()
	var hooked []string
	for _, output := range slices.Backward(w.Hooked) {
		hooked = append(hooked, textfile.Fenced(cutMiddle(output, p.share(7))))
	}
	p.list("hooked", 10, hooked, slices.Reverse)
	w.labelled("ideas", "I", 6, w.ideas())
	w.insights()
	w.nearMisses()
	w.tried()
	w.lastOutput()
}

// labelled lists texts under labels by which the notes can name them.
func (w *writer) labelled(section, letter string, share int, texts []string, more ...string) {
	const most, longest = 25, 2000
	var items []string
	for i, text := range texts[:min(len(texts), most)] {
		items = append(items, fmt.Sprintf("- %s%d: %s", letter, i+1, cutEnd(indented(text), min(longest, w.page.share(share)/2))))
	}
	for i := range min(w.page.list(section, share, append(items, more...), asGiven), len(items)) {
		w.labels[fmt.Sprint(letter, i+1)] = texts[i]
	}
}

// task says what this draft is for.
func (w *writer) task() {
	p := w.page
	room := min(p.share(8), p.left/6)
	switch {
	case w.Crashed != nil:
		row := study.Row{Draft: w.Crashed.Draft}
		p.putTask("repair", struct{ Description, Detail, Diff, Output string }{
			cutEnd(w.Crashed.Description, room/4), cutEnd(w.Crashed.Fault().Detail, room/4),
			w.diff(w.Crashed.Commit, room/2), cutStart(w.Record(row, study.OutputRecord), room),
		})
	case w.Conflict != nil:
		data := struct{ Description, Hypothesis, Gain, Diff string }{
			Description: cutEnd(w.Conflict.Description, room/2), Hypothesis: cutEnd(w.Conflict.Hypothesis, room/2), Diff: w.diff(w.Conflict.Commit, room),
		}
		if w.Gain > 0 {
			data.Gain = study.FormatRoughly(100 * w.Gain)
		}
		p.putTask("conflict", data)
	default:
		data := struct {
			strategy.Plan
			Steps, Misses int
			Earlier       bool
			Rows          []string
		}{Plan: w.Plan, Steps: strategy.Steps, Misses: len(w.State.Rows) - w.State.Best().Iter}
		rows := w.Plan.On
		if data.Idea != "" {
			data.Idea, w.labels["I1"] = cutEnd(data.Idea, room), data.Idea // the list may have no room
		}
		if from := w.Plan.From; from != nil {
			data.Earlier, rows = w.Plan.On[0].Status == study.Keep, []study.Row{*from}
		}
		for _, row := range rows {
			line := w.line(row)
			if !w.diffed[row.Iter] && !data.Earlier {
				line = withDiff(line, w.diff(row.Commit, room/len(rows)))
			}
			data.Rows, w.diffed[row.Iter] = append(data.Rows, line), true
		}
		if !p.putTask(w.Plan.Name, data) {
			data.Rows = nil
			p.putTask(w.Plan.Name, data)
		}
	}
}
