package lsp

import (
	"context"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// inFlight holds the requests that can be cancelled. It stands in for
// protocol.CancelHandler, which derives contexts from the connection's pooled
// ones and now and then crashes on one that has been recycled.
type inFlight struct {
	cancels sync.Map // From jsonrpc2.ID to context.CancelFunc.
}

// begin gives a request a context that ends when the editor cancels it, or when abandoned is closed.
func (f *inFlight) begin(id jsonrpc2.ID, abandoned <-chan struct{}) (ctx context.Context, finish func()) {
	ctx, cancel := context.WithCancel(context.Background())
	f.cancels.Store(id, cancel)
	go func() {
		select {
		case <-abandoned:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		f.cancels.Delete(id)
		cancel()
	}
}

func (s *server) cancelRequest(params *protocol.CancelParams) {
	var id jsonrpc2.ID
	switch given := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(given))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(given))
	}
	if cancel, ok := s.inFlight.cancels.Load(id); ok {
		cancel.(context.CancelFunc)()
	}
}
