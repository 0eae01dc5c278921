package store

import (
	"errors"
	"io"
	"os"
	"testing"
	"time"
)

func TestACopyLastsWhileItIsProposedOrPublishedAndItsConversationIsKept(t *testing.T) {
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var c *Conversation
	step := func(retention time.Duration, want int, change func(*Tx) error) {
		t.Helper()
		err := s.Update(change)
		_, pruneErr := s.Prune(t.Context(), retention)
		if copies, _ := os.ReadDir(s.sitesDir()); len(copies) != want || err != nil || pruneErr != nil {
			t.Fatalf("%d copies, want %d: %v, %v", len(copies), want, err, pruneErr)
		}
	}
	step(time.Hour, 0, func(tx *Tx) (err error) {
		if c, err = tx.Conversations().Start(Seat{Person: "terminal:ada"}, "site"); err != nil {
			return err
		}
		return tx.Tasks().Put(Task{Conversation: c.ID})
	})
	for _, label := range []string{"approved", "declined"} {
		if err := s.KeepSite(c.ID, label, 0, func(io.Writer) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}
	step(time.Hour, 2, func(tx *Tx) error {
		approved := &Publishing{Publication: Publication{Label: "approved", Until: time.Now().Add(time.Hour)}}
		_, err := tx.Logs().Append(c, Event{Result: &Result{Status: StatusOK, Published: approved}})
		return err
	})
	step(time.Hour, 1, func(tx *Tx) error { return tx.Tasks().Close(c.ID) })
	step(time.Nanosecond, 0, func(*Tx) error { return nil })
	step(time.Hour, 0, func(tx *Tx) error {
		if label, _ := tx.bolt.Bucket(publishedBucket).Cursor().First(); label != nil {
			return errors.New("a record is left")
		}
		return nil
	})
}
