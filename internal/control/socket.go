package control

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"autoresearch/internal/textfile"

	"autoresearch/internal/study"
)

const (
	homeName, pointerName = study.ControlDir, study.ControlPointer
	socketName            = "socket"
	tempPrefix            = "autoresearch-control-"
	// mostAddress is the longest path that macOS takes; Linux allows four bytes more.
	mostAddress = 103
)

// bind replaces whatever an earlier daemon left with a new socket. The caller
// holds the study's lock.
func bind(store string) (net.Listener, error) {
	unbind(store)
	home := filepath.Join(store, homeName)
	listener, inStore := bindIn(home)
	if inStore == nil {
		return listener, nil
	}
	removeHome(home)
	// Some file systems have no sockets, or no modes to keep others out.
	home, err := shortDir()
	if err == nil {
		if err = textfile.Replace(filepath.Join(store, pointerName), []byte(home)); err == nil {
			listener, err = bindIn(home)
		}
		if err != nil {
			removeHome(home)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w, and in a temporary directory: %w", inStore, err)
	}
	return listener, nil
}

func bindIn(home string) (listener net.Listener, err error) {
	if err := os.Mkdir(home, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if info, err := os.Lstat(home); err == nil && info.IsDir() {
		_ = os.Chmod(home, 0o700) // the umask may have taken bits; the result is checked
	}
	if err := checkPrivate(home); err != nil {
		return nil, err
	}
	err = reach(home, func(address *net.UnixAddr) error {
		bound, err := net.ListenUnix("unix", address)
		if err == nil {
			bound.SetUnlinkOnClose(false) // the address may lead through a link that is gone by then
			listener = bound
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(filepath.Join(home, socketName), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func unbind(store string) {
	removeHome(homeOf(store))
	_ = os.Remove(filepath.Join(store, pointerName))
	removeHome(filepath.Join(store, homeName))
}

func removeHome(home string) {
	if checkPrivate(home) == nil {
		_ = os.Remove(filepath.Join(home, socketName))
	}
	_ = syscall.Rmdir(home)
}

func homeOf(store string) string {
	home, _ := textfile.ReadBytes(filepath.Join(store, pointerName), study.MostPathBytes)
	if strings.HasPrefix(filepath.Base(string(home)), tempPrefix) {
		return string(home)
	}
	return filepath.Join(store, homeName)
}

func dial(store string) (conn *net.UnixConn, err error) {
	home := homeOf(store)
	if err = checkPrivate(home); err == nil {
		err = reach(home, func(address *net.UnixAddr) (err error) {
			conn, err = net.DialUnix("unix", nil, address)
			return err
		})
	}
	// EAGAIN is a full queue, and ECONNRESET one that was closed meanwhile.
	for _, absent := range []error{fs.ErrNotExist, syscall.ECONNREFUSED, syscall.EAGAIN, syscall.ECONNRESET} {
		if errors.Is(err, absent) {
			return nil, errNoDaemon
		}
	}
	return conn, err
}

// checkPrivate also keeps a client from a directory that someone else has made
// under the name of one that a reboot cleared.
func checkPrivate(home string) error {
	info, err := os.Lstat(home)
	if err != nil {
		return err
	}
	if stat, known := info.Sys().(*syscall.Stat_t); known && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to the user with the id %d, and only that user can give orders", home, stat.Uid)
	}
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s is not a directory with the mode 0700", home)
	}
	return nil
}

// reach calls use with an address for the socket in home. If its path is too
// long to be one, the address leads through a link that lasts for the call.
func reach(home string, use func(*net.UnixAddr) error) error {
	if len(filepath.Join(home, socketName)) > mostAddress {
		target, err := filepath.Abs(home)
		if err != nil {
			return err
		}
		dir, err := shortDir()
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		home = filepath.Join(dir, "l")
		if err := os.Symlink(target, home); err != nil {
			return err
		}
	}
	return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(home, socketName)})
}

// shortDir makes a private directory in which an address fits. It is not under
// XDG_RUNTIME_DIR, which goes at a logout.
func shortDir() (dir string, err error) {
	const longestRest = len("/" + tempPrefix + "4294967295/l/" + socketName)
	for _, base := range []string{os.TempDir(), "/tmp"} {
		if !filepath.IsAbs(base) || len(base)+longestRest > mostAddress {
			continue
		}
		if dir, err = os.MkdirTemp(base, tempPrefix); err == nil {
			return dir, os.Chmod(dir, 0o700)
		}
	}
	return "", err
}
