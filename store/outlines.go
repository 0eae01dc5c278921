package store

import (
	"errors"
	"math"
	"sort"
)

// Outline stands for the old part of a long log, which then need not be read.
type Outline struct {
	// Through is the Seq of the last event that it stands for, which ends a task.
	Through uint64 `json:"through"`
	// Events holds what later tasks need of those, in order.
	Events []Event `json:"events"`
}

// outlines is by conversation. Each can be made again from its log.
const outlines Bucket[Outline] = "outlines"

// PutOutline replaces a conversation's outline.
func (ls Logs) PutOutline(c *Conversation, outline Outline) error {
	return outlines.Put(ls.tx, outline, c.ID)
}

// Recent returns a conversation's log with its outline in place of the old part. Every event has its usual place, and those that the outline leaves out are blank.
func (ls Logs) Recent(c *Conversation) ([]Event, error) { return ls.From(c, math.MaxUint64) }

// From is Recent for a reader that needs the events whole from some Seq on, however old that is.
func (ls Logs) From(c *Conversation, first uint64) ([]Event, error) {
	log := ls.tx.named(logsBucket, c.ID)
	if log == nil {
		return nil, nil
	}
	var outline Outline
	if first > 1 {
		outline, _ = outlines.Get(ls.tx, c.ID) // without it, all is read
	}
	const spare = 16 // for a task to append to
	skipped := min(outline.Through, first-1)
	events := make([]Event, skipped, log.Sequence()+spare)
	for _, event := range outline.Events {
		if event.Seq <= skipped {
			events[event.Seq-1] = event
		}
	}
	for i := range events {
		events[i].Seq, events[i].Outlined = uint64(i)+1, true
	}
	cursor := log.Cursor()
	for k, data := cursor.Seek(numbered(nil, skipped+1)); k != nil; k, data = cursor.Next() {
		event, err := decode[Event](k, data)
		if err != nil {
			return nil, err
		}
		events = append(events, *event)
	}
	ls.tx.eventsRead.Add(uint64(len(outline.Events)+len(events)) - skipped)
	return events, nil
}

// Outlined counts the events at the start of a log that are not whole.
func Outlined(log []Event) int {
	return sort.Search(len(log), func(i int) bool { return !log[i].Outlined })
}

// EventsRead counts those that have been decoded to read conversations' logs, since the store was opened.
func (s *Store) EventsRead() uint64 { return s.writer.eventsRead.Load() }

// forgetDerived removes what has been made of a log.
func (tx *Tx) forgetDerived(conversation string) error {
	return errors.Join(outlines.Delete(tx, conversation), archivedThrough.Delete(tx, conversation))
}
