package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A pace says how far the heap may grow between collections.
type pace struct {
	percent uint64 // Of what is live.
	floor   uint64 // The size in bytes below which it is never collected.
}

// A command is soon over, so it trades some memory for time. Most end without a collection.
var (
	commandPace = pace{percent: 200, floor: 96 << 20}
	serverPace  = pace{percent: 100}
)

// A large heap grows by at most some bytes and a share of what is live.
const (
	spareBytes   = 128 << 20
	sparePercent = 16
)

// smallestHeap is the size that Go paces by while less than that is live.
const smallestHeap = 4 << 20

// paceCollector lets a small heap grow by a percentage, and a large one by less. With 200, a heap of 50 MB is
// collected at 150 MB, and one of 1,000 MB at about 1,290 MB. A user's own GOGC is left alone.
func paceCollector(p pace) {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(smallestHeap, sample[0].Value.Uint64())
	growth := min(p.percent, sparePercent+100*spareBytes/live)
	if live < p.floor {
		growth = max(growth, 100*(p.floor-live)/live)
	}
	debug.SetGCPercent(int(growth))
	runtime.AddCleanup(new(*int), paceCollector, p) // This runs after the next collection.
}
