package store

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// Notes and token counts are kept so long, however short the retention:
	// platforms repeat a message for days, and usage is reported by the month.
	leastMemory, leastUsage = 7 * 24 * time.Hour, 31 * 24 * time.Hour
	// pruneBatch bounds the keys that one transaction looks at, so that no message waits long behind it.
	pruneBatch = 200
)

// Keeper reports whether a conversation is still needed, however long it has been idle.
type Keeper func(*Tx, *Conversation) (bool, error)

// Prune removes the conversations that have been idle for the retention, and all
// else that is as old and of no more use. It returns how many conversations went.
//
// A conversation goes in one commit, of its record and its seat. That orphans its
// logs and files, and orphans are what the later sweeps remove, so a pass that is
// cut anywhere is completed by the next.
func (s *Store) Prune(ctx context.Context, retention time.Duration, keepers ...Keeper) (conversations int, err error) {
	idleSince, forgetBefore := time.Now().Add(-retention), time.Now().Add(-max(retention, leastMemory))
	conversations, err = s.sweep(ctx, sweep{topLevel(conversationsBucket), idleConversation(idleSince, keepers...), (*Tx).dropConversation})
	err = errors.Join(err, s.RemoveOrphans(ctx))
	for _, rest := range append(s.oldNotes(forgetBefore), []sweep{
		{topLevel(seatsBucket), vacantSeat, nil},
		{topLevel(usageBucket), usedBefore(time.Now().Add(-max(retention, leastUsage))), nil},
	}...) {
		_, failure := s.sweep(ctx, rest)
		err = errors.Join(err, failure)
	}
	return conversations, err
}

// sweep says which of a bucket's keys are dead, and how to remove one.
type sweep struct {
	// bucket may return nil.
	bucket func(*Tx) *bolt.Bucket
	dead   verdict
	// remove is nil if that is just to delete the key.
	remove func(tx *Tx, k []byte) error
}

type verdict func(tx *Tx, k []byte) (bool, error)

// sweep judges each key again as it removes it, since a message may have arrived
// meanwhile. A record that cannot be read is kept and reported, and holds up no other.
func (s *Store) sweep(ctx context.Context, sw sweep) (removed int, unread error) {
	for next := []byte{0}; next != nil && ctx.Err() == nil; {
		var dead [][]byte
		if err := s.View(func(tx *Tx) error {
			if sw.bucket(tx) == nil {
				next = nil
				return nil
			}
			cursor := sw.bucket(tx).Cursor()
			k, _ := cursor.Seek(next)
			for looked := 0; k != nil && looked < pruneBatch; looked++ {
				if isDead, err := sw.dead(tx, k); err != nil {
					unread = err
				} else if isDead {
					dead = append(dead, bytes.Clone(k))
				}
				k, _ = cursor.Next()
			}
			next = bytes.Clone(k)
			return nil
		}); err != nil {
			return removed, err
		}
		n, err := s.removeIfDead(sw, dead)
		if err != nil {
			return removed, err
		}
		removed += n
	}
	return removed, errors.Join(unread, ctx.Err())
}

func (s *Store) removeIfDead(sw sweep, keys [][]byte) (removed int, err error) {
	if len(keys) == 0 {
		return 0, nil
	}
	remove := sw.remove
	if remove == nil {
		remove = func(tx *Tx, k []byte) error { return sw.bucket(tx).Delete(k) }
	}
	err = s.TryUpdate(func(tx *Tx) error {
		removed = 0
		for _, k := range keys {
			if isDead, err := sw.dead(tx, k); !isDead || err != nil {
				continue
			}
			if err := remove(tx, k); err != nil {
				return err
			}
			removed++
		}
		return nil
	})
	return removed, err
}

func topLevel(name []byte) func(*Tx) *bolt.Bucket {
	return func(tx *Tx) *bolt.Bucket { return tx.bolt.Bucket(name) }
}

// oldNotes returns a sweep for each bucket that holds a [Note] under each key.
func (s *Store) oldNotes(before time.Time) (sweeps []sweep) {
	buckets := []func(*Tx) *bolt.Bucket{topLevel(threadsBucket)}
	names, _ := Read(s, func(tx *Tx) ([]string, error) { return tx.namesIn(notesBucket), nil })
	for _, name := range names {
		buckets = append(buckets, func(tx *Tx) *bolt.Bucket { return tx.named(notesBucket, name) })
	}
	for _, bucket := range buckets {
		sweeps = append(sweeps, sweep{bucket: bucket, dead: func(tx *Tx, k []byte) (bool, error) {
			note, _ := getOrZero[Note](bucket(tx), k) // one that is damaged goes too
			return note.At.Before(before), nil
		}})
	}
	return sweeps
}

// idleConversation spares one that a task, a keeper, a waiting message or a waiting post may still read.
func idleConversation(since time.Time, keepers ...Keeper) verdict {
	return func(tx *Tx, id []byte) (bool, error) {
		c, err := get[Conversation](tx.bolt.Bucket(conversationsBucket), id)
		if c == nil || tx.bolt.Bucket(tasksBucket).Get(id) != nil || tx.hasInbound(c.key()) {
			return false, err
		}
		if active, err := tx.lastActive(c); err != nil || active.After(since) {
			return false, err
		}
		for _, keeps := range keepers {
			if kept, err := keeps(tx, c); kept || err != nil {
				return false, err
			}
		}
		posts, err := tx.Outbox().To(c.Thread)
		return !slices.ContainsFunc(posts, func(out Outgoing) bool { return out.isOf(c.ID) }), err
	}
}

func (tx *Tx) dropConversation(id []byte) error {
	conversations := tx.bolt.Bucket(conversationsBucket)
	c, err := get[Conversation](conversations, id)
	if c == nil {
		return err
	}
	current, err := getOrZero[string](tx.bolt.Bucket(seatsBucket), c.key())
	if current == c.ID {
		err = tx.Conversations().Vacate(c.Seat)
	}
	return errors.Join(err, conversations.Delete(id))
}

func (tx *Tx) hasInbound(seat []byte) bool {
	k, _ := tx.bolt.Bucket(inboxBucket).Cursor().Seek(seat)
	return bytes.HasPrefix(k, seat)
}

func orphanedLog(tx *Tx, name []byte) (bool, error) {
	id, _, _ := strings.Cut(string(name), "/")
	return !tx.Conversations().Has(id), nil
}

// vacantSeat is one with no conversation, whose last was not left lately.
func vacantSeat(tx *Tx, seat []byte) (bool, error) {
	id, err := get[string](tx.bolt.Bucket(seatsBucket), seat)
	return id != nil && !tx.Conversations().Has(*id) && !tx.hasInbound(seat) && !leftSeats.Has(tx, SplitKey(seat)...), err
}

func usedBefore(limit time.Time) verdict {
	return func(_ *Tx, k []byte) (bool, error) {
		day, err := time.Parse(time.DateOnly, string(k[max(0, len(k)-len(time.DateOnly)):]))
		return day.AddDate(0, 0, 1).Before(limit), err
	}
}
