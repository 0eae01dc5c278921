package store

import (
	"errors"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"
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

// Task is the work from a message to its answer. Its record lasts until its [End] is logged.
type Task struct {
	Conversation string `json:"conversation"`
	// Seat is who asked and where to reply.
	Seat
	// First is the Seq of its first event.
	First   uint64    `json:"first"`
	Started time.Time `json:"started"`
	// Question is the Seq of the pending result that it waits on, or zero.
	Question uint64 `json:"question,omitempty"`
	// Card is the platform's id for its progress message, once that is posted.
	Card string `json:"card,omitempty"`
	// Parked is set from an orderly shutdown until it is taken up again.
	Parked bool `json:"parked,omitempty"`
}

// StartConversation makes a conversation the seat's current one. Its folder is
// named for the day and the topic, which must be safe in a path.
func (tx *Tx) StartConversation(seat Seat, topic string) (*Conversation, error) {
	c := &Conversation{ID: newID(), Seat: seat, Started: time.Now()}
	c.Folder = fmt.Sprintf("%s-%s-%s", c.Started.Format(time.DateOnly), topic, c.ID[:5])
	if _, err := tx.bolt.Bucket(logsBucket).CreateBucket([]byte(c.ID)); err != nil {
		return nil, err
	}
	if err := put(tx.bolt.Bucket(conversationsBucket), []byte(c.ID), c); err != nil {
		return nil, err
	}
	return c, put(tx.bolt.Bucket(seatsBucket), seat.key(), c.ID)
}

// LeaveConversation makes the seat's next message start a new one. The log stays.
func (tx *Tx) LeaveConversation(seat Seat) error {
	return errors.Join(put(tx.bolt.Bucket(seatsBucket), seat.key(), ""), put(tx.bolt.Bucket(seenBucket), leftKey(seat.key()), time.Now()))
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
	return get[Conversation](tx.bolt.Bucket(conversationsBucket), []byte(*id))
}

// Append adds events to a log and returns them numbered and dated. A reply's
// tokens are counted against the log's owner.
func (tx *Tx) Append(c *Conversation, events ...Event) ([]Event, error) {
	return tx.appendTo(tx.bolt.Bucket(logsBucket).Bucket([]byte(c.ID)), c, events)
}

// AppendSub is Append for the log of one of a conversation's sub-agents, which it starts if need be.
func (tx *Tx) AppendSub(c *Conversation, name string, events ...Event) ([]Event, error) {
	log, err := tx.bolt.Bucket(logsBucket).CreateBucketIfNotExists(subKey(c, name))
	if err != nil {
		return nil, err
	}
	return tx.appendTo(log, c, events)
}

func subKey(c *Conversation, name string) []byte { return []byte(c.ID + "/" + name) }

func (tx *Tx) appendTo(log *bolt.Bucket, c *Conversation, events []Event) ([]Event, error) {
	log.FillPercent = 1 // nothing is ever inserted in the middle
	appended := make([]Event, len(events))
	for i, event := range events {
		var err error
		if event.Seq, err = log.NextSequence(); err != nil {
			return nil, err
		}
		event.At = time.Now()
		if err := put(log, numbered(nil, event.Seq), event); err != nil {
			return nil, err
		}
		if event.Reply != nil {
			err = tx.count(c.Person, event.At, event.Reply.Usage)
		} else if event.Replacement != nil {
			err = tx.count(c.Person, event.At, event.Replacement.Usage)
		}
		if err != nil {
			return nil, err
		}
		appended[i] = event
	}
	return appended, nil
}

// Events returns a conversation's whole log.
func (tx *Tx) Events(c *Conversation) ([]Event, error) {
	return scan[Event](tx.bolt.Bucket(logsBucket).Bucket([]byte(c.ID)), nil)
}

// SubEvents returns a sub-agent's whole log, which is empty until it starts.
func (tx *Tx) SubEvents(c *Conversation, name string) ([]Event, error) {
	log := tx.bolt.Bucket(logsBucket).Bucket(subKey(c, name))
	if log == nil {
		return nil, nil
	}
	return scan[Event](log, nil)
}

// LastEvent returns the latest event of a sub-agent's log, or nil.
func (tx *Tx) LastEvent(c *Conversation, name string) (*Event, error) {
	log := tx.bolt.Bucket(logsBucket).Bucket(subKey(c, name))
	if log == nil {
		return nil, nil
	}
	return get[Event](log, numbered(nil, log.Sequence()))
}

// LastActive returns when a conversation's log last grew, or else when it started.
func (tx *Tx) LastActive(c *Conversation) (time.Time, error) {
	last, err := tx.Event(c.ID, tx.bolt.Bucket(logsBucket).Bucket([]byte(c.ID)).Sequence())
	if last == nil {
		return c.Started, err
	}
	return last.At, nil
}

// Event returns one event of a conversation's log, or nil.
func (tx *Tx) Event(conversation string, seq uint64) (*Event, error) {
	log := tx.bolt.Bucket(logsBucket).Bucket([]byte(conversation))
	if log == nil {
		return nil, nil
	}
	return get[Event](log, numbered(nil, seq))
}

// PutTask records or updates a conversation's open task.
func (tx *Tx) PutTask(task Task) error {
	return put(tx.bolt.Bucket(tasksBucket), []byte(task.Conversation), task)
}

// CloseTask removes the record of a conversation's open task.
func (tx *Tx) CloseTask(conversation string) error {
	return tx.bolt.Bucket(tasksBucket).Delete([]byte(conversation))
}

// Task returns a conversation's open task, or nil.
func (tx *Tx) Task(conversation string) (*Task, error) {
	return get[Task](tx.bolt.Bucket(tasksBucket), []byte(conversation))
}

// Tasks returns every open task.
func (tx *Tx) Tasks() ([]Task, error) { return scan[Task](tx.bolt.Bucket(tasksBucket), nil) }

func usageKey(person Person, day time.Time) []byte {
	return key(string(person), day.UTC().Format(time.DateOnly))
}

// Usage returns the tokens that a person used on a day, in UTC.
func (tx *Tx) Usage(person Person, day time.Time) (Usage, error) {
	usage, err := get[Usage](tx.bolt.Bucket(usageBucket), usageKey(person, day))
	if usage == nil {
		return Usage{}, err
	}
	return *usage, nil
}

func (tx *Tx) count(person Person, day time.Time, used Usage) error {
	total, err := tx.Usage(person, day)
	if err != nil {
		return err
	}
	return put(tx.bolt.Bucket(usageBucket), usageKey(person, day), total.Plus(used))
}
