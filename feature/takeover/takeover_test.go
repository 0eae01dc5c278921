package takeover

import (
	"net/url"
	"testing"
	"time"

	"deckhand/feature"
	"deckhand/store"
)

func openStore(t *testing.T) *store.Store {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return st
}

func TestDenyAndForgetEndThatPersonsTakeoverAlone(t *testing.T) {
	st := openStore(t)
	p := new(Plugin)
	started, err := p.Start(feature.Host{PublicURL: &url.URL{Host: "bot.example"}, Store: st})
	if err != nil {
		t.Fatal(err)
	}
	s := siteOf(t, &p.sessions)
	offer := func(person store.Person) (*session, stillBrowser) {
		offered, browser := s.offer(time.Hour)
		offered.seat.Person = person
		return offered, browser
	}
	bob, _ := offer("test:bob")
	for name, shutOut := range map[string]func(*store.Tx, store.Person) error{"deny": started.Extension.OnDeny, "forget": started.Extension.OnForget} {
		inUse, browser := offer("test:ada")
		unopened, _ := offer("test:ada")
		conn := s.visit(inUse.id, inUse.secret, "a", nil)
		if err := st.Update(func(tx *store.Tx) error { return shutOut(tx, "test:ada") }); err != nil {
			t.Fatal(err)
		}
		if s.wantNews(conn, errEnded); <-browser.released {
			t.Errorf("%s counts as handing back", name)
		}
		s.visit(inUse.id, inUse.secret, "a", errNoSuchLink)
		s.visit(unopened.id, unopened.secret, "a", errNoSuchLink)
	}
	s.visit(bob.id, bob.secret, "b", nil)
}

func TestWritingInTheChatHandsBackABrowserThatWasUsed(t *testing.T) {
	st := openStore(t)
	p := new(Plugin)
	s := siteOf(t, &p.sessions)
	for _, c := range []struct {
		answer              store.Message
		isOpened, handsBack bool
	}{
		{store.Message{Text: "ok", Decision: store.Yes}, true, true},
		{store.Message{Text: "I am signed in", Decision: store.Undecided}, true, true},
		{store.Message{Text: "New link", Decision: store.Yes}, true, false},
		{store.Message{Text: "Not now", Decision: store.No}, true, false},
		{store.Message{Text: "ok", Decision: store.Yes}, false, false},
	} {
		offered, browser := s.offer(time.Hour)
		if c.isOpened {
			s.visit(offered.id, offered.secret, "a", nil)
		}
		if err := st.Update(func(tx *store.Tx) error {
			return p.endAtAnswer(tx, nil, &c.answer, &store.Approval{Action: action, Target: offered.id})
		}); err != nil {
			t.Fatal(err)
		}
		if got := <-browser.released; got != c.handsBack {
			t.Errorf("%q, with the link opened (%t), hands back: %t", c.answer.Text, c.isOpened, got)
		}
	}
}
