package store

import (
	"bytes"
	"time"
)

// Inbound is an accepted message that no conversation has taken yet.
type Inbound struct {
	// Seq and At are filled in by [Tx.PutInbound], and rise in order of arrival.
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
	return true, put(tx.bolt.Bucket(seenBucket), key(thread.Platform, thread.Chat, messageID), time.Now())
}

// Seen reports whether [Tx.FirstSight] has had an id.
func (tx *Tx) Seen(thread Thread, messageID string) bool {
	return tx.bolt.Bucket(seenBucket).Get(key(thread.Platform, thread.Chat, messageID)) != nil
}

// PutInbound adds a message to the end of its seat's queue.
func (tx *Tx) PutInbound(in Inbound) (Inbound, error) {
	inbox := tx.bolt.Bucket(inboxBucket)
	in.At = time.Now()
	var err error
	if in.Seq, err = inbox.NextSequence(); err != nil {
		return in, err
	}
	if !tx.HasSeat(in.Seat) {
		if err := tx.LeaveConversation(in.Seat); err != nil {
			return in, err
		}
	}
	return in, tx.ReplaceInbound(in)
}

// ReplaceInbound changes a message, which keeps its place in the queue.
func (tx *Tx) ReplaceInbound(in Inbound) error {
	return put(tx.bolt.Bucket(inboxBucket), numbered(in.key(), in.Seq), in)
}

// DeleteInbound removes a message, in the transaction that deals with it.
func (tx *Tx) DeleteInbound(in Inbound) error {
	return tx.bolt.Bucket(inboxBucket).Delete(numbered(in.key(), in.Seq))
}

// HasInbound reports whether a message is still in its queue.
func (tx *Tx) HasInbound(in Inbound) bool {
	return tx.bolt.Bucket(inboxBucket).Get(numbered(in.key(), in.Seq)) != nil
}

// Inbox returns a seat's queue, oldest first.
func (tx *Tx) Inbox(seat Seat) ([]Inbound, error) {
	return scanQueue[Inbound](tx.bolt.Bucket(inboxBucket), seat.key())
}

// InboundOf returns a person's waiting messages, in all threads.
func (tx *Tx) InboundOf(person Person) ([]Inbound, error) {
	return scanQueue[Inbound](tx.bolt.Bucket(inboxBucket), key(string(person)))
}

// CountInbound counts them.
func (tx *Tx) CountInbound(person Person) (count int) {
	cursor, prefix := tx.bolt.Bucket(inboxBucket).Cursor(), key(string(person))
	for k, _ := cursor.Seek(prefix); bytes.HasPrefix(k, prefix); k, _ = cursor.Next() {
		count++
	}
	return count
}

// AllInbound returns every seat's queue.
func (tx *Tx) AllInbound() ([]Inbound, error) { return scanQueue[Inbound](tx.bolt.Bucket(inboxBucket), nil) }
