package loop_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
)

// lab is a study with a scripted proposer and harness. The target is src/, and
// each word name=number in its files adds that much to a metric. The word crash
// or slip makes a run fail.
type lab struct {
	*project
	flags map[string]string
	// drafts are the proposer's, in order. Each is "file: text".
	drafts []string
	// noise is the standard deviation of every metric.
	noise  float64
	remote bool
	// The hooks are called on the jobs' goroutines. onRun may fail the run.
	onDraft func(ctx context.Context, req loop.Request)
	onRun   func(ctx context.Context, command, code string) (exit int)
	// onRow and onNotice are called on the loop's.
	onRow    func(loop.Row)
	onNotice func(string)
	finish   chan struct{}
	orders   chan loop.Order
	onAlert  func(loop.Alert)
	// adjust changes the options of each daemon.
	adjust func(*loop.Options)
	alerts []string

	random  *rand.Rand
	notices string

	mu sync.Mutex
	// ran has the command and the code of each run, and briefs each request's.
	ran, briefs []string
}

func newLab(t *testing.T, code string, settings ...string) *lab {
	l := &lab{
		project: newProjectOf(t, "src/main.py", code+"\n"), random: rand.New(rand.NewPCG(1, 2)), orders: make(chan loop.Order),
		flags: map[string]string{"target": "src/", "eval_harness": "measure", "primary_metric": "ms", "metric_direction": "lower", "tag": "t"},
	}
	l.set(settings...)
	return l
}

func (l *lab) set(settings ...string) {
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, ": ")
		l.flags[key] = value
	}
}

func (l *lab) IsRemote() bool { return l.remote }

func (l *lab) note(list *[]string, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*list = append(*list, text)
}

func (l *lab) Propose(ctx context.Context, req loop.Request) (loop.Draft, error) {
	if req.Number > len(l.drafts) {
		return loop.Draft{}, loop.ErrExhausted
	}
	l.note(&l.briefs, req.Brief)
	name, text, _ := strings.Cut(l.drafts[req.Number-1], ": ")
	err := os.WriteFile(filepath.Join(req.Dir, "src", name), []byte(text+"\n"), 0o666)
	if l.onDraft != nil {
		l.onDraft(ctx, req)
	}
	return loop.Draft{Description: fmt.Sprint("idea ", req.Number)}, err
}

func (l *lab) Repair(_ context.Context, req loop.Request) (loop.Draft, error) {
	name, text, _ := strings.Cut(l.drafts[req.Number-1], ": ")
	return loop.Draft{}, os.WriteFile(filepath.Join(req.Dir, "src", name), []byte(strings.ReplaceAll(text, " slip", "")+"\n"), 0o666)
}

// code is the words of the target in dir.
func code(dir string) string {
	files, _ := filepath.Glob(filepath.Join(dir, "src", "*"))
	var words []string
	for _, file := range files {
		text, _ := os.ReadFile(file)
		words = append(words, strings.Fields(string(text))...)
	}
	return strings.Join(words, " ")
}

func (l *lab) Run(ctx context.Context, job loop.Job) (loop.Exit, error) {
	exit, words := loop.Exit{Wall: time.Second}, code(job.Dir)
	l.note(&l.ran, job.Command+" "+words)
	if l.onRun != nil {
		exit.Code = l.onRun(ctx, job.Command, words)
	}
	if after := code(job.Dir); after != words && ctx.Err() == nil {
		l.Errorf("the checkout went from %q to %q during a run", words, after)
	}
	l.perform(job, words, &exit)
	return exit, ctx.Err()
}

// perform prints what the harness makes of some words.
func (l *lab) perform(job loop.Job, words string, exit *loop.Exit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	values := map[string]float64{}
	for word := range strings.FieldsSeq(words) {
		switch name, text, ok := strings.Cut(word, "="); {
		case ok:
			value, _ := strconv.ParseFloat(text, 64)
			values[name] += value
		case word == "slip":
			fmt.Fprintln(job.Stderr, "SyntaxError")
			exit.Code = 1
		case word == "crash":
			exit.Code = 1
		}
	}
	if job.Command == "holdout" {
		values = map[string]float64{"unseen": 7770000 + values["ms"]}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(job.Stdout, "METRIC %s=%v\n", name, values[name]+l.noise*l.random.NormFloat64())
	}
}

func (l *lab) options() loop.Options {
	opts := loop.Options{
		Dir: l.dir, Flags: l.flags, Finish: l.finish,
		Listen: func(string) (<-chan loop.Order, func(), error) { return l.orders, func() {}, nil },
		OnAlert: func(alert loop.Alert) {
			if l.alerts = append(l.alerts, fmt.Sprint(alert.Kind, "/", alert.Phase)); l.onAlert != nil {
				l.onAlert(alert)
			}
		},
		Connect: func(loop.Setup) (loop.Proposer, loop.Executor, error) { return l, l, nil },
		OnRow: func(row loop.Row) {
			if l.onRow != nil {
				l.onRow(row)
			}
		},
		OnNotice: func(text string) {
			if l.notices += text + "\n"; l.onNotice != nil {
				l.onNotice(text)
			}
		},
	}
	if l.adjust != nil {
		l.adjust(&opts)
	}
	return opts
}

// order waits for the loop's answer, so it is not for the loop's own goroutine.
func (l *lab) order(kind loop.OrderKind, text string) error {
	answer := make(chan error, 1)
	l.orders <- loop.Order{Kind: kind, Text: text, Done: func(_ string, err error) { answer <- err }}
	return <-answer
}

// whenPaused does something at each pause, off the loop's goroutine.
func (l *lab) whenPaused(do func(loop.Alert)) {
	var doing sync.WaitGroup
	l.Cleanup(doing.Wait)
	l.onAlert = func(alert loop.Alert) {
		if alert.Phase == study.Paused {
			doing.Go(func() {
				l.check(l.order(loop.Pause, "")) // answered once the daemon is at rest
				do(alert)
			})
		}
	}
}

func (l *lab) check(err error) {
	l.Helper()
	if err != nil {
		l.Error(err)
	}
}

// text is a file of the checkout, or "-" if there is none.
func (l *lab) text(name string) string {
	content, err := os.ReadFile(filepath.Join(l.dir, name))
	if err != nil {
		return "-"
	}
	return string(content)
}

// save replaces a part of autoresearch.md.
func (l *lab) save(old, text string) {
	l.Helper()
	document := l.text(study.DocumentFile)
	if !strings.Contains(document, old) {
		l.Errorf("%q is not in:\n%s", old, document)
	}
	l.check(textfile.Replace(filepath.Join(l.dir, study.DocumentFile), []byte(strings.Replace(document, old, text, 1))))
}

// during does something in the first run of the harness on some code.
func (l *lab) during(code string, do func(ctx context.Context)) {
	earlier, done := l.onRun, false
	l.onRun = func(ctx context.Context, command, words string) int {
		if command == "measure" && words == code && !done {
			done = true
			do(ctx)
		}
		if earlier != nil {
			return earlier(ctx, command, words)
		}
		return 0
	}
}

func (l *lab) expect(what string, got, want any) {
	l.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		l.Errorf("%s: got %v, want %v\n%s", what, got, want, l.notices)
	}
}

// work runs one daemon to its end, and returns the journal's state.
func (l *lab) work(ctx context.Context, daemon func(context.Context, loop.Options) (loop.Result, error)) *study.State {
	l.Helper()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute) // only keeps a failure from hanging
	defer cancel()
	if _, err := daemon(ctx, l.options()); err != nil {
		l.Fatalf("%v\n%s", err, l.notices)
	}
	return l.state()
}

func (l *lab) state() *study.State {
	l.Helper()
	state, _, err := study.StoreOf(filepath.Join(l.dir, ".git"), "t").Read()
	if err != nil {
		l.Fatal(err)
	}
	return state
}

// study runs the study, which must end with these reasons after its baseline
// and with no experiment open.
func (l *lab) study(reasons string) *study.State {
	l.Helper()
	state := l.work(l.Context(), loop.Run)
	if l.expectReasons(state, reasons); len(state.Open) > 0 {
		l.Fatalf("draft %d is left open", state.Open[0].Draft)
	}
	return state
}

func (l *lab) expectReasons(state *study.State, want string) {
	l.Helper()
	var got []string
	for _, row := range state.Rows[1:] {
		got = append(got, row.Reason)
	}
	if strings.Join(got, " ") != want {
		l.Fatalf("the reasons are %q, want %q\nruns: %q\n%s", got, want, l.ran, l.notices)
	}
}

func (l *lab) expectText(text string, parts ...string) {
	l.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			l.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (l *lab) expectCode(want string) {
	l.Helper()
	if got := code(l.dir); got != want {
		l.Errorf("the checkout has %q, want %q", got, want)
	}
}

// gate holds jobs back until it is opened.
type gate struct {
	opened chan struct{}
	open   func()
}

func newGate() gate {
	opened := make(chan struct{})
	return gate{opened, sync.OnceFunc(func() { close(opened) })}
}

func (g gate) wait(ctx context.Context) {
	select {
	case <-g.opened:
	case <-ctx.Done():
	}
}

// await holds a job back until the journal's state meets a condition.
func (l *lab) await(ctx context.Context, holds func(*study.State) bool) {
	for ctx.Err() == nil && !holds(l.state()) {
		time.Sleep(5 * time.Millisecond)
	}
}
