package seal

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// stamp is zero for a file that does not exist.
type stamp struct {
	mode                    fs.FileMode
	inode                   uint64
	size, modified, changed int64
}

func stampAt(dir int, name string) stamp {
	var stat unix.Stat_t
	if unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return stamp{}
	}
	mode := fs.FileMode(stat.Mode) & fs.ModePerm
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return stamp{mode: mode, inode: stat.Ino, size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano()}
}
