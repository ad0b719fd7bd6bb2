// Package stdio carries JSON-RPC messages between a server and the one client that started it.
//
// It stands between a protocol library and the two streams, because the libraries end a session at the first malformed
// message, and wait for ever on a client that has stopped reading. The package must never know what a message means.
package stdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// The error codes that JSON-RPC has for malformed messages.
const (
	parseError     = -32700
	invalidRequest = -32600
)

// Conn is what a protocol library reads and writes. It reads only well-formed messages: each of the others is answered
// with an error and left out. A write must be one whole message, and never blocks.
type Conn struct {
	in      *bufio.Reader
	out     *outbox
	framing Framing
	check   func(message []byte) error
	unread  bytes.Reader // The rest of the message that is being read.
}

// New joins two streams, which it never closes. check is given each message that is valid JSON, in order, and says why
// the protocol library could not take it.
func New(in io.Reader, out io.Writer, framing Framing, check func(message []byte) error) *Conn {
	return &Conn{in: bufio.NewReader(in), out: newOutbox(out), framing: framing, check: check}
}

func (c *Conn) Read(p []byte) (int, error) {
	for c.unread.Len() == 0 {
		if err := c.receive(); err != nil {
			return 0, err
		}
	}
	return c.unread.Read(p)
}

func (c *Conn) Write(p []byte) (int, error) { return c.out.Write(p) }

// Close does nothing, so that a library which closes its connection loses no replies. See Flush.
func (c *Conn) Close() error { return nil }

// Broken returns a channel that is closed when nothing more can reach the client.
func (c *Conn) Broken() <-chan struct{} { return c.out.stopped }

// Flush ends the output. It returns once the client has been sent all of it, or has stopped reading.
func (c *Conn) Flush() { c.out.flush() }

// receive reads one message, and either leaves it in c.unread or refuses it.
func (c *Conn) receive() error {
	message, err := c.framing.read(c.in)
	if errors.Is(err, errNoLength) {
		return c.refuse(nil, parseError, err)
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(message, new(json.RawMessage)); err != nil {
		return c.refuse(nil, parseError, err)
	}
	if err := c.check(message); err != nil {
		return c.refuseInvalid(message, err)
	}
	c.unread.Reset(c.framing.wrap(message))
	return nil
}

// refuseInvalid answers JSON that is no message, under its id if it has one. For example, {"id": 7, "method": "ping"}
// lacks "jsonrpc", and the client's call 7 fails instead of waiting for ever.
func (c *Conn) refuseInvalid(message []byte, reason error) error {
	var fields struct{ ID, Method, Result, Error json.RawMessage }
	_ = json.Unmarshal(message, &fields) // What is no object has no fields.
	if fields.Method == nil && (fields.Result != nil || fields.Error != nil) {
		return nil // A reply gets no reply, or two strict peers would trade errors without end.
	}
	isID := json.Unmarshal(fields.ID, new(string)) == nil || json.Unmarshal(fields.ID, new(float64)) == nil
	if !isID {
		fields.ID = nil
	}
	return c.refuse(fields.ID, invalidRequest, reason)
}

// refuse sends an error. A nil id is sent as null.
func (c *Conn) refuse(id json.RawMessage, code int, reason error) error {
	reply, err := json.Marshal(map[string]any{
		"jsonrpc": "2.0",
		"id":      id,
		"error":   map[string]any{"code": code, "message": "malformed message: " + reason.Error()},
	})
	if err != nil {
		return err
	}
	_, err = c.Write(c.framing.wrap(reply))
	return err
}
