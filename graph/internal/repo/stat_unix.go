//go:build unix

package repo

import (
	"os"

	"golang.org/x/sys/unix"
)

// readFlags keeps a named pipe from blocking the open.
const readFlags = os.O_RDONLY | unix.O_NONBLOCK

func lstat(abs string) (stamp Stamp, regular bool, err error) {
	var st unix.Stat_t
	for err = unix.EINTR; err == unix.EINTR; {
		err = unix.Lstat(abs, &st)
	}
	if err != nil {
		return Stamp{}, false, err
	}
	stamp = Stamp{Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(), Inode: st.Ino}
	return stamp, st.Mode&unix.S_IFMT == unix.S_IFREG, nil
}
