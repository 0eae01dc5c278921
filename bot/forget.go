package bot

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// keepAll is the argument of the button that calls it off.
const keepAll = "nobody"

const eraseTimeout = 2 * time.Minute

// forget answers the command of that name. The command stays in the inbox until all is done, so a crash only delays it.
func (b *Bot) forget(r request) (ruling, error) {
	person := store.Person(r.Arguments)
	switch {
	case !r.Confirmed:
		return b.askToForget, nil
	case r.Arguments == keepAll:
		return saying(say.ForgetKept.In(r.language)), nil
	case person != r.Person && !r.admin:
		return saying(say.AdminsOnly.In(r.language)), nil
	}
	if err := b.mentionBackup(r, person); err != nil {
		return nil, err
	}
	err := b.erase(r, person)
	if b.life.Err() != nil {
		return nil, err
	} else if err != nil {
		slog.Error("cannot erase a person", "person", person, "error", err)
		return saying(say.ForgetFailed.In(r.language)), nil
	}
	slog.Info("erased a person", "person", person, "by", r.Person)
	return saying(say.Forgotten.In(r.language)), nil
}

func (b *Bot) askToForget(tx *store.Tx, r request) (string, error) {
	person, question := r.Person, say.ForgetAsk.In(r.language)
	if r.Arguments != "" {
		if !r.admin {
			return say.AdminsOnly.In(r.language), nil
		}
		account, refusal, err := b.whom(tx, r, r.Arguments)
		if refusal != "" || err != nil {
			return refusal, err
		}
		if person = account.Person; person != r.Person {
			question = say.ForgetAskOther.In(r.language, label(account))
		}
		if person != r.Person && b.config.Access.names(person) {
			question += " " + say.Listed.In(r.language, label(account))
		}
	}
	return "", b.offer(tx, r.Seat, question, time.Hour,
		store.Choice{Label: say.EraseButton.In(r.language), Command: forgetCommand, Arguments: string(person)},
		store.Choice{Label: say.KeepButton.In(r.language), Command: forgetCommand, Arguments: keepAll})
}

// erase begins with the sandboxes, since it is they that can fail.
func (b *Bot) erase(r request, person store.Person) error {
	stopping, stopped := context.WithTimeout(b.life, eraseTimeout)
	defer stopped()
	defer b.holdStill(stopping, person)()
	// A backup takes as long as it takes, so the clock starts after it.
	release, err := b.config.Agent.Sandboxes.HoldTransfers(b.life, person)
	defer release()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(b.life, eraseTimeout)
	defer cancel()
	if err := b.config.Agent.Sandboxes.Erase(ctx, person); err != nil {
		return err
	}
	if err := b.store.Update(func(tx *store.Tx) error {
		if person == r.Person {
			return tx.ErasePerson(person, r.Seq-1)
		}
		account, err := tx.Accounts().Get(person)
		account.Standing = store.Denied
		return errors.Join(ignoreDamage(err), tx.Accounts().Put(account), tx.ErasePerson(person, math.MaxUint64))
	}); err != nil {
		return err
	}
	b.reviewPreviews()
	return b.store.RemoveOrphans(ctx)
}

// holdStill stops a person's tasks, and lets none begin until release is called.
func (b *Bot) holdStill(ctx context.Context, person store.Person) (release func()) {
	b.erasing.Store(person, true)
	for _, seat := range b.activeSeats(person) {
		b.attend(seat)
		_ = b.workers.wait(ctx, seat)
		posted, cancel := context.WithTimeout(ctx, sendGrace) // so that no card is left saying that it works or waits
		_ = b.outbox.wait(posted, seat.Thread)
		cancel()
	}
	return func() {
		b.erasing.Delete(person)
		for _, seat := range b.activeSeats(person) {
			b.attend(seat)
		}
	}
}

// activeSeats returns those at which a person has a worker, a task or a waiting message.
func (b *Bot) activeSeats(person store.Person) (seats []store.Seat) {
	var left backlog
	if err := b.store.View(left.read); err != nil {
		slog.Error("cannot read a person's unfinished work", "person", person, "error", err)
	}
	for _, seat := range append(left.seats(), b.workers.busy()...) {
		if seat.Person == person && !slices.Contains(seats, seat) {
			seats = append(seats, seat)
		}
	}
	return seats
}

func (b *Bot) isBeingErased(person store.Person) bool {
	_, erasing := b.erasing.Load(person)
	return erasing
}
