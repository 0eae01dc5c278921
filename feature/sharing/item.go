package sharing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"deckhand/bot/markup"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	// items is by place, kind and name.
	items store.Bucket[Item] = "kept_items"
	// lastNumber has one record.
	lastNumber store.Bucket[int] = "kept_numbers"
)

// FirstNumber is the lowest that [NextNumber] gives. Lower ones are left for a person's own lists.
const FirstNumber = 1001

// Item is one thing that is kept.
type Item struct {
	Place Place  `json:"place"`
	Kind  string `json:"kind"`
	// Name tells it from the place's others of its kind. A new item without one is given a number.
	Name  string       `json:"name,omitempty"`
	Text  string       `json:"text,omitempty"`
	Files []store.File `json:"files,omitempty"`

	// By made it as it now is. It is empty once they are erased.
	By store.Person `json:"by,omitempty"`
	At time.Time    `json:"at,omitzero"`
	// Author is their name as the item was read.
	Author string `json:"-"`
}

func (i Item) key() []string { return append(i.Place.key(), i.Kind, i.Name) }

// byline says, in Markdown, who added it and when.
func (i Item) byline() say.Text {
	if i.By == "" {
		return addedByLeaver.With(i.At.Format(time.DateOnly))
	}
	return addedBy.With(markup.Escape(i.Author), i.At.Format(time.DateOnly))
}

// Origin tells a model whose it is. A name is whatever its owner typed, so it is quoted.
func (i Item) Origin() string {
	if i.By == "" || i.Place.Scope == Me {
		return "scope " + string(i.Place.Scope)
	}
	return fmt.Sprintf("scope %s, added by %.80q", i.Place.Scope, i.Author)
}

// sameContent reports whether two items hold the same, where nil is none.
func sameContent(a, b *Item) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Text == b.Text && slices.Equal(a.Files, b.Files)
}

// NextNumber returns one that nothing else has had, in any place. So a number means one thing wherever it is said.
func NextNumber(tx *store.Tx) (int, error) {
	last, err := lastNumber.Get(tx, "all")
	next := max(last+1, FirstNumber)
	return next, errors.Join(err, lastNumber.Put(tx, next, "all"))
}

// At returns the items of some kinds that are in use at a seat, the narrowest place's first.
func (l *Library) At(tx *store.Tx, seat store.Seat, kinds ...string) (found []Item, err error) {
	for _, place := range PlacesAt(seat) {
		for _, kind := range kinds {
			more, failure := l.in(tx, place, kind)
			found, err = append(found, more...), errors.Join(err, failure)
		}
	}
	return found, err
}

// Find returns nil if the place has no such item in use.
func (l *Library) Find(tx *store.Tx, place Place, kind, name string) (*Item, error) {
	all, err := l.in(tx, place, kind)
	if i := slices.IndexFunc(all, func(item Item) bool { return item.Name == name }); i >= 0 {
		return &all[i], err
	}
	return nil, err
}

// in returns a place's items of one kind. It leaves out what someone who is shut out has put in a channel, since nobody else approved it.
func (l *Library) in(tx *store.Tx, place Place, kind string) (inUse []Item, _ error) {
	all, err := items.All(tx, append(place.key(), kind)...)
	for _, item := range all {
		author, _ := tx.Accounts().Get(item.By)
		if item.Author = cmp.Or(author.Name, string(item.By)); place.Scope != Channel || l.bot.Admits(author) {
			inUse = append(inUse, item)
		}
	}
	return inUse, store.IgnoreDamage(err)
}

func remove(tx *store.Tx, item Item) error {
	return errors.Join(items.Delete(tx, item.key()...), releaseContents(tx, item.Files))
}
