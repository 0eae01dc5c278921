package store

import (
	"errors"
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

func speakerKey(thread Thread) []byte { return append(joinKey("speaker"), thread.key()...) }

// Speaker returns the one person who has spoken in a shared thread, or [Everyone]
// if several have. It is empty until the bot is addressed there.
func (tx *Tx) Speaker(thread Thread) (Person, error) {
	note, err := tx.note(speakerKey(thread))
	return Person(note.Value), err
}

// Spoke records that a person has spoken in a shared thread.
func (tx *Tx) Spoke(seat Seat) error {
	before, err := tx.Speaker(seat.Thread)
	if before != "" && before != seat.Person {
		seat.Person = Everyone
	}
	return errors.Join(err, tx.putNote(speakerKey(seat.Thread), string(seat.Person)))
}

func latestKey(seat Seat) []byte { return joinKey(string(seat.Person), "latest", seat.Thread.Chat) }

// SetLatest records which of a person's conversations in a chat had the last answer. The id may be empty.
func (tx *Tx) SetLatest(seat Seat, conversation string) error {
	return tx.putNote(latestKey(seat), conversation)
}

// Latest returns that conversation, if its answer came after a time.
func (tx *Tx) Latest(seat Seat, since time.Time) (*Conversation, error) {
	note, err := tx.note(latestKey(seat))
	if note.Value == "" || note.At.Before(since) {
		return nil, err
	}
	return tx.Conversations().Get(note.Value)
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
