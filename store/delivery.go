package store

import (
	"encoding/binary"
	"time"
)

// deliveryBucket is made on first use. Its keys are a kind of record, then a platform or a cause.
var deliveryBucket = []byte("delivery")

func getDelivery[T any](tx *Tx, k []byte) (value T, err error) {
	bucket := tx.bolt.Bucket(deliveryBucket)
	if bucket == nil {
		return value, nil
	}
	stored, err := get[T](bucket, k)
	if stored != nil {
		value = *stored
	}
	return value, err
}

func putDelivery(tx *Tx, k []byte, value any) error {
	bucket, err := tx.bolt.CreateBucketIfNotExists(deliveryBucket)
	if err != nil {
		return err
	}
	return put(bucket, k, value)
}

// Holds returns the waits that a platform has asked for: what is held, and until when.
func (tx *Tx) Holds(platform string) (map[string]time.Time, error) {
	return getDelivery[map[string]time.Time](tx, key("holds", platform))
}

// PutHolds replaces them.
func (tx *Tx) PutHolds(platform string, holds map[string]time.Time) error {
	return putDelivery(tx, key("holds", platform), holds)
}

// Heard returns the time up to which none of a platform's messages is missing, or zero.
func (tx *Tx) Heard(platform string) (time.Time, error) {
	return getDelivery[time.Time](tx, key("heard", platform))
}

// PutHeard records that time.
func (tx *Tx) PutHeard(platform string, until time.Time) error {
	return putDelivery(tx, key("heard", platform), until)
}

// FormerChat returns the id that a chat had before this one, or nothing.
func (tx *Tx) FormerChat(platform, chat string) (string, error) {
	return getDelivery[string](tx, key("former", platform, chat))
}

// PutFormerChat records that id.
func (tx *Tx) PutFormerChat(platform, chat, former string) error {
	return putDelivery(tx, key("former", platform, chat), former)
}

// Alerted returns when the admins were last told of a cause, or zero.
func (tx *Tx) Alerted(cause Outcome) (time.Time, error) {
	return getDelivery[time.Time](tx, key("alerted", string(cause)))
}

// PutAlerted records that time.
func (tx *Tx) PutAlerted(cause Outcome, at time.Time) error {
	return putDelivery(tx, key("alerted", string(cause)), at)
}

// Threads returns those of a platform in which anyone has a seat. It leaves Private unset.
func (tx *Tx) Threads(platform string) (threads []Thread) {
	listed := map[Thread]bool{}
	cursor := tx.bolt.Bucket(seatsBucket).Cursor()
	for k, _ := cursor.First(); k != nil; k, _ = cursor.Next() {
		parts := keyParts(k)
		if len(parts) != 4 || parts[1] != platform {
			continue
		}
		if thread := (Thread{Platform: platform, Chat: parts[2], ID: parts[3]}); !listed[thread] {
			listed[thread], threads = true, append(threads, thread)
		}
	}
	return threads
}

// keyParts undoes [key].
func keyParts(k []byte) (parts []string) {
	for len(k) > 0 {
		length, n := binary.Uvarint(k)
		if n <= 0 || length > uint64(len(k)-n) {
			return nil
		}
		parts, k = append(parts, string(k[n:][:length])), k[n:][length:]
	}
	return parts
}
