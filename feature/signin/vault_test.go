package signin

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckhand/feature"
	"deckhand/internal/setting"
	"deckhand/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var code, wiki = &System{Name: "code", Address: "https://git.test", Form: Token}, &System{Name: "wiki", Address: "https://git.test", Form: Token}

func start(t *testing.T, st *store.Store, key setting.Secret) *Plugin {
	p := &Plugin{Key: key, systems: []*System{code, wiki}}
	f, err := p.Start(feature.Host{Store: st})
	check(t, err)
	t.Cleanup(f.Close)
	return p
}

func withAdasToken(t *testing.T) *Plugin {
	st, err := store.Open(t.TempDir())
	check(t, err)
	t.Cleanup(func() { _ = st.Close() })
	p := start(t, st, "")
	check(t, p.vault.ensureKey())
	check(t, st.Update(func(tx *store.Tx) error { return p.vault.put(tx, "t:ada", code, "sesame") }))
	return p
}

func TestARecordThatIsMovedOrAlteredCannotBeRead(t *testing.T) {
	p := withAdasToken(t)
	if got, err := p.Secret("t:ada", code); got != "sesame" {
		t.Fatalf("got %q, %v", got, err)
	}
	check(t, p.store.Update(func(tx *store.Tx) error {
		record, err := signIns.Get(tx, "t:ada", "code")
		err = errors.Join(err, signIns.Put(tx, record, "t:eve", "code"), signIns.Put(tx, record, "t:ada", "wiki"))
		record.Secret[len(record.Secret)/2] ^= 1
		return errors.Join(err, signIns.Put(tx, record, "t:ada", "code"))
	}))
	for person, systems := range map[store.Person][]*System{"t:eve": {code}, "t:ada": {code, wiki}} {
		for _, s := range systems {
			if got, err := p.Secret(person, s); !errors.Is(err, ErrMissing) {
				t.Errorf("%s, %s: got %q, %v", person, s.Name, got, err)
			}
		}
	}
}

func TestTheKeyIsNoPartOfABackup(t *testing.T) {
	if store.IsPart(keyFile) || !store.IsPart(store.Database) {
		t.Error("a backup would hold the key with what it encrypts")
	}
}

func TestARenewalDoesNotUndoADisconnect(t *testing.T) {
	p := withAdasToken(t)
	check(t, p.store.Update(func(tx *store.Tx) error { return p.eraseAll(tx, "t:ada") }))
	err := p.Replace("t:ada", code, "sesame", "renewed")
	if got, _ := p.Secret("t:ada", code); got != "" || !errors.Is(err, ErrMissing) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheOperatorIsToldOfAWrongMissingOrDamagedKey(t *testing.T) {
	st := withAdasToken(t).store
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	wantAtStart := func(key setting.Secret, want string) *Plugin {
		t.Helper()
		log.Reset()
		p := start(t, st, key)
		if !strings.Contains(log.String(), want) || want == "" && log.Len() > 0 {
			t.Errorf("the log has %q, want %q", &log, want)
		}
		return p
	}
	path := filepath.Join(st.Dir(), keyFile)
	wantAtStart("", "")
	wantAtStart("another-key-altogether", "another key")
	check(t, os.WriteFile(path, nil, 0o600))
	if wantAtStart("", "holds no key").vault.ensureKey() == nil {
		t.Error("a key file was replaced")
	}
	check(t, os.Remove(path))
	wantAtStart("", "key is missing")
}

// This record is as format 2 first stored it. If this fails, mend the code: people would all have to sign in again.
func TestAStoredSignInStillOpens(t *testing.T) {
	const stored = `{"name":"code","key_id":"418f1fd8","secret":"ofMkYY0BH1Yac88S+wZFXHAj29HSCsJDe5kWUUoRRGZF2RRy4A=="}`
	st, err := store.Open(t.TempDir())
	check(t, err)
	t.Cleanup(func() { _ = st.Close() })
	check(t, st.Update(func(tx *store.Tx) error {
		return store.Bucket[json.RawMessage]("sign_ins").Put(tx, json.RawMessage(stored), "slack:U1", "code")
	}))
	secret, err := start(t, st, "a-key-of-some-length").Secret("slack:U1", &System{Name: "code", Address: "https://git.test/acme", Form: Token})
	if secret != "tok-12345" || err != nil {
		t.Errorf("got %q: %v", secret, err)
	}
}
