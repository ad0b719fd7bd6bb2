package lsp_test

// These tests drive the real binary over stdio, with plain JSON and a real git repository.

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "knockon-lsp-test")
	if err != nil {
		log.Fatal(err)
	}
	binary = filepath.Join(dir, "knockon.exe") // Windows needs the extension and the others ignore it.
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/knockon").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
	m.Run()
	_ = os.RemoveAll(dir)
}

type object = map[string]any

type position struct{ Line, Character int }

type span struct{ Start, End position }

type location struct {
	URI   uri.URI
	Range span
}

type command struct {
	Title     string `json:"title"`
	Command   string `json:"command"`
	Arguments []any  `json:"arguments"`
}

type lens struct {
	Range   span
	Command command
}

type diagnostic struct {
	Range                 span
	Severity              int
	Code, Source, Message string
	RelatedInformation    []struct {
		Location location
		Message  string
	}
}

// project is a repository whose first commit holds the given files.
type project struct {
	*testing.T
	root string
}

func newProject(t *testing.T, files map[string]string) project {
	p := project{t, t.TempDir()}
	for file, content := range files {
		p.write(file, content)
	}
	p.git("init", "-b", "main")
	p.commit()
	return p
}

func (p project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) write(file, content string) {
	path := filepath.Join(p.root, file)
	p.check(os.MkdirAll(filepath.Dir(path), 0o755))
	p.check(os.WriteFile(path, []byte(content), 0o644))
}

func (p project) git(args ...string) {
	p.Helper()
	git := exec.Command("git", append([]string{"-C", p.root, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...)
	if output, err := git.CombinedOutput(); err != nil {
		p.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func (p project) commit() {
	p.git("add", "-A")
	p.git("commit", "--allow-empty", "-m", "commit")
}

func (p project) uri(file string) uri.URI {
	return uri.File(filepath.Join(p.root, file))
}

func (p project) relative(location uri.URI) string {
	file, err := filepath.Rel(p.root, location.FsPath())
	p.check(err)
	return filepath.ToSlash(file)
}

// session is an editor with a server of its own.
type session struct {
	project
	conn    jsonrpc2.Conn
	stdin   io.Writer
	exited  chan struct{}
	process *exec.Cmd
	cache   string
	buffers map[string]string

	transcript transcript

	mu          sync.Mutex
	diagnostics map[uri.URI][]diagnostic
	received    map[string][]json.RawMessage
}

// transcript is all that the server has written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// launch starts a server and sends it nothing.
func (p project) launch(env ...string) *session {
	s := &session{project: p, exited: make(chan struct{}), cache: p.TempDir(), buffers: map[string]string{},
		diagnostics: map[uri.URI][]diagnostic{}, received: map[string][]json.RawMessage{}}
	s.process = exec.Command(binary, "lsp", "--stdio")
	s.process.Env = append(append(os.Environ(), "KNOCKON_CACHE_DIR="+s.cache), env...)
	fromServer, stdout := io.Pipe()
	s.process.Stdout, s.process.Stderr = stdout, p.Output()
	stdin, err := s.process.StdinPipe()
	p.check(err)
	p.check(s.process.Start())
	s.stdin = stdin
	go func() {
		_ = s.process.Wait() // Tests read the status from ProcessState.
		_ = stdout.Close()
		close(s.exited)
	}()
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{io.TeeReader(fromServer, &s.transcript), stdin}))
	s.conn.Go(context.Background(), s.receive)
	p.Cleanup(func() {
		_ = stdin.Close()
		_ = fromServer.Close()
		s.exitStatus()
	})
	return s
}

// start initializes a server. overrides replace fields of the initialize request.
func (p project) start(overrides ...object) *session {
	s := p.launch()
	s.initialize(overrides...)
	return s
}

func (s *session) initialize(overrides ...object) (capabilities object) {
	params := object{"processId": nil, "rootUri": s.uri(""), "capabilities": object{
		"window":    object{"workDoneProgress": true},
		"workspace": object{"codeLens": object{"refreshSupport": true}},
	}}
	for _, override := range overrides {
		maps.Copy(params, override)
	}
	capabilities = ask[struct{ Capabilities object }](s, "initialize", params).Capabilities
	s.notify("initialized", object{})
	return capabilities
}

func (s *session) receive(_ context.Context, message *jsonrpc2.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	message = message.Clone()
	s.received[message.Method()] = append(s.received[message.Method()], json.RawMessage(message.Params()))
	switch message.Method() {
	case "textDocument/publishDiagnostics":
		var params struct {
			URI         uri.URI
			Diagnostics []diagnostic
		}
		err := json.Unmarshal(message.Params(), &params)
		s.diagnostics[params.URI] = params.Diagnostics
		return nil, err
	case "window/showDocument":
		return object{"success": true}, nil
	}
	return nil, nil
}

const longEnough = time.Minute

func (s *session) exitStatus() int {
	select {
	case <-s.exited:
	case <-time.After(longEnough):
		s.Error("the server did not exit")
		_ = s.process.Process.Kill()
		<-s.exited
	}
	return s.process.ProcessState.ExitCode()
}

func (s *session) call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(s.Context(), longEnough)
	defer cancel()
	var raw jsonrpc2.RawMessage
	if _, err := s.conn.Call(ctx, method, params, &raw); err != nil || result == nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

func ask[R any](s *session, method string, params any) (result R) {
	s.Helper()
	s.check(s.call(method, params, &result))
	return result
}

func execute[R any](s *session, name string, arguments ...any) R {
	s.Helper()
	return ask[R](s, "workspace/executeCommand", command{Command: name, Arguments: append([]any{}, arguments...)})
}

func (s *session) notify(method string, params any) {
	s.Helper()
	s.check(s.conn.Notify(s.Context(), method, params))
}

// send writes a message exactly as given.
func (s *session) send(message string) {
	_, err := fmt.Fprintf(s.stdin, "Content-Length: %d\r\n\r\n%s", len(message), message)
	s.check(err)
}

// settle returns when the server has dealt with all that it was sent.
func (s *session) settle() {
	s.Helper()
	execute[object](s, "knockon.status")
}

func (s *session) document(file string) object {
	return object{"uri": s.uri(file)}
}

func (s *session) open(file string) {
	content, err := os.ReadFile(filepath.Join(s.root, file))
	s.check(err)
	s.buffers[file] = strings.TrimPrefix(string(content), "\uFEFF")
	s.notify("textDocument/didOpen", object{"textDocument": object{"uri": s.uri(file), "languageId": "", "version": 1, "text": s.buffers[file]}})
}

// find gives the UTF-16 position at which some text starts in a buffer, or after skip bytes of it.
func (s *session) find(file, text string, skip int) object {
	s.Helper()
	before, _, found := strings.Cut(s.buffers[file], text)
	if !found {
		s.Fatalf("no %q in %s", text, file)
	}
	lines := strings.Split(before+text[:skip], "\n")
	character := 0
	for _, r := range lines[len(lines)-1] {
		if character++; r > 0xFFFF {
			character++
		}
	}
	return object{"line": len(lines) - 1, "character": character}
}

func (s *session) at(file, text string) object {
	return object{"textDocument": s.document(file), "position": s.find(file, text, 0), "context": object{"includeDeclaration": false}}
}

// edit replaces text in a buffer, as an incremental change.
func (s *session) edit(file, old, replacement string) {
	s.Helper()
	change := object{"range": object{"start": s.find(file, old, 0), "end": s.find(file, old, len(old))}, "text": replacement}
	s.buffers[file] = strings.Replace(s.buffers[file], old, replacement, 1)
	s.notify("textDocument/didChange", object{"textDocument": object{"uri": s.uri(file), "version": 2}, "contentChanges": []object{change}})
}

func (s *session) save(file string) {
	s.write(file, s.buffers[file])
	s.notify("textDocument/didSave", object{"textDocument": s.document(file)})
}

func (s *session) lenses(file string) []lens {
	s.Helper()
	s.settle()
	return ask[[]lens](s, "textDocument/codeLens", object{"textDocument": s.document(file)})
}

// lensLines gives a file's lenses as an editor would show them, after their 1-based line.
func (s *session) lensLines(file string) []string {
	s.Helper()
	var lines []string
	last := -1
	for _, l := range s.lenses(file) {
		if l.Range.Start.Line == last {
			lines[len(lines)-1] += " · " + l.Command.Title
		} else {
			last = l.Range.Start.Line
			lines = append(lines, fmt.Sprint(last+1, ": ", l.Command.Title))
		}
	}
	return lines
}

func (s *session) place(l location) string {
	return fmt.Sprintf("%s:%d:%d-%d", s.relative(l.URI), l.Range.Start.Line+1, l.Range.Start.Character, l.Range.End.Character)
}

func (s *session) places(locations []location) []string {
	var places []string
	for _, l := range locations {
		places = append(places, s.place(l))
	}
	return places
}

func (s *session) diagnosticsOf(file string) []diagnostic {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.diagnostics[s.uri(file)]
}

// problems lists the diagnostics that the server has sent so far. It does not prompt the server.
func (s *session) problems() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var problems []string
	for file, diagnostics := range s.diagnostics {
		for _, d := range diagnostics {
			problems = append(problems, d.Code+" "+s.place(location{file, d.Range}))
		}
	}
	slices.Sort(problems)
	return problems
}

func (s *session) expect(got []string, want ...string) {
	s.Helper()
	if !slices.Equal(got, want) {
		s.Fatalf("got  %q\nwant %q", got, want)
	}
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(longEnough); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// awaitProblems waits for the server to send exactly these diagnostics by itself.
func (s *session) awaitProblems(want ...string) {
	s.Helper()
	eventually(func() bool { return slices.Equal(s.problems(), want) })
	s.expect(s.problems(), want...)
}

// awaitMessage waits for a message of the server's whose parameters contain some text.
func (s *session) awaitMessage(method, text string) {
	s.Helper()
	if !eventually(func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.ContainsFunc(s.received[method], func(params json.RawMessage) bool { return strings.Contains(string(params), text) })
	}) {
		s.Fatalf("no %s with %q", method, text)
	}
}

// shownDocuments lists the paths that the server has asked the editor to show.
func (s *session) shownDocuments() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, raw := range s.received["window/showDocument"] {
		var params struct{ URI uri.URI }
		s.check(json.Unmarshal(raw, &params))
		paths = append(paths, params.URI.FsPath())
	}
	return paths
}
