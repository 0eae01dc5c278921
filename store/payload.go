package store

import (
	"encoding/json"
	"sync/atomic"
)

// Payload is a part of a record that only its owner understands, such as what one tool keeps with its results.
type Payload struct {
	Kind string          `json:"kind"`
	Data json.RawMessage `json:"data"`

	// decoded spares a view from decoding every payload of a long log at each step.
	decoded atomic.Value
}

// PayloadKind ties the name of a kind of payload to its Go type. The name is stored, so it never changes.
type PayloadKind[T any] string

// New panics if the value cannot be JSON.
func (k PayloadKind[T]) New(value T) *Payload {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return &Payload{Kind: string(k), Data: data}
}

// In returns nil for no payload, one of another kind, or one that is damaged. The value is shared, and must not be changed.
func (k PayloadKind[T]) In(p *Payload) *T {
	if p == nil || p.Kind != string(k) {
		return nil
	}
	if value, ok := p.decoded.Load().(*T); ok {
		return value
	}
	value := new(T)
	if json.Unmarshal(p.Data, value) != nil {
		return nil
	}
	p.decoded.Store(value)
	return value
}

// Of is In for a result's payload. The result may be nil.
func (k PayloadKind[T]) Of(result *Result) *T {
	if result == nil {
		return nil
	}
	return k.In(result.Payload)
}
