package study

import (
	"encoding/json"
	"testing"
	"time"
)

// Each key takes a flag's or a variable's value into a config that can be journalled
// and has no negative amount, or refuses it.
func FuzzAValueOfEveryKey(f *testing.F) {
	for _, seed := range []string{
		"50", "1.5 days 2h", "$2.50", "100wh", "2GiB", "7:30 pm", "ms:lower, mem:higher", "mem <= 7e4", "5%", "{m: {input: 1, output: 4}}",
		"{loss: colon}", "a: 0.7, b: 0.3", "src/{a,b}/**, c\\,d", "--account 'a b'", "https://host/v1", "none",
	} {
		f.Add(seed)
	}
	now := time.Date(2026, 12, 25, 23, 55, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, value string) {
		var c Config
		for _, k := range c.keys() {
			before := c
			if err := k.set(setting{scalar(value), "command line"}); err != nil {
				refused(t, err, k.name)
				c = before
			}
		}
		if _, err := json.Marshal(c); err != nil {
			t.Errorf("the config cannot be written: %v", err)
		}
		if min(c.TimeLimit, c.MaxTime, c.MaxWorkerTime) < 0 || c.DiskCap < 0 || c.MaxCost < 0 || c.MaxExperiments < 0 && c.MaxExperiments != Unlimited {
			t.Errorf("a negative amount in %+v", c)
		}
		flags := Flags{}
		if flags.SetMetrics(value) == nil && flags.Check() != nil {
			t.Errorf("--metrics gave %q: %v", flags, flags.Check())
		}
		if budget := (Flags{}); (budget.SetBudget(value) == nil) != (len(budget) > 0) {
			t.Errorf("--budget gave %q", budget)
		}
		if end, err := Deadline(value, now); err == nil && len(value) < len("2026-12-25") && (!end.After(now) || end.Sub(now) > 24*time.Hour) {
			t.Errorf("--until is at %v", end)
		}
		if candidate, ours := ParseCandidate(value); ours {
			if again, _ := ParseCandidate(candidate.CommitMessage()); again.Draft != candidate.Draft || again.Description != candidate.Description {
				t.Errorf("the commit of %+v reads as %+v", candidate, again)
			}
		}
	})
}
