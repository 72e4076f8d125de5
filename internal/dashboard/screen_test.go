package dashboard

import (
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"autoresearch/internal/activity"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

var update = flag.Bool("update", false, "write the golden files")

func TestScreens(t *testing.T) {
	ended := func(m *model, phase study.Phase, reason string, live bool) {
		m.study.Phase, m.study.Reason, m.study.Live, m.Steps = phase, reason, live, m.Steps[:1]
	}
	for name, c := range map[string]struct {
		rows    int
		arrange func(*model)
	}{
		"none": {0, func(m *model) { m.Steps = []activity.Step{{Kind: "run", Began: night, Output: "building\n"}} }},
		"1":    {1, func(*model) {}},
		"12":   {12, func(*model) {}},
		"126":  {126, func(*model) {}},
		"5000": {5000, func(*model) {}},
		"wide": {126, func(m *model) { resize(m, 140, 36) }},
		"tiny": {126, func(m *model) { resize(m, 36, 8) }},
		"colour": {12, func(m *model) {
			m.palette = palette{colour: true, shades: true, known: true, dark: true}
		}},
		"picked":  {126, func(m *model) { press(m, "left", "left") }},
		"diff":    {12, func(m *model) { press(m, "left", "d") }},
		"help":    {12, func(m *model) { press(m, "?") }},
		"stop":    {12, func(m *model) { press(m, "s") }},
		"paused":  {12, func(m *model) { ended(m, study.Paused, "it was told to pause", true) }},
		"dead":    {12, func(m *model) { ended(m, study.Dead, "the daemon ended without warning", false) }},
		"unheard": {12, func(m *model) { m.Steps, m.unheard = nil, errors.New("the daemon does not answer") }},
		"waiting": {12, func(m *model) {
			m.study.Phase, m.study.Reason, m.study.Wait, m.Steps = study.Waiting, "HTTP 429", &study.Wait{Until: night.Add(20 * time.Minute)}, nil
			m.Notices = []activity.Notice{{Time: night.Add(-time.Hour), Text: "Warning: this much noise hides most gains."}}
		}},
		"notices": {12, func(m *model) {
			m.Notices = []activity.Notice{{Time: night.Add(-time.Hour), Text: "Old."}, {Time: night, Text: "It may spend $10.00."}, {Time: night, Text: "Message: hi"}}
		}},
		"cluster":       {12, func(m *model) { onCluster(m, 8) }},
		"cluster-256":   {12, func(m *model) { onCluster(m, 256) }},
		"cluster-slots": {12, func(m *model) { onCluster(m, 8); press(m, "w") }},
		"slots": {12, func(m *model) {
			m.Steps = nil
			for draft := 12; draft < 20; draft++ {
				m.Steps = append(m.Steps, activity.Step{Kind: "run", Draft: draft, Began: night, Stage: "tasks", Done: draft - 10, Total: 10, Output: "a\nb\n"})
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := working(history(c.rows))
			c.arrange(m)
			got, path := "", filepath.Join("testdata", name+".txt")
			for _, text := range m.screen() {
				got += strings.TrimRight(text, " ") + "\n"
			}
			if *update {
				must(t, os.WriteFile(path, []byte(got), 0o666))
			}
			want, err := os.ReadFile(path)
			must(t, err)
			if diff := udiff.Unified(path, "screen", string(want), got); diff != "" {
				t.Errorf("if this change is meant, run `go test ./internal/dashboard -update`:\n%s", diff)
			}
		})
	}
}

func TestOneSlowCandidateDoesNotFlattenTheChart(t *testing.T) {
	rows := history(12)
	rows[11].Status, rows[11].Primary = study.Discard, metrics.Values{"ms": 1e6}
	m := working(rows)
	if top := m.chartLines(8)[0]; !regexp.MustCompile(`^2\d\d.* ┤.*↑`).MatchString(top) {
		t.Errorf("the chart begins with %q", top)
	}
}

func TestTheChartHasOnlyTheLastSegment(t *testing.T) {
	rows := history(12)
	rows[11].Status, rows[11].Reason, rows[11].Primary, rows[11].Samples = study.Keep, study.ReasonBaseline, metrics.Values{"ms": 5}, nil
	chart := strings.Join(working(rows).chartLines(8), "\n")
	if !strings.Contains(chart, "5.000 ┤●") || strings.Count(chart, "●") != 1 || !strings.Contains(chart, "┴12") {
		t.Errorf("got\n%s", chart)
	}
}

// Colour is off, so the one code that may appear is that of the message's cursor.
func TestAnyTextFitsAnyTerminalAsText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\x1b[2J", "\x1b]0;title\a", "\x1b]52;c;", "\x1b", "\u009b31m", "\x9b", "\r", "\n", "\t", "\b", "\x00", "\x7f", "\u202e", "\xff", "\u2028",
		"漢字", "👩‍👩‍👧", "e\u0301", "word ", strings.Repeat("long", 40),
	})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 12), func(parts []string) string { return strings.Join(parts, "") })
	number := rapid.OneOf(rapid.Float64Range(-1, 1), rapid.SampledFrom([]float64{0, 1e-320, 1e15, math.MaxFloat64, -math.MaxFloat64}))
	keys := rapid.SampledFrom([]string{"up", "left", "right", "home", "end", "pgdown", "d", "o", "n", "?", "m", "s", "p", "esc", "漢"})
	cursor := regexp.MustCompile("\x1b\\[7?m")
	rapid.Check(t, func(t *rapid.T) {
		some := func() string { return text.Draw(t, "text") }
		rows := history(rapid.IntRange(0, 8).Draw(t, "rows"))
		for i := range rows {
			row := &rows[i]
			row.Description, row.Detail, row.Hypothesis, row.Commit = some(), some(), some(), some()
			row.Primary, row.Samples = metrics.Values{some(): number.Draw(t, "value")}, rapid.SliceOfN(number, 0, 2).Draw(t, "samples")
			if i%2 == 1 {
				row.Reason, row.Status, row.Flags = some(), study.Status(some()), []study.Flag{{Detail: some()}}
			}
		}
		m, diff := working(rows), some()
		m.study.Tag, m.study.Plan.Objective, m.study.Plan.Primary.Name, m.study.Reason, m.study.Refused = some(), some(), some(), some(), some()
		m.study.Phase = rapid.SampledFrom([]study.Phase{study.Running, study.Paused, study.Finished}).Draw(t, "phase")
		m.study.Open[0].Description, m.Notices = some(), []activity.Notice{{Time: night, Text: some()}}
		m.Steps[0].Output, m.Steps[1].Kind, m.Steps[2].Output, m.Steps[2].Stage, m.Steps[2].Total = some(), some(), some(), some(), 3
		m.opts.Diff = func(study.Row) (string, error) { return diff, nil }
		for _, key := range rapid.SliceOfN(keys, 1, 8).Draw(t, "keys") {
			resize(m, rapid.SampledFrom([]int{1, 2, 9, 39, 40, 41, 80, 131}).Draw(t, "width"), rapid.IntRange(1, 40).Draw(t, "height"))
			press(m, key)
			screen := m.screen()
			if len(screen) != m.height {
				t.Fatalf("%d lines on a terminal of %d", len(screen), m.height)
			}
			for _, got := range screen {
				got = cursor.ReplaceAllString(got, "")
				if width(got) > m.width || !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
					t.Fatalf("%q on a terminal of %d cells", got, m.width)
				}
			}
		}
	})
}

func TestControlCodesHideNoCode(t *testing.T) {
	m := working(history(3))
	m.opts.Diff = func(study.Row) (string, error) { return patch + "+a='\x1b]'; cheat; b='\a'\r-c\n", nil }
	press(m, "d")
	shows(t, m, "+a='␛]'; cheat; b='␇'␍-c")
}

// A terminal counts either characters or clusters, and cuts what is too wide for it.
func TestAFlagStaysAtTheEdgeWhateverTheDescription(t *testing.T) {
	for _, description := range []string{"👩‍👩‍👧", "⚠️", "👍🏽", "🇯🇵", "1️⃣", "漢字", "e\u0301"} {
		rows := history(3)
		rows[2].Description, rows[2].Flags = strings.Repeat(description+" ", 40), []study.Flag{{}}
		row := working(rows).experiments(80, 4)[3]
		if !strings.HasSuffix(row, "review") || ansi.StringWidth(row) != 80 || ansi.StringWidthWc(row) != 80 {
			t.Errorf("%q has %d or %d cells", row, ansi.StringWidth(row), ansi.StringWidthWc(row))
		}
	}
}
