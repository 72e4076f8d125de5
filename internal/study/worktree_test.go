package study

import (
	"os"
	"testing"
)

func TestOnlyTheStudiesInWorktreesAreReplayed(t *testing.T) {
	dir := t.TempDir()
	for _, tag := range []string{"beside", "damaged"} {
		check(t, StoreOf(dir, tag).Create(Start{Tag: tag, Worktree: &Worktree{Path: "/" + tag}}))
	}
	write(t, StoreOf(dir, "damaged").journalPath(), "{")
	inPlace := StoreOf(dir, "in-place")
	check(t, inPlace.Create(Start{Tag: "in-place"}))
	find := func() {
		found := InWorktrees(dir)
		equal(t, "studies", len(found), 1)
		equal(t, "path", found[0].Worktree.Path, "/beside")
	}
	short := testing.AllocsPerRun(1, find)

	const events = 1000
	journal, err := os.ReadFile(inPlace.journalPath())
	check(t, err)
	for seq := range events {
		line, err := encodeEvent(Event{Seq: seq + 2})
		check(t, err)
		journal = append(journal, line...)
	}
	write(t, inPlace.journalPath(), string(journal))
	if long := testing.AllocsPerRun(1, find); long > short+events/2 {
		t.Errorf("%v allocations beside a long journal, and %v beside a short one", long, short)
	}
}
