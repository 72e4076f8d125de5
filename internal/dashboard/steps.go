package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"autoresearch/internal/activity"
	"autoresearch/internal/study"
	"autoresearch/internal/view"
)

// timings has the seconds that the latest steps took, by kind.
type timings map[string][]float64

func (t timings) learn(event study.Event) {
	const window = 9
	note := func(kind string, seconds float64) { t[kind] = append(last(t[kind], window-1), seconds) }
	switch {
	case event.Run != nil && event.Run.Fault == nil:
		note("run", event.Run.Seconds)
	case event.Checks != nil && event.Checks.Fault == nil:
		note("checks", event.Checks.Seconds)
	case event.Candidate != nil && event.Candidate.Took > 0 && event.Candidate.Repairs == 0:
		note("draft", event.Candidate.Took)
	}
}

// usual is the median, or 0 if no such step has been timed.
func (t timings) usual(kind string) float64 {
	if len(t[kind]) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(t[kind]))[len(t[kind])/2]
}

func (m *model) mostStepLines() int { return max(2, m.height/6) + min(1, m.study.Plan.Slots) }

// state has a line for each step under way, or else says why there is none.
func (m *model) state() []string {
	s := m.study
	switch {
	case m.unread != nil:
		return m.paragraph(m.palette.bad, "The journal cannot be read: "+line(m.unread.Error()))
	case s.Phase == study.Finished:
		return append(m.paragraph(m.palette.bold, "Finished: "+line(s.Reason)+"."), m.audit()...)
	case !m.atWork():
		how := map[bool]string{true: "Press p to go on.", false: "Go on with: autoresearch resume"}[s.Live]
		if s.Phase == study.Dead && s.Finalizing {
			how = "Go on with: autoresearch finalize"
		}
		return append(m.paragraph(m.palette.warn, fmt.Sprintf("%s: %s.", study.Capital(line(string(s.Phase))), strings.TrimSuffix(line(s.Reason), "."))), how)
	}
	var state []string
	if s.Phase == study.Waiting {
		state = append(state, m.palette.warn(fmt.Sprintf("Waiting until %s: %s", study.FormatMoment(s.Wait.Until, s.Now), line(s.Reason))))
	}
	steps := slices.DeleteFunc(slices.Clone(m.Steps), func(step activity.Step) bool { return step.Ended })
	if slots := view.SlotsOf(s); len(slots) > 0 {
		state, steps = append(state, m.slotStrip(slots)), stepsOf(slots, steps)
	}
	// Runs come first, since drafts come and go beside them.
	slices.SortStableFunc(steps, func(a, b activity.Step) int { return rank(a) - rank(b) })
	for i, step := range steps {
		if more := len(steps) - i; len(state) == m.mostStepLines()-1 && more > 1 {
			return append(state, m.palette.faint(fmt.Sprintf("and %d more steps", more)))
		}
		state = append(state, spread(m.describe(step), m.progress(step), m.width))
	}
	if len(state) == 0 {
		state = append(state, study.Capital(line(view.Step(s.State))))
	}
	return state
}

// stepsOf has the running jobs in place of the daemon's commands, which begin in the queue.
func stepsOf(slots []view.Slot, steps []activity.Step) []activity.Step {
	steps = slices.DeleteFunc(steps, func(step activity.Step) bool { return !step.Drafting() })
	for _, slot := range slots {
		if slot.State == view.Running {
			steps = append(steps, activity.Step{Kind: slot.Kind, Draft: slot.Draft, Began: slot.Since})
		}
	}
	return steps
}

func rank(step activity.Step) int { return map[bool]int{true: 1}[step.Drafting()] }

// paragraph wraps safe text to a few lines.
func (m *model) paragraph(paint func(string) string, text string) []string {
	most, wrapped := max(1, m.height/8), wrap(text, m.width)
	if len(wrapped) > most {
		wrapped = append(wrapped[:most-1], cut(strings.Join(wrapped[most-1:], " "), m.width))
	}
	for i := range wrapped {
		wrapped[i] = paint(wrapped[i])
	}
	return wrapped
}

func (m *model) audit() (found []string) {
	if m.study.Audit() == nil {
		return nil
	}
	var text strings.Builder
	view.Printer{Out: &text}.Audit(m.study.State)
	for _, finding := range lines(text.String()) {
		found = append(found, m.paragraph(func(text string) string { return text }, finding)...)
	}
	return found
}

func (m *model) describe(step activity.Step) string {
	s, subject := m.study, fmt.Sprint("draft ", step.Draft)
	switch open := s.Experiment(step.Draft); {
	case step.Kind == "holdout":
		return "Measuring on the holdout, whose output is not shown"
	case step.Draft == 0 && (s.Auditing || s.Finalizing || s.Void != nil || s.Broken):
		return study.Capital(line(view.Step(s.State)))
	case step.Draft == 0 && s.Unmeasured != "":
		subject = "the baseline"
	case step.Draft == 0:
		subject = "the best"
	case open != nil:
		subject += ": " + line(open.Description)
	}
	verb, known := map[string]string{
		"draft": "Writing", "repair": "Repairing", "run": "Measuring", "checks": "Checking", "precheck": "Prechecking", "profile": "Profiling",
	}[step.Kind]
	if !known {
		verb = study.Capital(line(step.Kind)) + " of"
	}
	return verb + " " + subject
}

// progress goes by the cases of a step that counts them, or else by the usual time.
func (m *model) progress(step activity.Step) string {
	seconds, usual := max(0, m.study.Now.Sub(step.Began).Seconds()), m.timings.usual(step.Kind)
	switch {
	case step.Total > 0:
		return fmt.Sprintf("%s %d of %d  %s", cut(line(step.Stage), 16), step.Done, step.Total, m.palette.bar(float64(step.Done)/float64(step.Total), m.barCells()))
	case usual == 0:
		return clock(seconds)
	}
	// The bar of a step that is not over is never full.
	share := min(seconds/usual, 1-1/float64(max(1, m.barCells())))
	format := clock
	if usual < 10 {
		format = study.FormatSeconds
	}
	return fmt.Sprintf("%s of ~%s  %s", format(seconds), format(usual), m.palette.bar(share, m.barCells()))
}
