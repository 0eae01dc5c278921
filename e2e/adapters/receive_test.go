package adapters

import (
	"bytes"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"

	"deckhand/bot/chat"
	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

func TestDirectMessagesArriveInOrderAsTyped(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		r.open()
		const text = "is a < b && <@U1> &amp; 東京? "
		var ids []string
		for i := range 80 {
			ids = append(ids, r.dm.Send(text+strconv.Itoa(i)))
		}
		for i, id := range ids {
			got := r.inbox.expect(text + strconv.Itoa(i))
			if got.ID != id || got.Person != store.Person(r.ada.Person) || got.Thread != r.to || got.Member != pick(r, true, false) {
				t.Fatalf("got %+v", got)
			}
			r.chat.WaitAcked(id)
		}
		if !r.to.Private || r.to.Platform != r.Traits().Name {
			t.Errorf("the thread is %+v", r.to)
		}
	})
}

func TestAMessageThatWasNotStoredComesAgain(t *testing.T) {
	onBoth(t, func(_ *testing.T, r *rig) {
		r.open()
		var failed atomic.Bool
		r.inbox.beforeReceive(func(chat.Incoming) error {
			if failed.CompareAndSwap(false, true) {
				return errors.New("the disk is full")
			}
			return nil
		})
		id := r.dm.Send("keep me")
		r.inbox.expect("keep me")
		r.chat.WaitAcked(id)
	})
}

func TestAMessageThatMeetsABugHoldsUpNoOther(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		r.inbox.beforeReceive(func(message chat.Incoming) error {
			if message.Text == "odd" {
				panic("a bug")
			}
			return nil
		})
		r.open()
		odd := r.dm.Send("odd")
		r.dm.Send("next")
		r.inbox.expect("next")
		if len(r.inbox.declined) == 0 {
			t.Fatal("the person was told nothing")
		}
		told := <-r.inbox.declined
		if wantText(t, told.Text, "bug"); told.ID != odd || told.Thread != r.to || told.Person != store.Person(r.ada.Person) {
			t.Errorf("got %+v", told)
		}
		r.chat.WaitAcked(odd)

		r.chat.Drop()
		r.dm.Send("after reconnecting")
		r.inbox.expect("after reconnecting")
	})
}

func TestAMessageSentWhileOfflineArrives(t *testing.T) {
	onBoth(t, func(_ *testing.T, r *rig) {
		r.dm.Send("early")
		r.listen()
		r.inbox.expect("early")
	})
}

func TestListeningOutlastsAnOutage(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		r.chat.Fail(pick[standin.Method](r, "auth.test", "getMe"), 2, standin.ServerError(503))
		r.open()
		connect := pick[standin.Method](r, "apps.connections.open", "getUpdates")
		for _, fault := range []standin.Fault{standin.Reset(), standin.ServerError(502), standin.ServerError(404), standin.RateLimited(1)} {
			r.chat.Fail(connect, 1, fault)
		}
		calls := r.chat.Calls(connect)
		r.chat.Drop()
		r.dm.Send("one")
		wantNoSecret(t, r, r.inbox.waitProblem())
		r.chat.WaitCalls(connect, calls+4)
		r.inbox.waitHealthy()
		r.inbox.expect("one")
	})
}

func TestFilesComeIn(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		r.open()
		for _, file := range []standin.File{
			{Name: "売上 2026.csv", Data: []byte("a,b\n1,2\n")},
			{Name: "report.html", Data: bytes.Repeat([]byte("<p>Sign in</p>"), 1000)},
			{Name: "a.png", Data: picture(t, 64, 48), IsPicture: true},
		} {
			attachment := r.attach(file)
			if attachment.Size != int64(len(file.Data)) || !file.IsPicture && attachment.Name != file.Name {
				t.Errorf("%s came as %+v", file.Name, attachment)
			}
			if got, err := r.download(attachment); err != nil || !bytes.Equal(got, file.Data) {
				t.Errorf("%s: got %d bytes, %v", file.Name, len(got), err)
			}
		}
	})
}

func TestCheckPassesWithoutDisturbingTheBot(t *testing.T) {
	onBoth(t, func(t *testing.T, r *rig) {
		r.open()
		summary, err := r.Check(t.Context())
		must(t, err)
		wantText(t, summary, "@deckhand")
		r.dm.Send("still there?")
		r.inbox.expect("still there?")
		for len(r.inbox.health) > 0 {
			must(t, <-r.inbox.health)
		}
	})
}
