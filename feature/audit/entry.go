// Package audit keeps the operator's record of who asked, approved, queried and connected to what, and when. It holds none of the data.
package audit

import (
	"fmt"
	"sync/atomic"
	"time"

	"deckhand/store"
)

// entries are keyed by time, and not by person, so that nobody erases their own by forget.
const entries store.Bucket[Entry] = "audit"

// Action is what was done. These words are exported, so they never change.
type Action string

// The actions.
const (
	Asked        Action = "asked"
	Approved     Action = "approved"
	Declined     Action = "declined"
	Queried      Action = "queried"
	Searched     Action = "searched"
	Requested    Action = "requested"
	Called       Action = "called"
	Connected    Action = "connected"
	Disconnected Action = "disconnected"
	Scheduled    Action = "scheduled"
	Denied       Action = "denied"
	Erased       Action = "erased"
)

// Entry is one line of the export.
type Entry struct {
	At     time.Time    `json:"at"`
	Person store.Person `json:"person"`
	Action Action       `json:"action"`
	// For is the task's owner, if Person is an admin who answered in their place.
	For store.Person `json:"for,omitempty"`
	// Target is the name of the connection or MCP server, or the hosts that an approval was for.
	Target string `json:"target,omitempty"`
	// Detail is a request's method and path, an MCP tool's name, a query's SHA-256, or the kind of approval. It never has a value from a query, a body or a reply.
	Detail string `json:"detail,omitempty"`
	// Outcome is a word such as ok, failed, refused or cut, or an HTTP status.
	Outcome string `json:"outcome,omitempty"`
	Rows    int64  `json:"rows,omitempty"`
	// Chat is the platform's id of the chat, and Shared is set if others can read it.
	Chat         string `json:"chat,omitempty"`
	Shared       bool   `json:"shared,omitempty"`
	Conversation string `json:"conversation,omitempty"`
}

// Record adds an entry for something that a person did at a seat, dated now.
func Record(tx *store.Tx, seat store.Seat, e Entry) error {
	e.At, e.Person, e.Chat, e.Shared = time.Now().UTC(), seat.Person, seat.Thread.Chat, seat.Thread.Chat != "" && !seat.Thread.Private
	return entries.Put(tx, e, keyOf(e.At), fmt.Sprintf("%08x", recorded.Add(1)))
}

// recorded keeps the entries of one instant apart, and in order.
var recorded atomic.Uint32

func keyOf(at time.Time) string { return at.UTC().Format("20060102T150405.000000000") }
