package store

import (
	"time"
)

// Holds returns the waits that a platform has asked for: what is held, and until when.
func (tx *Tx) Holds(platform string) (map[string]time.Time, error) {
	return getOrZero[map[string]time.Time](tx.bolt.Bucket(deliveryBucket), joinKey("holds", platform))
}

// PutHolds replaces them.
func (tx *Tx) PutHolds(platform string, holds map[string]time.Time) error {
	return put(tx.bolt.Bucket(deliveryBucket), joinKey("holds", platform), holds)
}

// Heard returns the time up to which none of a platform's messages is missing, or zero.
func (tx *Tx) Heard(platform string) (time.Time, error) {
	return getOrZero[time.Time](tx.bolt.Bucket(deliveryBucket), joinKey("heard", platform))
}

// PutHeard records that time.
func (tx *Tx) PutHeard(platform string, until time.Time) error {
	return put(tx.bolt.Bucket(deliveryBucket), joinKey("heard", platform), until)
}

// FormerChat returns the id that a chat had before this one, or nothing.
func (tx *Tx) FormerChat(platform, chat string) (string, error) {
	return getOrZero[string](tx.bolt.Bucket(deliveryBucket), joinKey("former", platform, chat))
}

// PutFormerChat records that id.
func (tx *Tx) PutFormerChat(platform, chat, former string) error {
	return put(tx.bolt.Bucket(deliveryBucket), joinKey("former", platform, chat), former)
}

// Alerted returns when the admins were last told of a cause, or zero.
func (tx *Tx) Alerted(cause Outcome) (time.Time, error) {
	return getOrZero[time.Time](tx.bolt.Bucket(deliveryBucket), joinKey("alerted", string(cause)))
}

// PutAlerted records that time.
func (tx *Tx) PutAlerted(cause Outcome, at time.Time) error {
	return put(tx.bolt.Bucket(deliveryBucket), joinKey("alerted", string(cause)), at)
}
