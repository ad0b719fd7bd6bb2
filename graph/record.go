package graph

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/evidence"
	"github.com/knockon-lsp/knockon/graph/internal/evidence/recording"
	"github.com/knockon-lsp/knockon/graph/internal/runner"
	runners "github.com/knockon-lsp/knockon/graph/internal/runner/all"
	"github.com/knockon-lsp/knockon/graph/internal/store"
)

// RecordOptions say what a [RecordingSession] is for.
type RecordOptions struct {
	EvidenceOptions
	// Whole says that the whole suite is run, for the recording's sake. Otherwise some tests update the recording.
	Whole bool
	// Self is a command that passes its further arguments to [ServeRecorder].
	Self []string
}

// A RecordingSession notes which test runs which function, in commands that the caller runs one at a time.
type RecordingSession struct {
	workspace *Workspace
	options   RecordOptions
	snapshot  *Snapshot // With the earlier recording, if there is one.
	tree      evidence.Tree
	path, dir string
	commands  []recordedCommand
}

type recordedCommand struct {
	recorder *runner.Recorder
	dir      string
}

// Record starts a session, which must be closed. It returns nil if there is no recording to update.
func (w *Workspace) Record(ctx context.Context, s *Snapshot, options RecordOptions) (*RecordingSession, error) {
	s, err := w.WithEvidence(ctx, s, options.EvidenceOptions)
	if err != nil || !options.Whole && !s.HasRecording() {
		return nil, err
	}
	r := &RecordingSession{workspace: w, options: options, snapshot: s, path: w.recordingPath(options.EvidenceOptions)}
	if err := r.checkPath(); err != nil {
		return nil, err
	}
	w.runs.mu.Lock()
	r.tree, err = s.evidence.tree(ctx)
	w.runs.mu.Unlock()
	if err == nil {
		r.dir, err = os.MkdirTemp("", "knockon-record-")
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// checkPath refuses, before any test is run, a place where the recording cannot or must not be written.
func (r *RecordingSession) checkPath() error {
	if r.path == "" {
		return errors.New("there is no cache folder for the recording; set KNOCKON_CACHE_DIR, or name a file with --recording")
	}
	name := r.workspace.nameOf(r.path)
	if info, err := os.Stat(r.path); err == nil && !r.snapshot.HasRecording() {
		data, _ := readEvidence(r.path)
		_, err := recording.Decode(data)
		isOwn := slices.Contains(r.snapshot.scan.listing.Tracked, name) || Language(name) != ""
		if !info.Mode().IsRegular() || errors.Is(err, recording.ErrNoRecording) && isOwn {
			return fmt.Errorf("%s is no recording, and would be overwritten; name another file", name)
		}
	}
	err := os.MkdirAll(filepath.Dir(r.path), 0o755)
	var probe *os.File
	if err == nil {
		probe, err = os.CreateTemp(filepath.Dir(r.path), ".knockon-")
	}
	if err != nil {
		return fmt.Errorf("cannot write the recording %s: %w", name, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Path returns the name of the recording's file.
func (r *RecordingSession) Path() string { return r.path }

// Close removes the session's temporary files.
func (r *RecordingSession) Close() error { return os.RemoveAll(r.dir) }

// Attach returns a command's arguments with its recorder switched on, and the variables to add to its environment.
// It returns no arguments if the command cannot be recorded.
func (r *RecordingSession) Attach(c Command) (argv, env []string, err error) {
	if c.Recorder == nil {
		return nil, nil, nil
	}
	dir, err := os.MkdirTemp(r.dir, "")
	if err == nil && c.Recorder.Files != nil {
		err = os.CopyFS(dir, c.Recorder.Files)
	}
	if err != nil {
		return nil, nil, err
	}
	argv, env = c.Recorder.Attach(runner.Session{Dir: dir, Self: r.options.Self, Tree: r.snapshot.Tree(), Updates: !r.options.Whole}, c.Argv)
	if argv == nil {
		return nil, nil, nil
	}
	r.commands = append(r.commands, recordedCommand{c.Recorder, dir})
	return argv, append(env, runner.DirVariable+"="+dir, runner.RootVariable+"="+r.workspace.Root()), nil
}

// ServeRecorder is the part of a recorder that runs as a process of its own. It returns the exit status.
func ServeRecorder(args []string) (int, error) {
	if len(args) == 0 {
		return 0, errors.New("only `knockon tests --record` starts this")
	}
	return runners.Serve(args[0], args[1:])
}

// lines calls use with each event that a command has written. One that was cut short by a kill is not among them.
func (c recordedCommand) lines(use func(line []byte)) {
	entries, _ := os.ReadDir(c.dir) // A command that wrote nothing recorded nothing.
	for _, entry := range entries {
		if isEvents, _ := filepath.Match(runner.EventFiles, entry.Name()); !isEvents {
			continue
		}
		file, err := os.Open(filepath.Join(c.dir, entry.Name()))
		if err != nil {
			continue
		}
		reader := bufio.NewReaderSize(file, 1<<16)
		for line, err := reader.ReadBytes('\n'); err == nil; line, err = reader.ReadBytes('\n') {
			use(line)
		}
		_ = file.Close() // It was only read.
	}
}

// Progress returns how many tests or test files the latest command has finished.
func (r *RecordingSession) Progress() (done int) {
	r.commands[len(r.commands)-1].lines(func(line []byte) {
		if bytes.HasPrefix(line, []byte(`{"tests"`)) || bytes.HasPrefix(line, []byte(`{"file"`)) {
			done++
		}
	})
	return done
}

// Save writes the recording, and returns how many tests the session gave it. With none it writes nothing.
// A whole run replaces the earlier recording, unless it fell short of that. Then it adds to it, as any other run does.
func (r *RecordingSession) Save(ctx context.Context, notCollected []string) (int, error) {
	earlier := r.snapshot.recorded()
	var made *recording.Recording
	var tests int
	var err error
	if r.options.Whole {
		made, tests, err = r.build(ctx, nil, notCollected)
	}
	if err == nil && earlier != nil && (made == nil || tests < earlier.CountTests()) {
		made, tests, err = r.build(ctx, earlier, notCollected)
	}
	if tests == 0 || err != nil {
		return 0, err
	}
	data, err := made.Encode()
	if err == nil {
		err = store.WriteWhole(r.path, data)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot write the recording %s: %w", r.path, err)
	}
	return tests, nil
}

func (r *RecordingSession) build(ctx context.Context, earlier *evidence.Recorded, notCollected []string) (*recording.Recording, int, error) {
	b := evidence.NewBuilder(r.tree, earlier)
	for _, id := range notCollected {
		b.Exclude(id)
	}
	seen := map[string]*runner.Recorder{} // The files that ran.
	for _, c := range r.commands {
		r.addEvents(b, c, seen)
	}
	err := r.addSpawning(ctx, b, seen)
	made, tests := b.Finish()
	return made, tests, err
}

func (r *RecordingSession) addEvents(b *evidence.Builder, c recordedCommand, seen map[string]*runner.Recorder) {
	started := false
	c.lines(func(line []byte) {
		var event runner.Event
		if json.Unmarshal(line, &event) != nil {
			return // Its test stays unknown.
		}
		started = true
		b.Add(evidence.Run(event))
		for file := range event.Ran {
			b.Watch(file, c.recorder.Compiles)
			seen[file] = c.recorder
		}
		for _, test := range append(event.Tests, event.File) {
			seen[fileOfID(test)] = c.recorder
		}
	})
	for file := range r.tree.Objects {
		if started && c.recorder.Sees != "" && path.Ext(file) == c.recorder.Sees {
			b.Watch(file, c.recorder.Compiles)
		}
	}
}

// addSpawning finds by their source the tests that start a process, for the recorders that cannot see one start.
// Those may not watch test code either, so there the graph says which tests get to the place.
func (r *RecordingSession) addSpawning(ctx context.Context, b *evidence.Builder, seen map[string]*runner.Recorder) error {
	s := r.snapshot.withoutEvidence()
	byFolder := map[[2]string]*runner.Recorder{} // A helper of the tests may stand beside them in a file that has none.
	for file, recorder := range seen {
		byFolder[[2]string{path.Dir(file), Language(file)}] = recorder
	}
	var helpers []Symbol
	for _, file := range s.Files() {
		recorder := byFolder[[2]string{path.Dir(file), Language(file)}]
		if recorder == nil || recorder.Spawns == nil {
			continue
		}
		source := r.tree.Source(file)
		if source == nil {
			continue
		}
		for _, of := range source.Matching(recorder.Spawns()) {
			b.Spawns(of)
			if of.InTest {
				helpers = append(helpers, of)
			}
		}
	}
	tests, err := s.TestsContext(ctx, Seeds{Changed: helpers})
	for _, test := range tests {
		b.Spawns(test.Symbol)
	}
	return err
}
