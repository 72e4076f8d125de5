package gitops

import (
	"io"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// objectReader reads objects through go-git, which saves starting a process.
// go-git cannot open every repository and loses track of packs after a gc, so
// a miss only means that git itself must be asked.
type objectReader struct {
	root        string
	storage     *filesystem.Storage
	unsupported bool
}

const objectCache = 4 * cache.MiByte

func (o *objectReader) read(kind, hash string) ([]byte, bool) {
	if !plumbing.IsHash(hash) || !o.open() {
		return nil, false
	}
	object, err := o.storage.EncodedObject(plumbing.AnyObject, plumbing.NewHash(hash))
	if err != nil {
		o.storage = nil
		return nil, false
	}
	if object.Type().String() != kind {
		return nil, false
	}
	content, err := object.Reader()
	if err != nil {
		return nil, false
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	return data, err == nil
}

func (o *objectReader) open() bool {
	if o.storage != nil || o.unsupported {
		return !o.unsupported
	}
	o.unsupported = true
	repo, err := git.PlainOpenWithOptions(o.root, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return false
	}
	if opened, ok := repo.Storer.(*filesystem.Storage); ok {
		o.storage = filesystem.NewStorage(opened.Filesystem(), cache.NewObjectLRU(objectCache))
		o.unsupported = false
	}
	return !o.unsupported
}

func (r *Repo) object(kind, hash string) ([]byte, error) {
	if data, ok := r.objects.read(kind, hash); ok {
		return data, nil
	}
	return r.run(call{}, "cat-file", kind, "--end-of-options", hash)
}

// Commit is what a commit object says.
type Commit struct {
	Tree string
	// Parent is the first parent, or "" for a root commit.
	Parent  string
	Message string
}

// ReadCommit reads the commit with that hash.
func (r *Repo) ReadCommit(hash string) (Commit, error) {
	data, err := r.object("commit", hash)
	if err != nil {
		return Commit{}, err
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	commit := Commit{Message: message}
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "tree":
			commit.Tree = value
		case key == "parent" && commit.Parent == "":
			commit.Parent = value
		}
	}
	return commit, nil
}

// ReadFile returns a file of a commit as it would be checked out.
func (r *Repo) ReadFile(commit, path string) ([]byte, error) {
	if isHash.MatchString(commit) && r.objects.open() {
		if found, _ := r.entriesAt(commit, []string{path}); found[path].Kind.isFile() { // or git says what is wrong
			return r.checkedOut(path, found[path])
		}
	}
	return r.run(call{}, "cat-file", "--filters", commit+":"+path)
}

// ReadBlob returns a file's content as it is stored.
func (r *Repo) ReadBlob(hash string) ([]byte, error) { return r.object("blob", hash) }

// Files lists the files and links of a commit.
func (r *Repo) Files(commit string) ([]string, error) {
	out, err := r.run(call{}, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range splitNUL(out) {
		if _, path, _ := strings.Cut(entry, "\t"); !strings.HasPrefix(entry, string(Submodule)) {
			files = append(files, path)
		}
	}
	return files, nil
}

// Entries returns what a commit holds at each path.
func (r *Repo) Entries(commit string) (map[string]Entry, error) {
	out, err := r.run(call{}, "ls-tree", "-r", "-z", "--full-tree", commit)
	return readListed(out), err
}

// readListed reads what ls-tree has printed.
func readListed(out []byte) map[string]Entry {
	entries := map[string]Entry{}
	for _, line := range splitNUL(out) {
		head, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 3 {
			entries[path] = Entry{Kind(fields[0]), fields[2]}
		}
	}
	return entries
}

// Kind is git's mode for a path.
type Kind string

// The kinds of path that a commit can hold.
const (
	Absent     Kind = "000000"
	Regular    Kind = "100644"
	Executable Kind = "100755"
	Link       Kind = "120000"
	Submodule  Kind = "160000"
)

func (k Kind) isFile() bool { return k == Regular || k == Executable }

// KindOf says what a commit holds at a path. A directory counts as [Absent].
func (r *Repo) KindOf(commit, path string) (Kind, error) {
	out, err := r.run(call{}, "ls-tree", "-z", "--full-tree", commit, "--", path)
	// For "." and "dir/" git lists what is inside.
	head, listed, _ := strings.Cut(string(out), "\t")
	if mode, _, _ := strings.Cut(head, " "); listed == path+"\x00" && strings.HasPrefix(mode, "1") {
		return Kind(mode), err
	}
	return Absent, err
}

// Entry is what a commit holds at a path.
type Entry struct {
	Kind Kind
	Hash string
}
