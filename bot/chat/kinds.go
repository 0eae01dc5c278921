package chat

import (
	"regexp"
	"strings"

	"deckhand/store"
)

// Kind is what the program knows of a chat app whether or not it is connected to it. Each adapter's package exports its own.
type Kind struct {
	Name string
	// UserID is a regular expression for the part of a person's id after the colon.
	UserID string
	// AnyNameIsID is set if UserID matches any word, so that a bare word cannot be taken for an id.
	AnyNameIsID bool
	// Tokens names the environment variables that turn it on.
	Tokens []string
	// Flags is nil for a platform that `deckhand serve` does not run.
	Flags Flags
}

// Flags points to a struct of a platform's settings, as package setting reads them.
type Flags interface {
	// Check makes the checks that no setting's type can.
	Check() error
	// Open does no I/O. It returns nil if no token is set, and an error if only some are.
	Open() (Listener, error)
}

// Kinds are all that the program has.
type Kinds []Kind

// PersonPattern is a regular expression for the id of a person on any of them.
func (kinds Kinds) PersonPattern() string {
	var forms []string
	for _, kind := range kinds {
		forms = append(forms, kind.Name+":(?:"+kind.UserID+")")
	}
	return strings.Join(forms, "|")
}

// IsPerson reports whether text has the form of a person's id.
func (kinds Kinds) IsPerson(text string) bool {
	return len(kinds) > 0 && regexp.MustCompile(`^(?:`+kinds.PersonPattern()+`)$`).MatchString(text)
}

// Platforms are those that are running, by name.
type Platforms map[string]Platform

// Direct returns a person's private thread, if the bot can write there first.
func (p Platforms) Direct(person store.Person) (seat store.Seat, ok bool) {
	caller, ok := p[person.Platform()].(Caller)
	if ok {
		seat = store.Seat{Person: person, Thread: caller.Direct(person)}
	}
	return seat, ok
}
