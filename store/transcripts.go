package store

import (
	"time"
)

// unarchivedPrefix is shared by the conversations of one sandbox.
func unarchivedPrefix(seat Seat) []byte {
	if seat.Thread.Private {
		seat.Thread.Chat = ""
	}
	return JoinKey(string(seat.Person), "unarchived", seat.Thread.Chat)
}

// SetArchived records whether a conversation's transcript in its workspace is up to date.
func (tx *Tx) SetArchived(c *Conversation, archived bool) error {
	k := append(unarchivedPrefix(c.Seat), c.ID...)
	if archived {
		return tx.bolt.Bucket(threadsBucket).Delete(k)
	}
	return put(tx.bolt.Bucket(threadsBucket), k, Note{c.ID, time.Now()})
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
