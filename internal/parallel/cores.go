package parallel

import (
	"os"
	"runtime"
	"sync"
)

var cores = runtime.GOMAXPROCS(0)

// Cores returns the number of workers that For and Map run at once.
func Cores() int { return cores }

// AddSpareProcessor gives Go's scheduler one processor more than there are workers. Call it before many calls into C.
//
// While no processor is idle, the runtime takes away that of each such call, and so keeps waking its monitor thread
// thousands of times a second. That costs a first index about a twentieth of its time. A user's own GOMAXPROCS is left alone.
func AddSpareProcessor() {
	addSpareOnce.Do(func() {
		if os.Getenv("GOMAXPROCS") == "" {
			runtime.GOMAXPROCS(cores + 1)
		}
	})
}

var addSpareOnce sync.Once
