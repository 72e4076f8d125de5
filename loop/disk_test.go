package loop

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"autoresearch/gitops"
	"autoresearch/internal/study"
)

func TestTheDiskOfTheSlotsNeedsRoomToo(t *testing.T) {
	free := func(dir string) int64 {
		var disk syscall.Statfs_t
		_ = syscall.Statfs(dir, &disk) // then it has none
		return int64(disk.Bavail * uint64(disk.Bsize))
	}
	dir := t.TempDir()
	small, large := free("/dev/shm"), free(dir)
	data, err := os.MkdirTemp("/dev/shm", "data") //nolint:usetesting // it must be on another disk
	defer os.RemoveAll(data)
	if err != nil || small > large/2 {
		t.Skip("there is no second disk with less room")
	}
	t.Setenv("XDG_DATA_HOME", data)
	for slots, want := range map[int]string{1: "<nil>", 2: "the disk that holds " + data} {
		s := new(session)
		s.dir, s.repo, s.store, s.config = dir, &gitops.Repo{Root: dir}, study.StoreOf(dir, "t"), Config{Executor: study.Local, Parallel: slots}
		if got := fmt.Sprint(s.needRoom((small + large) / 2)); !strings.Contains(got, want) {
			t.Errorf("with parallel: %d got %s, want %s", slots, got, want)
		}
	}
}
