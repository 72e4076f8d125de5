package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

const topImprovements = 5

// Summary writes the closing summary of a study that has a baseline.
func (p Printer) Summary(s study.Snapshot) {
	title := "Autoresearch Complete"
	if s.Phase != study.Finished {
		title = "Autoresearch Stopped"
	}
	p.printf("\n%s\n%s\n", title, strings.Repeat("=", len(title)))
	p.printf("Branch: %s\n", s.Branch())
	p.printf("Ended: %s\n", line(s.Reason))
	p.printf("Total iterations: %d\n", s.Counts.Total())
	p.printf("Results: %s\n", results(s.Counts))
	p.printf("Success rate: %s\n", successRate(s.Counts))
	p.printf("Baseline metric: %s\n", line(study.FormatValues(s.Segment()[0].Primary)))
	p.printf("Final best metric: %s (%s)\n", line(study.FormatValues(s.Best().Primary)), s.Change())
	if s.Audit() != nil {
		p.Audit(s.State)
	}
	p.printf("Budget used: %s\n", budgetUsed(s, s.Seconds))

	keeps := s.Standing(len(s.Rows))
	gain := func(row study.Row) float64 {
		effect, _ := row.Estimate()
		return Share(effect.Base, row.Gain(s.Plan.Primary.Direction))
	}
	slices.SortStableFunc(keeps, func(a, b study.Row) int { return cmp.Compare(gain(b), gain(a)) })
	p.printf("\nTop improvements:\n")
	for i, row := range keeps[:min(topImprovements, len(keeps))] {
		effect, _ := row.Estimate()
		p.printf("  %d. %s (%s; iteration %d)\n", i+1, line(row.Description), study.FormatEffect(effect), row.Iter)
	}
	if len(keeps) == 0 {
		p.printf("  none\n")
	}
	p.reviews(flagged(s.State))
	if found := insights(s.State, keeps); len(found) > 0 {
		p.printf("\nKey insights:\n  - %s\n", strings.Join(found, "\n  - "))
	}
	p.printf("\nFiles: %s, %s, %s\n", study.DocumentFile, study.RowsFile, study.TableFile)
	if s.Store.HasArtifacts(s.Best().Commit) {
		p.printf("Artifacts: %s\n", s.Store.ArtifactsDir(s.Best().Commit))
	}
	if larger := largerBudgets(s); larger != "" {
		p.printf("To go on: autoresearch run%s\n", larger)
	}
	if len(keeps) > 0 {
		p.printf("To see it all: autoresearch report --html report.html\nFor a clean branch of what still pays: autoresearch finalize\n")
	}
	if s.Worktree != nil {
		p.worktree(s.State, len(keeps) > 0)
	} else if len(keeps) > 0 {
		p.merge(s.State)
	}
}

// merge names no branch to go to if the study left none, as in a clone.
func (p Printer) merge(s *study.State) {
	label, command := "To merge, on the branch that is to have it", "git merge "+s.Branch()
	if s.Origin != "" && s.Origin != s.Branch() {
		label, command = "To merge", "git switch "+textfile.ShellWord(s.Origin)+" && "+command
	}
	if s.Worktree != nil {
		command = "cd " + textfile.ShellWord(s.Worktree.Home) + " && " + command
	}
	p.printf("%s: %s\n", label, command)
}

// largerBudgets returns the flags that double each budget that a finished study has
// spent. Budgets are totals, so the same command would do nothing.
func largerBudgets(s study.Snapshot) (flags string) {
	if s.Phase != study.Finished {
		return ""
	}
	if done := s.Counts.Total(); s.Plan.MaxExperiments != study.Unlimited && done >= s.Plan.MaxExperiments {
		flags += fmt.Sprintf(" --budget %d", max(1, 2*done))
	}
	if s.Plan.MaxSeconds > 0 && s.Seconds >= s.Plan.MaxSeconds {
		flags += fmt.Sprintf(" --budget %.0fm", math.Ceil(2*s.Seconds/60))
	}
	// These two end a study early, to leave some for the audit, and then only the reason tells.
	double := func(used, most float64, unit, named string) {
		if most > 0 && (used >= most || strings.HasPrefix(s.Reason, "the budget of "+named+" is spent")) {
			flags += fmt.Sprintf(" --budget %.2f%s", math.Ceil(200*max(used, most))/100, unit)
		}
	}
	hours := s.Plan.MaxWorkerSeconds / 3600
	double(s.Usage.CostUSD, s.Plan.MaxCost, "usd", study.FormatDollars(s.Plan.MaxCost))
	double(s.WorkerSeconds/3600, hours, "wh", study.FormatNumber(hours)+" worker-hours")
	return flags
}

// reviews lists why keeps ask for a review.
func (p Printer) reviews(rows []study.Row) {
	const most = 10
	if len(rows) > 0 {
		p.printf("\nReview before you merge:\n")
	}
	for _, row := range rows[:min(most, len(rows))] {
		for _, flag := range row.Flags {
			p.printf("  - iteration %d: %s\n", row.Iter, line(flag.Detail))
		}
	}
	if len(rows) > most {
		p.printf("  - and %d more: autoresearch log | grep review\n", len(rows)-most)
	}
}

// Checkpoint writes where a study stands, for the user to say how it goes on.
func (p Printer) Checkpoint(s study.Snapshot) {
	const title, recent = "Autoresearch Checkpoint", 5
	p.printf("\n%s\n%s\n", title, strings.Repeat("=", len(title)))
	p.printf("Branch: %s\n", s.Branch())
	p.printf("Iterations: %d (%s)\n", s.Counts.Total(), results(s.Counts))
	p.printf("Baseline: %s\n", line(study.FormatValues(s.Segment()[0].Primary)))
	p.printf("Current best: %s (%s)\n", line(study.FormatValues(s.Best().Primary)), s.Change())
	p.printf("Success rate: %s\n", successRate(s.Counts))
	p.printf("Budget used: %s\nRecent changes:\n", budgetUsed(s, s.Seconds))
	for _, row := range s.Latest(recent, study.Keep, study.Discard, study.Crash, study.ChecksFailed) {
		p.Row(row)
	}
	p.printf("\n")
}

func successRate(c study.Counts) string {
	return fmt.Sprintf("%.0f%%", 100*float64(c.Keep)/float64(max(1, c.Total())))
}

// worktree says where the work is, and how to merge and remove it.
func (p Printer) worktree(s *study.State, gained bool) {
	p.printf("Worktree: %s\n", s.Worktree.Path)
	if gained {
		p.merge(s)
	}
	if gained && len(s.Worktree.Taken) > 0 {
		p.printf("  First move aside your uncommitted %s, which the branch has too.\n", line(strings.Join(s.Worktree.Taken, ", ")))
	}
	// -d refuses a branch that is not merged.
	deletion := "-d"
	if s.Counts.Keep == 0 && len(s.Segment()) == len(s.Rows) {
		deletion = "-D"
	}
	p.printf("To remove: git worktree remove --force %s && git branch %s %s\n", textfile.ShellWord(s.Worktree.Path), deletion, s.Branch())
}

// Share is a change over its base, or as it is if that is zero. Keeps are ranked by it,
// since it is what they show.
func Share(base, change float64) float64 { return change / cmp.Or(math.Abs(base), 1) }

// notable reports whether the last keep's gain is at least a tenth of the mean
// change of a keep, and a thousandth of the metric.
func notable(s *study.State, mean float64) bool {
	effect, _ := s.Best().Estimate()
	gain := s.Plan.Primary.Direction.Gain(0, effect.Change)
	return gain > 0 && gain >= math.Abs(mean)/10 && gain >= math.Abs(effect.Base)/1000
}

// insights are the patterns that the rows show.
func insights(s *study.State, keeps []study.Row) []string {
	var found []string
	var total, most float64
	var largest int
	for _, row := range keeps {
		gain := row.Gain(s.Plan.Primary.Direction)
		if total += gain; gain > most {
			most, largest = gain, row.Iter
		}
	}
	if len(keeps) > 1 && most > 0 && most <= total { // a keep may lose, for less code or another metric
		found = append(found, fmt.Sprintf("Iteration %d gave %.0f%% of the gain.", largest, 100*most/total))
	}
	switch since := len(s.Rows) - s.Best().Iter; {
	case since > 1:
		found = append(found, fmt.Sprintf("The last %d experiments brought no gain.", since))
	case len(keeps) > 0 && notable(s, total/float64(len(keeps))):
		found = append(found, "The study was still gaining when it ended.")
	}
	unmeasured := map[string]int{}
	for _, row := range s.Segment() {
		if row.Primary == nil && row.Reason != study.ReasonEnvironment {
			unmeasured[row.Reason]++
		}
	}
	var causes []string
	for _, reason := range slices.Sorted(maps.Keys(unmeasured)) {
		causes = append(causes, fmt.Sprint(unmeasured[reason], " ", line(reason)))
	}
	if len(causes) > 0 {
		found = append(found, "Drafts that gave no number: "+strings.Join(causes, ", ")+".")
	}
	for _, insight := range s.Memory.Insights[max(0, len(s.Memory.Insights)-topImprovements):] {
		found = append(found, "The proposer noted: "+line(insight))
	}
	return found
}
