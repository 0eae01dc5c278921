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
	// Draft is the platform's id for the answer while that is being written.
	Draft    string   `json:"draft,omitempty"`
	Language Language `json:"language,omitempty"`
	Used     Usage    `json:"used,omitzero"`
	// Run is set if a schedule began it.
	Run *Run `json:"run,omitempty"`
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
	if at, _ := get[time.Time](tx.bolt.Bucket(seenBucket), leftKey(seat.key())); at != nil {
		return *at
	}
	return time.Time{}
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

// Conversations returns everyone's.
func (tx *Tx) Conversations() ([]Conversation, error) {
	return scan[Conversation](tx.bolt.Bucket(conversationsBucket), nil)
}

// MoveConversation makes a conversation the current one of another seat in its chat. The seat that it leaves still leads to it.
func (tx *Tx) MoveConversation(c *Conversation, to Seat) error {
	c.Seat = to
	return errors.Join(put(tx.bolt.Bucket(conversationsBucket), []byte(c.ID), c), put(tx.bolt.Bucket(seatsBucket), to.key(), c.ID))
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
		if err := errors.Join(tx.takeEffect(c, event), put(log, numbered(nil, event.Seq), event)); err != nil {
			return nil, err
		}
		appended[i] = event
	}
	return appended, nil
}

// takeEffect makes the changes outside the log that commit with an event.
func (tx *Tx) takeEffect(c *Conversation, event Event) error {
	switch {
	case event.Reply != nil:
		return tx.count(c, event.At, event.Reply.Usage)
	case event.Replacement != nil:
		return tx.count(c, event.At, event.Replacement.Usage)
	case event.Result != nil && event.Result.Remembered != nil:
		return tx.remember(c.Person, event.Result.Remembered)
	case event.Result != nil && event.Result.Scheduled != nil && event.Result.Status == StatusOK:
		return tx.schedule(c, event.Result.Scheduled)
	case event.Result != nil && event.Result.Published != nil && event.Result.Status == StatusOK:
		return tx.publish(c, event.Result.Published)
	}
	return nil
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

// LogLength is the Seq of the last event in a conversation's log.
func (tx *Tx) LogLength(c *Conversation) uint64 {
	return tx.bolt.Bucket(logsBucket).Bucket([]byte(c.ID)).Sequence()
}

// LastActive returns when a conversation's log last grew, or else when it started.
func (tx *Tx) LastActive(c *Conversation) (time.Time, error) {
	last, err := tx.Event(c.ID, tx.LogLength(c))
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

// ChangeTask updates a conversation's open task, if it has one.
func (tx *Tx) ChangeTask(conversation string, change func(*Task)) error {
	task, err := tx.Task(conversation)
	if task == nil {
		return err
	}
	change(task)
	return tx.PutTask(*task)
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
