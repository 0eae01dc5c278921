package bot

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"deckhand/bot/chat"
	"deckhand/internal/say"
	"deckhand/store"
)

const (
	// maxKnocks is how many strangers the admins are asked about in an hour.
	maxKnocks = 20
	// An admin has knockLasts to decide. The stranger's message is answered if that takes less than heldFor.
	knockLasts, heldFor = 30 * 24 * time.Hour, 24 * time.Hour
)

// Access says who may use the bot. It runs their code, so by default few may.
type Access struct {
	// Allow lists people, or a whole platform as "telegram:*". Where it names
	// nobody on a platform, the members of the team that installed the bot are let in.
	Allow []store.Person
	// Admins are always let in, decide about others, and can press anyone's buttons.
	Admins []store.Person
}

// names reports whether the settings name the person, which no decision in a chat overrules.
func (a Access) names(person store.Person) bool {
	return slices.Contains(a.Admins, person) || slices.Contains(a.Allow, person)
}

func (b *Bot) admits(account store.Account) bool {
	access, platform := b.config.Access, account.Person.Platform()
	switch {
	case access.names(account.Person), account.Standing == store.Allowed, account.Standing == store.Admin:
		return true
	case account.Standing == store.Denied:
		return false
	}
	return slices.Contains(access.Allow, store.Person(platform+":*")) ||
		account.Member && !slices.ContainsFunc(access.Allow, func(p store.Person) bool { return p.Platform() == platform })
}

func (b *Bot) isAdmin(account store.Account) bool {
	return account.Standing == store.Admin || slices.Contains(b.config.Access.Admins, account.Person)
}

// admins returns those of the settings, and the one who sent the code.
func (b *Bot) admins(tx *store.Tx) []store.Person {
	admins := slices.Clone(b.config.Access.Admins)
	accounts, err := tx.Accounts().Admins()
	if err != nil {
		slog.Warn("cannot read an admin's account", "error", err)
	}
	for _, account := range accounts {
		admins = append(admins, account.Person)
	}
	slices.Sort(admins)
	return slices.Compact(admins)
}

// adminSeats returns a direct thread with each admin whose platform is running.
func (b *Bot) adminSeats(tx *store.Tx) (seats []store.Seat) {
	for _, admin := range b.admins(tx) {
		if seat, ok := b.direct(admin); ok {
			seats = append(seats, seat)
		}
	}
	return seats
}

// AdminCode returns the code that makes its sender the first admin. It is empty once there is one.
func (b *Bot) AdminCode() string {
	if b.finds(func(tx *store.Tx) bool { return len(b.admins(tx)) == 0 }) {
		return b.adminCode
	}
	return ""
}

func newAdminCode() string { return "admin-" + strings.ToLower(rand.Text()[:16]) }

// isClaim takes the code by itself, or as a Telegram link sends it.
func (b *Bot) isClaim(tx *store.Tx, text string) bool {
	code := strings.Trim(strings.TrimPrefix(say.Bare(text), "/start"), " `*")
	return subtle.ConstantTimeCompare([]byte(code), []byte(b.adminCode)) == 1 && len(b.admins(tx)) == 0
}

func (b *Bot) makeAdmin(tx *store.Tx, account store.Account, seat store.Seat) error {
	account.Standing, account.Held = store.Admin, nil
	tx.AfterCommit(func() { slog.Info("the code was used, so there is an admin now", "person", account.Person) })
	return errors.Join(tx.Accounts().Put(account), b.tell(tx, seat, say.Claimed.With()), b.enqueue(tx, store.Inbound{Seat: seat, Command: helpCommand}))
}

// knock asks the admins, once, about someone who is not let in.
func (b *Bot) knock(tx *store.Tx, stranger store.Account, in store.Inbound) error {
	tx.AfterCommit(func() { slog.Info("refused someone who is not let in", "person", in.Person) })
	if in.At, in.OpenUntil = time.Now(), (time.Time{}); chat.Oversized(in.Text, len(in.Files)) != nil {
		in = store.Inbound{Seat: in.Seat, Command: helpCommand}
	}
	switch stranger.Standing {
	case store.Asked:
		// On Telegram the first message is /start, and the request comes after it.
		if stranger.Held == nil || stranger.Held.Command != "" {
			stranger.Held = &in
		}
		return errors.Join(tx.Accounts().Put(stranger), b.refuse(tx, in.Seat, say.Knocked.With()))
	case store.Denied:
		return b.refuse(tx, in.Seat, say.Refused.With(in.Person))
	}
	admins := b.adminSeats(tx)
	if len(admins) == 0 {
		return b.refuse(tx, in.Seat, say.Refused.With(in.Person))
	}
	if free, err := takeTurn(tx, store.Thread{}, fmt.Sprint("knock ", time.Now().Unix()/3600), maxKnocks); !free || err != nil {
		return errors.Join(err, b.refuse(tx, in.Seat, say.Refused.With(in.Person)))
	}
	stranger.Standing, stranger.Held = store.Asked, &in
	err := errors.Join(tx.Accounts().Put(stranger), b.refuse(tx, in.Seat, say.Knocked.With()))
	for _, admin := range admins {
		language := languageOf(tx, admin.Person)
		err = errors.Join(err, b.offer(tx, admin, say.KnockPrompt.In(language, label(stranger)), knockLasts,
			store.Choice{Label: say.AllowButton.In(language), Command: allowCommand, Arguments: string(in.Person)},
			store.Choice{Label: say.DenyButton.In(language), Command: denyCommand, Arguments: string(in.Person)}))
	}
	return err
}
