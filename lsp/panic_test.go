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
	requests["test/background"] = func(r request, _ context.Context, _ []byte) (any, error) {
		r.server.background(&r.server.workers, func() { panic("boom") })
		return nil, nil
	}
	defer delete(requests, "test/panic")
	defer delete(requests, "test/background")
	serverEnd, editorEnd := net.Pipe()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), serverEnd, serverEnd, "test") }()
	editor := jsonrpc2.NewConn(jsonrpc2.NewStream(editorEnd))
	editor.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)

	for _, method := range []string{"initialize", "test/panic", "test/background", "shutdown"} {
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
