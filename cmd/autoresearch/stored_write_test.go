package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"autoresearch/internal/study"
)

var writeStored = flag.Bool("write-stored", false, "write the stored studies of this format")

// TestWriteStoredStudies adds this format's archive, and never replaces one.
func TestWriteStoredStudies(t *testing.T) {
	if !*writeStored {
		t.Skip("it takes -write-stored")
	}
	name := storedArchive(study.FormatVersion)
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s exists, and stands for studies that users have; only a new format gets a new one", name)
	}
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	archive := tar.NewWriter(zipped)
	params := scriptParams(t)
	params.Dir, params.Files = "", []string{filepath.Join("testdata", "stored", "write.txtar")}
	params.Cmds["store"] = func(ts *testscript.TestScript, _ bool, args []string) { store(ts, archive, args[0]) }
	if !t.Run("script", func(t *testing.T) { testscript.Run(t, params) }) {
		return
	}
	if err := cmp.Or(archive.Close(), zipped.Close(), os.WriteFile(name, packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// store adds the checkout as name/repo, and beside it what each reading command prints.
func store(ts *testscript.TestScript, archive *tar.Writer, name string) {
	work := ts.Getenv("WORK")
	host, err := os.Hostname()
	ts.Check(err)
	refuseLocal := func(what, content string) {
		// A shorter name would be found by chance.
		if strings.Contains(content, work) || len(host) > 5 && strings.Contains(content, host) {
			ts.Fatalf("%s has a path or the name of this machine", what)
		}
	}
	add := func(path string, mode fs.FileMode, content string) {
		if base := filepath.Base(path); base == "daemon.log" || filepath.Dir(path) == "." { // nothing reads their paths
			content = strings.ReplaceAll(content, work, storedPlace)
		}
		refuseLocal(path, content)
		header := tar.Header{Name: name + "/" + path, Mode: int64(mode.Perm()), Size: int64(len(content)), ModTime: time.Unix(1e9, 0)}
		if mode.IsDir() {
			header.Typeflag = tar.TypeDir
		}
		ts.Check(archive.WriteHeader(&header))
		_, err := archive.Write([]byte(content))
		ts.Check(err)
	}
	for _, command := range storedReadings() {
		ts.Check(ts.Exec("autoresearch", append(strings.Fields(command), "--json")...))
		add(command+".json", 0o644, ts.ReadFile("stdout"))
	}
	ts.Check(ts.Exec("git", "repack", "-adkq"))
	objects, err := output(ts.MkAbs("."), ts.Value(sceneKey{}).(*scene).env, "git", "cat-file", "--batch-all-objects", "--batch")
	ts.Check(err)
	refuseLocal("an object", objects)
	ts.Check(fs.WalkDir(os.DirFS(work), "repo", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case info.IsDir():
			add(path+"/", info.Mode(), "")
		case info.Mode().IsRegular():
			add(path, info.Mode(), ts.ReadFile(filepath.Join(work, path)))
		case info.Mode().Type() != fs.ModeSocket:
			return fmt.Errorf("%s cannot be stored", path)
		}
		return nil
	}))
}
