// Package ask puts questions to the models of an evaluation: concurrently,
// through a cache, and again until the reply can be read.
package ask

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"autoresearch/internal/llm"
	"autoresearch/internal/textfile"
)

// attempts is how often a question is put before its failure is an error.
const attempts = 3

// A Model answers questions. It is safe for concurrent use.
type Model interface {
	// Name is what the user calls it.
	Name() string
	// Key is all that an answer depends on, or "" if that cannot be known.
	Key(q Question) string
	// Answer marks an error that asking again may cure with [ErrUnusable].
	Answer(ctx context.Context, q Question, hooks Hooks) (Answer, error)
}

// ErrUnusable marks a failure of one attempt.
var ErrUnusable = errors.New("no usable reply")

// Hooks are as in an [llm.Request], and are called concurrently. A panel's may be
// nil, but a model is always given Spend and Allowance.
type Hooks struct {
	Spend     func(llm.Bill)
	Allowance func() float64
	Wait      func(cause error, delay time.Duration)

	counted func(llm.Usage)
	// withheld are the folders that an agent may not read. Nor may it read the
	// concealed paths, unless its question has a skill.
	withheld, concealed []string
}

// Panel is the models of one evaluation. It must not be copied.
type Panel struct {
	// Subject does the tasks, Router decides whether a skill is loaded, and Judge
	// grades.
	Subject, Router, Judge Model
	// Limit is the most calls at a time.
	Limit int
	// Cache is nil where every answer must be fresh.
	Cache *Cache
	Hooks
	// Progress, if set, is told of each finished item, one call at a time.
	Progress func(stage string, done, total int)
	// OnEstimate, if set, is told what the work ahead is likely to take.
	OnEstimate func(Estimate)

	mu    sync.Mutex
	usage Usage
	// unruly has the names of the models that are held to a question's form.
	unruly sync.Map
}

// Usage returns the totals so far.
func (p *Panel) Usage() Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	u := p.usage
	u.CostUSD = u.ReportedUSD + u.OwnUSD + u.ListUSD
	return u
}

func (p *Panel) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// SelfJudged is a warning if the judge is the subject, and otherwise empty.
func (p *Panel) SelfJudged() string {
	if p.Judge.Name() != p.Subject.Name() {
		return ""
	}
	return "the judge and the subject are the same model (" + p.Judge.Name() + "), which tends to favour its own answers; name another with --judge-model"
}

// Each does n items, at most Limit at a time and starting them in order. An item
// makes one call at a time. The first error ends the rest.
func (p *Panel) Each(ctx context.Context, stage string, n int, do func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(max(1, p.Limit))
	done := 0
	for i := range n {
		group.Go(func() (err error) {
			if err = inner.Err(); err == nil {
				err = do(inner, i)
			}
			if err == nil && p.Progress != nil {
				p.locked(func() { done++; p.Progress(stage, done, n) })
			}
			return err
		})
	}
	return group.Wait()
}

// Text returns a model's answer, which is never empty.
func (p *Panel) Text(ctx context.Context, m Model, q Question) (Answer, error) {
	return p.insist(ctx, m, q, false, func(a Answer) error {
		if strings.TrimSpace(a.Text) == "" && len(a.Files) == 0 {
			return errors.New("it is empty")
		}
		return nil
	})
}

// insist asks until read accepts the answer. Only that one is cached.
func (p *Panel) insist(ctx context.Context, m Model, q Question, correct bool, read func(Answer) error) (Answer, error) {
	key := p.Cache.key(m, q)
	if answer, ok := p.Cache.get(key); ok && read(answer) == nil {
		p.locked(func() { p.usage.Cached++ })
		return answer, nil
	}
	var failure error
	for attempt, put := 0, q; attempt < attempts; attempt++ {
		put.Form = ""
		if _, held := p.unruly.Load(m.Name()); held {
			put.Form = q.Form
		}
		answer, err := p.call(ctx, m, put)
		if failure = err; errors.Is(err, ErrUnusable) {
			continue
		} else if err != nil {
			return Answer{}, err
		}
		cause := read(answer)
		if cause == nil {
			p.Cache.put(key, answer)
			return answer, nil
		}
		failure = fmt.Errorf("%w: %w (it was %q); try again, or name a stronger model", ErrUnusable, cause, textfile.Line(answer.Text, 200))
		if correct {
			p.unruly.Store(m.Name(), true)
			put.User = Prompt(prompts, "again", map[string]any{"User": q.User, "Cause": cause})
		}
	}
	return Answer{}, fmt.Errorf("%s, asked %d times, gave %w", m.Name(), attempts, failure)
}
