package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"autoresearch/internal/agent/agenttest"
	"autoresearch/internal/llm"
	"autoresearch/internal/proc"
)

// recordedModels are the models that the recordings were made with, and what each call cost.
var recordedModels = map[string]struct {
	model string
	call  float64
	calls int64
}{
	"claude": {"", 0.006, 3}, "codex": {"gpt-5.5", 0.008, 3}, "gemini": {"gemini-3.1-pro-preview", 0.0032, 3},
	"opencode": {"scripted/small", 0.003, 3}, "pi": {"scripted/small", 0.003, 3}, "aider": {"gpt-4o", 0.0035, 1},
}

// scene is a fake agent with a task, and all that the task's functions were told.
type scene struct {
	Agent
	task    Task
	bin     agenttest.Bin
	cap     float64
	bill    llm.Bill
	entries []llm.Bill
	waits   []error
	undone  int
	log     bytes.Buffer
}

func newScene(t *testing.T, name string, scripts ...string) *scene {
	t.Helper()
	s := &scene{Agent: Agent{Name: name, Model: recordedModels[name].model}, bin: agenttest.NewBin(t), cap: math.Inf(1)}
	s.bin.Install(name, scripts...)
	s.task = Task{
		Prompt: "Halve the size.", Dir: t.TempDir(), Env: []string{"PATH=" + s.bin.Dir, "HOME=" + t.TempDir()}, Log: &s.log,
		Spend:     func(entry llm.Bill) { s.bill, s.entries = s.bill.Plus(entry), append(s.entries, entry) },
		Allowance: func() float64 { return s.cap - s.bill.CostUSD },
		Wait:      func(cause error, _ time.Duration) { s.waits = append(s.waits, cause) },
		Undo:      func() error { s.undone++; return nil },
	}
	return s
}

func (s *scene) once(t *testing.T) (string, error) {
	c, _ := s.cli()
	return s.attempt(t.Context(), c, s.task, nil)
}

func eachAgent(t *testing.T, test func(t *testing.T, name string)) {
	t.Parallel()
	for name := range recordedModels {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, name) })
	}
}

// prints is a script that prints these lines.
func prints(lines ...string) string {
	return "cat <<'LINES'\n" + strings.Join(lines, "\n") + "\nLINES\n"
}

// upTo cuts a replay after the first line with these words, and has it hang there.
func upTo(replay, words string) string {
	at := strings.Index(replay, words)
	return replay[:at+strings.Index(replay[at:], "\n")] + "\nRECORDED\nsleep 600"
}

func TestRecordedEdits(t *testing.T) {
	eachAgent(t, func(t *testing.T, name string) {
		s, recorded := newScene(t, name, agenttest.Replay(name, "edit")), recordedModels[name]
		s.cap = 10
		message, err := s.Do(t.Context(), s.task)
		// The message speaks of a rate limit, and is none.
		if err != nil || !strings.HasPrefix(message, "I looked at the rate limit") || !strings.Contains(message, "Halve the size") {
			t.Fatalf("got %q, %v", message, err)
		}
		want := llm.Bill{}.Plus(llm.Bill{InputTokens: 1000 * recorded.calls, OutputTokens: 100 * recorded.calls, CostUSD: recorded.call * float64(recorded.calls)})
		if first := s.entries[0]; s.bill != want || first.CostUSD <= 0 || first.EstimatedUSD != first.CostUSD {
			t.Errorf("the entries %+v add up to %+v; want an estimate first, and %+v", s.entries, s.bill, want)
		}
	})
}

func TestRecordedFailures(t *testing.T) {
	eachAgent(t, func(t *testing.T, name string) {
		situations := map[string]kind{"limit": limited, "429": limited, "401": loggedOut, "keyless": loggedOut, "404": unusable, "500": outage, "dropped": outage}
		if name == "opencode" {
			situations["misnamed"] = unusable
		}
		for situation, want := range situations {
			s := newScene(t, name, agenttest.Replay(name, situation))
			s.cap = 10
			_, err := s.once(t)
			f, _ := errors.AsType[*failure](err)
			if f == nil || f.kind != want || f.resets.IsZero() != (situation != "limit") || s.bill != (llm.Bill{}) {
				t.Errorf("%s: got %#v and a bill of %+v; want kind %d, for free", situation, err, s.bill, want)
			}
		}
	})
}

// These are written here, not recorded.
func TestFailuresWithoutAResult(t *testing.T) {
	t.Parallel()
	const rejected = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1900000000}}`
	for _, c := range []struct {
		name, script string
		want         kind
	}{
		{"gemini", "echo Could not load credentials >&2; exit 41", loggedOut},
		{"gemini", "echo fetch failed >&2; exit 41", outage},
		{"gemini", "echo Error authenticating: getaddrinfo EAI_AGAIN >&2; exit 41", outage},
		{"gemini", "exit 52", unusable},
		{"claude", prints(rejected) + "exit 1", limited},
		{"aider", prints("litellm.RateLimitError: Try again in 20m."), limited},
	} {
		s := newScene(t, c.name, c.script)
		_, err := s.once(t)
		if f, _ := errors.AsType[*failure](err); f == nil || f.kind != c.want || f.resets.IsZero() == (c.want == limited) || s.bill != (llm.Bill{}) {
			t.Errorf("%+v: got %#v, %+v", c, err, s.bill)
		}
	}
}

func TestAModelThatTheAgentDoesNotKnowIsNotFree(t *testing.T) {
	eachAgent(t, func(t *testing.T, name string) {
		s, calls := newScene(t, name, agenttest.Replay(name, "unlisted")), recordedModels[name].calls
		s.Model = "unlisted"
		if _, err := s.once(t); err != nil || s.bill.CostUSD != 0 || s.bill.UnpricedInput != 1000*calls || s.bill.UnpricedOutput != 100*calls {
			t.Errorf("without a cap: %v, %+v", err, s.bill)
		}
		s.bill, s.cap = llm.Bill{}, 10
		if _, err := s.once(t); !llm.IsUnpriced(err) || !strings.Contains(err.Error(), `unlisted": {input:`) {
			t.Errorf("under a cap: %v", err)
		}
		s.bill, s.Prices = llm.Bill{}, llm.Prices{"unlisted": {Input: 1, Output: 10}}
		if _, err := s.once(t); err != nil || math.Abs(s.bill.CostUSD-0.002*float64(calls)) > 1e-9 || s.bill.UnpricedInput != 0 {
			t.Errorf("at the user's price: %v, %+v", err, s.bill)
		}
	})
}

func TestTheCapEndsAnAgentThatGoesOn(t *testing.T) {
	t.Parallel()
	for name, words := range map[string]string{
		"claude": `"message_delta"`, "codex": `"item.completed"`, "gemini": `"tool_result"`, "opencode": `"step_finish"`, "pi": `"tool_execution_start"`,
	} {
		s := newScene(t, name, upTo(agenttest.Replay(name, "edit"), words))
		s.cap, s.Prices = 0.001, llm.Prices{"claude-opus-5-6": {Input: 4, Output: 20}}
		if _, err := s.Do(t.Context(), s.task); !errors.Is(err, llm.ErrSpent) || s.bill.CostUSD < recordedModels[name].call || s.undone != 1 {
			t.Errorf("%s: got %v, %+v", name, err, s.bill)
		}
		if _, err := s.Do(t.Context(), s.task); !errors.Is(err, llm.ErrSpent) || len(s.bin.Calls(name)) != 1 {
			t.Errorf("%s was called with nothing left: %v", name, err)
		}
	}
}

// The lines have the fields that the two write. A call may be there twice, or only half.
func TestTheSessionFileReplacesEstimates(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ id, file, line, words string }{
		"codex": {
			"thread_id", ".codex/sessions/2026/12/25/rollout-T-%s.jsonl",
			`{"type":"token_usage_record","payload":{"response_id":"%d","usage":{"input_tokens":1000,"cached_input_tokens":500,"output_tokens":9000}}}`, `"item.completed"`,
		},
		"gemini": {
			"session_id", ".gemini/tmp/w/chats/session-T-%.8s.jsonl",
			`{"id":"%d","type":"gemini","tokens":{"input":1000,"output":100,"cached":500,"thoughts":8900},"model":"gemini-3.1-pro-preview"}`, `"tool_result"`,
		},
	} {
		replay := upTo(agenttest.Replay(name, "edit"), c.words)
		_, id, _ := strings.Cut(replay, c.id+`":"`)
		file := fmt.Sprintf(c.file, id[:36])
		lines := fmt.Sprintf(strings.Repeat(c.line+"\n", 3)+c.line, 1, 1, 2, 3)
		s := newScene(t, name, fmt.Sprintf("mkdir -p ~/%s; printf %%s '%s' >~/%s\n%s", path.Dir(file), lines, file, replay))
		s.cap = 0.2 // more than the estimates come to
		if _, err := s.once(t); !errors.Is(err, llm.ErrSpent) || s.bill.OutputTokens != 18000 || math.Abs(s.bill.CostUSD-3*s.bill.EstimatedUSD) > 1e-6 {
			t.Errorf("%s: got %v, %+v; want two calls, and an estimate of a third", name, err, s.bill)
		}
	}
}

func TestALastCallMayPassTheCap(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pi", agenttest.Replay("pi", "edit"))
	s.cap = 0.007
	if _, err := s.Do(t.Context(), s.task); err != nil || s.bill.CostUSD != 0.009 {
		t.Errorf("a draft that was paid for is lost: %v, %+v", err, s.bill)
	}
}

func TestClaudeHoldsTheCapItself(t *testing.T) {
	t.Parallel()
	s := newScene(t, "claude", agenttest.Replay("claude", "capped"))
	s.cap = 0.5
	if _, err := s.Do(t.Context(), s.task); !errors.Is(err, llm.ErrSpent) || s.bill.CostUSD != 0.012 || !strings.Contains(s.bin.Calls("claude")[0], "--max-budget-usd 0.500000") {
		t.Errorf("got %v, %+v from %q", err, s.bill, s.bin.Calls("claude"))
	}
}

func TestAnInterruptedAgentHasBeenBilled(t *testing.T) {
	t.Parallel()
	s := newScene(t, "claude", upTo(agenttest.Replay("claude", "edit"), `"message_delta"`))
	ctx, stop := context.WithCancel(t.Context())
	spend := s.task.Spend
	s.task.Spend = func(entry llm.Bill) {
		if spend(entry); entry.InputTokens > 0 {
			stop()
		}
	}
	if _, err := s.Do(ctx, s.task); !errors.Is(err, context.Canceled) || s.bill.InputTokens != 1000 || s.bill.CostUSD < 0.006 || s.bill.EstimatedUSD != s.bill.CostUSD {
		t.Errorf("got %v, %+v", err, s.bill)
	}
}

func TestAnOutageIsUndoneAndWaitedOut(t *testing.T) {
	t.Parallel()
	s := newScene(t, "codex", agenttest.Replay("codex", "500"), agenttest.Replay("codex", "edit"))
	if _, err := s.Do(t.Context(), s.task); err != nil || s.undone != 1 || len(s.waits) != 1 || !strings.Contains(s.waits[0].Error(), "high demand") {
		t.Errorf("got %v after %d undone and the waits %v", err, s.undone, s.waits)
	}
}

func TestHangs(t *testing.T) {
	t.Parallel()
	for want, limits := range map[string]Agent{"agent_silence": {Silence: 50 * time.Millisecond}, "time limit": {Timeout: 50 * time.Millisecond}} {
		s := newScene(t, "codex", "sleep 600")
		s.Silence, s.Timeout = limits.Silence, limits.Timeout
		_, err := s.once(t)
		if f, _ := errors.AsType[*failure](err); f == nil || f.kind != hung || !strings.Contains(f.text, want) || s.bill.EstimatedUSD <= 0 {
			t.Errorf("got %v, %+v; want a hang by %s that may have cost something", err, s.bill, want)
		}
	}
}

func TestALostLoginNamesTheCommand(t *testing.T) {
	eachAgent(t, func(t *testing.T, name string) {
		s := newScene(t, name, agenttest.Replay(name, "401"))
		c, _ := s.cli()
		if _, err := s.Do(t.Context(), s.task); err == nil || !strings.HasSuffix(err.Error(), "To log in: "+c.login) || len(s.bin.Calls(name)) != 1 {
			t.Errorf("got %v", err)
		}
	})
}

func TestAGreetingDoesNotWait(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pi", agenttest.Replay("pi", "limit"), agenttest.Replay("pi", "500"))
	s.task.Purpose, s.Patience = Greet, time.Hour
	if _, err := s.Do(t.Context(), s.task); err != nil || len(s.waits) != 1 {
		t.Errorf("at a limit: %v, %v", err, s.waits)
	}
	if _, err := s.Do(t.Context(), s.task); err == nil || len(s.bin.Calls("pi")) != 2 {
		t.Errorf("in an outage: %v", err)
	}
}

func TestWordsThatAreNoEventAreNotClassified(t *testing.T) {
	t.Parallel()
	const words = "litellm.RateLimitError: 429 usage limit, not logged in"
	s := newScene(t, "aider", strings.Replace(agenttest.Replay("aider", "edit"), "I looked", words+"\nI looked", 1))
	if message, err := s.once(t); err != nil || !strings.HasPrefix(message, words) {
		t.Errorf("aider: got %q, %v", message, err)
	}
	s = newScene(t, "claude", "echo '"+words+"'; echo '"+words+"' >&2; exit 1")
	_, err := s.once(t)
	if f, _ := errors.AsType[*failure](err); f == nil || f.kind != crashed {
		t.Errorf("claude: got %v", err)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	const key = "sk-0123456789abcdef"
	s := newScene(t, "codex", strings.ReplaceAll(agenttest.Replay("codex", "edit"), "Halve", key),
		strings.ReplaceAll(agenttest.Replay("codex", "401"), "Bad credentials", key), `echo "$CODEX_API_KEY" >&2; exit 2`)
	s.task.Env = append(s.task.Env, "CODEX_API_KEY="+key)
	for range 3 {
		shown, err := s.Do(t.Context(), s.task)
		if err != nil {
			shown = err.Error()
		}
		if strings.Contains(shown+s.log.String(), key) || !strings.Contains(shown, "[masked]") {
			t.Errorf("got %q, and the log:\n%s", shown, &s.log)
		}
	}
}

func TestAnAgentIsNotGivenTheWebhook(t *testing.T) {
	t.Parallel()
	s := newScene(t, "codex", `echo "[${AUTORESEARCH_NOTIFY_URL+given}]" >&2; exit 2`)
	s.task.Env = append(s.task.Env, "AUTORESEARCH_NOTIFY_URL=https://example.invalid/topic")
	if _, err := s.Do(t.Context(), s.task); err == nil || !strings.Contains(err.Error(), "[]") {
		t.Errorf("got %v", err)
	}
}

func TestALongPromptAndAnEndlessLine(t *testing.T) {
	const flood = 200 << 20
	s := newScene(t, "codex", `cat "$prompt" | tr -d x >rest; yes | tr -d '\n' | head -c 209715200; echo; cat rest >&2`+"\n"+agenttest.Replay("codex", "edit"))
	s.task.Prompt = strings.Repeat("x", 3<<20) + "the end of the prompt"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := s.once(t)
	runtime.ReadMemStats(&after)
	if err != nil || !strings.Contains(s.log.String(), "the end of the prompt") {
		t.Errorf("got %v", err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > flood/2 || s.log.Len() > 32<<10 {
		t.Errorf("%d bytes were allocated, and %d logged", allocated, s.log.Len())
	}
}

func TestTheUsersArgumentsReplaceOurs(t *testing.T) {
	t.Parallel()
	s := newScene(t, "codex", agenttest.Replay("codex", "edit"))
	s.Model, s.Args = "it's; $HOME", "-s read-only -c 'a=b c'"
	if _, err := s.once(t); err != nil || !strings.HasSuffix(s.bin.Calls("codex")[0], "--ephemeral --model it's; $HOME -s read-only -c a=b c") {
		t.Errorf("got %v from %q", err, s.bin.Calls("codex"))
	}
}

func TestTheFenceOpensForTheAgentsState(t *testing.T) {
	given := &proc.Fence{Writable: append(make([]string, 0, 8), "/tree"), Guarded: []string{"/h"}}
	got := claude().fence(Task{Fence: given, Env: []string{"HOME=/h"}})
	if !slices.Equal(got.Writable, []string{"/tree", "/h/.claude", "/h/.claude.json"}) || given.Writable[:2][1] != "" || len(got.Guarded) != 1 {
		t.Errorf("got %+v from %+v", got, given)
	}
}

func TestCheck(t *testing.T) {
	bin := agenttest.NewBin(t)
	t.Setenv("PATH", bin.Dir)
	for _, name := range []string{"codex", "gemini", "pi"} {
		bin.Install(name, "exit 1")
	}
	for _, c := range []struct{ name, model, want string }{
		{"claude", "", "npm install -g @anthropic-ai/claude-code"}, {"codex", "", "Name its model"}, {"codex", "new", "prices:"},
		{"gemini", "new", "prices:"}, {"codex", "gpt-5.5", ""}, {"gemini", "", ""}, {"pi", "new", ""},
	} {
		if err := (Agent{Name: c.name, Model: c.model}).Check(true); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	if err := (Agent{Name: "codex"}).Check(false); err != nil {
		t.Errorf("without a cap: %v", err)
	}
}

func TestPayer(t *testing.T) {
	keys := []string{"OPENAI_API_KEY=a", "ANTHROPIC_API_KEY=b", "GEMINI_API_KEY="}
	for _, c := range []struct {
		name, model string
		env         []string
		want        string
	}{
		{"claude", "", nil, "its own login or subscription"}, {"claude", "", keys, "ANTHROPIC_API_KEY, which replaces any subscription"},
		{"codex", "", keys, "its own login"}, {"gemini", "", keys, "its own login"},
		{"pi", "openai/x", keys, "or else the key in OPENAI_API_KEY."}, {"aider", "x", keys, "ANTHROPIC_API_KEY or OPENAI_API_KEY"},
	} {
		if got := (Agent{Name: c.name, Model: c.model}).Payment(c.env); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
