// Package sandbox gives each person a disposable container on a lasting
// workspace. A [Manager] lends them out, and a [Box] runs things in one.
//
// The far end runs a model's code, so every read from it is bounded, every call
// has a deadline, and its death is an ordinary error.
package sandbox

import (
	"crypto/sha256"
	"encoding/hex"

	"deckhand/store"
)

// Workspace is where the volume is mounted, and the user's home.
const Workspace = "/workspace"

// MaxProcesses bounds a sandbox's processes and threads. Chromium alone needs
// about 60, and 10 more a tab.
const MaxProcesses = 512

// Overcommit is how many times over [Capacity] promises the engine's memory.
// It is safe because an idle sandbox holds about a twentieth of its limit.
const Overcommit = 8

// Limits apply to each sandbox. Memory and Disk are in bytes.
type Limits struct {
	Memory, Disk int64
	CPUs         float64
}

// Capacity is how many sandboxes may run at once on an engine with that much
// memory, of which a gibibyte is left to the host.
func Capacity(engineMemory int64, each Limits) int {
	return max(1, int((engineMemory-1<<30)*Overcommit/each.Memory))
}

// Owner picks a sandbox. A person has one for private chats and another for
// each shared chat, so that nothing said in one place reaches another's files.
type Owner struct {
	person store.Person
	place  string
}

// OwnerOf returns the owner of the sandbox that serves a seat.
func OwnerOf(seat store.Seat) Owner {
	if seat.Thread.Private {
		return Owner{person: seat.Person}
	}
	return Owner{person: seat.Person, place: seat.Thread.Chat}
}

// key names the volume too, so changing it would part people from their files.
func (o Owner) key() string {
	sum := sha256.Sum256([]byte(string(o.person) + "\x00" + o.place))
	return hex.EncodeToString(sum[:8])
}
