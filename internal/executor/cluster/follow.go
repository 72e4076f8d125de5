package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"autoresearch/internal/study"
	"autoresearch/loop"
)

var errExpired = errors.New("the job has expired in the queue")

// follower watches one job that has been submitted.
type follower struct {
	*Pool
	job  loop.Job
	name string
	log  transcript
	// status is known from the first listing that was asked for after since.
	status   Status
	known    bool
	progress loop.Progress

	since, started, ended, nextRead time.Time
	// heard is when the log last grew, and silence how long it is known not to have.
	heard   time.Time
	silence time.Duration
}

func (p *Pool) follow(ctx context.Context, job loop.Job, ref string) (loop.Exit, error) {
	f := &follower{Pool: p, job: job, name: nameOf(job.ID), log: transcript{job: job}, since: time.Now()}
	f.report(loop.Progress{Ref: ref})
	for {
		err := p.persist(ctx, job.Wait, func() error { return f.poll(ctx) })
		if err == nil {
			if exit, over, err := f.conclude(ctx); over {
				return exit, cmp.Or(ctx.Err(), err)
			}
			err = Sleep(ctx, p.pace.Hurry/5)
		}
		if err != nil {
			return f.cutShort(), err
		}
	}
}

// poll reads the log after the list, so that it is whole if the job is over.
func (f *follower) poll(ctx context.Context) error {
	age := f.pace.List
	if f.log.isClosed() { // its end is near, unless its node hangs
		age = min(age, max(f.pace.Hurry, f.silence/4))
	}
	list := f.census.recent(ctx, age)
	if list.err == nil && list.asked.After(f.since) {
		status := list.jobs[f.name]
		if status.Phase != f.status.Phase || !f.known {
			f.nextRead, f.heard, f.silence = time.Time{}, time.Time{}, 0
		}
		f.status, f.known = status, true
	}
	err := f.read(ctx)
	f.noteProgress()
	switch {
	case f.log.isDecisive():
		return nil
	case IsOutage(err) && !f.isOver(): // the list will tell if the worker is gone
		err = nil
	}
	return cmp.Or(list.err, err)
}

func (f *follower) isOver() bool { return f.known && f.status.isOver() }

func (f *follower) read(ctx context.Context) error {
	began := time.Now()
	if began.Before(f.nextRead) {
		return nil
	}
	more, err := f.engine.Log(ctx, f.name, f.status, f.log.offset)
	if err == nil || !f.isOver() {
		age := time.Since(cmp.Or(f.ended, f.started, f.since))
		f.nextRead = time.Now().Add(min(max(f.pace.Log, age/20, 10*time.Since(began)), 30*f.pace.Log))
	}
	if err != nil {
		return err
	}
	frames := f.log.frames
	err = f.log.read(more)
	if f.log.frames > frames || f.status.Phase != Running || f.heard.IsZero() {
		f.heard = began
	}
	f.silence = began.Sub(f.heard)
	return err
}

func (f *follower) noteProgress() {
	now := loop.Progress{
		Ref:   cmp.Or(f.progress.Ref, f.status.Ref),
		Place: cmp.Or(f.progress.Place, f.status.Place, f.log.site.Place),
	}
	if now.Started = now.Place != ""; !now.Started && f.status.Phase == Queued {
		now.Reason = f.status.Reason
	}
	if now.Started && f.started.IsZero() {
		f.started = time.Now()
	}
	f.report(now)
}

func (f *follower) report(now loop.Progress) {
	if now != f.progress {
		f.progress = now
		f.job.Report(now)
	}
}

// conclude believes a failure only once the cluster has said how the job ended, since
// a preemption can reach the command and not the worker's program.
func (f *follower) conclude(ctx context.Context) (exit loop.Exit, over bool, err error) {
	switch {
	case f.log.isDecisive():
		exit, err = f.finish("")
		return exit, true, err
	case f.status.Phase == Stuck:
		return exit, true, study.Refuse("%s", f.status.Reason)
	case f.status.Phase == Interrupted:
		return f.cutShort(), true, fmt.Errorf("%w: %s", loop.ErrLost, f.status.Reason)
	case f.silence > f.pace.Silence:
		return f.cutShort(), true, fmt.Errorf("%w: its worker has given no sign of life for %s", loop.ErrLost, f.pace.Silence)
	case !f.isOver():
		return exit, false, nil
	}
	f.status.Ref = cmp.Or(f.status.Ref, f.progress.Ref)
	ending := f.engine.Explain(ctx, f.name, f.status, f.log.remarks)
	if ending.Cause == Finished && !f.log.isClosed() {
		if f.ended = cmp.Or(f.ended, time.Now()); time.Since(f.ended) < f.pace.Settle {
			return exit, false, nil
		}
	}
	exit, err = f.judge(ending)
	return exit, true, err
}

func (f *follower) judge(ending Ending) (loop.Exit, error) {
	exit := f.cutShort()
	switch {
	case f.log.exit != nil && ending.Cause == OutOfMemory:
		return f.finish(ending.Words)
	case ending.Cause == OutOfMemory, ending.Cause == OutOfTime:
		exit.Code, exit.TimedOut, exit.Wall = 128+int(syscall.SIGKILL), ending.Cause == OutOfTime, exit.Held
		return exit, f.log.note(ending.Words)
	case ending.Cause == Expired:
		return exit, errExpired
	case ending.Cause == Lost:
	case f.log.exit != nil:
		return f.finish("")
	case f.log.unfit != "":
		ending = Ending{Unfit, fmt.Sprintf("the worker %s cannot run the job: %s", exit.Place, f.log.unfit)}
	case f.log.stopped:
		ending = Ending{Lost, "it was told to stop"}
	case ending.Cause != Forgotten && f.log.frames > 0:
		ending = Ending{Lost, "it ended without a result"}
	case ending.Cause == Finished:
		ending.Cause = Unfit
	}
	if ending.Cause == Unfit {
		// Any other commit runs only after the baseline has, so the config is not at fault.
		if !f.proven.Load() && f.job.Commit == cmp.Or(f.job.Baseline, f.job.Commit) {
			return exit, study.Refuse("%s", ending.Words)
		}
		f.unfit.Store(exit.Place, time.Now())
	}
	return exit, fmt.Errorf("%w: %s", loop.ErrLost, ending.Words)
}

// cutShort is what is known of a job that has no result.
func (f *follower) cutShort() loop.Exit {
	site := loop.Site{Place: f.progress.Place, Hardware: f.log.site.Hardware}
	if !f.started.IsZero() {
		site.Held = time.Since(f.started)
	}
	return loop.Exit{Site: site}
}

func (f *follower) finish(note string) (loop.Exit, error) {
	f.proven.Store(true)
	f.finished.Store(f.name, true)
	result := f.log.exit
	exit := loop.Exit{
		Code: result.Code, TimedOut: result.TimedOut, Wall: seconds(result.Wall), CPU: seconds(result.CPU), PeakMemory: result.PeakMemory,
		Site: loop.Site{
			Place: f.progress.Place, Hardware: f.log.site.Hardware, Held: seconds(result.Held), InSetup: result.InSetup,
			Sizes: result.Sizes, Changed: result.Changed, Touched: result.Touched,
		},
	}
	return exit, errors.Join(f.log.note(result.Note), f.log.note(note), f.log.fetchArtifacts())
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
