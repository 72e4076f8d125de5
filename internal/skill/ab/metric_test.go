package ab

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
)

func measured(markers []string, answers ...string) Metrics {
	var runs []traits
	for _, answer := range answers {
		runs = append(runs, traitsOf(ask.Answer{Text: answer}, markers))
	}
	return metricsOf(runs)
}

func TestMetrics(t *testing.T) {
	const grid = "| a |\n| - |\n| b |"
	for _, c := range []struct {
		name      string
		got, want float64
	}{
		{"characters, not bytes", measured(nil, "a", "文字", "abc").LengthCV, 0.5},
		{"a single run", measured(nil, "abc").LengthCV, 0},
		{"every hedge", measured(nil, "Might could, it\ndepends; potentially PERHAPS consider may want to possibly one two three four five").HedgeDensity, 50},
		{"only whole words", measured(nil, "mighty considerable couldn't may").HedgeDensity, 0},
		{"CJK characters as words", measured(nil, "我们也 might").HedgeDensity, 25},
		{"no words", measured(nil, "...").HedgeDensity, 0},
		{"any marker", measured(nil, "# A", "- a", grid, "plain").Structure, 0.75},
		{"all that are asked for", measured([]string{headings, table}, "# A", "# A\n\n"+grid).Structure, 0.5},
		{"inside a wrapping fence", measured([]string{headings}, "```markdown\n# A\n```", "```sh\n# a comment\n```").Structure, 0.5},
		{"in a written file", metricsOf([]traits{traitsOf(ask.Answer{Files: []skill.File{{Path: "a.md", Content: "# A"}}}, nil)}).Structure, 1},
	} {
		if !(math.Abs(c.got-c.want) < 1e-9) {
			t.Errorf("%s: %g, want %g", c.name, c.got, c.want)
		}
	}
}

func TestMarkersAsked(t *testing.T) {
	for body, want := range map[string]string{
		"# Writer\n\n- Be brief.\n\n```sh\nrun --headings\n```\n":                    "",
		"Use headings. Put commands in a code block.":                                "code headings",
		"Give the result as a table, then numbered steps.":                           "list table",
		"Never use bullets. Don't use headings.\nUse a table if there is data.":      "",
		"Query the users table, and set the HTTP header. Rename the section header.": "",
		"Reply so:\n````markdown\n## A\n\n| a |\n| - |\n```sh\nx\n```\n````\n":       "headings table",
	} {
		if got := strings.Join(markersAsked(skill.Skill{Body: body}), " "); got != want {
			t.Errorf("%q asks for %q, want %q", body, got, want)
		}
	}
}

func TestMetricRule(t *testing.T) {
	base, better := Metrics{0.2, 2, 1}, Metrics{0.1, 1, 1}
	for b, want := range map[Metrics]Winner{
		base: Tie, better: B, {0.1, 2, 1}: Tie, {0.1, 1, 0.9}: B, {0.1, 1, 0.8}: Tie, {0.3, 3, 1}: A, {0.19, 3, 0.5}: A, {0.1, 3, 0.5}: Tie,
	} {
		inputs := []Input{{A: base, B: b}}
		if applyMetricRule(inputs); inputs[0].MetricWinner != want {
			t.Errorf("%v against %v: %s, want %s", b, base, inputs[0].MetricWinner, want)
		}
	}
	for letters, want := range map[string]Verdict{"BBB": WinnerB, "BBBA=": WinnerB, "BB===": Inconclusive, "A====": Inconclusive, "BBBBAA": Regression} {
		var inputs []Input
		for _, letter := range letters {
			inputs = append(inputs, map[rune]Input{'B': {A: base, B: better}, 'A': {A: better, B: base}}[letter])
		}
		if got := applyMetricRule(inputs).Verdict; got != want {
			t.Errorf("%s gives %s, want %s", letters, got, want)
		}
	}
	if got, want := gain(Metrics{0.5, 1, 0.5}, Metrics{0.25, 3, 1}), (Metrics{0.25, -2, 0.5}); got != want {
		t.Errorf("the delta is %v, want %v", got, want)
	}
}

// FuzzWhatAComparisonReads drives the readers of a skill's body, of an answer and of
// a judge's reply.
func FuzzWhatAComparisonReads(f *testing.F) {
	f.Add("Use headings. It might be in a table.\n```md\n## A\n- b\n```")
	f.Add(`{"better": "First", "reason": ["a"], "first_advantage": 1}`)
	f.Fuzz(func(t *testing.T, text string) {
		asked := markersAsked(skill.Skill{Body: text})
		if slices.ContainsFunc(asked, func(marker string) bool { return !slices.Contains([]string{headings, table, code, list}, marker) }) {
			t.Errorf("it asks for %q", asked)
		}
		if m := measured(asked, text, text); m.LengthCV != 0 || !(m.HedgeDensity >= 0) {
			t.Errorf("the same answer twice gives %+v", m)
		}
		if opinion, err := readOpinion(gjson.Parse(text)); err == nil && !slices.Contains([]string{first, second, neither}, opinion.Better) {
			t.Errorf("the judge chose %q", opinion.Better)
		}
	})
}
