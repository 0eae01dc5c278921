// Package store keeps everything that must survive a restart: one bbolt file,
// and beside it the bulk files that its records refer to. Start with [Event], since
// a conversation is a log of those, and then the list of buckets in this file.
package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/time/rate"
)

const (
	// Format is that of the stores which this package reads and writes. It rises with any change that an older program would misread.
	Format = 2
	// Database is the name of a store's bbolt file.
	Database = "deckhand.db"
)

// Values are JSON. Numbers in keys are big-endian, so that keys sort by them.
var (
	metaBucket          = []byte("meta")          // "format", "install", "links"
	conversationsBucket = []byte("conversations") // id → Conversation
	seatsBucket         = []byte("seats")         // seat → id of its current conversation, or ""
	logsBucket          = []byte("logs")          // id, or id/name for a sub-agent's → bucket of seq → Event
	tasksBucket         = []byte("tasks")         // conversation id → its open Task
	inboxBucket         = []byte("inbox")         // seat, seq → Inbound
	outboxBucket        = []byte("outbox")        // thread, seq → Outgoing
	deadlinesBucket     = []byte("deadlines")     // sandbox key → Deadline
	usageBucket         = []byte("usage")         // person, day → Day
	peopleBucket        = []byte("people")        // person → Account
	threadsBucket       = []byte("threads")       // person, "unarchived", chat, conversation id → Note
	recordsBucket       = []byte("records")       // name → a [Bucket]
	notesBucket         = []byte("notes")         // name → [Notes]

	formatKey  = []byte("format")
	installKey = []byte("install")
	linkKey    = []byte("links")
)

// ErrBusy means that another process has the store open.
var ErrBusy = errors.New("is in use by another Deckhand process")

// ErrOldFormat means that the store is as an older Deckhand left it. Package migrate opens such a store.
var ErrOldFormat = errors.New("it has yet to be upgraded")

// Store is safe for concurrent use.
type Store struct {
	db      *bolt.DB
	dir     string
	install string
	writer  writer
	// These serve those who wait for room on the disk.
	reminder    rate.Sometimes
	noWaiting   chan struct{}
	stopWaiting func()
}

// Open opens the store in dir, creating both if need be. It does not wait for
// a store that is busy.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	path := filepath.Join(dir, Database)
	db, err := OpenDatabase(path)
	if err != nil {
		return nil, err
	}
	s := &Store{
		db: db, dir: dir, writer: writer{db, new(atomic.Uint64), make(chan change), make(chan struct{}, 1)},
		reminder: rate.Sometimes{Interval: reminderPause}, noWaiting: make(chan struct{}),
	}
	s.stopWaiting = sync.OnceFunc(func() { close(s.noWaiting) })
	if err := errors.Join(db.Update(s.prepare), os.RemoveAll(s.partialDir())); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	return s, nil
}

// OpenDatabase locks and opens a store's bbolt file, whatever its format.
func OpenDatabase(path string) (*bolt.DB, error) {
	// The shortest timeout is one try at the lock; zero would wait for ever.
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Nanosecond, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("the store %s %w", path, ErrBusy)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	return db, nil
}

// prepare checks the format and sets up a new store.
func (s *Store) prepare(tx *bolt.Tx) error {
	meta, err := tx.CreateBucketIfNotExists(metaBucket)
	if err != nil {
		return err
	}
	if stored := meta.Get(formatKey); stored != nil {
		s.install = string(meta.Get(installKey))
		switch version, err := strconv.Atoi(string(stored)); {
		case err != nil || version > Format:
			return fmt.Errorf("a newer Deckhand wrote it (format %s; this one reads up to %d), so upgrade this one",
				stored, Format)
		case version < Format:
			return fmt.Errorf("%w from format %d to %d", ErrOldFormat, version, Format)
		}
	}
	for _, name := range [][]byte{
		conversationsBucket, seatsBucket, logsBucket, tasksBucket, inboxBucket, outboxBucket,
		deadlinesBucket, usageBucket, peopleBucket, threadsBucket,
		recordsBucket, notesBucket,
	} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	if s.install != "" {
		return nil
	}
	s.install = newID()
	return errors.Join(
		meta.Put(formatKey, []byte(strconv.Itoa(Format))),
		meta.Put(installKey, []byte(s.install)),
	)
}

// Install is the id that tells this store's containers from any other's.
func (s *Store) Install() string { return s.install }

// Dir is the store's folder. A backup leaves out any file that others put directly in it.
func (s *Store) Dir() string { return s.dir }

// View reads from one consistent state.
func (s *Store) View(read func(*Tx) error) error {
	return s.db.View(func(tx *bolt.Tx) error { return read(&Tx{tx, s.writer.eventsRead}) })
}

// Read is [Store.View] for one thing.
func Read[T any](s *Store, get func(*Tx) (T, error)) (value T, err error) {
	err = s.View(func(tx *Tx) (err error) {
		value, err = get(tx)
		return err
	})
	return value, err
}

// Update makes a change and returns once it is on disk. It shares a commit with
// other waiting changes, so change may be run more than once, and must do no I/O.
// On a full disk it waits for room, so that work which is done need not be done again.
func (s *Store) Update(change func(*Tx) error) error {
	for {
		if err := s.TryUpdate(change); !errors.Is(err, ErrFull) || !s.waitForRoom() {
			return err
		}
	}
}

// TryUpdate is Update, except that on a full disk it returns [ErrFull] at once.
func (s *Store) TryUpdate(change func(*Tx) error) error { return namingFull(s.writer.submit(change)) }

// Close finishes the changes under way and releases the store.
func (s *Store) Close() error {
	s.StopWaiting()
	s.writer.turn <- struct{}{}
	defer func() { <-s.writer.turn }() // later changes then fail
	return s.db.Close()
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// LinkKey returns the secret with which links to tasks are signed. It is made on first use.
func (s *Store) LinkKey() (secret []byte, err error) {
	read := func(tx *Tx) error {
		secret = bytes.Clone(tx.bolt.Bucket(metaBucket).Get(linkKey))
		return nil
	}
	if err := s.View(read); err != nil || secret != nil {
		return secret, err
	}
	secret = []byte(rand.Text())
	return secret, s.TryUpdate(func(tx *Tx) error { return tx.bolt.Bucket(metaBucket).Put(linkKey, secret) })
}
