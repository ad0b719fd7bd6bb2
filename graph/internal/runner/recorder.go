package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// A Recorder makes a runner note which test runs which function. It needs nothing in the project and writes nothing there.
type Recorder struct {
	// Files, if set, are copied into the session's folder.
	Files fs.FS
	// Attach returns a command's arguments with the recorder switched on, and the variables to add to its environment.
	// It returns nil if this command is not to be recorded.
	Attach func(s Session, argv []string) (attached, env []string)
	// Sees is the extension of the files in which it sees every function, loaded or not. Other files count as watched
	// only once an Event has them.
	Sees string
	// Compiles says that the watched files must compile for the tests to run. Quiet says that the runner shows no progress.
	Compiles, Quiet bool
	// Spawns, if set, matches source that starts another process, whose work the recorder cannot see.
	Spawns func() *regexp.Regexp
	// Serve, if set, is the part that runs as a process of its own: Session.Self, then Name, then the arguments.
	// It returns the exit status.
	Serve func(args []string) (int, error)
	Name  string
}

// A Session is one recorded command.
type Session struct {
	Dir  string   // A temporary folder, in which each process writes a file of Events, one a line.
	Self []string // The words that lead to a Recorder's Serve.
	Tree []string // The files of the working tree.
	// Updates says that the tests are run for their own sake, so that what the command usually writes must not be lost.
	Updates bool
}

// The variables that tell a recorder where to write, and what its paths are relative to.
const (
	DirVariable  = "KNOCKON_RECORD_DIR"
	RootVariable = "KNOCKON_RECORD_ROOT"
)

// EventFiles is the glob for the files of events in a session's folder.
const EventFiles = "*.events"

// An Event says what ran for one test, for one test file, or else while loading. Paths are relative to the root.
type Event struct {
	Tests []string `json:"tests,omitempty"` // Ids such as "tests/test_cart.py::CartTests.test_add".
	File  string   `json:"file,omitempty"`  // In place of Tests, all the tests of this file.
	// Of is the number of events that the test has in a whole run: one for each set of parameters, for example.
	Of int `json:"of,omitempty"`
	// Partial says that the test failed or was skipped, so that it may run more another time.
	Partial bool `json:"partial,omitempty"`
	Spawns  bool `json:"spawns,omitempty"` // It started a process.
	// Ran has, by file, a line in each function that ran. A file with no lines was watched, and none of its functions ran.
	Ran map[string][]int `json:"ran"`
	// Caches has a line in each function that may keep a result for later tests, and Memoized in each that then does not run.
	Caches   map[string][]int `json:"caches,omitempty"`
	Memoized map[string][]int `json:"memoized,omitempty"`
	// Reused has a line in each function that stored into an object which an earlier test had given it too.
	Reused map[string][]int `json:"reused,omitempty"`
	// Unseen has the files that ran unwatched, in spite of Recorder.Sees. Their lines mean nothing.
	Unseen map[string][]int `json:"unseen,omitempty"`
}

// Append adds the event to this process's file in a session's folder.
func (e Event) Append(dir string) error {
	file, err := os.OpenFile(filepath.Join(dir, fmt.Sprint(os.Getpid(), ".events")), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(e), file.Close())
}

// Recorded gives a recorder to those of the commands that run tests.
func Recorded(recorder *Recorder, commands []Command) []Command {
	for i := range commands {
		if !commands[i].Prepares {
			commands[i].Recorder = recorder
		}
	}
	return commands
}
