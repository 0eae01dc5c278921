package command

import (
	"deckhand/internal/say"
	"deckhand/store"
)

// SecretTaker lets a command be given a secret by the private route for passwords, which a [store.SecretRequest] opens.
// The secret enters neither the inbox nor a task. It is handed over in the transaction that accepts it, so no restart can lose it.
type SecretTaker interface {
	// Take keeps a secret and tells the person so, or returns the reason, in plain text, why it will not do.
	// Like a [Change], it does no I/O and may be run more than once.
	Take(tx *store.Tx, from store.Seat, arguments, secret string) (refusal say.Phrase, err error)
	// Judge says how like the secret a message is that comes while that is awaited.
	Judge(arguments, text string) Likeness
	// Split parts what follows the command's name into its arguments and a secret, if one was typed with them.
	Split(by store.Person, text string) (arguments, secret string)
	// Holds reports whether a text is a secret that the person has given before.
	Holds(tx *store.Tx, person store.Person, text string) bool
}

// Likeness is how like a secret a message is.
type Likeness int

// A message in doubt is kept from the model only where the secret has just been asked for.
const (
	LikeTalk Likeness = iota
	InDoubt
	LikeSecret
)

// IsHeldSecret reports whether a text is a secret that the person has given to any command.
func (t *Table) IsHeldSecret(tx *store.Tx, person store.Person, text string) bool {
	for _, c := range t.commands {
		if c.Secrets != nil && c.Secrets.Holds(tx, person, text) {
			return true
		}
	}
	return false
}
