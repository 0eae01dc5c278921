package store

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"
)

const day, month = 24 * time.Hour, 30 * 24 * time.Hour

func seatIn(thread string) Seat {
	seat := ada
	seat.Thread.ID = thread
	return seat
}

// converse leaves a finished task, with a sub-agent's log and a file.
func converse(t *testing.T, s *Store, seat Seat) (c *Conversation) {
	t.Helper()
	update(t, s, func(tx *Tx) error {
		must(Notes("seen").Mark(tx, "message "+seat.Thread.ID))
		in := must(tx.Inbox().Add(Inbound{Seat: seat}))
		c = must(tx.Conversations().Start(seat, "x"))
		reply := Event{Reply: &Reply{Text: strings.Repeat("word ", 2000), Usage: Usage{Input: 1}}}
		must(tx.Logs().Append(c, reply))
		must(tx.Logs().AppendSub(c, "1/coder", reply))
		return tx.Inbox().Delete(in)
	})
	must(s.Keep(c.ID, "a", strings.NewReader("abc"), 3))
	return c
}

// census counts the entries of each bucket that has any, and the folders of files.
func census(s *Store) map[string]int {
	counts := map[string]int{}
	_ = s.db.View(func(tx *bolt.Tx) error {
		return tx.ForEach(func(name []byte, b *bolt.Bucket) error {
			return b.ForEach(func(k, _ []byte) error {
				if inner := b.Bucket(k); inner == nil || string(name) != string(notesBucket) {
					counts[string(name)]++
				} else if n := inner.Stats().KeyN; n > 0 {
					counts[string(k)] = n
				}
				return nil
			})
		})
	})
	delete(counts, string(metaBucket))
	for range must(os.ReadDir(s.filesDir(""))) {
		counts["files"]++
	}
	return counts
}

func wantCensus(t *testing.T, s *Store, want map[string]int) {
	t.Helper()
	if diff := cmp.Diff(want, census(s)); diff != "" {
		t.Errorf("the store holds (-want +got):\n%s", diff)
	}
}

func TestPruningLeavesNothingOfWhatIsIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		converse(t, s, ada)
		update(t, s, func(tx *Tx) error { // more than one batch, of seats that only ever sent a command
			for n := range 2*pruneBatch + 1 {
				must(0, tx.Conversations().Leave(seatIn(fmt.Sprint(n))))
			}
			return nil
		})
		before := census(s)
		time.Sleep(month - time.Second)
		must(s.Prune(t.Context(), month))
		wantCensus(t, s, before)

		time.Sleep(2*day + time.Minute) // usage is kept for 31 whole days
		if n := must(s.Prune(t.Context(), month)); n != 1 {
			t.Errorf("%d conversations went, want 1", n)
		}
		wantCensus(t, s, map[string]int{})
	})
}

func TestPruningSparesWhatIsStillNeeded(t *testing.T) {
	for name, need := range map[string]func(*Tx, *Conversation) error{
		"an open task":   func(tx *Tx, c *Conversation) error { return tx.Tasks().Put(Task{Conversation: c.ID, Seat: ada}) },
		"a new message":  func(tx *Tx, _ *Conversation) error { return second(tx.Inbox().Add(Inbound{Seat: ada})) },
		"a recent event": func(tx *Tx, c *Conversation) error { return second(tx.Logs().Append(c, Event{End: &End{}})) },
		"an unsent file": func(tx *Tx, c *Conversation) error {
			return tx.Outbox().Put(Outgoing{Thread: c.Thread, Conversation: c.ID})
		},
		"an unshown card": func(tx *Tx, c *Conversation) error {
			return tx.Outbox().Put(Outgoing{Thread: c.Thread, Finished: &Task{Conversation: c.ID}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := open(t, t.TempDir())
				c := converse(t, s, ada)
				time.Sleep(2 * month)
				// The need arises after a sweep has found the conversation idle.
				update(t, s, func(tx *Tx) error { return need(tx, c) })
				late := sweep{topLevel(conversationsBucket), idleConversation(time.Now().Add(-month)), (*Tx).dropConversation}
				must(s.removeIfDead(late, [][]byte{[]byte(c.ID)}))
				must(s.Prune(t.Context(), month))
				if n := census(s); n["conversations"] != 1 || n["seats"] != 1 || n["logs"] != 2 || n["files"] != 1 {
					t.Errorf("left %v", n)
				}
			})
		})
	}
}

func second[T any](_ T, err error) error { return err }

func TestPruningKeepsASeatsNewerConversationAndAWeekOfIds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		converse(t, s, ada)
		time.Sleep(time.Hour)
		newer := converse(t, s, ada)
		must(s.Prune(t.Context(), time.Minute))
		wantCensus(t, s, map[string]int{"conversations": 1, "seats": 1, "logs": 2, "files": 1, "seen": 1, "left_seats": 1, "usage": 2})
		_ = s.View(func(tx *Tx) error {
			if got := must(tx.Conversations().Current(ada)); got == nil || got.ID != newer.ID {
				t.Errorf("the seat has %v", got)
			}
			return nil
		})
	})
}

func TestPruningGoesOnAfterACrashAndPastADamagedRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		cut := converse(t, s, seatIn("1"))
		converse(t, s, seatIn("2"))
		time.Sleep(2 * month)
		update(t, s, func(tx *Tx) error {
			return errors.Join(tx.dropConversation([]byte(cut.ID)), tx.bolt.Bucket(conversationsBucket).Put([]byte("0"), []byte("{")))
		})
		if _, err := s.Prune(t.Context(), month); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v, want word of the damage", err)
		}
		wantCensus(t, s, map[string]int{"conversations": 1})
	})
}

func TestAPrunedStoreStopsGrowing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir())
		var used []int64
		for n := range 120 {
			converse(t, s, seatIn(fmt.Sprint(n)))
			time.Sleep(day)
			must(s.Prune(t.Context(), month))
			_ = s.db.View(func(tx *bolt.Tx) error {
				used = append(used, tx.Size()) // the file's high-water mark
				return nil
			})
		}
		t.Logf("bytes after 30, 60 and 120 days: %d, %d, %d", used[29], used[59], used[119])
		if slices.Max(used) > used[59]*5/4 || census(s)["files"] > 30 {
			t.Errorf("it went on growing, to %v", census(s))
		}
	})
}
