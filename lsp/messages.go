package lsp

import (
	"bytes"
	"encoding/json"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// checkMessage says why the connection could not take some JSON as a message, or as a batch of them.
func checkMessage(message []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(message), []byte("[")) {
		_, err := jsonrpc2.ParseRequests(message)
		return err
	}
	_, err := jsonrpc2.DecodeMessage(message)
	return err
}

// decode reads a message's parameters. Many clients write null for a field that they have no value for, as in
// "trace": null. Where the protocol does not allow that, the field counts as left out.
func decode[P any](raw []byte) (*P, error) {
	params := new(P)
	err := protocol.Unmarshal(raw, params)
	if err != nil {
		params = new(P)
		err = protocol.Unmarshal(withoutNulls(raw), params)
	}
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid parameters: %v", err)
	}
	return params, nil
}

// withoutNulls removes the fields that are null, at any depth: {"a": {"b": null}} becomes {"a": {}}.
func withoutNulls(raw []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return raw
	}
	deleteNulls(value)
	cleaned, _ := json.Marshal(value) // What was decoded can be encoded.
	return cleaned
}

func deleteNulls(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			deleteNulls(item)
		}
	case map[string]any:
		for name, field := range value {
			if field == nil {
				delete(value, name)
			}
			deleteNulls(field)
		}
	}
}

// codec makes the connection understand the protocol's union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
