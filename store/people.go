package store

import (
	"time"
	_ "time/tzdata" // the host may have none
)

// Language is a two-letter code.
type Language string

// Account is what is known of a person.
type Account struct {
	Person Person `json:"person"`
	// Name is theirs on the platform, and can be any text.
	Name string `json:"name,omitempty"`
	// Member is set if the platform last vouched for them as a full member of the team.
	Member   bool     `json:"member,omitempty"`
	Standing Standing `json:"standing,omitempty"`
	// Held is a stranger's first message, until an admin decides.
	Held *Inbound `json:"held,omitempty"`
	// LinksFrom, if set, ends the links to their tasks' pages that were made before it.
	LinksFrom time.Time `json:"links_from,omitzero"`

	Language Language `json:"language,omitempty"`
	// Zone is an IANA name, from the platform or else from the person.
	Zone string `json:"zone,omitempty"`
}

// Standing is what has been decided about a person in a chat, as against in the settings.
type Standing string

// The standings.
const (
	Asked   Standing = "asked"
	Allowed Standing = "allowed"
	Denied  Standing = "denied"
	Admin   Standing = "admin"
)

// Location returns the person's time zone, or else the gateway's.
func (a Account) Location() (location *time.Location, theirs bool) {
	if location, err := time.LoadLocation(a.Zone); a.Zone != "" && err == nil {
		return location, true
	}
	return time.Local, false
}

// Accounts is what is known of each person.
type Accounts struct{ tx *Tx }

// Accounts is valid for as long as the transaction.
func (tx *Tx) Accounts() Accounts { return Accounts{tx} }

// Get returns a blank one for a person who has none.
func (as Accounts) Get(person Person) (Account, error) {
	account, err := get[Account](as.tx.bolt.Bucket(peopleBucket), []byte(person))
	if account == nil {
		return Account{Person: person}, err
	}
	return *account, nil
}

// Language is empty, which reads as English, for an account that cannot be read: that must not silence the bot.
func (as Accounts) Language(person Person) Language {
	account, _ := as.Get(person)
	return account.Language
}

// Put records or updates one.
func (as Accounts) Put(account Account) error {
	return put(as.tx.bolt.Bucket(peopleBucket), []byte(account.Person), account)
}

// All returns everyone's, in order of person.
func (as Accounts) All() ([]Account, error) {
	return scan[Account](as.tx.bolt.Bucket(peopleBucket), nil)
}

// Admins returns the accounts of those who were made admins in a chat.
func (as Accounts) Admins() ([]Account, error) {
	return where(as.tx.bolt.Bucket(peopleBucket), "standing", Admin, func(account Account) Standing { return account.Standing })
}
