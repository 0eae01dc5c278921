package store

import (
	"errors"
	"time"
)

// unarchivedPrefix is shared by the conversations of one sandbox.
func unarchivedPrefix(seat Seat) []byte {
	if seat.Thread.Private {
		seat.Thread.Chat = ""
	}
	return JoinKey(string(seat.Person), "unarchived", seat.Thread.Chat)
}

// archivedThrough has, by conversation, how many events its transcript holds.
const archivedThrough Bucket[uint64] = "archived_through"

// SetArchived records that a conversation's transcript in its workspace holds so many events.
func (tx *Tx) SetArchived(c *Conversation, events uint64) error {
	return errors.Join(archivedThrough.Put(tx, events, c.ID), tx.bolt.Bucket(threadsBucket).Delete(append(unarchivedPrefix(c.Seat), c.ID...)))
}

// SetUnarchived records that the transcript is behind.
func (tx *Tx) SetUnarchived(c *Conversation) error {
	return put(tx.bolt.Bucket(threadsBucket), append(unarchivedPrefix(c.Seat), c.ID...), Note{c.ID, time.Now()})
}

// Archived returns what [Tx.SetArchived] was told, or zero.
func (tx *Tx) Archived(c *Conversation) uint64 {
	events, _ := archivedThrough.Get(tx, c.ID)
	return events
}

// Unarchived returns the conversations in a seat's sandbox whose transcripts are behind.
func (tx *Tx) Unarchived(seat Seat) (conversations []*Conversation, err error) {
	notes, err := scan[Note](tx.bolt.Bucket(threadsBucket), unarchivedPrefix(seat))
	for _, note := range notes {
		if c, _ := tx.Conversations().Get(note.Value); c != nil { // one that is damaged or pruned has nothing to write
			conversations = append(conversations, c)
		}
	}
	return conversations, err
}
