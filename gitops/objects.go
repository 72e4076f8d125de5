package gitops

import (
	"cmp"
	"io"
	"iter"
	"maps"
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
	all, err := r.listAll(commit)
	var files []string
	for path, entry := range all {
		if entry.Kind != Submodule {
			files = append(files, path)
		}
	}
	return files, err
}

// Entries returns what a commit holds at each path.
func (r *Repo) Entries(commit string) (map[string]Entry, error) {
	all, err := r.listAll(commit)
	return maps.Collect(all), err
}

// listAll gives a commit's paths in order, or none with an error.
func (r *Repo) listAll(commit string) (iter.Seq2[string, Entry], error) {
	out, err := r.run(call{}, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		out = nil
	}
	return readListed(out), err
}

// readListed reads what ls-tree has printed.
func readListed(out []byte) iter.Seq2[string, Entry] {
	return func(yield func(string, Entry) bool) {
		for _, line := range splitNUL(out) {
			head, path, _ := strings.Cut(line, "\t")
			mode, rest, _ := strings.Cut(head, " ")
			if _, hash, whole := strings.Cut(rest, " "); whole && !yield(path, Entry{Kind(mode), hash}) {
				return
			}
		}
	}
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
	found, err := r.entriesAt(commit, []string{path})
	return cmp.Or(found[path].Kind, Absent), err
}

// Entry is what a commit holds at a path.
type Entry struct {
	Kind Kind
	Hash string
}
