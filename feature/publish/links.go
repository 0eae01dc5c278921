package publish

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"deckhand/sandbox"
	"deckhand/store"
)

const (
	// publications is keyed by label, and lastNumbers, the number of each person's latest, by person.
	publications store.Bucket[Publication] = "publications"
	lastNumbers  store.Bucket[int]         = "publication_numbers"
	// domains has one record: the host name under which work was last published.
	domains store.Bucket[string] = "preview_domain"
)

// domainKey is that record's key. copiesFolder has a zip for each published folder, named by its label.
const domainKey, copiesFolder = "domain", "published"

// Publication is a port of a sandbox, or a copy of some of its files, that anyone with the link can open.
type Publication struct {
	// Label is the first part of its host name, and the link's only secret.
	Label string `json:"label"`
	// Number, Seat and Conversation are set once it is approved. No person has a number twice.
	Number int `json:"number,omitempty"`
	store.Seat
	Conversation string    `json:"conversation,omitempty"`
	Until        time.Time `json:"until"`

	// Port is served only by the container that Box names: on a later one it could be anything.
	Port int    `json:"port,omitempty"`
	Box  string `json:"box,omitempty"`

	// Path is where the copy came from. Names are the first few of its Files.
	Path  string   `json:"path,omitempty"`
	Names []string `json:"names,omitempty"`
	Files int      `json:"files,omitempty"`
	Size  int64    `json:"size,omitempty"`
}

func (p Publication) isOpen(tx *store.Tx) bool {
	return time.Now().Before(p.Until) && tx.Conversations().Has(p.Conversation)
}

func (p Publication) copyName() store.FolderFile {
	return store.FolderFile{Conversation: p.Conversation, Name: p.Label}
}

// serving returns the box that serves a published port, or nil once that has ended. It starts nothing.
func (p Publication) serving(sandboxes *sandbox.Manager) *sandbox.Box {
	return sandboxes.Running(sandbox.OwnerOf(p.Seat), p.Box)
}

// add numbers a publication and opens it.
func add(tx *store.Tx, p Publication) (number int, err error) {
	last, _ := lastNumbers.Get(tx, string(p.Person)) // a count that cannot be read starts again
	p.Number = last + 1
	return p.Number, errors.Join(lastNumbers.Put(tx, p.Number, string(p.Person)), publications.Put(tx, p, p.Label))
}

// findOpen returns nil unless the label is that of a publication which is still open.
func findOpen(tx *store.Tx, label string) (*Publication, error) {
	p, err := publications.Find(tx, label)
	if p == nil || !p.isOpen(tx) {
		return nil, err
	}
	return p, nil
}

// allOpen returns everyone's open publications, by number. One that cannot be read is not served either.
func allOpen(tx *store.Tx) []Publication {
	all, _ := publications.All(tx)
	all = slices.DeleteFunc(all, func(p Publication) bool { return !p.isOpen(tx) })
	slices.SortFunc(all, func(a, b Publication) int { return a.Number - b.Number })
	return all
}

// openOf returns those of one person.
func openOf(tx *store.Tx, person store.Person) []Publication {
	return slices.DeleteFunc(allOpen(tx), func(p Publication) bool { return p.Person != person })
}

func (s *Server) publishedBy(person store.Person) ([]Publication, error) {
	return store.Read(s.host.Store, func(tx *store.Tx) ([]Publication, error) { return openOf(tx, person), nil })
}

func (s *Server) hasStopped(p Publication) bool {
	return p.Port != 0 && p.serving(s.host.Sandboxes) == nil
}

// prune removes the publications that have ended, their copies, and the copies that were never approved.
func prune(ctx context.Context, st *store.Store) error {
	err := st.Folder(copiesFolder).Sweep(func(tx *store.Tx, file store.FolderFile) bool {
		if p, _ := publications.Find(tx, file.Name); p != nil {
			return !p.isOpen(tx)
		}
		task, err := tx.Tasks().Get(file.Conversation) // which may be waiting for the approval
		return task == nil && err == nil
	})
	return errors.Join(err, publications.Sweep(ctx, st, func(tx *store.Tx, p Publication) bool { return !p.isOpen(tx) }))
}

// heldBoxes has, for the id of each box with a published port, when its last link expires.
// It is read from the store each time, so that a hold begins and ends in the same commit as its link.
func heldBoxes(tx *store.Tx) (sandbox.Holds, error) {
	holds := sandbox.Holds{}
	for _, p := range allOpen(tx) {
		if p.Box != "" && p.Until.After(holds[p.Box]) {
			holds[p.Box] = p.Until
		}
	}
	return holds, nil
}

// IsPreview reports whether an address is under the preview domain, where agents write the pages. In doubt it is.
func IsPreview(st *store.Store, address string) bool {
	domain, unread := store.Read(st, func(tx *store.Tx) (string, error) { return domains.Get(tx, domainKey) })
	u, err := url.Parse(address)
	return unread != nil || err != nil || domain != "" && strings.HasSuffix(hostname(u.Host), "."+domain)
}
