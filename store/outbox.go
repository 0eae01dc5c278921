package store

import (
	"errors"
	"os"
	"time"
)

// Outgoing is something still to be delivered: a text, a file or a finished card.
type Outgoing struct {
	// Seq and At are filled in by [Outbox.Put], and rise in order of delivery.
	Seq    uint64    `json:"seq"`
	At     time.Time `json:"at,omitzero"`
	Thread Thread    `json:"thread"`
	// Conversation owns File.
	Conversation string `json:"conversation,omitempty"`
	// Person and Task, the Seq of that task's first event, say whose it is. Only a task's posts have them.
	Person Person `json:"person,omitempty"`
	Task   uint64 `json:"task,omitempty"`
	// ReplyTo is the platform's id for the message that a text answers.
	ReplyTo string `json:"reply_to,omitempty"`

	Markdown string   `json:"markdown,omitempty"`
	Buttons  []Button `json:"buttons,omitempty"`
	// Question is the Seq of the task's question that it puts, as a text or as the file in place of that.
	Question uint64 `json:"question,omitempty"`
	// Aside marks the program's own remark in the course of a task, which is no part of its answer.
	Aside bool `json:"aside,omitempty"`
	// OnlyFor, if set, is the one person who need see a text, where the platform can hide it from the rest.
	OnlyFor Person `json:"only_for,omitempty"`
	// Urgent marks the reply to a stop, which may go ahead of a post that keeps failing.
	Urgent bool `json:"urgent,omitempty"`
	// Delete is the platform's id for a person's message that is to be deleted, since it holds a password.
	Delete string `json:"delete,omitempty"`
	// Draft is the message that the first part is to replace. With no text, it is to be removed.
	Draft string `json:"draft,omitempty"`
	// Language is the reader's, for saying that the entry was refused.
	Language Language `json:"language,omitempty"`
	// PartsSent counts the messages of a long text that have gone already.
	PartsSent int `json:"parts_sent,omitempty"`
	// Apology marks a text that says that something was refused, or about which that is said already.
	Apology bool `json:"apology,omitempty"`
	// Attached marks a text whose words have been queued as a file, so that a part which keeps failing can be left out.
	Attached bool `json:"attached,omitempty"`

	File *File `json:"file,omitempty"`
	// Content, if set, is what File holds, in place of a blob.
	Content string `json:"content,omitempty"`
	// Finished is a task that has ended or waits for an answer, whose card is to say so.
	Finished *Task `json:"finished,omitempty"`

	Failures  int       `json:"failures,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
	// Strikes weighs the failures since the platform was last found to be down.
	Strikes int `json:"strikes,omitempty"`
	// Told is when the reader was told that it keeps failing.
	Told time.Time `json:"told,omitzero"`
	// Unsure is set when a try that failed may have got through.
	Unsure bool `json:"unsure,omitempty"`
}

func (out Outgoing) isOf(conversation string) bool {
	return out.Conversation == conversation || out.Finished != nil && out.Finished.Conversation == conversation
}

// Outbox is a queue of posts for each thread.
type Outbox struct{ tx *Tx }

// Outbox is valid for as long as the transaction.
func (tx *Tx) Outbox() Outbox { return Outbox{tx} }

// Put adds an entry to the end of its thread's queue, or updates one that has a Seq.
func (ob Outbox) Put(out Outgoing) error {
	outbox := ob.tx.bolt.Bucket(outboxBucket)
	if out.Seq == 0 {
		out.At = time.Now()
		var err error
		if out.Seq, err = outbox.NextSequence(); err != nil {
			return err
		}
	}
	return put(outbox, numbered(out.Thread.key(), out.Seq), out)
}

// Has reports whether an entry is still in its queue.
func (ob Outbox) Has(out Outgoing) bool {
	return ob.tx.bolt.Bucket(outboxBucket).Get(numbered(out.Thread.key(), out.Seq)) != nil
}

// Delete removes an entry that was delivered or refused for good.
func (ob Outbox) Delete(out Outgoing) error {
	return ob.tx.bolt.Bucket(outboxBucket).Delete(numbered(out.Thread.key(), out.Seq))
}

// To returns a thread's queue, oldest first.
func (ob Outbox) To(thread Thread) ([]Outgoing, error) {
	return scanQueue[Outgoing](ob.tx.bolt.Bucket(outboxBucket), thread.key())
}

// All returns every thread's queue.
func (ob Outbox) All() ([]Outgoing, error) {
	return scanQueue[Outgoing](ob.tx.bolt.Bucket(outboxBucket), nil)
}

// TempFile writes an entry's Content where a platform can upload it from. The caller removes the file, or else the next [Open] does.
func (s *Store) TempFile(content string) (path string, err error) {
	file, err := s.partialFile()
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
