package lsp_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func (s *session) expectCode(code jsonrpc2.Code, method string, params any) {
	s.Helper()
	var failure *jsonrpc2.Error
	if err := s.call(method, params, nil); !errors.As(err, &failure) || failure.Code != code {
		s.Errorf("%s: got %v, want code %d", method, err, code)
	}
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).launch()
	params := object{"textDocument": s.document(prices)}
	s.expectCode(-32002, "textDocument/codeLens", params)
	s.initialize()
	s.expectCode(jsonrpc2.InvalidRequest, "initialize", object{})
	s.check(s.call("shutdown", nil, nil))
	s.expectCode(jsonrpc2.InvalidRequest, "textDocument/codeLens", params)
	s.notify("exit", nil)
	if status := s.exitStatus(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestExitWithoutShutdown(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.notify("exit", nil)
	if status := s.exitStatus(); status != 1 {
		t.Errorf("exit status %d", status)
	}
}

// Another process may have inherited the pipe, so its staying open proves nothing.
func TestExitsWhenTheEditorDies(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop)
	editor := exec.Command("git", "-C", p.root, "cat-file", "--batch")
	stdin, err := editor.StdinPipe()
	p.check(err)
	p.check(editor.Start())
	s := p.start(object{"processId": editor.Process.Pid})
	s.settle()
	p.check(stdin.Close())
	p.check(editor.Wait())
	if status := s.exitStatus(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

// The server waits for the reply to its request for a progress token, which holds up the first scan.
func TestCancellation(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).launch()
	s.mu.Lock()
	s.initialize()
	for _, message := range []string{
		`{"jsonrpc":"2.0","id":"slow","method":"workspace/executeCommand","params":{"command":"knockon.status"}}`,
		`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":"slow"}}`,
	} {
		s.send(message)
	}
	s.mu.Unlock()
	if !eventually(func() bool { return strings.Contains(s.transcript.String(), "-32800") }) {
		t.Errorf("not cancelled: %s", &s.transcript)
	}
}

func TestBadInputNeverEndsTheServer(t *testing.T) {
	s := changedShop(t)
	s.notify("$/unknown", object{})
	s.notify("textDocument/didChange", object{"textDocument": 7})
	s.notify("textDocument/didSave", nil)
	s.notify("textDocument/didSave", object{"textDocument": s.document("missing.go")})
	s.notify("$/cancelRequest", object{"id": []int{1}})
	s.expectCode(jsonrpc2.MethodNotFound, "textDocument/hover", object{})
	s.expectCode(jsonrpc2.InvalidParams, "textDocument/references", object{"position": "here"})
	s.expectCode(jsonrpc2.InvalidParams, "workspace/executeCommand", object{"command": "knockon.nothing"})

	far := object{"line": 4000000000, "character": 4000000000}
	for _, document := range []any{"untitled:Untitled-1", s.uri("../outside.go"), s.uri("notes.txt"), s.uri("new.go")} {
		s.notify("textDocument/didOpen", object{"textDocument": object{"uri": document, "languageId": "go", "version": 1, "text": "package shop\n"}})
		s.notify("textDocument/didChange", object{"textDocument": object{"uri": document, "version": 2}, "contentChanges": []object{
			{"range": object{"start": far, "end": far}, "text": "// end"},
		}})
		for _, method := range []string{"references", "prepareCallHierarchy", "codeLens"} {
			if got := ask[[]any](s, "textDocument/"+method, object{"textDocument": object{"uri": document}, "position": far}); len(got) > 0 {
				t.Errorf("%s of %s: got %v", method, document, got)
			}
		}
	}

	for input, want := range map[*object]string{
		{"function_name": "Discont"}:            "Discount",
		{"function_name": 7}:                    "function_name",
		{"function_name": "Tax", "root": "/no"}: "none of the open folders",
	} {
		if got := execute[struct{ Error string }](s, "knockon.callers", input).Error; !strings.Contains(got, want) {
			t.Errorf("%v: got %q, want %q", *input, got, want)
		}
	}
	s.expect(s.lensLines(prices), "7: modified · 1 caller · impacts 2 in 1 file · no tests")
}

// Half of an emoji is no valid JSON string to a strict decoder, but dropping the edit would leave the texts apart for good.
func TestLoneSurrogateKeepsTextInStep(t *testing.T) {
	s := changedShop(t)
	s.send(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"version":3,"uri":"` + string(s.uri(prices)) +
		`"},"contentChanges":[{"range":{"start":{"line":0,"character":0},"end":{"line":0,"character":0}},"text":"// \ud83d\n"}]}}`)
	s.expect(s.lensLines(prices), "8: modified · 1 caller · impacts 2 in 1 file · no tests")
}

func TestBrokenConfigurationIsNamedAndCanBeMended(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop)
	p.write(".knockon.toml", "exclude = [")
	s := p.start()
	s.open(prices)
	s.awaitMessage("window/showMessage", ".knockon.toml")
	if err := s.call("textDocument/references", s.at(prices, "Tax"), nil); err == nil {
		t.Error("no references, instead of an error")
	}
	s.edit(prices, "/ 10", "/ 20")
	s.save(".knockon.toml")
	s.awaitProblems(discountGap)
}

func TestFolderThatIsNoRepository(t *testing.T) {
	t.Parallel()
	p := project{t, t.TempDir()}
	p.write("a.go", "package a\n\nfunc One() { Two() }\n\nfunc Two() {}\n")
	s := p.start()
	s.open("a.go")
	s.expect(s.references("a.go", "Two"), "a.go:3:13-16")
	s.expect(s.lensLines("a.go"))
}

func TestFileOpenedWithoutFolder(t *testing.T) {
	s := changedShop(t, object{"rootUri": nil})
	s.expect(s.problems(), discountGap)
}

func TestSeveralFolders(t *testing.T) {
	t.Parallel()
	first := newProject(t, shop)
	second := newProject(t, map[string]string{"a.go": "package a\n\nfunc Elsewhere() {}\n\nfunc Here() { Elsewhere() }\n"})
	folder := func(p project, dir string) object { return object{"uri": p.uri(dir), "name": dir} }
	s := first.start(object{"workspaceFolders": []object{folder(first, ""), folder(first, "price")}})
	change := func(added, removed []object) {
		s.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": added, "removed": removed}})
	}
	s.open(prices)
	s.edit(prices, "/ 10", "/ 20")
	change([]object{folder(second, "")}, []object{folder(first, "price")})
	s.awaitProblems(discountGap)

	for name, want := range map[string]string{"Elsewhere": "a.go::Here", "Tax": "cart.go::Total"} {
		result := execute[struct{ Callers []struct{ ID string } }](s, "knockon.callers", object{"function_name": name})
		if len(result.Callers) != 1 || result.Callers[0].ID != want {
			t.Errorf("callers of %s: %+v", name, result)
		}
	}
	change([]object{}, []object{folder(first, "")})
	s.awaitProblems()
}

func TestReindexKeepsUnsavedText(t *testing.T) {
	s := changedShop(t)
	if status := execute[struct{ Files int }](s, "knockon.reindex"); status.Files != 3 {
		t.Errorf("got %+v", status)
	}
	s.expect(s.problems(), discountGap)
}

func TestGraphTurnedOff(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).launch("ENABLE_GRAPH=false")
	if capabilities := s.initialize(); len(capabilities) > 0 {
		t.Errorf("offers %v", capabilities)
	}
	s.open(prices)
	if got := execute[struct{ Error string }](s, "knockon.changeAnalysis").Error; !strings.Contains(got, "ENABLE_GRAPH") {
		t.Errorf("got %q", got)
	}
	if built, _ := os.ReadDir(s.cache); len(built) > 0 {
		t.Errorf("built %v", built)
	}
}
