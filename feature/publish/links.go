package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Publication is a port of a sandbox, or a copy of some of its files, that anyone with the link can open.
type Publication struct {
	// Label is the first part of its host name, and the link's only secret.
	Label string `json:"label"`
	// Number, Seat and Conversation are given as it is logged. No person has a number twice.
	Number int `json:"number,omitempty"`
	Seat
	Conversation string    `json:"conversation,omitempty"`
	Until        time.Time `json:"until"`

	// Port is served only by the life of the sandbox that Box names: on a later one it could be anything.
	Port int    `json:"port,omitempty"`
	Box  string `json:"box,omitempty"`

	// Path is where the copy came from. Names are the first few of its Files.
	Path  string   `json:"path,omitempty"`
	Names []string `json:"names,omitempty"`
	Files int      `json:"files,omitempty"`
	Size  int64    `json:"size,omitempty"`
}

// Publishing adds a publication. Link and Zone, the person's, are for telling them of it.
type Publishing struct {
	Publication
	Link string `json:"link,omitempty"`
	Zone string `json:"zone,omitempty"`
}

func (tx *Tx) publish(c *Conversation, change *Publishing) error {
	counts, person := tx.bolt.Bucket(publishersBucket), joinKey(string(c.Person))
	last, _ := getOrZero[int](counts, person) // a count that cannot be read starts again
	change.Number, change.Seat, change.Conversation = last+1, c.Seat, c.ID
	return errors.Join(put(counts, person, change.Number), put(tx.bolt.Bucket(publishedBucket), []byte(change.Label), change.Publication))
}

// Publication returns nil unless the label is that of one which is still open.
func (tx *Tx) Publication(label string) (*Publication, error) {
	p, err := get[Publication](tx.bolt.Bucket(publishedBucket), []byte(label))
	if p == nil || !time.Now().Before(p.Until) || !tx.hasConversation([]byte(p.Conversation)) {
		return nil, err
	}
	return p, nil
}

// Publications returns everyone's open ones, by number. One that cannot be read is not served either.
func (tx *Tx) Publications() (open []Publication) {
	cursor := tx.bolt.Bucket(publishedBucket).Cursor()
	for label, _ := cursor.First(); label != nil; label, _ = cursor.Next() {
		if p, _ := tx.Publication(string(label)); p != nil {
			open = append(open, *p)
		}
	}
	slices.SortFunc(open, func(a, b Publication) int { return a.Number - b.Number })
	return open
}

// Withdraw makes a publication expire now.
func (tx *Tx) Withdraw(p Publication) error {
	p.Until = time.Time{}
	return put(tx.bolt.Bucket(publishedBucket), []byte(p.Label), p)
}

// PreviewDomain is the host name under which work was last published, or empty.
func (tx *Tx) PreviewDomain() string { return string(tx.bolt.Bucket(metaBucket).Get(previewKey)) }

// SetPreviewDomain records it.
func (tx *Tx) SetPreviewDomain(domain string) error {
	return tx.bolt.Bucket(metaBucket).Put(previewKey, []byte(domain))
}

// SitePath is where the files of a conversation's publication are, as one archive.
func (s *Store) SitePath(conversation, label string) string {
	return filepath.Join(s.sitesDir(), conversation+"."+label)
}

func (s *Store) sitesDir() string { return filepath.Join(s.dir, "published") }

// KeepSite stores the archive that write makes, of about that size. Unless it is published, it lasts only as long as the conversation's open task.
func (s *Store) KeepSite(conversation, label string, size int64, write func(io.Writer) error) error {
	if !s.HasRoom(size) {
		return ErrFull
	}
	if err := os.MkdirAll(s.sitesDir(), 0o700); err != nil {
		return namingFull(err)
	}
	file, err := os.OpenFile(s.SitePath(conversation, label), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return namingFull(err)
	}
	if err = errors.Join(write(file), file.Sync(), file.Close(), syncDir(s.sitesDir())); err != nil {
		_ = os.Remove(file.Name())
	}
	return namingFull(err)
}

// PrunePublished removes the publications that have ended, their files, and the files that were never approved.
func (s *Store) PrunePublished(ctx context.Context) error {
	sites, err := os.ReadDir(s.sitesDir())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, site := range sites {
		conversation, label, _ := strings.Cut(site.Name(), ".")
		wanted := true
		err = errors.Join(err, s.View(func(tx *Tx) error {
			p, _ := tx.Publication(label)
			proposed := tx.bolt.Bucket(publishedBucket).Get([]byte(label)) == nil && tx.bolt.Bucket(tasksBucket).Get([]byte(conversation)) != nil
			wanted = p != nil || proposed
			return nil
		}))
		if !wanted {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.sitesDir(), site.Name())))
		}
	}
	_, sweepErr := s.sweep(ctx, sweep{topLevel(publishedBucket), endedPublication, nil})
	return errors.Join(err, sweepErr)
}

func endedPublication(tx *Tx, label []byte) (bool, error) {
	p, _ := tx.Publication(string(label))
	return p == nil, nil
}
