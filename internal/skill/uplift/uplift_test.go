package uplift

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"autoresearch/internal/llm"
	"autoresearch/internal/llm/llmtest"
	"autoresearch/internal/skill"
	"autoresearch/internal/skill/ask"
	"autoresearch/internal/skill/cases"
)

const skillText = "---\nname: dates\ndescription: Parses dates.\n---\nAlways convert every timestamp to UTC before you compare it with another.\n"

// bench is a skill and scripted models. A request such as "a 0.2 0.9" is answered
// with the worth 0.2 unaided and 0.9 with the skill, which a fair judge reads off.
type bench struct {
	*testing.T
	dir    string
	server *llmtest.Server
	// grade, leak and answer replace the usual replies, if they are set.
	grade  func(first, second string) string
	leak   func(question string) string
	answer func(llmtest.Request) llmtest.Reply
}

var worth = regexp.MustCompile(`worth ([\d.]+)`)

func marks(first, second any) string {
	return fmt.Sprintf(`{"first_reason": "it earns %[1]v", "first_score": %[1]v, "second_reason": "it earns %[2]v", "second_score": %[2]v}`, first, second)
}

func newBench(t *testing.T, tasks ...string) *bench {
	b := &bench{T: t, dir: filepath.Join(t.TempDir(), "dates")}
	b.write("SKILL.md", skillText)
	b.tasks(tasks...)
	b.server = llmtest.Serve(t, b.reply)
	return b
}

func stage(r llmtest.Request) string {
	switch {
	case r.Model == "subject":
		return "answer"
	case strings.Contains(r.Last(), `"first_score"`):
		return "grade"
	}
	return "leak"
}

func (b *bench) reply(r llmtest.Request) llmtest.Reply {
	switch found := worth.FindAllStringSubmatch(r.Last(), -1); {
	case stage(r) == "answer" && b.answer != nil:
		return b.answer(r)
	case stage(r) == "answer":
		words := strings.Fields(r.Last())
		return llmtest.Text(words[0] + " worth " + words[map[bool]int{false: 1, true: 2}[strings.Contains(r.System, "UTC")]])
	case stage(r) == "leak" && b.leak != nil:
		return llmtest.Text(b.leak(r.Last()))
	case stage(r) == "leak":
		return llmtest.Text(`{"reason": "it is a method", "leak": false}`)
	case b.grade != nil:
		return llmtest.Text(b.grade(found[0][1], found[1][1]))
	default:
		return llmtest.Text(marks(found[0][1], found[1][1]))
	}
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) write(name, text string) {
	path := filepath.Join(b.dir, name)
	b.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
}

func (b *bench) read(path string) string {
	data, err := os.ReadFile(path)
	b.must(err)
	return string(data)
}

// tasks takes requests, or whole cases as JSON.
func (b *bench) tasks(tasks ...string) {
	tasks = slices.Clone(tasks)
	for i, task := range tasks {
		if !strings.HasPrefix(task, "{") {
			tasks[i] = fmt.Sprintf(`{"prompt": %q}`, task)
		}
	}
	b.write("evals/evals.json", "["+strings.Join(tasks, ",")+"]")
}

func (b *bench) load() (*ask.Panel, skill.Skill) {
	panel, err := ask.Models{Subject: "subject", Judge: "judge", Limit: 3, Endpoint: llm.Options{BaseURL: b.server.URL}}.Panel()
	b.must(err)
	s, err := skill.Load(filepath.Join(b.dir, "SKILL.md"))
	b.must(err)
	return panel, s
}

func (b *bench) try(opts Options) (Result, error) {
	panel, s := b.load()
	set, err := cases.Require(s, cases.Kinds{Tasks: true})
	b.must(err)
	return Run(b.Context(), panel, s, set.Tasks, opts)
}

func (b *bench) run(opts Options) Result {
	b.Helper()
	result, err := b.try(opts)
	b.must(err)
	return result
}

func (b *bench) rescore(dir string) (Result, error) {
	panel, s := b.load()
	return Rescore(b.Context(), panel, s, dir, Options{})
}

// stages lists the kinds of call since the first few, without repeats in a row.
func (b *bench) stages(from int) string {
	var all []string
	for _, r := range b.server.Requests()[from:] {
		all = append(all, stage(r))
	}
	return strings.Join(slices.Compact(all), " ")
}

func (b *bench) says(result Result, wants ...string) {
	b.Helper()
	var report strings.Builder
	result.WriteReport(&report)
	for _, want := range wants {
		if !regexp.MustCompile(want).MatchString(report.String()) {
			b.Errorf("the report lacks %s:\n%s", want, &report)
		}
	}
}

func (b *bench) refused(err error, wants ...string) {
	b.Helper()
	if _, is := errors.AsType[*skill.InputError](err); !is {
		b.Fatalf("got %v, want a refusal", err)
	}
	for _, want := range wants {
		if !strings.Contains(err.Error(), want) {
			b.Errorf("%q lacks %q", err, want)
		}
	}
}

func TestFiguresAndReport(t *testing.T) {
	b := newBench(t, `{"prompt": "a 0.2 0.9", "session": "the leap-year bug"}`, "b 0.4 1", "c 0.6 0.6", "d 0.8 0.3")
	r := b.run(Options{Repeats: 2})
	low, high := interval([]float64{0.7, 0.6, 0, -0.5})
	want := Summary{
		Scores: Scores{0.5, 0.7, 0.2}, Interval: [2]float64{low, high}, Headroom: 0.5,
		PassRateWithout: 0.5, PassRateWith: 0.75, Wins: 2, Ties: 1, Losses: 1, SignTest: 1,
	}
	if *r.Summary != want || r.N != 4 || len(r.Warnings) != 0 {
		t.Errorf("got %+v of %d tasks and %q, want %+v", *r.Summary, r.N, r.Warnings, want)
	}
	if got := b.stages(0); got != "leak answer grade" || r.Usage.Calls != 4+16+16 {
		t.Errorf("the calls were %s, %d in all", got, r.Usage.Calls)
	}
	b.says(r, `evals:1 +0.20 +0.90 +\+0.70 +win +the leap-year bug +a 0.2`, `evals:3 .* tie +not stated`, "not calibrated",
		`evals:4\n +With the skill: it earns 0.3\n +Without it: it earns 0.8`, "Inconclusive.* worse on 1 of 4", "N is 4")
}

func TestGraderIsBlind(t *testing.T) {
	var tasks []string
	for i := range 30 {
		tasks = append(tasks, fmt.Sprint(map[bool]string{false: "early", true: "late"}[i >= 20], i, " 0.1 0.9"))
	}
	b := newBench(t, tasks...)
	if r := b.run(Options{}); r.Finding != helps {
		t.Errorf("the finding is %s", r.Finding)
	}
	order, shuffled := "", false
	for _, r := range b.server.Requests() {
		if stage(r) != "grade" {
			continue
		}
		if tell := regexp.MustCompile(`(?i)skill|unaided|UTC|dates`).FindString(r.System + r.Last()); tell != "" {
			t.Fatalf("the grader is told %q in:\n%s", tell, r.Last())
		}
		order += worth.FindStringSubmatch(r.Last())[1][2:]
		shuffled = shuffled || len(order) <= 30 && strings.Contains(r.Last(), "\nlate")
	}
	if strings.Count(order, "1") != 30 || strings.Count(order, "9") != 30 || !shuffled {
		t.Errorf("the first answers were %s; shuffled: %v", order, shuffled)
	}
}

func TestGraderThatFavoursTheFirstAnswerGivesNoUplift(t *testing.T) {
	b := newBench(t, "a 0.1 0.9", "b 0.1 0.9", "c 0.1 0.9", "d 0.1 0.9", "e 0.1 0.9", "f 0.1 0.9", "g 0.1 0.9")
	b.grade = func(string, string) string { return marks(0.9, 0.3) }
	r := b.run(Options{})
	if r.Uplift != 0 || r.Ties != 7 || r.Finding != nearZero || r.FirstPlace != 0.6 {
		t.Errorf("got %s, %+v", r.Finding, *r.Summary)
	}
	b.says(r, `\+0.60 for coming first`)
}

func TestEqualAnswersTieUnderANoisyGrader(t *testing.T) {
	b := newBench(t, "a 0.5 0.5")
	replies := make(chan string, 2)
	replies <- marks(1, 0)
	replies <- marks(0, 1)
	b.grade = func(string, string) string { return <-replies }
	if r := b.run(Options{}); r.Uplift != 0 {
		t.Errorf("the uplift is %v", r.Uplift)
	}
}

func TestWarnings(t *testing.T) {
	b := newBench(t, `{"prompt": "a 0.95 1", "label": "model-labelled"}`)
	b.says(b.run(Options{}), "next to no headroom", "model-labelled")
	b = newBench(t, "a")
	b.answer = func(r llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: map[bool]string{true: "As the skill says, "}[r.System != ""] + "worth 0", Truncated: true}
	}
	b.says(b.run(Options{}), "not have been blind.*evals:1", "cut some answers off", "fails these tasks with the skill and without")
}

func TestLeaksAreNotedAndCountNowhere(t *testing.T) {
	b := newBench(t,
		"request 0 1 so why does the invoice of March show the wrong day",
		`{"prompt": "expected 0 1", "expected_output": "The answer is the first of April, in Lisbon."}`,
		"opinion 0 1",
		`{"prompt": "method 0.4 0.6", "assertions": ["Always convert every timestamp to UTC before you compare it with another"]}`,
		"method  0.4 0.6")
	b.write("SKILL.md", skillText+"Why does the invoice of March show the wrong day?\n")
	b.write("references/notes.md", "the answer is the first of april in lisbon")
	b.leak = func(question string) string {
		return fmt.Sprintf(`{"reason": "it names the day", "leak": %v}`, strings.Contains(question, "opinion 0 1") && strings.Contains(question, "lisbon"))
	}
	r := b.run(Options{})
	if r.N != 1 || r.Disqualified != 4 || r.Scores != (Scores{0.4, 0.6, 0.2}) || r.Wins != 1 || len(r.Tasks) != 5 || r.Usage.Calls != 2+2+2 {
		t.Errorf("got %+v, %+v", r, *r.Summary)
	}
	b.says(r, "1 of 5 tasks count, 4 disqualified", `evals:1: a leak: SKILL.md has these words of the request: "why does`,
		"evals:2: a leak: references/notes.md has these words of the expected answer", "evals:3: a leak, in the judge's opinion: it names the day",
		"evals:5: it is the same request as evals:4")

	b.leak = nil
	again, err := b.rescore(r.Dir)
	if err != nil || again.Disqualified != 4 {
		t.Errorf("scoring again gave %+v, %v", again, err)
	}
}

func TestLeakInAFileThatOnlyToolsReach(t *testing.T) {
	b := newBench(t, "a 0 1 which day is it in Lisbon")
	b.write("notes.txt", "a 0 1 which day is it in Lisbon: Monday")
	if r := b.run(Options{}); r.N != 1 {
		t.Errorf("without tools, %d tasks count", r.N)
	}
	r := b.run(Options{Tools: true})
	if r.N != 0 || r.Summary != nil || r.Finding != unmeasured {
		t.Errorf("with tools: %+v", r)
	}
	b.says(r, "Nothing was measured", "notes.txt")
}

func TestFrozenTasks(t *testing.T) {
	b := newBench(t, "a 0 1", "b 0 1", "c 0 1", `{"id": "x", "prompt": "d 0 1"}`)
	// Calls that the failure cancels may arrive late, so they go to a server of their own.
	failing := &bench{T: t, dir: b.dir, answer: func(llmtest.Request) llmtest.Reply { return llmtest.Error(400, "no") }}
	failing.server = llmtest.Serve(t, failing.reply)
	if _, err := failing.try(Options{}); err == nil {
		t.Fatal("a failed subject gave a result")
	}

	// The set was frozen although nothing was answered. Dropping a task renames the rest.
	edited := []string{"b 0 1", `{"prompt": "c 0 1", "assertions": ["new"]}`, `{"id": "x", "prompt": "d 1 1"}`, "e 0 1"}
	b.tasks(edited...)
	calls := len(b.server.Requests())
	want := []string{"changed evals:2 (assertions): c 0 1", "changed evals:x (prompt): d 1 1", "dropped evals:1: a 0 1", "added evals:4: e 0 1"}
	_, err := b.try(Options{})
	if b.refused(err, strings.Join(want, "\n  "), "--refreeze"); b.stages(calls) != "" {
		t.Error("a model was asked about a changed set")
	}
	if r := b.run(Options{Refreeze: true}); !reflect.DeepEqual(r.TaskSet.Changes, want) {
		t.Errorf("the changes are %q", r.TaskSet.Changes)
	}

	// Order, ids and labels are no change, and the re-freezing stays on record.
	b.tasks(`{"id": 9, "prompt": "e 0 1", "label": "model-labelled"}`, edited[2], edited[1], edited[0])
	r := b.run(Options{Refreeze: true})
	if b.says(r, "re-frozen on .*\n +changed evals:2"); !r.Refrozen || len(r.TaskSet.Earlier) != 1 {
		t.Errorf("the history is %+v", r.TaskSet)
	}

	b.write("evals/uplift/frozen.json", "{}")
	_, err = b.try(Options{})
	b.refused(err, "frozen.json cannot be used")
	b.must(os.Remove(filepath.Join(b.dir, "evals/uplift/frozen.json")))
	b.tasks(edited[:3]...)
	_, err = b.try(Options{})
	b.refused(err, "dropped evals:9")
}

func TestAttachedFilesAreFrozenAndSaved(t *testing.T) {
	b := newBench(t, `{"prompt": "a 0 1", "files": ["evals/in.bin"], "checks": {"contains": "worth 1"}}`)
	b.grade = func(string, string) string { return marks(0.5, 0.5) }
	b.write("evals/in.bin", "\x00\xff\x01")
	r := b.run(Options{})
	_, s := b.load()
	saved, err := readRecord(s, r.Dir)
	b.must(err)
	if task := saved.Trials[0]; task.Files[0].Content != "\x00\xff\x01" || !task.Pairs[0].With.Checks[0].Passed || task.Pairs[0].Without.Checks[0].Passed {
		t.Errorf("saved %+v", task)
	}
	if last := b.server.Requests()[4].Last(); !strings.Contains(last, "failed: contains") || !strings.Contains(last, "passed: contains") {
		t.Errorf("the grader does not see the checks:\n%s", last)
	}
	b.write("evals/in.bin", "\x00\xfe\x01")
	_, err = b.try(Options{})
	b.refused(err, "changed evals:1 (files)")
}

func TestUnreadableJudgementIsAnErrorAndLosesNoAnswer(t *testing.T) {
	for _, reply := range []string{"Both are fine.", marks(7, 0.5), marks(`"high"`, 0.5), `{"first_score": 1}`} {
		b := newBench(t, "a 0.2 0.9")
		b.grade = func(string, string) string { return reply }
		_, err := b.try(Options{})
		if !errors.Is(err, ask.ErrUnusable) || !strings.Contains(err.Error(), "evals.json, case 1") {
			t.Fatalf("%s gave %v", reply, err)
		}
		_, dir, _ := strings.Cut(err.Error(), "--rescore ")
		// A call that was cancelled may still be at the server, so another one serves.
		next := newBench(t)
		next.dir = b.dir
		if r, err := next.rescore(dir); err != nil || r.Uplift != 0.7 || next.stages(0) != "grade" {
			t.Errorf("scoring again gave %+v, %v", r, err)
		}
	}
	for _, reply := range []string{`{"leak": "maybe"}`, `{"leak": true}`} {
		b := newBench(t, "a 0.2 0.9")
		b.leak = func(string) string { return reply }
		if _, err := b.try(Options{}); !errors.Is(err, ask.ErrUnusable) || b.stages(0) != "leak" {
			t.Errorf("%s gave %v after %s", reply, err, b.stages(0))
		}
	}
}

func TestAJudgeThatKeepsOnlyToASchema(t *testing.T) {
	b := newBench(t, "a 0.2 0.9")
	b.server = llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		reply := b.reply(r)
		form := gjson.Get(r.Body, "response_format.json_schema.schema.required")
		if stage(r) != "answer" && form.Raw != gjson.Get(reply.Text, "@keys").Raw {
			return llmtest.Text("Gladly!")
		}
		return reply
	})
	if r := b.run(Options{}); r.Uplift != 0.7 {
		t.Errorf("the uplift is %v", r.Uplift)
	}
}

func TestRescore(t *testing.T) {
	b := newBench(t, "a 0.2 0.9", "b 0.2 0.9")
	first := b.run(Options{})
	report, calls := b.read(filepath.Join(first.Dir, "report.json")), len(b.server.Requests())
	b.grade = func(first, second string) string { return marks(second, first) }
	b.write("SKILL.md", skillText+"More.\n")
	b.tasks("c 0 0")
	r, err := b.rescore(first.Dir)
	b.must(err)
	if r.Uplift != -0.7 || r.N != 2 || b.stages(calls) != "grade" || b.read(filepath.Join(first.Dir, "report.json")) != report {
		t.Errorf("got %+v after %s, or the first report changed", *r.Summary, b.stages(calls))
	}
	if saved := gjson.Get(b.read(filepath.Join(first.Dir, "report-2.json")), "uplift").Num; saved != -0.7 {
		t.Errorf("the saved uplift is %v", saved)
	}
	b.says(r, "Scored again", "SKILL.md has changed", "the tasks have changed")

	_, err = b.rescore(b.dir)
	b.refused(err, "--rescore "+first.Dir)
	whole := b.read(filepath.Join(first.Dir, recordName))
	for path, want := range map[string]string{
		"tasks.1": "not those that were frozen", "tasks.1.answers.0": "lacks answers", "tasks.0.answers.0.with_skill": "lacks answers",
		"version": "version", "skill": "name that skill",
	} {
		cut, _ := sjson.Delete(whole, path)
		b.write("cut/"+recordName, cut)
		_, err = b.rescore(filepath.Join(b.dir, "cut"))
		b.refused(err, want)
	}
}

func TestCalibration(t *testing.T) {
	b := newBench(t, "a 0.2 0.9", "b 0.1 0.8", "c 0.3 0.7")
	r := b.run(Options{})
	offered := b.read(r.Calibration.File)
	answers := gjson.Get(offered, "answers").Array()
	if r.Calibration.Calibrated || len(answers) != 6 || strings.Count(offered, `"label": null`) != 6 || strings.Contains(offered, "skill") {
		t.Fatalf("got %+v and the file:\n%s", r.Calibration, offered)
	}
	if r = b.run(Options{}); r.Calibration.Calibrated || r.Calibration.Unlabelled != 6 || b.read(r.Calibration.File) != offered {
		t.Errorf("a second run gave %+v, or changed the file", r.Calibration)
	}

	// The labels are the answers' worth, but for one that the grader passes.
	labelled := offered
	for i, answer := range answers {
		label := strings.Replace(worth.FindStringSubmatch(answer.Raw)[1], "0.9", "0.3", 1)
		labelled, _ = sjson.SetRaw(labelled, fmt.Sprint("answers.", i, ".label"), label)
	}
	b.write("evals/uplift/calibration.json", labelled)
	calls := len(b.server.Requests())
	r = b.run(Options{})
	if c := r.Calibration; c.Agreed != 5 || c.Labelled != 6 || *c.Kappa != 0.666667 || c.Distance != 0.1 || len(r.Warnings) != 0 {
		t.Errorf("got %+v and %q", *c.Agreement, r.Warnings)
	}
	if got := b.stages(calls); got != "leak grade answer grade" || b.read(r.Calibration.File) != labelled {
		t.Errorf("the calls were %s, or the file changed", got)
	}
	for _, request := range b.server.Requests()[calls:] {
		if strings.Contains(request.Last(), "label") {
			t.Fatalf("a model is shown a label:\n%s", request.Last())
		}
	}
	b.says(r, `agrees with 5 of your 6 labels on pass or fail \(83%, kappa 0.67\)`, "you gave 0.30, and it gave 0.90")

	b.grade = func(string, string) string { return marks(1, 1) }
	r, err := b.rescore(r.Dir)
	b.must(err)
	b.says(r, "agrees with 2 of your 6", "Do not rely on this")
}

func TestCalibrationFileOfTheUsersOwn(t *testing.T) {
	b := newBench(t, "a 0.2 0.9")
	own := Options{Calibration: filepath.Join(b.dir, "mine.json")}
	_, err := b.try(own)
	b.refused(err, "there is no", "--calibration")
	for text, want := range map[string]string{
		"[\n{,}]":            "line 2",
		`{}`:                 "no list of answers",
		`[{"answer": "x"}]`:  "answer 1: it names no request",
		`[{"request": "q"}]`: "answer 1: it has no text",
		`[{"request": "q", "answer": "x"}, {"task": "evals:1", "answer": "x", "label": 4}]`: "answer 2: its label is 4",
	} {
		b.write("mine.json", text)
		_, err := b.try(own)
		b.refused(err, want)
	}
	if b.stages(0) != "" {
		t.Error("a model was asked")
	}
	b.write("mine.json", `[{"request": "other", "answer": "worth 0.9", "label": true}, {"task": "evals:1", "answer": "worth 0.6", "label": "1"}]`)
	r := b.run(own)
	b.says(r, "agrees with 2 of your 2", "too few labels", "all pass or all fail")
	if data, err := json.Marshal(r); err != nil || gjson.GetBytes(data, "calibration.agreement").Num != 1 || gjson.GetBytes(data, "calibration.kappa").Exists() {
		t.Errorf("as JSON: %s, %v", data, err)
	}
}

func TestNoKeyIsSaved(t *testing.T) {
	const key = "sk-not-a-real-key-0123456789"
	t.Setenv("OPENAI_API_KEY", key)
	b := newBench(t, "a")
	b.answer = func(llmtest.Request) llmtest.Reply { return llmtest.Text("worth 1 " + key) }
	r := b.run(Options{})
	for _, path := range []string{r.Calibration.File, filepath.Join(r.Dir, recordName)} {
		if text := b.read(path); strings.Contains(text, key) || !strings.Contains(text, "worth 1") {
			t.Errorf("%s has:\n%s", path, text)
		}
	}
}

func TestLabelsAreReadInAnyLetterCaseUpToALimit(t *testing.T) {
	const answer = `{"Request": "r", " ANSWER": "a", "Label": "Pass"}`
	if l, err := parseLabels("f", `{"Answers": [`+answer+`]}`, nil); err != nil || len(l.given) != 1 || l.given[0].score != 1 {
		t.Errorf("%+v, %v", l, err)
	}
	if _, err := parseLabels("f", "["+strings.Repeat(answer+",", maxLabels)+answer+"]", nil); err == nil || !strings.Contains(err.Error(), "has 1001 answers") {
		t.Errorf("too many gave %v", err)
	}
}

// FuzzAScoreLiesFromZeroToOne drives the readers of the user's labels, and of the
// replies of the grader and of the leak check.
func FuzzAScoreLiesFromZeroToOne(f *testing.F) {
	f.Add(`{"answers": [{"task": "t", "answer": ["a"], "label": "0.5", "checks": []}, {"request": "r", "answer": "b", "label": true}]}`)
	f.Add(`{"first_score": 0.1, "second_score": "1/1", "leak": "yes", "reason": "r"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var scores []float64
		l, _ := parseLabels("f", text, []cases.Task{{Case: cases.Case{ID: "t"}, Prompt: "p"}})
		for _, given := range l.given {
			scores = append(scores, given.score)
		}
		if marks, err := readMarks(gjson.Parse(text)); err == nil {
			scores = append(scores, marks[0].Score, marks[1].Score)
		}
		if slices.ContainsFunc(scores, func(score float64) bool { return !(score >= 0 && score <= 1) }) {
			t.Errorf("the scores are %v", scores)
		}
		if leak, err := readLeak(gjson.Parse(text)); leak != nil && (err != nil || strings.HasSuffix(leak.Reason, " ")) {
			t.Errorf("%+v, %v", leak, err)
		}
	})
}
