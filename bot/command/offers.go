package command

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"deckhand/bot/chat"
	"deckhand/bot/outbox"
	"deckhand/internal/say"
	"deckhand/store"
)

// offers is keyed by an id that is in the values of their buttons.
const offers store.Bucket[offer] = "offers"

// offer is a question of the program's own, whose buttons stand for commands.
type offer struct {
	// Seat is who may press them, and where the command is answered.
	store.Seat
	Choices []Choice  `json:"choices"`
	Expires time.Time `json:"expires"`
}

// Choice is a button that gives a command, whose request then has Confirmed set.
type Choice struct {
	Label     string `json:"label"`
	Command   string `json:"command"`
	Arguments string `json:"arguments,omitempty"`
}

func (o offer) hasExpired() bool { return o.Expires.Before(time.Now()) }

// PostOffer posts a question with a button for each choice. One of them can be pressed, once, while the offer lasts.
func PostOffer(tx *store.Tx, via *outbox.Outbox, to store.Seat, markdown string, lasts time.Duration, choices ...Choice) error {
	id := strings.ToLower(rand.Text()[:12])
	out := store.Outgoing{Thread: to.Thread, Markdown: markdown, Language: tx.Accounts().Language(to.Person)}
	for i, choice := range choices {
		out.Buttons = append(out.Buttons, store.Button{Label: choice.Label, Value: chat.ButtonValue{ID: id, Option: i}.String()})
	}
	return errors.Join(offers.Put(tx, offer{to, choices, time.Now().Add(lasts)}, id), via.Post(tx, out))
}

// TakeOffer uses an offer up, and returns the command that its button stands for, with the label as its text. Or else it says why not.
func TakeOffer(tx *store.Tx, presser store.Person, button chat.ButtonValue) (in store.Inbound, refusal say.Phrase, err error) {
	o, err := offers.Find(tx, button.ID)
	switch {
	case o == nil || o.hasExpired() || button.Option < 0 || button.Option >= len(o.Choices):
		return in, say.PressStale, err
	case presser != o.Person:
		return in, say.PressNotYours, nil
	}
	chosen := o.Choices[button.Option]
	return store.Inbound{Seat: o.Seat, Text: chosen.Label, Command: chosen.Command, Arguments: chosen.Arguments, Confirmed: true}, say.Phrase{}, offers.Delete(tx, button.ID)
}

// PruneOffers removes those that have expired.
func PruneOffers(ctx context.Context, st *store.Store) error {
	return offers.Sweep(ctx, st, func(_ *store.Tx, o offer) bool { return o.hasExpired() })
}
