package bot

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"time"

	"deckhand/bot/access"
	"deckhand/bot/command"
	"deckhand/bot/outbox"
	"deckhand/internal/say"
	"deckhand/store"
)

// keepAll is the argument of the button that calls the erasing off.
const forgetCommand, keepAll = "forget", "nobody"

const eraseTimeout = 2 * time.Minute

// forget answers the command of that name. The command stays in the inbox until all is done, so a crash only delays it.
func (b builtins) forget(_ context.Context, r command.Request) (command.Change, error) {
	person := store.Person(r.Arguments)
	switch {
	case !r.Confirmed:
		return b.askToForget, nil
	case r.Arguments == keepAll:
		return command.Answer(forgetKept.In(r.Language)), nil
	case person != r.Person && !r.IsAdmin:
		return command.Answer(say.AdminsOnly.In(r.Language)), nil
	}
	if err := b.mentionBackup(r, person); err != nil {
		return nil, err
	}
	err := b.erase(r, person)
	if b.life.Err() != nil {
		return nil, err
	} else if err != nil {
		slog.Error("cannot erase a person", "person", person, "error", err)
		return command.Answer(forgetFailed.In(r.Language)), nil
	}
	slog.Info("erased a person", "person", person, "by", r.Person)
	return command.Answer(forgotten.In(r.Language)), nil
}

func (b builtins) askToForget(tx *store.Tx, r command.Request) (string, error) {
	person, question := r.Person, forgetAsk.In(r.Language, b.extensions.erased())
	if r.Arguments != "" {
		if !r.IsAdmin {
			return say.AdminsOnly.In(r.Language), nil
		}
		account, refusal, err := b.access.FindPerson(tx, r, r.Arguments)
		if refusal != "" || err != nil {
			return refusal, err
		}
		if person = account.Person; person != r.Person {
			question = forgetAskOther.In(r.Language, b.extensions.erased(), access.Label(account))
		}
		if person != r.Person && b.access.Lists(person) {
			question += " " + access.Listed.In(r.Language, access.Label(account))
		}
	}
	question += b.extensions.remarks(func(e Extension) say.Phrase { return e.AtForget }).In(r.Language)
	return "", r.Offer(tx, question, time.Hour,
		command.Choice{Label: eraseButton.In(r.Language), Command: forgetCommand, Arguments: string(person)},
		command.Choice{Label: keepButton.In(r.Language), Command: forgetCommand, Arguments: keepAll})
}

// erase removes all that is held of a person. The sandboxes go first, since that is the step that can fail.
func (b builtins) erase(r command.Request, person store.Person) error {
	stopping, stopped := context.WithTimeout(b.life, eraseTimeout)
	defer stopped()
	defer b.stopAllOf(stopping, person)()
	// A backup takes as long as it takes, so the clock starts after it.
	release, err := b.sandboxes.Transfers.Hold(b.life, person)
	defer release()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(b.life, eraseTimeout)
	defer cancel()
	if err := b.sandboxes.Erase(ctx, person); err != nil {
		return err
	}
	if err := b.store.Update(func(tx *store.Tx) error {
		if person == r.Person {
			return errors.Join(b.extensions.onForget(tx, person), tx.Accounts().Erase(person, r.Seq-1))
		}
		account, err := tx.Accounts().Get(person)
		account.Standing = store.Denied
		return errors.Join(store.IgnoreDamage(err), tx.Accounts().Put(account), b.extensions.onForget(tx, person), tx.Accounts().Erase(person, math.MaxUint64))
	}); err != nil {
		return err
	}
	b.agent.Secrets.Erase(person)
	return b.store.RemoveOrphans(ctx)
}

// stopAllOf stops a person's tasks, and lets none begin until release is called.
func (l *seatLoops) stopAllOf(ctx context.Context, person store.Person) (release func()) {
	l.erasing.Store(person, true)
	l.outside.stop(ctx, person)
	for _, seat := range l.wakeAllOf(person) {
		_ = l.seats.Wait(ctx, seat)
		posted, cancel := context.WithTimeout(ctx, outbox.SendGrace) // so that no card is left saying that it works or waits
		_ = l.outbox.Wait(posted, seat.Thread)
		cancel()
	}
	return func() {
		l.erasing.Delete(person)
		l.wakeAllOf(person)
	}
}

// wakeAllOf wakes, and returns, the seats at which a person has a loop, a task or a waiting message.
func (l *seatLoops) wakeAllOf(person store.Person) (seats []store.Seat) {
	var left backlog
	if err := l.store.View(left.read); err != nil {
		slog.Error("cannot read a person's unfinished work", "person", person, "error", err)
	}
	for _, seat := range append(left.seats(), l.seats.Busy()...) {
		if seat.Person == person && !slices.Contains(seats, seat) {
			l.wake(seat)
			seats = append(seats, seat)
		}
	}
	return seats
}
