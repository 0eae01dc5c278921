package signin

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"deckhand/store"
)

// keyFile is in the store's folder, unless the operator gives a key.
const keyFile = "secret.key"

// signIns is keyed by [keyOf].
const signIns store.Bucket[sealed] = "sign_ins"

func keyOf(person store.Person, name string) []string {
	return []string{string(person), strings.ToLower(name)}
}

// sealed is one person's secret for one system.
type sealed struct {
	Name string `json:"name"`
	// KeyID tells a wrong key from a changed address, for the operator's sake.
	KeyID  string `json:"key_id"`
	Secret []byte `json:"secret"`
}

type key struct {
	cipher.AEAD
	id string
}

func newKey(text string) *key {
	// None of these can fail with these lengths.
	derived, _ := hkdf.Key(sha256.New, []byte(text), nil, "deckhand sign-ins", 32+4)
	block, _ := aes.NewCipher(derived[:32])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return &key{aead, hex.EncodeToString(derived[32:])}
}

// vault encrypts people's secrets into the store.
type vault struct {
	path string
	// source says where the key is looked for, and key is nil until there is one.
	source string
	key    atomic.Pointer[key]
	making sync.Mutex
}

func newVault(dir, given string) *vault {
	v := &vault{path: filepath.Join(dir, keyFile), source: "DECKHAND_SECRET_KEY"}
	if given != "" {
		v.key.Store(newKey(given))
		return v
	}
	v.source = v.path
	if err := v.load(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Error("nobody can sign in until the key can be read", "error", err)
	}
	return v
}

func (v *vault) load() error {
	content, err := os.ReadFile(v.path)
	if err != nil {
		return err
	}
	text := strings.TrimSpace(string(content))
	if len(text) < shortestKey {
		return fmt.Errorf("%s holds no key; put the right file back, or remove it to have a new one made", v.path)
	}
	v.key.Store(newKey(text))
	return nil
}

// ensureKey makes the key file if there is none. It never replaces one, which may be the only way to read the others' sign-ins.
func (v *vault) ensureKey() error {
	v.making.Lock()
	defer v.making.Unlock()
	if v.key.Load() != nil {
		return nil
	}
	if err := v.load(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(v.path), keyFile+".*") // which only its owner can read
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(rand.Text() + rand.Text() + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), v.path); err != nil {
		return err
	}
	_ = store.SyncDir(filepath.Dir(v.path)) // some file systems cannot
	slog.Info("made the key for people's sign-ins; backups leave it out, so keep a copy apart from them", "file", v.path)
	return v.load()
}

// boundTo is authenticated with a secret, so that a record is of no use under another person, name or address.
func boundTo(person store.Person, s *System) []byte {
	return store.JoinKey(append(keyOf(person, s.Name), s.Address, string(s.Form))...)
}

// put needs [vault.ensureKey] to have succeeded.
func (v *vault) put(tx *store.Tx, person store.Person, s *System, secret string) error {
	k := v.key.Load()
	return signIns.Put(tx, sealed{s.Name, k.id, k.Seal(nil, nil, []byte(secret), boundTo(person, s))}, keyOf(person, s.Name)...)
}

// get reads what it cannot decrypt as missing, so that the person is asked again. It erases nothing, since the right key may come back.
func (v *vault) get(tx *store.Tx, person store.Person, s *System) (string, error) {
	record, err := signIns.Find(tx, keyOf(person, s.Name)...)
	if err = store.IgnoreDamage(err); err != nil {
		return "", err
	}
	if k := v.key.Load(); k != nil && record != nil {
		if secret, err := k.Open(nil, nil, record.Secret, boundTo(person, s)); err == nil {
			return string(secret), nil
		}
	}
	return "", ErrMissing
}

// reportUnreadable tells the operator why people will be asked for what they have given before.
func (v *vault) reportUnreadable(st *store.Store) {
	all, _ := store.Read(st, func(tx *store.Tx) ([]sealed, error) { return signIns.All(tx) })
	k, why := v.key.Load(), "they were encrypted with another key"
	if k == nil {
		why = "their key is missing, as it is after a restore"
	}
	if all = slices.DeleteFunc(all, func(one sealed) bool { return k != nil && one.KeyID == k.id }); len(all) > 0 {
		slog.Warn("some people's sign-ins cannot be read, since "+why+"; put that key back and restart, or they will be asked again", "sign_ins", len(all), "key", v.source)
	}
}
