package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ErrTooLarge is wrapped by the error for a file over its limit.
var ErrTooLarge = errors.New("over the limit")

// Open opens a regular file for reading. It refuses a pipe or a device, and waits for neither.
func Open(path string) (*os.File, error) {
	file, _, err := open(path)
	return file, err
}

func open(path string) (_ *os.File, size int64, _ error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil {
		err = requireRegular(path, info)
	}
	if err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// ReadBytes returns the content of a regular file of at most limit bytes.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > limit {
		return nil, tooLarge(path, size, limit)
	}
	// The file may be growing, so one byte more than the limit is asked for.
	data, err := io.ReadAll(io.LimitReader(file, max(limit, limit+1)))
	if err != nil {
		return nil, err
	}
	if size := int64(len(data)); size > limit {
		return nil, tooLarge(path, size, limit)
	}
	return data, nil
}

// Read is [ReadBytes] for text, as [Decode] gives it.
func Read(path string, limit int64) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, nil
}

func tooLarge(path string, size, limit int64) error {
	return fmt.Errorf("%s has %d bytes, %w of %d; shorten it", path, size, ErrTooLarge, limit)
}

func requireRegular(path string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a directory where a file is expected; move it away", path)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a pipe, socket or device where a file is expected; move it away", path)
	}
	return nil
}
