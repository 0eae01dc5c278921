package store

import (
	"slices"
	"time"
)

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

// ThroughTask cuts a log after the [End] of the task whose first event is given, if that has ended.
func ThroughTask(log []Event, first uint64) (through []Event, ended bool) {
	if i := slices.IndexFunc(log[first-1:], func(e Event) bool { return e.End != nil }); i >= 0 {
		return log[:int(first)+i], true
	}
	return log, false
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

// TasksOf returns a person's open tasks.
func (tx *Tx) TasksOf(person Person) ([]Task, error) {
	return where(tx.bolt.Bucket(tasksBucket), "person", person, func(task Task) Person { return task.Person })
}

// TasksIn returns everyone's open tasks in a thread.
func (tx *Tx) TasksIn(thread Thread) ([]Task, error) {
	return where(tx.bolt.Bucket(tasksBucket), "thread", thread, func(task Task) Thread { return task.Thread })
}
