package gitops

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// This file writes objects without git, which would cost a process for each kind, and whose
// mktree does not sync them. An object is named by its content, so it needs no lock.

// batch is objects to write, with their headers, by hash.
type batch map[string][]byte

// queue adds an object to a batch, and returns its hash.
func (r *Repo) queue(b batch, kind string, content []byte) string {
	hash, _ := r.objectHash(kind, bytes.NewReader(content), int64(len(content))) // reading memory cannot fail
	b[hash] = append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...)
	return hash
}

// writeObjects returns once a batch is on the disk, since the journal may name it next.
func (r *Repo) writeObjects(b batch) error {
	const mostAtOnce = 8
	objects := filepath.Join(r.CommonDir, "objects")
	// Its mode tells whom the repository is shared with.
	like, err := os.Stat(objects)
	if err != nil {
		return err
	}
	var writes errgroup.Group
	writes.SetLimit(mostAtOnce)
	for hash, object := range b {
		packed := r.deflate(object)
		writes.Go(func() error { return writeLoose(filepath.Join(objects, hash[:2], hash[2:]), packed, like.Mode()) })
	}
	if err := writes.Wait(); err != nil {
		return fmt.Errorf("writing to git's objects: %w", err)
	}
	return nil
}

func (r *Repo) deflate(object []byte) []byte {
	writer, found := r.deflaters.Get().(*zlib.Writer)
	if !found {
		writer, _ = zlib.NewWriterLevel(io.Discard, zlib.BestSpeed) // the level is valid
	}
	defer r.deflaters.Put(writer)
	var packed bytes.Buffer
	writer.Reset(&packed)
	_, _ = writer.Write(object) // nor can writing to memory fail
	_ = writer.Close()
	return packed.Bytes()
}

func writeLoose(name string, packed []byte, dirMode fs.FileMode) error {
	dir := filepath.Dir(name)
	if os.Mkdir(dir, dirMode.Perm()) == nil {
		_ = os.Chmod(dir, dirMode) // some file systems have no modes
	}
	file, err := os.CreateTemp(dir, "tmp_obj_") // git gc clears what a kill leaves under this name
	if err != nil {
		return err
	}
	_, err = file.Write(packed)
	_ = file.Chmod(dirMode & 0o444)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// WriteBlob stores a file's content, and returns its hash.
func (r *Repo) WriteBlob(content []byte) (string, error) {
	b := batch{}
	hash := r.queue(b, "blob", content)
	return hash, r.writeObjects(b)
}
