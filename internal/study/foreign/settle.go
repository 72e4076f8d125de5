package foreign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/metrics"
)

// settle numbers the rows, and finds the direction, the baselines and the best.
func (r *reading) settle(choice Choice) (Log, error) {
	last := r.current()
	for _, s := range r.segments {
		if s.baseline() >= 0 {
			last = s
		}
	}
	if last != r.current() {
		r.warnings = append(r.warnings, "the last segment has no number yet, so the baseline and the best are those of an earlier one")
	}
	if err := r.choose(last, choice); err != nil {
		return Log{}, err
	}
	if last.metric.Direction == "" {
		last.metric.Direction = r.infer(last.metric.Name)
	}
	log := Log{Format: r.format, Name: last.name, Primary: last.metric, Unit: last.unit, aim: r.current().metric}
	for number, s := range r.segments {
		s.metric.Direction = cmp.Or(s.metric.Direction, last.metric.Direction)
		for i := range s.rows {
			s.rows[i].Iter, s.rows[i].Segment = len(log.Rows)+i+1, number
		}
		log.best = cmp.Or(s.judge(r.format == Ours), log.best)
		log.Rows = append(log.Rows, s.rows...)
	}
	if first := last.baseline(); first > 0 && last.rows[0].Status == study.Keep {
		r.warnings = append(r.warnings, fmt.Sprintf("row %d has no number, so gains are counted from row %d", last.rows[0].Iter, last.rows[first].Iter))
	}
	log.Warnings = slices.Concat(r.warnings, doubts(log.Rows))
	return log, nil
}

// choose makes the user's metric the primary one, in every segment that is like last.
func (r *reading) choose(last *segment, choice Choice) error {
	from, to := last.metric.Name, cmp.Or(label(choice.Metric), last.metric.Name)
	names := map[string]bool{from: true}
	for _, row := range last.rows {
		for name := range row.Secondary {
			names[name] = true
		}
	}
	if !names[to] && from != unnamed && len(last.rows) > 0 {
		return fmt.Errorf("it has no metric %q; with --metrics, name one of %s", to, strings.Join(slices.Sorted(maps.Keys(names)), ", "))
	}
	for _, s := range r.segments {
		if s.metric.Name != from {
			continue
		}
		if to != from {
			s.prefer(to, names[to])
		}
		s.metric.Direction = cmp.Or(choice.Direction, s.metric.Direction)
	}
	return nil
}

// prefer swaps the primary metric with a secondary one, or else only names it.
func (s *segment) prefer(name string, swap bool) {
	for i := range s.rows {
		row := &s.rows[i]
		value, measured := row.Value()
		if swap {
			if measured {
				row.Secondary[s.metric.Name] = value
			}
			value, measured = row.Secondary[name]
			delete(row.Secondary, name)
			row.Samples, row.Against, row.Effect, row.Interval = nil, nil, nil, nil
		}
		if row.Primary = nil; measured {
			row.Primary = metrics.Values{name: value}
		}
	}
	if s.metric.Name = name; swap {
		s.metric.Direction, s.unit = "", ""
	}
}

// infer tells the direction of a metric from where its keeps went. Without a second
// keep, it goes by where the discards went.
func (r *reading) infer(name string) metrics.Direction {
	steps := map[study.Status]map[metrics.Direction]int{study.Keep: {}, study.Discard: {}}
	for _, s := range r.segments {
		first := s.baseline()
		if s.metric.Name != name || first < 0 {
			continue
		}
		held, _ := s.rows[first].Value()
		for _, row := range s.rows[first+1:] {
			value, measured := row.Value()
			if !measured || value == held || row.Status != study.Keep && (row.Status != study.Discard || value == 0) {
				continue
			}
			if (value < held) == (row.Status == study.Keep) {
				steps[row.Status][metrics.Lower]++
			} else {
				steps[row.Status][metrics.Higher]++
			}
			if row.Status == study.Keep {
				held = value
			}
		}
	}
	evidence := study.Keep
	if len(steps[study.Keep]) == 0 {
		evidence = study.Discard
	}
	for word, direction := range map[string]metrics.Direction{"lower": metrics.Lower, "higher": metrics.Higher} {
		votes := steps[evidence]
		if total := votes[metrics.Lower] + votes[metrics.Higher]; total > 0 && 3*votes[direction] >= 2*total {
			r.warnings = append(r.warnings, fmt.Sprintf("the log gives no direction; a %s %s is taken as better, going by %d of %s. To set it: --metrics %s",
				word, name, votes[direction], study.Plural(total, string(evidence)), textfile.ShellWord(name+":"+word)))
			return direction
		}
	}
	if key(name) == key(karpathyMetric) {
		return metrics.Lower
	}
	return ""
}

// baseline is the index of the row that measures the code as it stood, or -1.
func (s *segment) baseline() int {
	return slices.IndexFunc(s.rows, func(row study.Row) bool {
		return row.Primary != nil && row.Status != study.ChecksFailed && !isPlaceholder(row)
	})
}

// isPlaceholder reports whether a row has the 0 that these loops write for a failure.
func isPlaceholder(row study.Row) bool {
	value, measured := row.Value()
	return measured && value == 0 && row.Status != study.Keep && row.Status != study.Discard && key(string(row.Status)) != study.ReasonBaseline
}

// judge marks the baseline, fills in the deltas and returns the best's iteration, or
// 0. Where keeps were tested against noise, the best is the last of them.
func (s *segment) judge(tested bool) int {
	first := s.baseline()
	var best, held *study.Row
	for i := range s.rows {
		row := &s.rows[i]
		value, measured := row.Value()
		if row.Reason == study.ReasonBaseline {
			row.Reason = ""
		}
		row.Delta = 0
		switch {
		case isPlaceholder(*row):
			row.Primary, row.Secondary = nil, metrics.Values{}
		case i == first:
			row.Reason, best, held = study.ReasonBaseline, row, row
		case !measured || held == nil:
		case value == 0 && row.Status == study.Discard && !tested && s.metric.Direction.Gain(valueOf(held), 0) > 0:
			row.Primary, row.Secondary = nil, metrics.Values{} // a true 0 would have been kept
		default:
			row.Delta = study.Difference(value, valueOf(held))
			if row.Status != study.Keep {
				continue
			}
			if held = row; tested || best.Status != study.Keep || s.metric.Direction.Gain(valueOf(best), value) > 0 {
				best = row
			}
		}
	}
	if best == nil {
		return 0
	}
	return best.Iter
}

func valueOf(row *study.Row) float64 {
	value, _ := row.Value()
	return value
}

// doubts name the rows that a reader might take for candidates for the best.
func doubts(rows []study.Row) []string {
	var found, strange []string
	var unknown, bare int
	for _, row := range rows {
		switch row.Status {
		case study.Keep:
			if row.Primary == nil {
				bare++
			}
		case study.Discard, study.Crash, study.ChecksFailed:
		default:
			if row.Reason == study.ReasonBaseline && key(string(row.Status)) == study.ReasonBaseline {
				continue
			}
			unknown++
			if word := fmt.Sprintf("%q", row.Status); len(strange) < 5 && !slices.Contains(strange, word) {
				strange = append(strange, word)
			}
		}
	}
	if unknown > 0 {
		found = append(found, fmt.Sprintf("an unknown status (%s) does not count as a keep: %s", strings.Join(strange, ", "), study.Plural(unknown, "row")))
	}
	if bare > 0 {
		found = append(found, "a keep without a number cannot be the best: "+study.Plural(bare, "row"))
	}
	return found
}
