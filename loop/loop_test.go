package loop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autoresearch/internal/testenv"
	"autoresearch/loop"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type proposer func(context.Context, loop.Request) (loop.Draft, error)

func (p proposer) Propose(ctx context.Context, req loop.Request) (loop.Draft, error) {
	return p(ctx, req)
}

// writing drafts each text in turn as the target, and is then exhausted.
func writing(texts ...string) proposer {
	return func(_ context.Context, req loop.Request) (loop.Draft, error) {
		if req.Number > len(texts) {
			return loop.Draft{}, loop.ErrExhausted
		}
		req.Spend(loop.Usage{InputTokens: 7})
		return loop.Draft{Description: fmt.Sprint("idea ", req.Number)},
			os.WriteFile(filepath.Join(req.Dir, "target.txt"), []byte(texts[req.Number-1]), 0o666)
	}
}

// printing is an executor whose output is the target. It calls itself first,
// with that text.
type printing func(ctx context.Context, text string) error

func (p printing) Run(ctx context.Context, job loop.Job) (loop.Exit, error) {
	text, err := os.ReadFile(filepath.Join(job.Dir, "target.txt"))
	if err == nil && p != nil {
		err = p(ctx, string(text))
	}
	if err == nil {
		_, err = job.Stdout.Write(text)
	}
	return loop.Exit{}, err
}

func score(n int) string { return fmt.Sprintf("METRIC ms=%d\n", n) }

type project struct {
	*testing.T
	dir  string
	rows []loop.Row
}

func newProject(t *testing.T) *project { return newProjectOf(t, "target.txt", score(100)) }

func newProjectOf(t *testing.T, name, text string) *project {
	t.Parallel()
	p := &project{T: t, dir: t.TempDir()}
	p.write(name, text)
	for _, args := range []string{"init -q", "add .", "-c user.name=Ada -c user.email=ada@example.com commit -q -m start"} {
		p.git(args)
	}
	return p
}

func (p *project) git(args string) string {
	git := exec.Command("git", strings.Fields(args)...)
	git.Dir = p.dir
	out, err := git.CombinedOutput()
	if err != nil {
		p.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (p *project) write(name, text string) {
	path := filepath.Join(p.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		p.Fatal(err)
	}
}

func (p *project) run(ctx context.Context, proposer loop.Proposer, executor printing) (loop.Result, error) {
	return loop.Run(ctx, loop.Options{
		Dir:     p.dir,
		Flags:   map[string]string{"target": "target.txt", "eval_harness": "measure", "primary_metric": "ms", "metric_direction": "lower", "tag": "t"},
		Connect: func(loop.Setup) (loop.Proposer, loop.Executor, error) { return proposer, executor, nil },
		OnRow:   func(row loop.Row) { p.rows = append(p.rows, row) },
	})
}

func (p *project) expect(best int, statuses ...loop.Status) {
	p.Helper()
	var got []loop.Status
	for _, row := range p.rows {
		got = append(got, row.Status)
	}
	target, err := os.ReadFile(filepath.Join(p.dir, "target.txt"))
	if err != nil || string(target) != score(best) || !slices.Equal(got, statuses) {
		p.Fatalf("the target is %q after %v (%v), want %q after %v", target, got, err, score(best), statuses)
	}
}

func TestAStudyRunsInProcess(t *testing.T) {
	p := newProject(t)
	result, err := p.run(t.Context(), writing(score(80), score(90), "no number"), nil)
	if err != nil || result != (loop.Result{Tag: "t"}) {
		t.Fatalf("Run returned %+v, %v", result, err)
	}
	p.expect(80, "keep", "keep", "discard", "crash")
	if row := p.rows[2]; row.Delta != 10 || row.Parent != p.rows[1].Commit || row.InputTokens != 7 {
		t.Errorf("the discard's row is %+v", row)
	}
}

func TestOurFailuresAreNotResults(t *testing.T) {
	p, drafts, lost := newProject(t), writing(score(80)), errors.New("the worker is lost")
	failing := proposer(func(ctx context.Context, req loop.Request) (loop.Draft, error) {
		draft, err := drafts(ctx, req)
		return draft, errors.Join(err, lost)
	})
	if _, err := p.run(t.Context(), failing, nil); !errors.Is(err, lost) {
		t.Fatalf("a failing proposer gave %v", err)
	}
	_, err := p.run(t.Context(), drafts, func(_ context.Context, text string) error {
		return map[string]error{score(80): lost}[text]
	})
	if !errors.Is(err, lost) {
		t.Fatalf("a failing executor gave %v", err)
	}
	p.expect(100, "keep")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := p.run(ctx, drafts, func(ctx context.Context, _ string) error {
		cancel()
		return ctx.Err()
	})
	if err != nil || !result.Interrupted {
		t.Fatalf("a cancelled run gave %+v, %v", result, err)
	}
	p.expect(100, "keep")

	if _, err := p.run(t.Context(), drafts, nil); err != nil {
		t.Fatal(err)
	}
	p.expect(80, "keep", "keep")
	if got := p.rows[1].InputTokens; got != 14 {
		t.Errorf("the row has %d tokens, want those of both attempts at its draft, 14", got)
	}
}

func TestARefusalByConnectChangesNothing(t *testing.T) {
	p := newProject(t)
	result, err := loop.Run(t.Context(), loop.Options{
		Dir:   p.dir,
		Flags: map[string]string{"target": "*.txt", "eval_harness": "measure", "primary_metric": "ms", "metric_direction": "lower"},
		Connect: func(setup loop.Setup) (loop.Proposer, loop.Executor, error) {
			return nil, nil, &loop.ConfigError{Message: fmt.Sprint(setup.Files)}
		},
	})
	if refusal, ok := errors.AsType[*loop.ConfigError](err); !ok || refusal.Message != "[target.txt]" || result.Tag != "" {
		t.Errorf("Run returned %+v, %v", result, err)
	}
	if entries, _ := os.ReadDir(p.dir); len(entries) != 2 {
		t.Errorf("the checkout has %v, want only .git and the target", entries)
	}
}

func TestTheBriefIsBounded(t *testing.T) {
	const drafts = 12
	p, sizes := newProject(t), make([]int, drafts+1)
	p.write("autoresearch.ideas.md", strings.Repeat("- an idea\n", 50_000))
	p.write("autoresearch.md", "---\nobjective: Go faster\nbrief_tokens: 2000\n---\n"+strings.Repeat("A note.\n", 20_000))
	var texts []string
	for n := 1; n <= drafts; n += 2 {
		texts = append(texts, score(-100-n), score(100+n))
	}
	wordy := proposer(func(ctx context.Context, req loop.Request) (loop.Draft, error) {
		sizes[req.Number-1] = len(req.Brief)
		draft, err := writing(texts...)(ctx, req)
		draft.Description += strings.Repeat(" and more", 1000)
		return draft, err
	})
	if _, err := p.run(t.Context(), wordy, nil); err != nil || len(p.rows) != drafts+1 {
		t.Fatalf("Run gave %d rows and %v", len(p.rows), err)
	}
	if most := slices.Max(sizes); most <= sizes[0] || most > 3*2000 {
		t.Errorf("the briefs have these sizes: %v", sizes)
	}
}
