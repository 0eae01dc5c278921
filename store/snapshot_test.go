package store

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestASnapshotOutlivesErasureAndHoldsNothingErasedBefore(t *testing.T) {
	s := open(t, t.TempDir())
	use := func(seat Seat, words string) (c *Conversation, file File) {
		update(t, s, func(tx *Tx) (err error) {
			c = must(tx.Conversations().Start(seat, "talk"))
			_, err = tx.Logs().Append(c, Event{Message: &Message{Text: strings.Repeat(words, 2000)}})
			return err
		})
		must(0, s.Folder("sites").Create(FolderFile{c.ID, "label"}, 1, func(w io.Writer) error { return second(io.WriteString(w, words)) }))
		return c, must(s.Keep(c.ID, "upload", strings.NewReader(words), 100))
	}
	c, file := use(ada, "ada's words")
	bob := Seat{Person: "telegram:7", Thread: Thread{Platform: "telegram", Chat: "7"}}
	use(bob, "bob's words")
	update(t, s, func(tx *Tx) error { return tx.Accounts().Erase(bob.Person, math.MaxUint64) })
	must(s.sweep(t.Context(), sweep{topLevel(logsBucket), orphanedLog, func(tx *Tx, k []byte) error { return tx.bolt.Bucket(logsBucket).DeleteBucket(k) }}))

	snapshot := must(s.Snapshot())
	update(t, s, func(tx *Tx) error { return tx.Accounts().Erase(ada.Person, math.MaxUint64) })
	must(0, s.RemoveOrphans(t.Context()))

	if want := []string{Database, "files/" + c.ID + "/" + file.Blob, "folders/sites/" + c.ID + ".label"}; !slices.Equal(snapshot.Parts, want) {
		t.Errorf("it has %q, want %q", snapshot.Parts, want)
	}
	for _, name := range snapshot.Parts {
		if data := string(must(os.ReadFile(filepath.Join(snapshot.Dir, name)))); !strings.Contains(data, "ada's words") || strings.Contains(data, "bob's words") {
			t.Errorf("%s lacks what was there, or has what was erased", name)
		}
	}
	copied := open(t, snapshot.Dir)
	must(0, copied.Reinstall(NewInstall()))
	update(t, copied, func(tx *Tx) error {
		if next := must(tx.Logs().Append(c, Event{Message: &Message{}}))[0].Seq; next != 2 || copied.Install() == s.Install() {
			t.Errorf("the copy goes on from %d, as the installation %s", next, copied.Install())
		}
		return nil
	})
}
