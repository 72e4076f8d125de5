package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"autoresearch/gitops"
	"autoresearch/internal/service"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
	"autoresearch/wizard"
)

// A detacher puts a study in order in the foreground, and hands it to a daemon in the background.
type detacher struct {
	// dir is where the command was given.
	dir string
	// shown has the lines that the daemon need not repeat.
	shown sync.Map
	// ready is the study, once it is set up.
	ready study.Snapshot
}

func (d *detacher) setUpAndStart(given wizard.Options) error {
	if given.WriteOnly {
		return study.Refuse("--write-only runs nothing, so there is nothing to detach; leave one of the two out")
	}
	if err := wizard.Run(given, d.setUp); err != nil {
		return err
	}
	return d.start()
}

// setUp journals the flags, so the daemon needs none.
func (d *detacher) setUp(opts loop.Options) error {
	opts.OnNotice = func(text string) {
		for line := range strings.SplitSeq(text, "\n") {
			d.shown.Store(line, true)
		}
		notify(text)
	}
	work := func(ctx context.Context, opts loop.Options) (loop.Result, error) {
		opts.Connect = func(setup loop.Setup) (loop.Proposer, loop.Executor, error) {
			setup.InitOnly = false
			return connect(setup)
		}
		return loop.Init(ctx, opts)
	}
	return origin{}.daemon(work, opts, os.Stdout, func(snapshot study.Snapshot, interrupted bool) error {
		if d.ready = snapshot; interrupted {
			fmt.Fprintln(os.Stderr, "Interrupted, and no daemon is started. Go on with: autoresearch run --detach")
			return errInterrupted
		}
		return nil
	})
}

func (d *detacher) start() error {
	home, err := homeOf(d.dir, d.ready, nil)
	if err != nil {
		return err
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, syscall.SIGINT)
	defer signal.Stop(interrupts)
	store := d.ready.Store.Dir()
	outcome, err := service.Detach(service.Launch{Dir: home, Store: store, Interrupts: interrupts, OnLine: func(line string) {
		if _, shown := d.shown.Load(line); !shown || line == "" {
			notify(line)
		}
	}})
	failure := cmp.Or(outcome.Error, "the daemon ended without a word; see "+service.LogPath(store))
	switch {
	case err != nil:
		return err
	case outcome.Working:
		d.announce(outcome.PID)
	case outcome.Code == exitInterrupted:
		return errInterrupted
	case outcome.Code == exitUsage && outcome.Error != "": // a panic has that code too
		return study.Refuse("%s", failure)
	case outcome.Code != exitDone:
		return errors.New(failure)
	}
	return nil
}

func (d *detacher) announce(pid int) {
	program, tag := "autoresearch", ""
	if d.dir != "." {
		program += " -C " + textfile.ShellWord(d.dir)
	}
	if d.ready.Worktree != nil {
		tag = " --tag " + d.ready.Tag
	}
	fmt.Printf("The study %s runs in the background, as process %d. You can close this terminal.\n", d.ready.Tag, pid)
	for _, command := range []string{"watch", "status", `say "TEXT"`, "pause", "stop"} {
		fmt.Printf("  %s %s%s\n", program, command, tag)
	}
	fmt.Printf("  tail -F %s\n", textfile.ShellWord(service.LogPath(d.ready.Store.Dir())))
	if service.KilledAtLogout(os.DirFS("/"), cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"))) {
		warnf("Warning: logind ends your processes when you log out (KillUserProcesses). Stay logged in, or hand the study to a service: %s service%s", program, tag)
	}
}

// homeOf returns the absolute directory in which a daemon finds this study and no other.
func homeOf(dir string, snapshot study.Snapshot, notice func(string)) (string, error) {
	located, err := loop.Locate(loop.Options{Dir: dir, Flags: map[string]string{"tag": snapshot.Tag}, OnNotice: notice}, "", "")
	if err != nil {
		return "", err
	}
	repo, err := gitops.Open(located)
	if err != nil {
		return "", err
	}
	if branch, err := repo.Branch(); err != nil {
		return "", err
	} else if branch != snapshot.Branch() {
		return "", study.Refuse("the study's branch is not checked out in %s; go there first: git switch %s", repo.Root, snapshot.Branch())
	}
	return filepath.Join(repo.Root, snapshot.Dir), nil
}
