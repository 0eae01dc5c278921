package store

import "time"

// Outgoing is something still to be delivered: a text, a file or a finished card.
type Outgoing struct {
	// Seq is filled in by [Tx.PutOutgoing], and rises in order of delivery.
	Seq    uint64 `json:"seq"`
	Thread Thread `json:"thread"`
	// Conversation owns File.
	Conversation string `json:"conversation,omitempty"`

	Markdown string   `json:"markdown,omitempty"`
	Buttons  []Button `json:"buttons,omitempty"`
	// PartsSent counts the messages of a long text that have gone already.
	PartsSent int `json:"parts_sent,omitempty"`

	File *File `json:"file,omitempty"`
	// Finished is a task whose card is to be shown in its last state.
	Finished *Task `json:"finished,omitempty"`

	Failures  int       `json:"failures,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
}

// PutOutgoing adds an entry to the end of its thread's queue, or updates one that has a Seq.
func (tx *Tx) PutOutgoing(out Outgoing) error {
	outbox := tx.bolt.Bucket(outboxBucket)
	if out.Seq == 0 {
		var err error
		if out.Seq, err = outbox.NextSequence(); err != nil {
			return err
		}
	}
	return put(outbox, numbered(out.Thread.key(), out.Seq), out)
}

// DeleteOutgoing removes an entry that was delivered or refused for good.
func (tx *Tx) DeleteOutgoing(out Outgoing) error {
	return tx.bolt.Bucket(outboxBucket).Delete(numbered(out.Thread.key(), out.Seq))
}

// Outbox returns a thread's queue, oldest first.
func (tx *Tx) Outbox(thread Thread) ([]Outgoing, error) {
	return scan[Outgoing](tx.bolt.Bucket(outboxBucket), thread.key())
}

// AllOutgoing returns every thread's queue.
func (tx *Tx) AllOutgoing() ([]Outgoing, error) {
	return scan[Outgoing](tx.bolt.Bucket(outboxBucket), nil)
}
