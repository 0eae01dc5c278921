package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
)

// ErrDamaged means that a record cannot be read, and never will be.
var ErrDamaged = errors.New("damaged record")

// IgnoreDamage drops [ErrDamaged], for a record that can be done without.
func IgnoreDamage(err error) error {
	if errors.Is(err, ErrDamaged) {
		return nil
	}
	return err
}

// Tx is a transaction. It is valid only inside [Store.View] or [Store.Update].
type Tx struct {
	bolt       *bolt.Tx
	eventsRead *atomic.Uint64
}

// AfterCommit has work done once the change is on disk. It must not wait for anything.
func (tx *Tx) AfterCommit(work func()) { tx.bolt.OnCommit(work) }

// JoinKey joins parts so that no list of them is a prefix of another of the same length.
func JoinKey(parts ...string) []byte {
	var k []byte
	for _, part := range parts {
		k = append(binary.AppendUvarint(k, uint64(len(part))), part...)
	}
	return k
}

// SplitKey undoes [JoinKey]. It returns nil for a key that was made otherwise.
func SplitKey(k []byte) (parts []string) {
	for len(k) > 0 {
		length, n := binary.Uvarint(k)
		if n <= 0 || length > uint64(len(k)-n) {
			return nil
		}
		parts, k = append(parts, string(k[n:][:length])), k[n:][length:]
	}
	return parts
}

func (t Thread) key() []byte { return JoinKey(t.Platform, t.Chat, t.ID) }

func (s Seat) key() []byte { return append(JoinKey(string(s.Person)), s.Thread.key()...) }

func numbered(prefix []byte, n uint64) []byte { return binary.BigEndian.AppendUint64(prefix, n) }

func put(b *bolt.Bucket, k []byte, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.Put(k, data)
}

// get returns nil for a key that is absent.
func get[T any](b *bolt.Bucket, k []byte) (*T, error) {
	var data []byte
	if b != nil {
		data = b.Get(k)
	}
	if data == nil {
		return nil, nil
	}
	return decode[T](k, data)
}

// decode's error is [ErrDamaged].
func decode[T any](k, data []byte) (*T, error) {
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, fmt.Errorf("%w %q: %w", ErrDamaged, k, err)
	}
	return value, nil
}

// getOrZero is get for a record whose absence means the same as its zero value.
func getOrZero[T any](b *bolt.Bucket, k []byte) (value T, err error) {
	stored, err := get[T](b, k)
	if stored != nil {
		value = *stored
	}
	return value, err
}

// entries yields, in order, the keys that begin with prefix, and their values. The bucket may be nil.
func entries(b *bolt.Bucket, prefix []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(k, data []byte) bool) {
		if b == nil {
			return
		}
		cursor := b.Cursor()
		for k, data := cursor.Seek(prefix); k != nil && bytes.HasPrefix(k, prefix) && yield(k, data); {
			k, data = cursor.Next()
		}
	}
}

// scanReadable returns the values whose keys begin with prefix. It goes on past a damaged record.
func scanReadable[T any](b *bolt.Bucket, prefix []byte) (values []T, damage error) {
	for k, data := range entries(b, prefix) {
		value, err := decode[T](k, data)
		if damage = errors.Join(damage, err); err == nil {
			values = append(values, *value)
		}
	}
	return values, damage
}

// scan is scanReadable for records that are of no use with one missing.
func scan[T any](b *bolt.Bucket, prefix []byte) ([]T, error) {
	values, damage := scanReadable[T](b, prefix)
	if damage != nil {
		return nil, damage
	}
	return values, nil
}

// scanQueue is scan for the inbox and the outbox, where an entry that cannot be read must not hold up those behind it.
func scanQueue[T any](b *bolt.Bucket, prefix []byte) ([]T, error) {
	values, damage := scanReadable[T](b, prefix)
	if damage != nil {
		slog.Error("a damaged entry of a queue is passed over", "error", damage)
	}
	return values, nil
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
	for k, data := range entries(b, nil) {
		if !bytes.Contains(data, pair) {
			continue
		}
		record, damage := decode[T](k, data)
		if err = errors.Join(err, damage); record != nil && field(*record) == value { // the pair may be a nested record's
			found = append(found, *record)
		}
	}
	return found, err
}
