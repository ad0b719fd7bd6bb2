package store

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
)

// ThisBuild identifies the running program. Any change to an extractor, the linker or the stored form makes another
// build, so a store that is keyed by it is never read by code that would have written something else.
var ThisBuild = sync.OnceValue(func() string {
	sum, err := hashProgram()
	if err != nil {
		sum = uint64(time.Now().UnixNano()) // A program that cannot read itself shares its store with no other.
	}
	return fmt.Sprintf("%016x", sum)
})

// hashProgram hashes Go's build id, which is itself a hash of the program, or else the whole executable.
func hashProgram() (uint64, error) {
	name, err := os.Executable()
	if err != nil {
		return 0, err
	}
	// On Linux this is the running program even after an upgrade has replaced its file.
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		program, err = os.Open(name)
	}
	if err != nil {
		return 0, err
	}
	defer func() { _ = program.Close() }()
	var content io.Reader = program
	if f, err := elf.NewFile(program); err == nil {
		const shortestID = 40 // A shorter one was set by hand, as in -ldflags=-buildid=x.
		if id := f.Section(".note.go.buildid"); id != nil && id.Size > shortestID {
			content = id.Open()
		}
	}
	hash := xxhash.New()
	_, err = io.Copy(hash, content)
	return hash.Sum64(), err
}
