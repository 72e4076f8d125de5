package study

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestLookTellsThePhase(t *testing.T) {
	store, journal := journalled(t)
	at := Checkout{CommonDir: filepath.Dir(filepath.Dir(store.dir)), Branch: "main"}
	is := func(want Phase) {
		t.Helper()
		snapshot, err := Look(at, "")
		check(t, err)
		equal(t, "phase", snapshot.Phase, want)
	}
	is(Running)
	check(t, journal.Append(Event{Wait: &Wait{Until: time.Now().Add(time.Hour)}}))
	is(Waiting)
	check(t, journal.Append(Event{Wait: &Wait{Until: time.Now().Add(-time.Hour)}}))
	is(Running)
	check(t, journal.Append(Event{Stop: &Stop{Phase: Paused}}))
	is(Paused)
	check(t, journal.Append(Event{Session: &Session{}}))
	check(t, journal.Close())
	is(Dead)

	_, err := Look(at, "other")
	refused(t, err, "no study other")
	_, err = Look(at, "../t")
	refused(t, err, "no study")
}

func TestLookReadsACloneWithoutWriting(t *testing.T) {
	at := Checkout{Root: t.TempDir(), CommonDir: t.TempDir(), Prefix: "sub", Branch: BranchOf("t")}
	write(t, filepath.Join(at.Root, "sub", DocumentFile), "")
	write(t, filepath.Join(at.Root, "sub", RowsFile), handWritten)
	snapshot, err := Look(at, "")
	check(t, err)
	equal(t, "rows", len(snapshot.Rows), 3)
	equal(t, "a journal exists", snapshot.Store.Exists(), false)
}

func TestSlug(t *testing.T) {
	for text, want := range map[string]string{
		"Make the parser 2x faster, please": "make-the-parser-2x-faster", "Lower p99.lock": "lower-p99-lock",
		"高速化": "高速化", "?!": "study", strings.Repeat("x", 101): "study",
	} {
		equal(t, text, Slug(text), want)
	}
}

func TestADeadStudyWarnsUntilItsBranchIsBackAtTheBest(t *testing.T) {
	state := Start{Base: "best"}.State()
	for i, step := range []struct {
		event Event
		warns bool
	}{
		{Event{}, false},
		{Event{Move: &Move{From: "best", To: "candidate"}}, true},
		{Event{Moved: true}, true},
		{Event{Move: &Move{From: "candidate", To: "best"}}, true},
		{Event{Moved: true}, false},
		{Event{Move: &Move{From: "best", To: "study files", Rest: true}}, false},
	} {
		state.apply(step.event)
		_, reason := Snapshot{State: state}.standing()
		equal(t, fmt.Sprint("a warning after event ", i), strings.Contains(reason, "do not merge"), step.warns)
	}
}
