package store

import (
	"bytes"
	"time"
)

// Inbound is an accepted message that no conversation has taken yet.
type Inbound struct {
	// Seq and At are filled in by [Inbox.Add], and rise in order of arrival.
	Seq uint64    `json:"seq"`
	At  time.Time `json:"at"`
	Seat
	// ID is the platform's, if it is a message there.
	ID    string       `json:"id,omitempty"`
	Text  string       `json:"text,omitempty"`
	Files []Attachment `json:"files,omitempty"`
	// Command is set when the message is for the bot itself and not for the model.
	Command   string `json:"command,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	// Confirmed is set if the command came from a button of an [Offer].
	Confirmed bool `json:"confirmed,omitempty"`
	// Stamp is what a [Remark] that quotes it would have.
	Stamp string `json:"stamp,omitempty"`
	// Quoted holds the messages that it replies to or forwards.
	Quoted []Remark `json:"quoted,omitempty"`
	// OpenUntil is set on an album to which more files may yet be added.
	OpenUntil time.Time `json:"open_until,omitzero"`
}

// FirstSight records a platform's message id, and reports whether it is new.
func (tx *Tx) FirstSight(thread Thread, messageID string) (bool, error) {
	if tx.Seen(thread, messageID) {
		return false, nil
	}
	return true, put(tx.bolt.Bucket(seenBucket), joinKey(thread.Platform, thread.Chat, messageID), time.Now())
}

// Seen reports whether [Tx.FirstSight] has had an id.
func (tx *Tx) Seen(thread Thread, messageID string) bool {
	return tx.bolt.Bucket(seenBucket).Get(joinKey(thread.Platform, thread.Chat, messageID)) != nil
}

// Inbox is a queue of accepted messages for each seat.
type Inbox struct{ tx *Tx }

// Inbox is valid for as long as the transaction.
func (tx *Tx) Inbox() Inbox { return Inbox{tx} }

// Add adds a message to the end of its seat's queue.
func (ib Inbox) Add(in Inbound) (Inbound, error) {
	inbox := ib.tx.bolt.Bucket(inboxBucket)
	in.At = time.Now()
	var err error
	if in.Seq, err = inbox.NextSequence(); err != nil {
		return in, err
	}
	if !ib.tx.Conversations().HasSeat(in.Seat) {
		if err := ib.tx.Conversations().Leave(in.Seat); err != nil {
			return in, err
		}
	}
	return in, ib.Replace(in)
}

// Replace changes a message, which keeps its place in the queue.
func (ib Inbox) Replace(in Inbound) error {
	return put(ib.tx.bolt.Bucket(inboxBucket), numbered(in.key(), in.Seq), in)
}

// Delete removes a message, in the transaction that deals with it.
func (ib Inbox) Delete(in Inbound) error {
	return ib.tx.bolt.Bucket(inboxBucket).Delete(numbered(in.key(), in.Seq))
}

// Has reports whether a message is still in its queue.
func (ib Inbox) Has(in Inbound) bool {
	return ib.tx.bolt.Bucket(inboxBucket).Get(numbered(in.key(), in.Seq)) != nil
}

// At returns a seat's queue, oldest first.
func (ib Inbox) At(seat Seat) ([]Inbound, error) {
	return scanQueue[Inbound](ib.tx.bolt.Bucket(inboxBucket), seat.key())
}

// Of returns a person's waiting messages, in all threads.
func (ib Inbox) Of(person Person) ([]Inbound, error) {
	return scanQueue[Inbound](ib.tx.bolt.Bucket(inboxBucket), joinKey(string(person)))
}

// Count counts them.
func (ib Inbox) Count(person Person) (count int) {
	cursor, prefix := ib.tx.bolt.Bucket(inboxBucket).Cursor(), joinKey(string(person))
	for k, _ := cursor.Seek(prefix); bytes.HasPrefix(k, prefix); k, _ = cursor.Next() {
		count++
	}
	return count
}

// All returns every seat's queue.
func (ib Inbox) All() ([]Inbound, error) {
	return scanQueue[Inbound](ib.tx.bolt.Bucket(inboxBucket), nil)
}
