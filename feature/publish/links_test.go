package publish

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deckhand/store"
)

func TestACopyLastsWhileItIsProposedOrPublishedAndItsConversationIsKept(t *testing.T) {
	s, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var c *store.Conversation
	step := func(retention time.Duration, want int, change func(*store.Tx) error) {
		t.Helper()
		err := s.Update(change)
		_, pruneErr := s.Prune(t.Context(), retention)
		pruneErr = errors.Join(pruneErr, prune(t.Context(), s))
		if copies, _ := os.ReadDir(filepath.Dir(s.Folder(copiesFolder).Path(store.FolderFile{Name: "any"}))); len(copies) != want || err != nil || pruneErr != nil {
			t.Fatalf("%d copies, want %d: %v, %v", len(copies), want, err, pruneErr)
		}
	}
	step(time.Hour, 0, func(tx *store.Tx) (err error) {
		if c, err = tx.Conversations().Start(store.Seat{Person: "terminal:ada"}, "site"); err != nil {
			return err
		}
		return tx.Tasks().Put(store.Task{Conversation: c.ID})
	})
	for _, label := range []string{"approved", "declined"} {
		if err := s.Folder(copiesFolder).Create(store.FolderFile{Conversation: c.ID, Name: label}, 0, func(io.Writer) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}
	step(time.Hour, 2, func(tx *store.Tx) error {
		_, err := add(tx, Publication{Label: "approved", Conversation: c.ID, Until: time.Now().Add(time.Hour)})
		return err
	})
	step(time.Hour, 1, func(tx *store.Tx) error { return tx.Tasks().Close(c.ID) })
	step(time.Nanosecond, 0, func(*store.Tx) error { return nil })
	step(time.Hour, 0, func(tx *store.Tx) error {
		if left, _ := publications.All(tx); len(left) > 0 {
			return errors.New("a record is left")
		}
		return nil
	})
}
