package store

import (
	"time"
)

// threadNote is something that is known of a thread or a chat. It is dated for pruning.
type threadNote struct {
	Value string    `json:"value"`
	At    time.Time `json:"at"`
}

func (tx *Tx) note(k []byte) (threadNote, error) {
	return getOrZero[threadNote](tx.bolt.Bucket(threadsBucket), k)
}

func (tx *Tx) putNote(k []byte, value string) error {
	return put(tx.bolt.Bucket(threadsBucket), k, threadNote{value, time.Now()})
}

func notedBefore(limit time.Time) verdict {
	return func(tx *Tx, k []byte) (bool, error) {
		note, err := tx.note(k)
		return note.At.Before(limit), err
	}
}

// unarchivedPrefix is shared by the conversations of one sandbox.
func unarchivedPrefix(seat Seat) []byte {
	if seat.Thread.Private {
		seat.Thread.Chat = ""
	}
	return joinKey(string(seat.Person), "unarchived", seat.Thread.Chat)
}

// SetArchived records whether a conversation's transcript in its workspace is up to date.
func (tx *Tx) SetArchived(c *Conversation, archived bool) error {
	k := append(unarchivedPrefix(c.Seat), c.ID...)
	if archived {
		return tx.bolt.Bucket(threadsBucket).Delete(k)
	}
	return tx.putNote(k, c.ID)
}

// Unarchived returns the conversations in a seat's sandbox whose transcripts are behind.
func (tx *Tx) Unarchived(seat Seat) (conversations []*Conversation, err error) {
	notes, err := scan[threadNote](tx.bolt.Bucket(threadsBucket), unarchivedPrefix(seat))
	for _, note := range notes {
		if c, _ := tx.Conversations().Get(note.Value); c != nil { // one that is damaged or pruned has nothing to write
			conversations = append(conversations, c)
		}
	}
	return conversations, err
}
