package bot

import (
	"errors"

	"deckhand/store"
)

// backlog is all the unfinished work in the store.
type backlog struct {
	tasks    []store.Task
	inbound  []store.Inbound
	outgoing []store.Outgoing
}

func (l *backlog) read(tx *store.Tx) error {
	var failures [3]error
	l.tasks, failures[0] = tx.Tasks().All()
	l.inbound, failures[1] = tx.Inbox().All()
	l.outgoing, failures[2] = tx.Outbox().All()
	return errors.Join(failures[:]...)
}

func (l *backlog) seats() (seats []store.Seat) {
	for _, task := range l.tasks {
		seats = append(seats, task.Seat)
	}
	for _, in := range l.inbound {
		seats = append(seats, in.Seat)
	}
	return seats
}

func (l *backlog) drop(tx *store.Tx) (err error) {
	for _, task := range l.tasks {
		err = errors.Join(err, tx.Tasks().Close(task.Conversation), tx.Conversations().Leave(task.Seat))
	}
	for _, in := range l.inbound {
		err = errors.Join(err, tx.Inbox().Delete(in))
	}
	for _, out := range l.outgoing {
		err = errors.Join(err, tx.Outbox().Delete(out))
	}
	return err
}
