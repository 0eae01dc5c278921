package store

import (
	"errors"
	"fmt"
	"time"
)

// Conversation is a log, a folder in a workspace and a Python kernel.
type Conversation struct {
	ID string `json:"id"`
	// Seat is its owner and the thread in which it is held.
	Seat
	// Folder is its folder's name within the workspace.
	Folder  string    `json:"folder"`
	Started time.Time `json:"started"`
}

// StartConversation makes a conversation the seat's current one. Its folder is
// named for the day and the topic, which must be safe in a path.
func (tx *Tx) StartConversation(seat Seat, topic string) (*Conversation, error) {
	c := &Conversation{ID: newID(), Seat: seat, Started: time.Now()}
	c.Folder = fmt.Sprintf("%s-%s-%s", c.Started.Format(time.DateOnly), topic, c.ID[:5])
	if _, err := tx.bolt.Bucket(logsBucket).CreateBucket([]byte(c.ID)); err != nil {
		return nil, err
	}
	return c, tx.MoveConversation(c, seat)
}

// LeaveConversation makes the seat's next message start a new one. The log stays.
func (tx *Tx) LeaveConversation(seat Seat) error {
	return errors.Join(tx.VacateSeat(seat), put(tx.bolt.Bucket(seenBucket), leftKey(seat.key()), time.Now()))
}

// VacateSeat is LeaveConversation where it is not the person's doing.
func (tx *Tx) VacateSeat(seat Seat) error { return put(tx.bolt.Bucket(seatsBucket), seat.key(), "") }

// LeftAt returns when a conversation was last left at a seat, or zero.
func (tx *Tx) LeftAt(seat Seat) time.Time {
	at, _ := getOrZero[time.Time](tx.bolt.Bucket(seenBucket), leftKey(seat.key()))
	return at
}

// leftKey dates a seat that has no conversation to do so.
func leftKey(seat []byte) []byte { return append(key("left"), seat...) }

// HasSeat reports whether the person has written to the bot in that thread, as far as is remembered.
func (tx *Tx) HasSeat(seat Seat) bool {
	return tx.bolt.Bucket(seatsBucket).Get(seat.key()) != nil
}

// CurrentConversation returns nil if the seat has none.
func (tx *Tx) CurrentConversation(seat Seat) (*Conversation, error) {
	id, err := get[string](tx.bolt.Bucket(seatsBucket), seat.key())
	if id == nil || *id == "" {
		return nil, err
	}
	return tx.Conversation(*id)
}

// Conversation returns nil for one that is gone.
func (tx *Tx) Conversation(id string) (*Conversation, error) {
	return get[Conversation](tx.bolt.Bucket(conversationsBucket), []byte(id))
}

// MoveConversation makes a conversation the current one of another seat in its chat. The seat that it leaves still leads to it.
func (tx *Tx) MoveConversation(c *Conversation, to Seat) error {
	c.Seat = to
	return errors.Join(put(tx.bolt.Bucket(conversationsBucket), []byte(c.ID), c), put(tx.bolt.Bucket(seatsBucket), to.key(), c.ID))
}

// Threads returns those of a platform in which anyone has a seat. It leaves Private unset.
func (tx *Tx) Threads(platform string) (threads []Thread) {
	listed := map[Thread]bool{}
	cursor := tx.bolt.Bucket(seatsBucket).Cursor()
	for k, _ := cursor.First(); k != nil; k, _ = cursor.Next() {
		parts := keyParts(k)
		if len(parts) != 4 || parts[1] != platform {
			continue
		}
		if thread := (Thread{Platform: platform, Chat: parts[2], ID: parts[3]}); !listed[thread] {
			listed[thread], threads = true, append(threads, thread)
		}
	}
	return threads
}
