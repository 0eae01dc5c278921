package store

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var ada = Seat{Person: "telegram:42", Thread: Thread{Platform: "telegram", Chat: "42", Private: true}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s := must(Open(dir))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func update(t *testing.T, s *Store, change func(*Tx) error) {
	t.Helper()
	if err := s.Update(change); err != nil {
		t.Fatal(err)
	}
}

func TestEverythingSurvivesReopening(t *testing.T) {
	dir := t.TempDir()
	first := must(Open(dir))
	var logged []Event
	var queued Inbound
	update(t, first, func(tx *Tx) error {
		c := must(tx.Conversations().Start(ada, "sales"))
		logged = must(tx.Logs().Append(c,
			Event{Message: &Message{Text: "total?"}},
			Event{Reply: &Reply{Text: "7", Usage: Usage{Input: 10, Output: 2}, Opaque: Opaque{"k": []byte(`"v"`)}}},
			Event{Reply: &Reply{Usage: Usage{Input: 20, Cached: 5}}},
		))
		queued = must(tx.Inbox().Add(Inbound{Seat: ada, Text: "and the mean?"}))
		return errors.Join(
			tx.Outbox().Put(Outgoing{Thread: ada.Thread, Markdown: "7"}),
			tx.PutDeadline(Deadline{Sandbox: "key", At: time.Unix(99, 0)}))
	})
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}

	second := open(t, dir)
	if second.Install() != first.Install() || second.Install() == open(t, t.TempDir()).Install() {
		t.Errorf("the installation id %q is not this store's own", second.Install())
	}
	_ = second.View(func(tx *Tx) error {
		got := []any{
			must(tx.Logs().Events(must(tx.Conversations().Current(ada)))), must(tx.Spending().Of(ada.Person, logged[1].At)),
			must(tx.Inbox().At(ada)), must(tx.Outbox().To(ada.Thread)), must(tx.Deadlines()),
		}
		want := []any{
			logged, Day{Usage: Usage{Input: 30, Cached: 5, Output: 2}},
			[]Inbound{{Seq: 1, At: queued.At, Seat: ada, Text: "and the mean?"}},
			[]Outgoing{{Seq: 1, At: must(tx.Outbox().All())[0].At, Thread: ada.Thread, Markdown: "7"}},
			[]Deadline{{Sandbox: "key", At: time.Unix(99, 0)}},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		return nil
	})
}

func TestBusyStoreIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := Open(dir); !errors.Is(err, ErrBusy) || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v, want ErrBusy with the path", err)
	}
}

func TestNewerStoreIsRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	s := must(Open(dir))
	path := s.db.Path()
	err := s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(Format+1))) })
	if err := errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
	before := must(os.ReadFile(path))
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "newer Deckhand") {
		t.Errorf("got %v, want a refusal that names the cause", err)
	}
	if string(before) != string(must(os.ReadFile(path))) {
		t.Error("the refused store was changed")
	}
}

func TestFailedChangeDoesNotUndoThoseThatShareItsCommit(t *testing.T) {
	s, failure := open(t, t.TempDir()), errors.New("no")
	var wg sync.WaitGroup
	for i := range 200 {
		wg.Go(func() {
			var want error
			if i%2 == 1 {
				want = failure
			}
			got := s.Update(func(tx *Tx) error {
				must(tx.Inbox().Add(Inbound{Seat: ada, Text: fmt.Sprint(i % 2)}))
				return want
			})
			if !errors.Is(got, want) {
				t.Errorf("change %d: got %v, want %v", i, got, want)
			}
		})
	}
	wg.Wait()
	_ = s.View(func(tx *Tx) error {
		var kept strings.Builder
		for _, in := range must(tx.Inbox().At(ada)) {
			kept.WriteString(in.Text)
		}
		if kept.String() != strings.Repeat("0", 100) {
			t.Errorf("kept %s, want each of the 100 good changes once", &kept)
		}
		return nil
	})
}

func TestAChangeThatPanicsFailsAlone(t *testing.T) {
	s := open(t, t.TempDir())
	err := s.Update(func(tx *Tx) error {
		must(tx.Inbox().Add(Inbound{Seat: ada}))
		panic("a bug")
	})
	if err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v, want the panic's cause", err)
	}
	update(t, s, func(tx *Tx) error {
		if tx.Inbox().Count(ada.Person) > 0 {
			t.Error("half of the change was kept")
		}
		return nil
	})
}

func TestQueuesOfSimilarThreadsStayApart(t *testing.T) {
	s, topic := open(t, t.TempDir()), ada
	topic.Thread.ID = "2"
	update(t, s, func(tx *Tx) error {
		must(tx.Inbox().Add(Inbound{Seat: topic}))
		if queue := must(tx.Inbox().At(ada)); len(queue) != 0 {
			t.Errorf("the chat's queue holds its topic's message: %v", queue)
		}
		return nil
	})
}

func TestKeepBoundsAFileAndIgnoresItsName(t *testing.T) {
	s := open(t, t.TempDir())
	file := must(s.Keep("c", "../../evil", strings.NewReader("abc"), 3))
	path := s.Path("c", file)
	if strings.Contains(path, "evil") || string(must(os.ReadFile(path))) != "abc" {
		t.Errorf("kept wrongly at %s", path)
	}
	if _, err := s.Keep("c", "big", strings.NewReader("abcd"), 3); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
	if left := must(os.ReadDir(s.partialDir())); len(left) != 0 {
		t.Errorf("partial files were left: %v", left)
	}
}
