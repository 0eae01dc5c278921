package bot

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"deckhand/bot/markup"
	"deckhand/feature/publish"
	"deckhand/internal/say"
	"deckhand/store"
)

const personForm = `slack:[UW][A-Z0-9]+|telegram:[0-9]+|terminal:\S+`

var personID = regexp.MustCompile(`^(?:` + personForm + `)$`)

// IsPerson reports whether text has the form of a person's id, such as telegram:42.
func IsPerson(text string) bool { return personID.MatchString(text) }

// label names a person in Markdown. The id is always there, since anyone can take any name.
func label(account store.Account) string {
	id := "`" + string(account.Person) + "`"
	if account.Name == "" {
		return id
	}
	return "**" + markup.Escape(account.Name) + "** (" + id + ")"
}

// whom finds the person whom an admin means: by id, by a mention, or by a name that only one has.
// Where there is none, it returns what to say instead.
func (b *Bot) whom(tx *store.Tx, r request, name string) (account store.Account, refusal string, err error) {
	person := store.Person(name)
	if name == "" {
		return account, say.NameSomeone.In(r.language, r.Command), nil
	}
	if !IsPerson(name) {
		name = strings.TrimPrefix(name, "@")
		accounts, err := tx.Accounts().All()
		accounts = slices.DeleteFunc(accounts, func(a store.Account) bool {
			return !strings.EqualFold(a.Name, name) && !strings.HasSuffix(strings.ToLower(a.Name), " @"+strings.ToLower(name))
		})
		if person = store.Person(r.Person.Platform() + ":" + name); !IsPerson(string(person)) || r.Person.Platform() == "terminal" {
			if len(accounts) != 1 {
				return account, say.NoSuchPerson.In(r.language), err
			}
			person = accounts[0].Person
		}
	}
	if account, err = tx.Accounts().Get(person); b.platforms[person.Platform()] == nil && account.Language == "" {
		refusal = say.OtherGateway.In(r.language, person.Platform())
	}
	return account, refusal, err
}

// settled reports whether a button is pressed about someone who no longer waits. Each
// admin has a prompt of their own, and an old one must not undo a later decision.
func settled(r request, account store.Account) bool {
	return r.Confirmed && account.Standing != store.Asked
}

func (b *Bot) allow(tx *store.Tx, r request) (string, error) {
	account, refusal, err := b.whom(tx, r, r.Arguments)
	if refusal != "" || err != nil {
		return refusal, err
	}
	if settled(r, account) {
		return say.Decided.In(r.language, label(account)), nil
	}
	held := account.Held
	if account.Held = nil; account.Standing != store.Admin {
		account.Standing = store.Allowed
	}
	if err = tx.Accounts().Put(account); held != nil {
		err = errors.Join(err, b.tell(tx, held.Seat, say.LetIn.With()))
		if time.Since(held.At) < heldFor && held.Command == "" {
			err = errors.Join(err, b.take(tx, *held, false))
		}
	}
	return say.Allowed.In(r.language, label(account)), err
}

func (b *Bot) deny(tx *store.Tx, r request) (string, error) {
	account, refusal, err := b.whom(tx, r, r.Arguments)
	switch {
	case refusal != "" || err != nil:
		return refusal, err
	case settled(r, account):
		return say.Decided.In(r.language, label(account)), nil
	case account.Person == r.Person:
		return say.NotYourself.In(r.language), nil
	case b.config.Access.names(account.Person):
		return say.Listed.In(r.language, label(account)), nil
	}
	return say.Denied.In(r.language, label(account), account.Person), b.shutOut(tx, account)
}

// shutOut also drops what the person has waiting, stops their tasks, and ends their links, which they could no longer withdraw.
func (b *Bot) shutOut(tx *store.Tx, account store.Account) error {
	waiting, waitingErr := tx.Inbox().Of(account.Person)
	tasks, tasksErr := tx.Tasks().Of(account.Person)
	err := errors.Join(waitingErr, tasksErr)
	for _, in := range waiting {
		err = errors.Join(err, tx.Inbox().Delete(in))
	}
	for _, task := range tasks {
		err = errors.Join(err, b.enqueue(tx, store.Inbound{Seat: task.Seat, Command: stopCommand}))
	}
	for _, p := range publish.AllOpen(tx) {
		if p.Person == account.Person {
			err = errors.Join(err, b.withdraw(tx, p))
		}
	}
	if account.Held != nil {
		err = errors.Join(err, b.tell(tx, account.Held.Seat, say.KeptOut.With()))
	}
	account.Standing, account.Held = store.Denied, nil
	return errors.Join(err, tx.Accounts().Put(account))
}

func (b *Bot) users(tx *store.Tx, r request) (string, error) {
	accounts, err := tx.Accounts().All()
	for _, person := range slices.Concat(b.config.Access.Admins, b.config.Access.Allow) {
		if !slices.ContainsFunc(accounts, func(a store.Account) bool { return a.Person == person }) {
			accounts = append(accounts, store.Account{Person: person})
		}
	}
	lines := map[say.Phrase][]string{}
	for _, account := range accounts {
		standing := say.UserOutside
		switch {
		case b.isAdmin(account):
			standing = say.UserAdmin
		case b.admits(account):
			standing = say.UserAllowed
		case account.Standing == store.Asked:
			standing = say.UserAsked
		case account.Standing == store.Denied:
			standing = say.UserDenied
		}
		lines[standing] = append(lines[standing], say.UserLine.In(r.language, label(account), standing))
	}
	list := slices.Concat(lines[say.UserAsked], lines[say.UserAdmin], lines[say.UserAllowed], lines[say.UserDenied], lines[say.UserOutside])
	return say.UsersHeading.In(r.language) + "\n\n" + listOf(list, r.language), err
}
