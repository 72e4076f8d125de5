package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/metrics"
)

// exitTemporary is how a command says that its failure is nobody's fault.
const exitTemporary = 75

// execute checks a task's commit out and starts its command. The outcome counts
// only if the checkout is still in order afterwards.
func (s *session) execute(ctx context.Context, t task, then func(outcome) error) error {
	if t.baseline = s.journal.Tip; s.journal.Unmeasured == "" {
		t.baseline = s.journal.Segment()[0].Commit
	}
	if s.pool() != nil {
		return s.enqueue(ctx, t, then)
	}
	if err := s.stage(t); err != nil {
		return err
	}
	job, dirty := s.jobOf(t), s.dirty
	s.start(ctx, &s.running, func(ctx context.Context) func() error {
		if !sleep(ctx, t.delay) {
			return nil
		}
		result, failure := s.persist(ctx, t, job)
		return func() error {
			if counts, err := s.vet(result, failure); err != nil || !counts {
				return err
			}
			s.noteOtherChanges(t, dirty)
			if err := errors.Join(s.noteArtifacts(t, result), s.records.Write(t.key, t.record, result.output)); err != nil {
				return err
			}
			return then(result)
		}
	})
	return nil
}

// stage makes the checkout ready for a task.
func (s *session) stage(t task) error {
	if err := s.checkDisk(); err != nil {
		return err
	}
	if err := s.verifyBefore(); err != nil {
		return err
	}
	if err := s.setArtifactsAside(t); err != nil {
		return err
	}
	if err := s.checkOut(t.commit); err != nil {
		return err
	}
	return s.watch(t)
}

// vet reports whether a run's outcome says anything about its commit.
func (s *session) vet(result outcome, failure error) (bool, error) {
	counts, err := s.verifyAfter(failure == nil)
	if err == nil && errors.Is(failure, ErrSpent) {
		return false, s.runOutOfMoney()
	}
	if _, refused := errors.AsType[*ConfigError](failure); refused {
		failure = &validationError{failure}
	}
	if err = errors.Join(failure, err); err != nil || !counts {
		return false, err
	}
	if _, err = s.inspect(); err == nil && result.failed() {
		err = s.diskIsFull()
	}
	return err == nil, err
}

func (s *session) jobOf(t task) Job {
	reserve := s.auditReserve()
	if s.audit != nil || s.lab != nil {
		reserve = 0
	}
	return Job{
		Command: t.command, Dir: s.dir, Commit: t.commit, Baseline: t.baseline, Timeout: t.limit, Fence: s.runFence(),
		Spend: s.spender(t.draft), Allowance: s.allowance(reserve), Wait: s.waiter(&s.running),
	}
}

// persist runs a job until it gives an answer other than "run me again".
func (s *session) persist(ctx context.Context, t task, job Job) (outcome, error) {
	again := fmt.Errorf("`%s` exited %d, which asks to be run again", t.command, exitTemporary)
	pace := backoff.NewExponentialBackOff()
	pace.MaxInterval = 5 * time.Minute
	attempt := func() (outcome, error) { return s.attempt(ctx, t, job) }
	result, err := backoff.Retry(ctx, func() (outcome, error) {
		result, err := awake(attempt, job.Wait)
		// The space may be back by now, so only a second failure is looked into.
		if err == nil && result.failed() && noSpace.MatchString(result.output) {
			result, err = awake(attempt, job.Wait)
		}
		if err == nil && result.Code == exitTemporary && !result.TimedOut {
			return result, again
		}
		return result, backoff.Permanent(err)
	}, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(s.config.OutageTimeout), backoff.WithNotify(job.Wait))
	if errors.Is(err, again) {
		err = fmt.Errorf("%w, and still does after outage_timeout (%s); once it works, resume with: autoresearch run", again, s.config.OutageTimeout)
	}
	return result, err
}

func (s *session) attempt(ctx context.Context, t task, job Job) (outcome, error) {
	result := outcome{limit: job.Timeout, seed: *cmp.Or(t.seed, new(rand.Int32()))}
	reader, log := s.newReader(t.required), s.newLog()
	defer s.showStep(s.kindOf(t), t.draft, log)()
	logs, whole := io.Writer(log), capture.New(0, 0, nil)
	if t.whole {
		whole = capture.New(metrics.DetectBytes/2, metrics.DetectBytes/2, s.secrets)
		logs = io.MultiWriter(log, whole)
	}
	stdout, stderr := reader.Stream(), reader.Stream()
	job.Stdout, job.Stderr = io.MultiWriter(stdout, logs), io.MultiWriter(stderr, logs)
	job.Env = append(s.environment(), fmt.Sprint("AUTORESEARCH_SEED=", result.seed))
	if job.ID != "" {
		job.Env = append(job.Env, fmt.Sprint("AUTORESEARCH_SLOT=", job.Slot))
	}
	exit, err := s.executor.Run(ctx, job)
	err = errors.Join(err, stdout.Close(), stderr.Close())
	result.Exit, result.output, result.whole = exit, log.String(), whole.String()
	s.read(&result, reader, t.required)
	return result, err
}

// environment is the daemon's, less the model keys that pass_env does not name.
func (s *session) environment() []string {
	environ := capture.WithoutModelKeys(capture.WithoutWebhook(gitops.Environ()), s.config.PassEnv...)
	return slices.DeleteFunc(environ, func(entry string) bool {
		return strings.HasPrefix(entry, "AUTORESEARCH_SEED=") || strings.HasPrefix(entry, "AUTORESEARCH_SLOT=")
	})
}
