package review

import (
	"slices"
	"strconv"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/internal/weave"
)

// pick returns the weave with only some of its keeps, named by iteration.
func (h *history) pick(iters []int, state *study.State) (*weave.Weave, error) {
	picked := make(selection, len(h.steps))
	for i := range picked {
		picked[i] = h.isFixed(i)
	}
	for _, iter := range iters {
		at := slices.IndexFunc(h.steps, func(s step) bool { return s.row != nil && s.row.Iter == iter })
		if at < 0 {
			advice := "there is no keep to pick"
			if all := h.iters(picked.all()); all != "" {
				advice = "pick among " + all
			}
			return nil, study.Refuse("%s; %s", whyNotPicked(iter, state), advice)
		}
		picked[at] = true
	}
	needs := h.weave.Needs()
	for step, s := range h.steps {
		for _, need := range needs[step] {
			if picked[step] && !picked[need.Step] {
				return nil, study.Refuse("conflict: %s builds on %s in %s, so nothing was changed; take what it needs too: autoresearch finalize --pick %s",
					s.name(), h.steps[need.Step].name(), textfile.Line(need.Path, 200), h.iters(picked.closed(needs)))
			}
		}
	}
	return h.weave.Only(picked.has), nil
}

// unpicked lists the other keeps that came before the last of some.
func (h *history) unpicked(iters []int) (others []int) {
	for _, s := range h.steps {
		if s.row != nil && s.row.Iter < slices.Max(iters) && !slices.Contains(iters, s.row.Iter) {
			others = append(others, s.row.Iter)
		}
	}
	return others
}

func whyNotPicked(iter int, state *study.State) string {
	n := strconv.Itoa(iter)
	switch {
	case iter < 1 || iter > len(state.Rows):
		return "there is no experiment " + n
	case state.Rows[iter-1].Reason == study.ReasonBaseline:
		return "experiment " + n + " is a baseline"
	case state.Rows[iter-1].Status != study.Keep:
		return "experiment " + n + " was not kept"
	}
	return "experiment " + n + " has been undone or merged since"
}

// iters lists the selected keeps as --pick takes them.
func (h *history) iters(selected selection) string {
	var iters []string
	for i, s := range h.steps {
		if selected[i] && s.row != nil {
			iters = append(iters, strconv.Itoa(s.row.Iter))
		}
	}
	return strings.Join(iters, ",")
}
