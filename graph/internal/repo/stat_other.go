//go:build !unix

package repo

import "os"

const readFlags = os.O_RDONLY

func lstat(abs string) (stamp Stamp, regular bool, err error) {
	info, err := os.Lstat(abs)
	if err != nil {
		return Stamp{}, false, err
	}
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}, info.Mode().IsRegular(), nil
}

var lstatAll = lstatEach
