package lsp

import (
	"context"
	"net"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// No input is known to make the server panic, so this one test runs it in process with a faulty handler.
func TestPanicCostsOneRequest(t *testing.T) {
	requests["test/panic"] = func(request, context.Context, []byte) (any, error) { panic("boom") }
	defer delete(requests, "test/panic")
	serverEnd, editorEnd := net.Pipe()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), serverEnd, serverEnd, "test") }()
	editor := jsonrpc2.NewConn(jsonrpc2.NewStream(editorEnd))
	editor.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)

	for _, method := range []string{"initialize", "test/panic", "shutdown"} {
		_, err := editor.Call(t.Context(), method, map[string]any{}, nil)
		if failed := err != nil; failed != (method == "test/panic") || failed && !strings.Contains(err.Error(), "boom") {
			t.Errorf("%s: %v", method, err)
		}
	}
	if err := editor.Close(); err != nil {
		t.Error(err)
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}
