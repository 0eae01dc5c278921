package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// TasksOf returns a person's open tasks.
func (tx *Tx) TasksOf(person Person) ([]Task, error) {
	return where(tx.bolt.Bucket(tasksBucket), "person", person, func(task Task) Person { return task.Person })
}

// TasksIn returns everyone's open tasks in a thread.
func (tx *Tx) TasksIn(thread Thread) ([]Task, error) {
	return where(tx.bolt.Bucket(tasksBucket), "thread", thread, func(task Task) Thread { return task.Thread })
}

// Admins returns the accounts of those who were made admins in a chat.
func (tx *Tx) Admins() ([]Account, error) {
	return where(tx.bolt.Bucket(peopleBucket), "standing", Admin, func(account Account) Standing { return account.Standing })
}

// where returns the records in which a field, given by its JSON name and its getter, has a value.
// It decodes only those whose text holds that pair: passing over the rest is cheap enough to need
// no index, and a damaged one among them does no harm.
func where[T any, V comparable](b *bolt.Bucket, name string, value V, field func(T) V) (found []T, err error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	pair := slices.Concat([]byte(name+`":`), encoded) // without the first quote, at which a search would stop too often
	cursor := b.Cursor()
	for k, data := cursor.First(); k != nil; k, data = cursor.Next() {
		if !bytes.Contains(data, pair) {
			continue
		}
		record, damage := get[T](b, k)
		if err = errors.Join(err, damage); record != nil && field(*record) == value { // the pair may be a nested record's
			found = append(found, *record)
		}
	}
	return found, err
}
