package ask

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"autoresearch/internal/llm"
	"autoresearch/internal/llm/llmtest"
	"autoresearch/internal/skill"
)

func panelOf(t *testing.T, models Models) *Panel {
	t.Helper()
	p, err := models.Panel()
	if err != nil {
		t.Fatal(err)
	}
	p.Cache = OpenCache(t.TempDir(), 1<<20)
	return p
}

func rating(reply gjson.Result) (float64, error) {
	n, ok := Number(reply.Get("n"), 1, 5)
	if !ok {
		return 0, errors.New("n is out of range")
	}
	return n, nil
}

func TestAnUnreadableReplyIsAskedAgainAndNeverCached(t *testing.T) {
	server := llmtest.Script(t,
		llmtest.Text("no"), llmtest.Text(`{"n": 9}`), llmtest.Text(`{"n": 5} was quoted; I say {"n": null}`),
		llmtest.Error(500, "busy"), llmtest.Text("<think>{\"n\": 1}</think>It claims {\"n\": 5}. {so}\n```json\n{\"n\": \"2\"}\n```"))
	p := panelOf(t, Models{Subject: "m", Endpoint: llm.Options{BaseURL: server.URL, Patience: time.Minute}})
	if _, err := JSON(t.Context(), p, p.Judge, Question{User: "rate"}, rating); !errors.Is(err, ErrUnusable) {
		t.Fatalf("three bad replies gave %v", err)
	}
	if again := server.Requests()[2].Last(); !strings.Contains(again, "n is out of range") {
		t.Errorf("the model was not told why: %s", again)
	}
	for range 2 {
		if n, err := JSON(t.Context(), p, p.Judge, Question{User: "rate"}, rating); n != 2 || err != nil {
			t.Errorf("got %v, %v", n, err)
		}
	}
	if got, want := p.Usage(), (Usage{Calls: 4, Cached: 1, InputTokens: 400, OutputTokens: 40, Unpriced: []string{p.Subject.Name()}}); !reflect.DeepEqual(got, want) {
		t.Errorf("usage is %+v, want %+v", got, want)
	}
}

func TestTheCacheStaysUnderItsLimitAndSurvivesDamage(t *testing.T) {
	server := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Text(fmt.Sprint(r.Number)) })
	p := panelOf(t, Models{Subject: "m", Endpoint: llm.Options{BaseURL: server.URL}})
	answers := func() (texts string) {
		for repeat := range 3 {
			answer, _ := p.Text(t.Context(), p.Subject, Question{User: "q", Repeat: repeat})
			texts += answer.Text
		}
		return texts
	}
	first := answers()
	if err := os.Truncate(p.Cache.key(p.Subject, Question{User: "q", Repeat: 1}), 5); err != nil {
		t.Fatal(err)
	}
	if second := answers(); first != "123" || second != "143" {
		t.Errorf("got %s, then %s", first, second)
	}
	OpenCache(p.Cache.dir, 30)
	if left, _ := os.ReadDir(p.Cache.dir); len(left) != 2 {
		t.Errorf("%d answers of 12 bytes are left in 30", len(left))
	}
}

func TestEachFillsItsLimitAndStopsAtAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := &Panel{Limit: 3}, time.Now()
		var started atomic.Int32
		err := p.Each(t.Context(), "", 30, func(_ context.Context, i int) error {
			if started.Add(1); i == 8 {
				return ErrUnusable
			}
			time.Sleep(time.Second)
			return nil
		})
		if !errors.Is(err, ErrUnusable) || started.Load() > 9 || time.Since(began) < 2*time.Second || time.Since(began) > 3*time.Second {
			t.Errorf("%v after %d items and %s", err, started.Load(), time.Since(began))
		}
	})
}

func TestACommandWorksInAFreshFolderWithTheSkill(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "demo")
	agent := `cat >"$AUTORESEARCH_DIR/stdin"; pwd; "$AUTORESEARCH_SKILL_DIR/tool"; ls "$AUTORESEARCH_SKILL_DIR"; tr a-z A-Z <in/a.txt >out.txt`
	err := errors.Join(os.MkdirAll(dir+"/evals", 0o777), os.WriteFile(dir+"/evals/evals.json", nil, 0o666),
		os.WriteFile(dir+"/tool", []byte("#!/bin/sh\necho tooled"), 0o777), os.WriteFile(dir+"/agent.sh", []byte(agent), 0o666))
	if err != nil {
		t.Fatal(err)
	}
	p := panelOf(t, Models{SubjectCommand: "sh agent.sh", Dir: dir, Env: os.Environ()})
	s := skill.Skill{Dir: dir}.With("Use the tool.")
	answer, err := p.Text(t.Context(), p.Subject, Question{User: "Shout.", Skill: &s, Files: []skill.File{{Path: "in/a.txt", Content: "hello"}}})
	work, rest, _ := strings.Cut(answer.Text, "\n")
	if err != nil || !strings.HasPrefix(rest, "tooled\n") || strings.Contains(rest, "evals") || fmt.Sprint(answer.Files) != "[{out.txt HELLO false}]" {
		t.Errorf("%+v, %v", answer, err)
	}
	if _, err := os.Stat(work); err == nil {
		t.Errorf("%s is left", work)
	}
	stdin, _ := os.ReadFile(dir + "/stdin")
	for _, want := range []string{"Use the tool.", ".claude/skills/demo", "Shout.", "in/a.txt"} {
		if !strings.Contains(string(stdin), want) {
			t.Errorf("the request lacks %q:\n%s", want, stdin)
		}
	}
	p = panelOf(t, Models{SubjectCommand: "echo partial; echo not logged in >&2; exit 3", Env: os.Environ()})
	if _, err := p.Text(t.Context(), p.Subject, Question{}); err == nil || !strings.Contains(err.Error(), "exited 3 (not logged in)") || p.Usage().Calls != attempts {
		t.Errorf("a failing command gave %v after %d calls", err, p.Usage().Calls)
	}
}

func TestAModelThatStraysIsHeldToTheFormWhereItCanBe(t *testing.T) {
	for api, path := range map[string]string{llm.Chat: "response_format.json_schema.schema", llm.Responses: "text.format.schema"} {
		good := llmtest.Text(`{"n": 1}`)
		server := llmtest.Script(t, llmtest.Text("Gladly!"), good, good, llmtest.Error(400, "This is unavailable now"), good, good)
		p := panelOf(t, Models{Subject: "m", Endpoint: llm.Options{BaseURL: server.URL, API: api}})
		for repeat := range 4 {
			q := Question{User: "rate", Form: Object(Sentence("why"), OneOf("n", 1, 2)), Repeat: repeat}
			if _, err := JSON(t.Context(), p, p.Judge, q, rating); err != nil {
				t.Fatal(err)
			}
		}
		var sent []string
		for _, request := range server.Requests() {
			sent = append(sent, gjson.Get(request.Body, path+".properties.@keys").Raw)
		}
		if got, form := strings.Join(sent, "|"), `["why","n"]|`; got != "|"+form+form+form+"|" {
			t.Errorf("%s: the forms sent were %s", api, got)
		}
	}
}

// Root can remove any folder, so this tells only of other users.
func TestAnAnswersFolderGoesWithWhatIsReadOnly(t *testing.T) {
	p := panelOf(t, Models{SubjectCommand: "mkdir -p cache/module && chmod 500 cache && pwd", Env: []string{"PATH=" + os.Getenv("PATH")}})
	answer, err := p.Text(t.Context(), p.Subject, Question{User: "work"})
	if _, gone := os.Stat(answer.Text); err != nil || !errors.Is(gone, os.ErrNotExist) {
		t.Errorf("%s is left, or there was no answer: %v", answer.Text, err)
	}
}
