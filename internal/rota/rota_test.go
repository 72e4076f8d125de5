package rota

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"autoresearch/internal/llm"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// night is a rota of a, b and the fallback c, whose failures a test chooses.
type night struct {
	*Rota
	task  Task
	fail  map[string]func() error
	calls string
	notes []string
}

func atNight(t *testing.T, test func(*testing.T, *night)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		models := study.Drafters(study.Config{Model: "a", Models: []study.ModelEntry{{Model: "b"}}, FallbackModels: []study.ModelEntry{{Model: "c"}}})
		n := &night{Rota: New(models, time.Hour), fail: map[string]func() error{}}
		n.task = Task{Direction: metrics.Lower, Log: io.Discard, Wait: func(cause error, delay time.Duration) {
			if delay == 0 {
				n.notes = append(n.notes, cause.Error())
			}
		}, Try: func(model int, lastResort bool) error {
			name := models[model].Name
			if lastResort {
				name = strings.ToUpper(name)
			}
			if n.calls += name; n.fail[name] != nil {
				return n.fail[name]()
			}
			return nil
		}}
		test(t, n)
	})
}

// draft returns the models that were tried, in capitals as a last resort.
func (n *night) draft() (string, error) {
	n.calls, n.task.Number = "", n.task.Number+1
	err := n.Do(context.Background(), n.task)
	return n.calls, err
}

func (n *night) want(t *testing.T, calls string) {
	t.Helper()
	if got, err := n.draft(); got != calls || err != nil {
		t.Fatalf("draft %d went to %q (%v), want %q", n.task.Number, got, err, calls)
	}
}

func outage() error  { return &llm.DownError{Cause: errors.New("503")} }
func refusal() error { return &llm.DownError{Cause: errors.New("401"), Attempts: 1} }
func tooLong() error { return &llm.DownError{Cause: llm.ErrContextOverflow, Attempts: 1} }

func limit(wait time.Duration, promised bool) func() error {
	until := time.Now().Add(wait)
	return func() error {
		if time.Now().Before(until) {
			return &llm.DownError{Cause: errors.New("429"), Until: until, Promised: promised}
		}
		return nil
	}
}

func TestDraftsGoByWhatHasPaid(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		n.want(t, "a")
		n.want(t, "b") // although a has no row yet
		all := ""
		for range 200 {
			model, _ := n.draft()
			row := study.Row{Status: study.Discard, Lineage: study.Lineage{Model: model}}
			if all += model; model == "b" && strings.Count(all, "b")%3 == 0 {
				row.Status = study.Keep
			}
			// The tuner's wins are no model's.
			n.task.History = append(n.task.History, row, study.Row{Status: study.Keep, Lineage: study.Lineage{Model: "a", Sweep: 1}})
		}
		if a := strings.Count(all, "a"); a == 0 || a > 40 || strings.Contains(all, "c") {
			t.Errorf("the drafts went to %s", all)
		}
	})
}

func TestAFirstTurnIsReadFromTheHistory(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		n.task.History = slices.Repeat([]study.Row{{Status: study.Keep, Lineage: study.Lineage{Model: "a"}}}, 20)
		n.want(t, "b")
	})
}

func TestAModelThatIsDownIsTriedAfterGrowingPauses(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		n.fail["a"], n.fail["b"] = outage, limit(100*time.Second, false)
		n.want(t, "abc")
		for _, step := range []struct {
			after time.Duration
			calls string
		}{{14, "c"}, {1, "ac"}, {29, "c"}, {1, "ac"}, {54, "c"}, {1, "b"}} {
			time.Sleep(step.after * time.Second)
			n.want(t, step.calls)
		}
		// Down again so soon is no news.
		n.fail["b"] = outage
		n.want(t, "bc")
		if got := strings.Join(n.notes, "|"); got != "a is passed over until it works again: 503|b is passed over until it works again: 429|b works again" {
			t.Errorf("the notes are %s", got)
		}
	})
}

func TestAModelThatHangsTakesLittleOfTheNight(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		var lost time.Duration
		n.fail["a"] = func() error { time.Sleep(10 * time.Minute); lost += 10 * time.Minute; return outage() }
		for began := time.Now(); time.Since(began) < 8*time.Hour; time.Sleep(time.Minute) {
			if _, err := n.draft(); err != nil {
				t.Fatal(err)
			}
		}
		if lost > 80*time.Minute {
			t.Errorf("it took %s", lost)
		}
	})
}

func TestWhenAllAreDown(t *testing.T) {
	crash := func() error { return &llm.DownError{Cause: errors.New("exit 1"), Attempts: 3} }
	always := func(fail func() error) func() func() error { return func() func() error { return fail } }
	limited := func(wait time.Duration, promised bool) func() func() error {
		return func() func() error { return limit(wait, promised) }
	}
	for name, c := range map[string]struct {
		a     func() func() error
		b     func() error
		takes time.Duration
		// last is the model that does the work, if any.
		last string
	}{
		"refusals stop at once":             {always(refusal), refusal, 0, ""},
		"an outage lasts past the patience": {always(outage), refusal, time.Hour, ""},
		"crashes are not waited out":        {always(crash), refusal, 3 * time.Second, ""},
		"the first to return works":         {limited(7*time.Minute, false), outage, 7*time.Minute + 15*time.Second, "a"},
		"a wait beyond the patience":        {limited(2*time.Hour, false), refusal, 0, ""},
		"a promise beyond the patience":     {limited(2*time.Hour, true), refusal, 2 * time.Hour, "a"},
		"a promise that is never kept":      {always(func() error { return limit(time.Second, true)() }), refusal, time.Hour, ""},
		"the brief is shortened at once":    {always(refusal), tooLong, 0, "B"},
		"but not for a short outage":        {limited(time.Minute, false), tooLong, time.Minute, "a"},
		"only for a long one":               {limited(30*time.Minute, false), tooLong, 0, "B"},
	} {
		t.Run(name, func(t *testing.T) {
			atNight(t, func(t *testing.T, n *night) {
				n.fail["a"], n.fail["b"], n.fail["c"] = c.a(), c.b, refusal
				began := time.Now()
				calls, err := n.draft()
				if (err != nil) != (c.last == "") || !strings.HasSuffix(calls, c.last) || time.Since(began) != c.takes {
					t.Errorf("tried %s in %s: %v", calls, time.Since(began), err)
				}
				if err != nil && !strings.Contains(err.Error(), "\n  c: 401") {
					t.Errorf("not every cause is in: %v", err)
				}
			})
		})
	}
}

func TestOtherErrorsEndTheTask(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		n.fail["a"] = func() error { return llm.ErrSpent }
		if calls, err := n.draft(); calls != "a" || !errors.Is(err, llm.ErrSpent) {
			t.Errorf("tried %s: %v", calls, err)
		}
	})
}

func TestGreet(t *testing.T) {
	for _, c := range []struct {
		others, c func() error
		strict    bool
		want      string
	}{
		{nil, refusal, true, "model c: 401"}, {nil, refusal, false, ""}, {nil, outage, true, ""},
		{outage, outage, true, "every model is down"}, {outage, outage, false, ""},
	} {
		atNight(t, func(t *testing.T, n *night) {
			n.fail["a"], n.fail["b"], n.fail["c"] = c.others, c.others, c.c
			if err := n.Greet(n.task, c.strict); n.calls != "abc" || (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("tried %s: %v, want %q", n.calls, err, c.want)
			}
		})
	}
}

// together does 8 tasks at once, each attempt taking a second, and returns the models tried.
func (n *night) together(t *testing.T) string {
	var tasks sync.WaitGroup
	var mu sync.Mutex
	n.calls = ""
	for range 8 {
		n.task.Number++
		task := n.task
		task.Wait = func(error, time.Duration) {}
		task.Try = func(model int, lastResort bool) error {
			time.Sleep(time.Second)
			mu.Lock()
			defer mu.Unlock()
			return n.task.Try(model, lastResort)
		}
		tasks.Go(func() {
			if err := n.Do(t.Context(), task); err != nil {
				t.Error(err)
			}
		})
	}
	tasks.Wait()
	return n.calls
}

func TestDraftsAtOnceShareTheFirstTurns(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		if calls := n.together(t); !strings.Contains(calls, "a") || !strings.Contains(calls, "b") {
			t.Errorf("the drafts went to %q", calls)
		}
	})
}

func TestFailuresAtOnceCountAsOne(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		n.fail["a"], n.fail["b"] = outage, outage
		n.together(t)
		clear(n.fail)
		time.Sleep(2 * outagePause)
		if calls := n.together(t); strings.Contains(calls, "c") {
			t.Errorf("after a short outage the drafts went to %q", calls)
		}
	})
}

func TestDraftsWaitTogetherWhileAllAreDown(t *testing.T) {
	atNight(t, func(t *testing.T, n *night) {
		back := time.Now().Add(30 * time.Minute)
		for _, name := range []string{"a", "b", "c"} {
			n.fail[name] = func() error {
				if time.Now().Before(back) {
					return outage()
				}
				return nil
			}
		}
		if calls := n.together(t); len(calls) > 3*(8+18)+8 { // one alone takes 17 rounds
			t.Errorf("%d attempts were made", len(calls))
		}
	})
}
