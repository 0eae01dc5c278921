package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Logs is the conversations' logs, and their sub-agents'.
type Logs struct{ tx *Tx }

// Logs is valid for as long as the transaction.
func (tx *Tx) Logs() Logs { return Logs{tx} }

// Append adds events to a log and returns them numbered and dated. A reply's
// tokens are counted against the log's owner.
func (ls Logs) Append(c *Conversation, events ...Event) ([]Event, error) {
	return ls.tx.appendTo(ls.tx.bolt.Bucket(logsBucket).Bucket([]byte(c.ID)), c, events)
}

// AppendSub is Append for the log of one of a conversation's sub-agents, which it starts if need be.
func (ls Logs) AppendSub(c *Conversation, name string, events ...Event) ([]Event, error) {
	log, err := ls.tx.bolt.Bucket(logsBucket).CreateBucketIfNotExists(subKey(c, name))
	if err != nil {
		return nil, err
	}
	return ls.tx.appendTo(log, c, events)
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
		return tx.Spending().Charge(c, event.Reply.Usage)
	case event.Replacement != nil && event.Replacement.Rewound: // which takes back a summary that the task made, and its part of the transcript
		return tx.forgetDerived(c.ID)
	case event.Result != nil:
		for _, change := range event.Result.Bookkeeping {
			if err := change(tx); err != nil {
				return err
			}
		}
		if event.Result.Commit != nil {
			return event.Result.Commit(tx, event.Result)
		}
	}
	return nil
}

// Events returns a conversation's whole log. What is done for each message uses [Logs.Recent] instead.
func (ls Logs) Events(c *Conversation) ([]Event, error) { return ls.From(c, 1) }

// SubEvents returns a sub-agent's whole log, which is empty until it starts.
func (ls Logs) SubEvents(c *Conversation, name string) ([]Event, error) {
	return scan[Event](ls.tx.bolt.Bucket(logsBucket).Bucket(subKey(c, name)), nil)
}

// LastSubEvent returns the latest event of a sub-agent's log, or nil.
func (ls Logs) LastSubEvent(c *Conversation, name string) (*Event, error) {
	log := ls.tx.bolt.Bucket(logsBucket).Bucket(subKey(c, name))
	if log == nil {
		return nil, nil
	}
	return get[Event](log, numbered(nil, log.Sequence()))
}

// Length is the Seq of the last event in a conversation's log.
func (ls Logs) Length(c *Conversation) uint64 {
	return ls.tx.bolt.Bucket(logsBucket).Bucket([]byte(c.ID)).Sequence()
}

// lastActive returns when a conversation's log last grew, or else when it started.
func (tx *Tx) lastActive(c *Conversation) (time.Time, error) {
	last, err := tx.Logs().Event(c.ID, tx.Logs().Length(c))
	if last == nil {
		return c.Started, err
	}
	return last.At, nil
}

// Event returns one event of a conversation's log, or nil.
func (ls Logs) Event(conversation string, seq uint64) (*Event, error) {
	return get[Event](ls.tx.named(logsBucket, conversation), numbered(nil, seq))
}

// FirstSubEvent returns the event with which a sub-agent's log begins, or nil.
func (ls Logs) FirstSubEvent(c *Conversation, name string) (*Event, error) {
	return ls.Event(string(subKey(c, name)), 1)
}

// Count counts the events of a conversation and its sub-agents, without reading any.
func (ls Logs) Count(conversation string) (events uint64) {
	logs := ls.tx.bolt.Bucket(logsBucket)
	for name := range entries(logs, []byte(conversation)) {
		events += logs.Bucket(name).Sequence()
	}
	return events
}

func deleteLog(tx *Tx, name []byte) error {
	return errors.Join(tx.forgetDerived(string(name)), tx.bolt.Bucket(logsBucket).DeleteBucket(name))
}
