package store

import (
	"bytes"
	"crypto/rand"
)

var linkKey = []byte("links")

// LinkKey returns the secret with which links to tasks are signed. It is made on first use.
func (s *Store) LinkKey() (secret []byte, err error) {
	read := func(tx *Tx) error {
		secret = bytes.Clone(tx.bolt.Bucket(metaBucket).Get(linkKey))
		return nil
	}
	if err := s.View(read); err != nil || secret != nil {
		return secret, err
	}
	secret = []byte(rand.Text())
	return secret, s.TryUpdate(func(tx *Tx) error { return tx.bolt.Bucket(metaBucket).Put(linkKey, secret) })
}

// Logged counts the events of a conversation and its sub-agents, without reading any.
func (tx *Tx) Logged(conversation string) (events uint64) {
	logs, prefix := tx.bolt.Bucket(logsBucket), []byte(conversation)
	cursor := logs.Cursor()
	for name, _ := cursor.Seek(prefix); name != nil && bytes.HasPrefix(name, prefix); name, _ = cursor.Next() {
		events += logs.Bucket(name).Sequence()
	}
	return events
}

// FirstEvent returns the event with which a sub-agent's log begins, or nil.
func (tx *Tx) FirstEvent(c *Conversation, name string) (*Event, error) {
	return tx.Event(string(subKey(c, name)), 1)
}
