// Package rota shares a study's drafts among several models. It gives each draft to
// the model that has paid best and is up, and waits only when all are down.
package rota

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"autoresearch/internal/bandit"
	"autoresearch/internal/llm"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

const (
	// The waits between rounds in which every model failed.
	firstWait, longestWait = time.Second, 3 * time.Minute
	// beforeShortening is how long a model that could read the whole brief is
	// waited for. A brief that is shortened stays so.
	beforeShortening = 5 * time.Minute
	// headStart is how long a round takes in which every model fails.
	headStart = 20 * time.Second
)

// Rota is safe for concurrent use.
type Rota struct {
	patience time.Duration
	vigil    llm.Vigil

	mu      sync.Mutex
	members []*member
}

// New returns a rota that waits for as long as patience when all models are down.
func New(models []study.Drafter, patience time.Duration) *Rota {
	r := &Rota{patience: patience}
	for i, model := range models {
		r.members = append(r.members, &member{index: i, Drafter: model})
	}
	return r
}

// Task is one piece of work for any of the models.
type Task struct {
	// Number seeds the choice, which goes by the rows of History.
	Number    int
	History   []study.Row
	Direction metrics.Direction
	// Repair says that the work is no model's turn.
	Repair bool

	Log  io.Writer
	Wait func(cause error, delay time.Duration)
	// Try has the model at an index do the work. It returns an [llm.DownError], and
	// leaves nothing behind, if another should do it. With lastResort it may
	// shorten the brief.
	Try func(model int, lastResort bool) error
}

// Shared reports whether there is more than one model. If so, each should be asked in
// a hurry. A single one does its own waiting.
func (r *Rota) Shared() bool { return len(r.members) > 1 }

// Do tries the models until one has done the task.
func (r *Rota) Do(ctx context.Context, task Task) error {
	if !r.Shared() {
		return task.Try(0, true)
	}
	watch := r.vigil.Join(headStart, task.Wait)
	defer watch.Leave()
	if err := watch.Await(ctx); err != nil {
		return err
	}
	order, release := r.order(task)
	defer release()
	s := &search{Rota: r, task: task, order: order, tried: map[*member]bool{}, shortened: map[*member]bool{}}
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		if over, err := s.round(); over {
			return err
		}
		delay, hope := s.delay(wait)
		if !hope || llm.WallClock().Add(delay).Sub(s.since) > beforeShortening {
			if over, err := s.shorten(); over {
				return err
			}
		}
		if !hope {
			return r.allDown()
		}
		if err := watch.WaitOut(ctx, r.causes("every model is down: ", "; "), delay, true); err != nil {
			return err
		}
	}
}

// order is the models that have had no turn, then the others by what they have
// paid, then the fallbacks as they are listed. A first turn is the task's own
// until it is released.
func (r *Rota) order(task Task) (order []*member, release func()) {
	var pulls []bandit.Pull
	for _, row := range task.History[max(0, len(task.History)-bandit.Memory):] {
		if row.Model != "" && row.Sweep == 0 {
			pulls = append(pulls, bandit.Pull{Arm: row.Model, Reward: study.Reward(row, task.Direction)})
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var fresh, ranked, fallbacks []*member
	var names []string
	for _, m := range r.members {
		switch {
		case m.Fallback:
			fallbacks = append(fallbacks, m)
		case !task.Repair && !m.drafted && !m.claimed && !slices.ContainsFunc(pulls, func(p bandit.Pull) bool { return p.Arm == m.Name }):
			fresh = append(fresh, m)
		default:
			ranked, names = append(ranked, m), append(names, m.Name)
		}
	}
	names = bandit.Rank(names, pulls, uint64(task.Number))
	slices.SortFunc(ranked, func(a, b *member) int { return slices.Index(names, a.Name) - slices.Index(names, b.Name) })
	if order = slices.Concat(fresh, ranked, fallbacks); len(fresh) == 0 {
		return order, func() {}
	}
	fresh[0].claimed = true
	return order, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		fresh[0].claimed = false
	}
}

// Greet tries each model once. If strict, a model that is refused is an error, and so is
// it if none answers. Otherwise the drafts will find that out.
func (r *Rota) Greet(task Task, strict bool) error {
	if !r.Shared() {
		return task.Try(0, true)
	}
	answered := false
	for _, m := range r.members {
		seen := r.healthOf(m).failures
		err := task.Try(m.index, false)
		switch down, is := errors.AsType[*llm.DownError](err); {
		case err == nil:
			answered = true
		case !is || strict && down.Attempts > 0:
			return fmt.Errorf("model %s: %w", m.Name, err)
		default:
			r.passOver(task, m, down, seen, 0)
		}
	}
	if strict && !answered {
		return r.allDown()
	}
	return nil
}

func (r *Rota) allDown() error {
	return fmt.Errorf("%w\nResume once one of them works. An outage is waited out for outage_timeout (%s)", r.causes("every model is down:\n  ", "\n  "), r.patience)
}

func (r *Rota) causes(opening, separator string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var causes []string
	for _, m := range r.members {
		if m.down != nil {
			causes = append(causes, m.Name+": "+m.down.Error())
		}
	}
	return errors.New(opening + strings.Join(causes, separator))
}

// Payment is the start screen's list of the models, given what each one costs whom.
func (r *Rota) Payment(terms func(model int) string) string {
	lines := []string{"The drafts go to these models:"}
	for _, m := range r.members {
		role := ""
		if m.Fallback {
			role = "as a fallback, "
		}
		lines = append(lines, "  "+role+terms(m.index))
	}
	return strings.Join(lines, "\n")
}
