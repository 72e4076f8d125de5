package agent

import (
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/agent/agenttest"
	"autoresearch/internal/llm"
)

func FuzzNoOutputMakesABillNegative(f *testing.F) {
	for name := range recordedModels {
		f.Add(name, agenttest.Replay(name, "edit"))
		f.Add(name, agenttest.Replay(name, "429"))
		f.Add(name, regexp.MustCompile(`"output(_tokens)?": ?`).ReplaceAllString(agenttest.Replay(name, "edit"), "$0-"))
	}
	home := []string{"HOME=" + f.TempDir()}
	f.Fuzz(func(t *testing.T, name, printed string) {
		recorded, known := recordedModels[name]
		if !known {
			return
		}
		var bill llm.Bill
		a := Agent{Name: name, Model: recorded.model}
		c, _ := a.cli()
		m, err := admit(t.Context(), a, Task{Env: home, Spend: func(entry llm.Bill) { bill = bill.Plus(entry) }, Allowance: func() float64 { return math.Inf(1) }})
		if err != nil {
			t.Fatal(err)
		}
		read := c.reader(&transcript{meter: m, end: func(error) {}})
		for line := range strings.SplitSeq(printed, "\n") {
			read.stderr(line)
			read.stdout(line)
		}
		m.close()
		if bill.InputTokens < 0 || bill.OutputTokens < 0 || !(bill.CostUSD > -1e-6) || math.IsInf(bill.CostUSD, 0) {
			t.Errorf("%+v", bill)
		}
	})
}

// The words of an error can make a study wait, but only where they name a number, and a
// span or a time of day never lies in the past.
func FuzzAnErrorsWords(f *testing.F) {
	for _, seed := range []string{
		"usage limit reached|1766000000", `429 {"resets_at": "2026-12-26T03:00:00+01:00"}`, "quota: try again in 1h, 2 min and 3.5s",
		"You've hit your limit, resets Mon Dec 28th, 2026 at 7:30pm (Europe/Oslo)", "credit balance is too low", "HTTP 401",
	} {
		f.Add(seed)
	}
	now := time.Date(2026, 12, 25, 23, 55, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		at := resetTime(text, now)
		isDated := resetEpoch.MatchString(text) || resetStamp.MatchString(text)
		if !at.IsZero() && (!strings.ContainsAny(text, "0123456789") || !isDated && now.Sub(at) > justPast) {
			t.Errorf("resets at %v", at)
		}
		if failed := classify(0, text); failed.kind != limited && !failed.resets.IsZero() || failed.text != text {
			t.Errorf("%+v", failed)
		}
	})
}
