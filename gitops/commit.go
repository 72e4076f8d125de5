package gitops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// CommitFiles commits the checkout's content of the named paths, ignored or
// not, on top of parent. It returns parent if nothing differs. No branch moves
// and the user's index is not used.
func (r *Repo) CommitFiles(parent string, paths []string, message string) (string, error) {
	tree, err := r.editTree(parent, joinNUL(paths), "--add", "--remove", "-z", "--stdin")
	if err != nil {
		return "", err
	}
	old, err := r.ReadCommit(parent)
	if err != nil || old.Tree == tree {
		return parent, err
	}
	return r.commitTree(batch{}, tree, parent, message)
}

// CommitChanges commits the new side of each change on top of parent. A zero
// entry deletes its path. No branch moves.
func (r *Repo) CommitChanges(parent string, changes []Change, message string) (string, error) {
	edits := map[string]Entry{}
	for _, change := range changes {
		if err := change.check(map[string]int{"sha1": 40, "sha256": 64}[r.format]); err != nil {
			return "", err
		}
		edits[change.Path] = Entry{cmp.Or(change.New.Kind, Absent), change.New.Hash}
	}
	return r.commitEdits(parent, edits, batch{}, parent, message)
}

// commitEdits commits the files of base, with some edits, on top of parent. The batch
// has the files that are not stored yet.
func (r *Repo) commitEdits(base string, edits map[string]Entry, b batch, parent, message string) (string, error) {
	commit, err := r.ReadCommit(base)
	if err != nil {
		return "", err
	}
	tree, err := r.editFolder(commit.Tree, edits, b)
	if err != nil {
		return "", err
	}
	if tree == "" {
		tree = r.queue(b, "tree", nil)
	}
	return r.commitTree(b, tree, parent, message)
}

// editTree writes the tree that update-index makes of a commit's, in an index
// of its own.
func (r *Repo) editTree(commit string, stdin []byte, updateArgs ...string) (string, error) {
	dir, err := r.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	private := call{env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}}
	if _, err := r.run(private, "read-tree", commit); err != nil {
		return "", err
	}
	update := call{env: private.env, stdin: stdin}
	if _, err := r.run(update, append([]string{"update-index"}, updateArgs...)...); err != nil {
		return "", err
	}
	return r.line(private, "write-tree")
}

// scratch returns an empty directory. Its name is fixed, so that whatever a
// killed daemon left there is cleared on the next use.
func (r *Repo) scratch() (string, error) {
	dir := filepath.Join(r.GitDir, "autoresearch.tmp")
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.Mkdir(dir, 0o700)
}

// indexInfo is the input that makes update-index --index-info apply changes.
func indexInfo(changes []Change) []byte {
	info := []byte{}
	for _, change := range changes {
		info = fmt.Appendf(info, "%s %s\t%s\x00", change.New.Kind, change.New.Hash, change.Path)
	}
	return info
}

// commitTree writes a commit along with the batch, which may hold its tree.
func (r *Repo) commitTree(b batch, tree, parent, message string) (string, error) {
	return r.commitAs(wording{author: r.signature("AUTHOR"), message: message}, b, tree, strings.Fields(parent))
}

// wording is the text of a commit. Without an encoding it is in UTF-8.
type wording struct{ author, encoding, message string }

func (r *Repo) commitAs(w wording, b batch, tree string, parents []string) (string, error) {
	text := fmt.Appendf(nil, "tree %s\n", tree)
	for _, parent := range parents {
		hash, err := r.resolve(parent)
		if err != nil {
			return "", err
		}
		text = fmt.Appendf(text, "parent %s\n", hash)
	}
	text = fmt.Appendf(text, "author %s\ncommitter %s\n", w.author, r.signature("COMMITTER"))
	if w.encoding != "" {
		text = fmt.Appendf(text, "encoding %s\n", w.encoding)
	}
	text = fmt.Appendf(text, "\n%s", strings.ReplaceAll(w.message, "\x00", ""))
	hash := r.queue(b, "commit", text)
	return hash, r.writeObjects(b)
}

// resolve returns the hash of a commit that exists.
func (r *Repo) resolve(commit string) (string, error) {
	if _, is := r.objects.read("commit", commit); is && isHash.MatchString(commit) {
		return commit, nil
	}
	return r.line(call{}, "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
}

// signature is who has a role in a commit, and when: the user if git knows them.
func (r *Repo) signature(role string) string {
	if r.identity[role] == "" {
		known, err := r.line(call{}, "var", "GIT_"+role+"_IDENT")
		if err != nil {
			known = "autoresearch <autoresearch@localhost>"
		}
		r.identity[role] = known
	}
	who, when, _ := strings.Cut(r.identity[role], ">")
	if fixed := slices.ContainsFunc(r.env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_"+role+"_DATE=") }); !fixed || when == "" {
		now := time.Now()
		when = fmt.Sprint(" ", now.Unix(), " ", now.Format("-0700"))
	}
	return who + ">" + when
}
