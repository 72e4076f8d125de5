package brief

import (
	"slices"

	"autoresearch/internal/study/strategy"
	"autoresearch/internal/textfile"
)

// This file tells of the other drafts in flight.

// trying lists the candidates without a verdict. Of too many, the latest are named.
func (w *writer) trying() {
	const share, shortest = 8, 60
	longest := min(longestDescription, max(shortest, w.page.share(share)/max(1, len(w.State.Open))))
	var items []string
	for _, e := range slices.Backward(w.State.Open) {
		if e.Draft != w.Draft && e.Rejected == nil {
			items = append(items, "- "+textfile.Line(e.Description, longest))
		}
	}
	w.page.counted("trying", share, items, slices.Reverse)
}

// drafting lists what the other drafts were asked for, once for each task.
func (w *writer) drafting() {
	var tasks, ideas []string
	counts := map[string]int{}
	for _, other := range w.Writing {
		plan := other.Plan
		plan.Idea = textfile.Line(plan.Idea, longestDescription)
		switch line := w.page.render("task of another", plan); {
		case plan.Idea != "":
			ideas = append(ideas, line)
		case counts[line] == 0:
			tasks = append(tasks, line)
			fallthrough
		default:
			counts[line]++
		}
	}
	for i, line := range tasks {
		tasks[i] = w.page.render("times", struct {
			Line  string
			Count int
		}{line, counts[line]})
	}
	w.page.counted("drafting", 3, append(tasks, ideas...), asGiven)
}

// apart keeps a new draft from those that are written beside it.
func (w *writer) apart() {
	if w.Config.ParallelDrafts <= 1 || w.Conflict != nil || w.Crashed != nil {
		return
	}
	reserved := w.Plan.Idea == "" && len(w.ideas()) > 0 && slices.Contains(w.Config.Strategies, strategy.Backlog)
	w.page.put("apart", 100, struct {
		Angle, Rank int
		Reserved    bool
	}{w.Plan.Angle, w.Plan.Rivals + 1, reserved})
}

// ideas is the backlog, with the draft's own idea first and without those of the others.
func (w *writer) ideas() []string {
	ideas := strategy.FreeIdeas(w.State.Backlog(w.Ideas), append(slices.Clip(w.Writing), strategy.Writing{Plan: w.Plan}))
	if w.Plan.Idea != "" {
		ideas = slices.Insert(ideas, 0, w.Plan.Idea)
	}
	return ideas
}
