package seal

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strings"
)

// open gives a file's content or a link's target.
func open(name string, mode fs.FileMode) (io.ReadCloser, error) {
	switch mode.Type() {
	case fs.ModeSymlink:
		target, err := os.Readlink(name)
		return io.NopCloser(strings.NewReader(target)), err
	case 0:
		return os.Open(name)
	}
	return nil, fs.ErrInvalid
}

func openAsItIs(name string) (io.ReadCloser, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return nil, err
	}
	return open(name, info.Mode())
}

// read returns the start of what [open] gives, which is nil only with an error.
func read(name string, mode fs.FileMode, size int64) ([]byte, error) {
	source, err := open(name, mode)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	content := make([]byte, size)
	if _, err := io.ReadFull(source, content); err != nil {
		return nil, err
	}
	return content, nil
}

// holds reports whether a file or a link has some content. It compares piece by piece.
func holds(name string, content io.Reader) bool {
	source, err := openAsItIs(name)
	if err != nil {
		return false
	}
	defer source.Close()
	const piece = 32 << 10
	for {
		is, unread := io.ReadAll(io.LimitReader(source, piece))
		was, err := io.ReadAll(io.LimitReader(content, piece))
		if unread != nil || err != nil || !bytes.Equal(is, was) {
			return false
		}
		if len(is) < piece {
			return true
		}
	}
}

func same(a, b string) bool {
	content, err := openAsItIs(b)
	if err != nil {
		return false
	}
	defer content.Close()
	return holds(a, content)
}
