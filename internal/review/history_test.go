package review

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"autoresearch/gitops"
	"autoresearch/internal/study"
	"autoresearch/metrics"
)

// branch is a study's branch under construction.
type branch struct {
	*testing.T
	dir   string
	state *study.State
}

func newBranch(t *testing.T) branch {
	b := branch{t, t.TempDir(), &study.State{Tag: "t", Origin: "main"}}
	b.git("init", "-q", "-b", "main")
	b.state.Base = b.commit("start", "a", "1\n")
	b.git("switch", "-q", "-c", "autoresearch/t")
	b.state.Rows = []study.Row{{Iter: 1, Commit: b.commit(study.SaveMessage+"t", study.DocumentFile, "x"), Status: study.Keep, Reason: study.ReasonBaseline}}
	return b
}

func (b branch) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", b.dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		b.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit takes names and texts. An empty text deletes.
func (b branch) commit(message string, files ...string) string {
	for ; len(files) > 0; files = files[2:] {
		name := filepath.Join(b.dir, files[0])
		err := os.RemoveAll(name)
		if files[1] != "" {
			err = os.WriteFile(name, []byte(files[1]), 0o666)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	b.git("add", "-A")
	b.git("commit", "-q", "-m", message)
	b.state.Tip = b.git("rev-parse", "HEAD")
	return b.state.Tip
}

func (b branch) keep(description string, from int, files ...string) {
	row := study.Row{Iter: len(b.state.Rows) + 1, Draft: len(b.state.Rows), Status: study.Keep, Description: description, Primary: metrics.Values{"ms": 1}}
	row.From, row.Commit = from, b.commit(study.Candidate{Draft: row.Draft, Description: description}.CommitMessage(), files...)
	b.state.Rows = append(b.state.Rows, row)
}

// finalize writes the branch "final" with every change, and returns it.
func (b branch) finalize() *finalizer {
	repo, err := gitops.Open(b.dir)
	if err != nil {
		b.Fatal(err)
	}
	f := &finalizer{repo: repo, state: b.state, bench: &bench{}, result: &Result{state: b.state}}
	final := &Branch{}
	if err = f.plan(); err == nil {
		err = f.commit(final, f.kept())
	}
	if err != nil {
		b.Fatal(err)
	}
	b.git("branch", "final", final.Commit)
	if got := b.git("diff", "--name-only", "final", "HEAD"); got != study.DocumentFile {
		b.Errorf("it differs from the best in %q", got)
	}
	return f
}

func (b branch) expectLog(want string) {
	if got := b.git("log", "--first-parent", "--reverse", "--format=%s", b.state.Base+"..final"); got != want {
		b.Errorf("the commits are\n%s\nwant\n%s", got, want)
	}
}

func TestAKeepThatWentBack(t *testing.T) {
	b := newBranch(t)
	b.keep("first", 0, "b", "1\n")
	b.keep("second", 0, "c", "1\n")
	b.keep("third", 0, "a", "2\n")
	b.keep("anew"+study.UndoNote+"2", 2, "c", "", "a", "1\n", "d", "1\n")
	if f := b.finalize(); fmt.Sprint(f.result.Undone) != "[3 4]" {
		t.Errorf("undone: %v", f.result.Undone)
	}
	b.expectLog("first\nanew")
}

func TestAKeepThatWentBackToAnUndoneOneRestoresIt(t *testing.T) {
	b := newBranch(t)
	b.keep("first", 0, "b", "1\n")
	b.keep("second", 0, "c", "1\n")
	b.keep("third"+study.UndoNote+"2", 2, "c", "", "d", "1\n")
	b.keep("fourth"+study.UndoNote+"3", 3, "c", "1\n", "d", "", "e", "1\n")
	b.keep("fifth"+study.UndoNote+"4", 4, "c", "", "d", "1\n", "e", "", "f", "1\n")
	if f := b.finalize(); fmt.Sprint(f.result.Undone) != "[3 5]" {
		t.Errorf("undone: %v", f.result.Undone)
	}
	b.expectLog("first\nthird\nfifth")
}

func TestAMergeIsCarriedOver(t *testing.T) {
	b := newBranch(t)
	b.keep("first", 0, "a", "2\n")
	b.git("switch", "-q", "main")
	merged := b.commit("elsewhere", "b", "1\n")
	b.git("switch", "-q", "autoresearch/t")
	b.git("merge", "-q", "-m", "Merge main", "main")
	b.keep("binary", 0, "c", "\x00\x01")
	b.finalize()
	b.expectLog("Merge main\nfirst\nbinary")
	if got := b.git("merge-base", "main", "final"); got != merged {
		t.Errorf("the branch has lost its merge of %s", merged)
	}
}

func TestACommitOnTopOfAKeep(t *testing.T) {
	b := newBranch(t)
	b.keep("first", 0, "a", "fast()\n")
	b.commit("Tidy up", "a", "Fast()\n")
	if f := b.finalize(); f.common[1] || len(f.result.Warnings) != 1 {
		t.Errorf("it counts as part of the base, or without a warning: %v", f.result.Warnings)
	}
	b.expectLog("first\nTidy up")
}

func TestBranchesShareTheCarriedCommits(t *testing.T) {
	b := newBranch(t)
	b.commit("Add b", "b", "1\n")
	b.keep("first", 0, "b", "fast()\n")
	b.keep("second", 0, "a", "fast()\n")
	f, parts := b.finalize(), [2]Branch{}
	for i := range parts {
		t.Setenv("GIT_COMMITTER_DATE", fmt.Sprintf("@%d +0000", 1e9+i*1e6))
		if err := f.commit(&parts[i], f.common.with(i+1)); err != nil {
			t.Fatal(err)
		}
	}
	if got := b.git("log", "-1", "--format=%s", b.git("merge-base", parts[0].Commit, parts[1].Commit)); got != "Add b" {
		t.Errorf("they part at %q", got)
	}
}

func TestAMessageTellsOfEveryKeepInIt(t *testing.T) {
	b := newBranch(t)
	long := strings.Repeat("a long subject, ", 6) + "ending here"
	b.keep("the first try", 0, "a", "fast()\n")
	b.keep(long, 0, "a", "faster()\n")
	b.finalize()
	b.expectLog(strings.Repeat("a long subject, ", 4) + "a…")
	body := strings.Join(strings.Fields(b.git("log", "-1", "--format=%b", "final")), " ")
	if !strings.HasPrefix(body, long) || !strings.Contains(body, "experiment 2 (the first try): ") {
		t.Errorf("the body is %q", body)
	}
}

func TestADescriptionStaysText(t *testing.T) {
	b := newBranch(t)
	b.keep("a | <b>@owner \x1b[2J [x](y)", 0, "a", "fast()\n")
	row := &b.state.Rows[1]
	row.Hypothesis, row.Flags = "one\n\nSigned-off-by: nobody \x07", []study.Flag{{Detail: "<script>\n# title"}}
	f := b.finalize()
	written := &Branch{Changes: []int{0}, Proof: &Proof{}}
	f.result.Proof, f.result.Branches = written.Proof, []*Branch{written}
	request := f.result.pullRequest(written, f.result.Branches)
	for _, text := range []string{b.git("log", "-1", "--format=%B", "final"), f.result.Text(), request} {
		if strings.ContainsAny(text, "\x1b\x07") || strings.Contains(text, "\nSigned") || strings.Contains(text, "\n# title") {
			t.Errorf("it has broken out:\n%s", text)
		}
	}
	for _, markup := range []string{"a | ", " <b>", " <script>", "@owner", "[x](y)"} {
		if strings.Contains(request, markup) {
			t.Errorf("the pull request has %q:\n%s", markup, request)
		}
	}
}
