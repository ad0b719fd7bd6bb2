//go:build unix

package repo

import (
	"os"

	"golang.org/x/sys/unix"
)

// readFlags keeps a named pipe from blocking the open.
const readFlags = os.O_RDONLY | unix.O_NONBLOCK

func lstat(abs string) (stamp Stamp, regular bool, err error) { return lstatAt(unix.AT_FDCWD, abs) }

// lstatAll is lstat for some files of one folder. The system then looks the folder up only once.
func lstatAll(folder string, names []string, yield func(i int, stamp Stamp, regular bool, err error)) {
	opened, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil { // A folder that cannot be listed may still be entered.
		lstatEach(folder, names, yield)
		return
	}
	defer func() { _ = unix.Close(opened) }()
	for i, name := range names {
		stamp, regular, err := lstatAt(opened, name)
		yield(i, stamp, regular, err)
	}
}

func lstatAt(folder int, name string) (stamp Stamp, regular bool, err error) {
	var st unix.Stat_t
	for err = unix.EINTR; err == unix.EINTR; {
		err = unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Stamp{}, false, err
	}
	stamp = Stamp{Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(), Inode: st.Ino}
	return stamp, st.Mode&unix.S_IFMT == unix.S_IFREG, nil
}
