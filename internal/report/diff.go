package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/internal/study"
	"autoresearch/internal/suspect"
)

// The most that a report shows of one diff.
const (
	mostDiffLines = 400
	mostDiffBytes = 32 << 10
	mostDiffFiles = 40
	longestLine   = 2000
)

// Diff is what an experiment changed. The sizes are those of the whole change.
type Diff struct {
	Files   int `json:"files_changed"`
	Added   int `json:"lines_added"`
	Removed int `json:"lines_deleted"`
	// Text is a unified diff, and Cut says that it lacks a part.
	Text string `json:"text"`
	Cut  bool   `json:"cut"`
}

var fullHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// A differ reads diffs, and remembers those of keeps, which every report needs.
type differ struct {
	// repo is nil for a log.
	repo   *gitops.Repo
	censor censor
	kept   map[string]*Diff
}

// fill gives keeps their diffs, and forgets all others.
func (d *differ) fill(keeps []Keep) (err error) {
	kept := map[string]*Diff{}
	for i := range keeps {
		if keeps[i].Diff, err = d.of(keeps[i].Entry); err != nil {
			return err
		}
		kept[keeps[i].Commit] = keeps[i].Diff
	}
	d.kept = kept
	return nil
}

// of returns nil if a row changed nothing or its commit is not here, as in a clone.
func (d *differ) of(e Entry) (*Diff, error) {
	if !d.mayHave(e) {
		return nil, nil
	}
	if diff, known := d.kept[e.Commit]; known {
		return diff, nil
	}
	commit, missing := d.repo.ReadCommit(e.Commit)
	if missing == nil {
		_, missing = d.repo.ReadCommit(commit.Parent)
	}
	if missing != nil {
		return nil, nil //nolint:nilerr // the report says so
	}
	patch, err := d.repo.Patch(commit.Parent, e.Commit)
	if err != nil {
		return nil, err
	}
	// What is out of scope may be a hidden file.
	return abridge(patch, e.Reason == "out_of_scope", d.censor), nil
}

func (d *differ) mayHave(e Entry) bool {
	return d.repo != nil && fullHash.MatchString(e.Commit) &&
		!slices.Contains([]string{study.ReasonBaseline, study.ReasonNoChange, study.ReasonNoIdea}, e.Reason)
}

const (
	fileStart = "diff --git "
	withheld  = `\ The content is withheld.`
)

// abridge measures a patch and keeps its beginning. Of files that may hold keys, or
// of all with namesOnly, it keeps the names.
func abridge(patch string, namesOnly bool, c censor) *Diff {
	var (
		diff           Diff
		text           strings.Builder
		lines          int
		inHunk, hidden bool
	)
	write := func(line string) {
		if lines++; lines > mostDiffLines || text.Len() > mostDiffBytes || diff.Files > mostDiffFiles {
			diff.Cut = true
			return
		}
		line, whole := c.code(line[:min(len(line), 4*longestLine)])
		if diff.Cut = diff.Cut || !whole; len(line) > longestLine { // masked first, so that no start of a secret is left
			line = c.text(line)
			line, diff.Cut = strings.ToValidUTF8(line[:min(len(line), longestLine)], "")+"…", true
		}
		text.WriteString(line + "\n")
	}
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, fileStart):
			diff.Files, inHunk, hidden = diff.Files+1, false, namesOnly || capture.IsSecretFile(pathIn(line))
			if write(line); hidden {
				write(withheld)
			}
			continue
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case inHunk && strings.HasPrefix(line, "+"):
			diff.Added++
		case inHunk && strings.HasPrefix(line, "-"):
			diff.Removed++
		}
		if !hidden {
			write(line)
		}
	}
	diff.Text = c.text(text.String())
	return &diff
}

func pathIn(header string) string { return suspect.Parse(header)[0].Path }

// DiffLine is a line of a diff on the page.
type DiffLine struct {
	// Kind is file, hunk, note, add, del or same.
	Kind, Text string
	// Number is that in the new file, or of a deleted line in the old.
	Number int
	// Text[from:to] is the part that differs from the line's counterpart.
	from, to int
}

// Parts are the line before, in and after the part that differs.
func (l DiffLine) Parts() [3]string {
	return [3]string{l.Text[:l.from], l.Text[l.from:l.to], l.Text[l.to:]}
}

var hunkStart = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`)

// Lines lays the text out.
func (d Diff) Lines() (lines []DiffLine) {
	var before, after int
	inHunk := false
	for line := range strings.Lines(d.Text) {
		line = strings.TrimSuffix(line, "\n")
		switch hunk := hunkStart.FindStringSubmatch(line); {
		case strings.HasPrefix(line, fileStart):
			lines, inHunk = append(lines, DiffLine{Kind: "file", Text: pathIn(line)}), false
		case hunk != nil:
			before, _ = strconv.Atoi(hunk[1])
			after, _ = strconv.Atoi(hunk[2])
			if inHunk {
				lines = append(lines, DiffLine{Kind: "hunk", Text: line})
			}
			inHunk = true
		case strings.HasPrefix(line, `\ `):
			lines = append(lines, DiffLine{Kind: "note", Text: line[2:]})
		case !inHunk && (strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
		case !inHunk:
			lines = append(lines, DiffLine{Kind: "note", Text: line})
		case strings.HasPrefix(line, "+"):
			lines, after = append(lines, DiffLine{Kind: "add", Text: line[1:], Number: after}), after+1
		case strings.HasPrefix(line, "-"):
			lines, before = append(lines, DiffLine{Kind: "del", Text: line[1:], Number: before}), before+1
		default:
			lines, before, after = append(lines, DiffLine{Kind: "same", Text: strings.TrimPrefix(line, " "), Number: after}), before+1, after+1
		}
	}
	markEdits(lines)
	return lines
}

// markEdits pairs each run of deleted lines with as long a run of added ones.
func markEdits(lines []DiffLine) {
	run := func(from int, kind string) (n int) {
		for from+n < len(lines) && lines[from+n].Kind == kind {
			n++
		}
		return n
	}
	for i := 0; i < len(lines); i++ {
		n := run(i, "del")
		if n > 0 && run(i+n, "add") == n {
			for j := range n {
				markEdit(&lines[i+j], &lines[i+n+j])
			}
		}
		i += n
	}
}

var word = regexp.MustCompile(`(?s)[\pL\pN_.]+|\s+|.`)

// markEdit marks the words between what two lines begin and end with, if that is much of them.
func markEdit(old, edited *DiffLine) {
	a, b := word.FindAllString(old.Text, -1), word.FindAllString(edited.Text, -1)
	var head, tail int
	for ; len(a) > 0 && len(b) > 0 && a[0] == b[0]; a, b = a[1:], b[1:] {
		head += len(a[0])
	}
	for ; len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1]; a, b = a[:len(a)-1], b[:len(b)-1] {
		tail += len(a[len(a)-1])
	}
	if 4*(head+tail) >= max(len(old.Text), len(edited.Text)) {
		old.from, old.to, edited.from, edited.to = head, len(old.Text)-tail, head, len(edited.Text)-tail
	}
}
