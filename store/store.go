// Package store keeps everything that must survive a restart: one bbolt file,
// and beside it the bulk files that its records refer to.
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// formatVersion rises with any change that an older program would misread.
const formatVersion = 1

// Values are JSON. Numbers in keys are big-endian, so that keys sort by them.
var (
	metaBucket          = []byte("meta")          // "format", "install", "previews"
	conversationsBucket = []byte("conversations") // id → Conversation
	seatsBucket         = []byte("seats")         // seat → id of its current conversation, or ""
	logsBucket          = []byte("logs")          // id, or id/name for a sub-agent's → bucket of seq → Event
	tasksBucket         = []byte("tasks")         // conversation id → its open Task
	inboxBucket         = []byte("inbox")         // seat, seq → Inbound
	seenBucket          = []byte("seen")          // platform, chat, message id → time; and "left", seat → time
	outboxBucket        = []byte("outbox")        // thread, seq → Outgoing
	deadlinesBucket     = []byte("deadlines")     // sandbox key → Deadline
	usageBucket         = []byte("usage")         // person, day → Day
	peopleBucket        = []byte("people")        // person → Account
	memoryBucket        = []byte("memory")        // person → Memory
	schedulesBucket     = []byte("schedules")     // person, number → Schedule
	offersBucket        = []byte("offers")        // id → Offer
	publishedBucket     = []byte("published")     // label → Publication
	publishersBucket    = []byte("publishers")    // person → number of their latest Publication
	threadsBucket       = []byte("threads")       // see threads.go

	formatKey  = []byte("format")
	installKey = []byte("install")
	previewKey = []byte("previews")
)

// ErrBusy means that another process has the store open.
var ErrBusy = errors.New("is in use by another Deckhand process")

// Store is safe for concurrent use.
type Store struct {
	db      *bolt.DB
	dir     string
	install string
	writer  *writer
	room    room
}

// Open opens the store in dir, creating both if need be. It does not wait for
// a store that is busy.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w", err)
	}
	path := filepath.Join(dir, "deckhand.db")
	// The shortest timeout is one try at the lock; zero would wait for ever.
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Nanosecond, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("the store %s %w", path, ErrBusy)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	s := &Store{db: db, dir: dir, room: newRoom(dir)}
	if err := errors.Join(db.Update(s.prepare), os.RemoveAll(s.partialDir())); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	s.writer = startWriter(db)
	return s, nil
}

// prepare checks the format and sets up a new store.
func (s *Store) prepare(tx *bolt.Tx) error {
	meta, err := tx.CreateBucketIfNotExists(metaBucket)
	if err != nil {
		return err
	}
	if stored := meta.Get(formatKey); stored != nil {
		s.install = string(meta.Get(installKey))
		if version, err := strconv.Atoi(string(stored)); err != nil || version > formatVersion {
			return fmt.Errorf("a newer Deckhand wrote it (format %s; this one reads up to %d), so upgrade this one",
				stored, formatVersion)
		}
	}
	for _, name := range [][]byte{
		conversationsBucket, seatsBucket, logsBucket, tasksBucket, inboxBucket, seenBucket, outboxBucket,
		deadlinesBucket, usageBucket, peopleBucket, memoryBucket, schedulesBucket, offersBucket, threadsBucket,
		publishedBucket, publishersBucket,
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
		meta.Put(formatKey, []byte(strconv.Itoa(formatVersion))),
		meta.Put(installKey, []byte(s.install)),
	)
}

// Install is the id that tells this store's containers from any other's.
func (s *Store) Install() string { return s.install }

// View reads from one consistent state.
func (s *Store) View(read func(*Tx) error) error {
	return s.db.View(func(tx *bolt.Tx) error { return read(&Tx{tx}) })
}

// Update makes a change and returns once it is on disk. It shares a commit with
// other waiting changes, so change may be run more than once, and must do no I/O.
// On a full disk it waits for room, so that work which is done need not be done again.
func (s *Store) Update(change func(*Tx) error) error {
	for {
		if err := s.TryUpdate(change); !errors.Is(err, ErrFull) || !s.room.pause() {
			return err
		}
	}
}

// TryUpdate is Update, except that on a full disk it returns [ErrFull] at once.
func (s *Store) TryUpdate(change func(*Tx) error) error { return namingFull(s.writer.submit(change)) }

// Close finishes the changes under way and releases the store.
func (s *Store) Close() error {
	s.StopWaiting()
	s.writer.stop()
	return s.db.Close()
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }
