package repo

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// openBeneath opens a file for reading, unless its path leads out of a folder. The kernel checks that in one call,
// where os.Root makes two for each name in the path. After any error, as on a kernel before 5.6, os.Root must decide.
func openBeneath(root, path string) (*os.File, error) {
	folder, err := unix.Open(root, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(folder) }()
	how := unix.OpenHow{Flags: uint64(readFlags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	file, err := unix.Openat2(folder, path, &how)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(file), filepath.Join(root, path)), nil
}
