package mcp

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A messageChecker finds the messages at which the SDK would end the session. It must see them all, in order.
type messageChecker struct {
	noBatches bool                // The client asked for a version of the protocol that has none.
	batched   map[jsonrpc.ID]bool // The calls that came in batches. The protocol forbids using an id twice.
}

// check says why the SDK could not take some JSON as a message, or as a batch of them.
func (c *messageChecker) check(message []byte) error {
	var batch []json.RawMessage
	if json.Unmarshal(message, &batch) != nil {
		_, err := c.decode(message)
		return err
	}
	if len(batch) == 0 {
		return errors.New("there is no request in it")
	}
	for _, member := range batch {
		id, err := c.decode(member)
		if err != nil {
			return err
		}
		if id.IsValid() && c.batched[id] {
			return fmt.Errorf("the id %v was used before", id.Raw())
		}
		c.batched[id] = true
	}
	if c.noBatches {
		return errors.New("this version of the protocol has no batches")
	}
	return nil
}

// decode checks one message, and returns its id if it is a call.
func (c *messageChecker) decode(message []byte) (jsonrpc.ID, error) {
	decoded, err := jsonrpc.DecodeMessage(message)
	request, isRequest := decoded.(*jsonrpc.Request)
	if !isRequest {
		return jsonrpc.ID{}, err
	}
	if request.Method == "initialize" && !asksForBatches(request.Params) {
		c.noBatches = true
	}
	return request.ID, nil
}

// asksForBatches reports whether the parameters of initialize name one of the two versions that have batches.
func asksForBatches(params json.RawMessage) bool {
	var asked struct{ ProtocolVersion string }
	_ = json.Unmarshal(params, &asked) // The SDK reports bad parameters.
	return asked.ProtocolVersion == "2024-11-05" || asked.ProtocolVersion == "2025-03-26"
}
