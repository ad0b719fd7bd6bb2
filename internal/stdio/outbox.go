package stdio

import (
	"bytes"
	"io"
	"sync"
	"time"
)

const (
	// maxBacklog is how much unread output shows that a client will never read again.
	maxBacklog = 256 << 20
	// patience is how long flush waits for the client to take one more piece.
	patience  = 2 * time.Second
	pieceSize = 32 << 10
)

// An outbox is a writer that never blocks. It keeps what the client has not read yet, and a goroutine passes that on.
type outbox struct {
	sent    chan struct{} // Signals that the client took a piece.
	stopped chan struct{} // Closed when nothing more will be sent.
	stop    func()

	mu       sync.Mutex
	nonEmpty sync.Cond
	backlog  bytes.Buffer
	closed   bool
}

func newOutbox(client io.Writer) *outbox {
	o := &outbox{sent: make(chan struct{}, 1), stopped: make(chan struct{})}
	o.stop = sync.OnceFunc(func() { close(o.stopped) })
	o.nonEmpty.L = &o.mu
	go o.send(client)
	return o
}

func (o *outbox) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.backlog.Len() > maxBacklog {
		o.closed = true
		o.stop()
	}
	if o.closed {
		return 0, io.ErrClosedPipe
	}
	o.nonEmpty.Signal()
	return o.backlog.Write(p)
}

// send passes the backlog to the client, until the outbox is closed and empty or a write fails.
func (o *outbox) send(client io.Writer) {
	defer o.stop()
	piece := make([]byte, pieceSize)
	for n := o.take(piece); n > 0; n = o.take(piece) {
		if _, err := client.Write(piece[:n]); err != nil {
			return
		}
		select {
		case o.sent <- struct{}{}:
		default:
		}
	}
}

// take waits for output and moves some of it into piece. It returns 0 once the outbox is closed and empty.
func (o *outbox) take(piece []byte) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.backlog.Len() == 0 && !o.closed {
		o.nonEmpty.Wait()
	}
	return copy(piece, o.backlog.Next(len(piece)))
}

// flush closes the outbox, and waits for as long as the client keeps reading what is left.
func (o *outbox) flush() {
	o.mu.Lock()
	o.closed = true
	o.mu.Unlock()
	o.nonEmpty.Signal()
	for {
		select {
		case <-o.sent:
		case <-o.stopped:
			return
		case <-time.After(patience):
			return
		}
	}
}
