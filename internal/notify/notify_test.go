package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

// rig is a notifier, and a webhook on loopback.
type rig struct {
	*notifier
	config study.Config
	dir    string

	mu               sync.Mutex
	bodies, warnings []string
	header           http.Header
}

// newRig answers the nth request, counted from 1, with respond.
func newRig(t *testing.T, respond func(n int, w http.ResponseWriter, r *http.Request)) *rig {
	g := &rig{dir: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		g.mu.Lock()
		g.bodies, g.header = append(g.bodies, string(body)), r.Header
		n := len(g.bodies)
		g.mu.Unlock()
		if respond != nil {
			respond(n, w, r)
		}
	}))
	t.Cleanup(server.Close)
	g.config = study.Config{
		NotifyURLs:   []string{strings.Replace(server.URL, "//", "//me:SECRET@", 1) + "/SECRET?auth=SECRET"},
		NotifyFormat: "auto", NotifyOn: []string{"finished", "blocked"}, HookTimeout: time.Minute,
	}
	g.notifier = newNotifier(func(string) (study.Snapshot, string) { return study.Snapshot{}, g.dir }, func(text string) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.warnings = append(g.warnings, text)
	})
	g.pause = time.Millisecond
	return g
}

func (g *rig) alert(kind loop.AlertKind, text string) {
	g.Alert(loop.Alert{Kind: kind, Tag: "größe", Text: text, Config: g.config})
}

func (g *rig) flush(limit time.Duration) (bodies []string, warnings string) {
	g.Flush(limit)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.bodies, strings.Join(g.warnings, "\n")
}

func TestFormatFollowsTheHost(t *testing.T) {
	for address, want := range map[string]string{
		"https://hooks.slack.com/services/a": "slack", "https://discord.com/api/webhooks/1/a/slack": "slack",
		"https://mattermost.example.com/hooks/a": "slack", "https://NTFY.sh/a": "ntfy", "http://ntfy.example.com:8080/a": "ntfy",
		"https://example.com/ntfy/slack": "json", "https://hooks.slack.com.example.com/": "json",
	} {
		if parsed, _ := url.Parse(address); formatOf(parsed, "auto") != want || formatOf(parsed, "ntfy") != "ntfy" {
			t.Errorf("%s gets %s, want %s", address, formatOf(parsed, "auto"), want)
		}
	}
}

func TestJSONIsOrderedFilteredAndMasked(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-0123456789")
	g := newRig(t, nil)
	g.alert(loop.Blocked, "sk-0123456789 is refused")
	g.alert(loop.Checkpoint, "not asked for")
	g.alert(loop.Started, "never sent")
	g.alert(loop.Finished, strings.Repeat("é", 5000))
	bodies, warnings := g.flush(time.Minute)
	var events []loop.AlertKind
	for _, body := range bodies {
		var m message
		if err := json.Unmarshal([]byte(body), &m); err != nil || m.Tag != "größe" || m.Time.IsZero() || len(m.Text) > 2000 || strings.Contains(body, "sk-01") {
			t.Errorf("got %s (%v)", body, err)
		}
		events = append(events, m.Event)
	}
	if !slices.Equal(events, []loop.AlertKind{loop.Blocked, loop.Finished}) || warnings != "" {
		t.Errorf("got %v and the warnings %q", events, warnings)
	}
}

func TestSlackTextMentionsNobody(t *testing.T) {
	g := newRig(t, nil)
	g.config.NotifyFormat = "slack"
	g.alert(loop.Blocked, "<!channel> & @here")
	bodies, _ := g.flush(time.Minute)
	var got struct{ Text string }
	if err := json.Unmarshal([]byte(bodies[0]), &got); err != nil || got.Text != "autoresearch größe: blocked\n&lt;!channel&gt; &amp; @\u200bhere" {
		t.Errorf("got %q, %v", got.Text, err)
	}
}

func TestNtfyGetsHeaders(t *testing.T) {
	g := newRig(t, nil)
	g.config.NotifyFormat = "ntfy"
	g.alert(loop.Blocked, "the disk is full")
	bodies, _ := g.flush(time.Minute)
	title, _ := new(mime.WordDecoder).DecodeHeader(g.header.Get("Title"))
	got := []string{bodies[0], title, g.header.Get("Priority"), g.header.Get("Tags"), g.header.Get("Authorization")}
	if want := []string{"the disk is full", "autoresearch größe: blocked", "high", "warning", "Basic bWU6U0VDUkVU"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailuresAreRetriedAndShowNoSecret(t *testing.T) {
	const garbage = 0
	for _, c := range []struct {
		codes   []int
		warning string
	}{
		{[]int{503, 429, 204}, ""},
		{[]int{500, 500, 500}, "500 Internal Server Error"},
		{[]int{404}, "404 Not Found; check notify_url"},
		{[]int{302}, "302 Found"},
		{[]int{garbage, garbage, garbage}, "malformed"},
	} {
		g := newRig(t, func(n int, w http.ResponseWriter, r *http.Request) {
			if code := c.codes[min(n, len(c.codes))-1]; code != garbage {
				w.Header().Set("Location", r.RequestURI)
				http.Error(w, r.RequestURI, code)
			} else if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				fmt.Fprintln(conn, r.RequestURI)
				conn.Close()
			}
		})
		g.alert(loop.Finished, "done")
		bodies, warnings := g.flush(time.Minute)
		if len(bodies) != len(c.codes) || !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") || strings.Contains(warnings, "SECRET") {
			t.Errorf("%v: %d requests, and the warnings %q", c.codes, len(bodies), warnings)
		}
	}
}

func TestHungTargetDelaysNoOtherAndIsGivenUp(t *testing.T) {
	heard := make(chan struct{})
	sound := newRig(t, func(int, http.ResponseWriter, *http.Request) { heard <- struct{}{} })
	g := newRig(t, func(_ int, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	g.config.NotifyURLs = append(g.config.NotifyURLs, sound.config.NotifyURLs...)
	for range 2 * mostWaiting {
		g.alert(loop.Blocked, "again")
		<-heard
	}
	if _, warnings := g.flush(0); !strings.Contains(warnings, "dropped, since webhook 1") || !strings.Contains(warnings, "no longer") || strings.Contains(warnings, "SECRET") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestCommand(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-0123456789")
	g := newRig(t, nil)
	g.config.NotifyURLs = nil
	g.config.NotifyCommand = `{ echo "$AUTORESEARCH_EVENT [$OPENAI_API_KEY]"; cat; } >got; echo no mailer; exit 3`
	g.alert(loop.Finished, "done")
	g.config.NotifyCommand, g.config.HookTimeout = "sleep 600", time.Millisecond
	g.alert(loop.Finished, "done")
	_, warnings := g.flush(time.Minute)
	if got, _ := os.ReadFile(filepath.Join(g.dir, "got")); !strings.HasPrefix(string(got), "finished []\n"+`{"event":"finished"`) {
		t.Errorf("the command got %q", got)
	}
	if !strings.Contains(warnings, "it exited 3: no mailer") || !strings.Contains(warnings, "hook_timeout") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestSalvage(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("AUTORESEARCH_NOTIFY_COMMAND", "mail")
	t.Setenv("AUTORESEARCH_NOTIFY_URL", "")
	for source, want := range map[string]int{
		"---\ntarget: [\nnotify_url:\n- http://a.invalid\n- http://b.invalid\nwhat: 1\n---\n": 2,
		"---\nnotify_url: http://a.invalid":                                                   1,
		"---\nnotify_url:\n- http://a.invalid\n\n# mine\n- http://b.invalid\nwhat: 1\n---\n":  2,
		"---\nnotify_url: junk\n---\n":                                                        0,
		"---\ntarget: src\n---\nnotify_url: http://a.invalid\n":                               0,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, study.DocumentFile), []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		if config, err := Salvage(dir); err != nil || len(config.NotifyURLs) != want || config.NotifyCommand != "mail" {
			t.Errorf("%q gave %v and %q, %v", source, config.NotifyURLs, config.NotifyCommand, err)
		}
	}
}
