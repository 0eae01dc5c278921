package feature

import (
	"errors"
	"slices"

	"deckhand/internal/setting"
	"deckhand/store"
)

// Audience says who may use one of the company's systems, and where.
type Audience struct {
	// Allow lists people, or a whole platform's as in "slack:*". If it is nil, everyone may.
	Allow []string
	// SharedChats lets them use it where others read the results.
	SharedChats bool
}

// Admits reports whether the seat's person may use the system there.
func (a Audience) Admits(seat store.Seat) bool {
	listed := a.Allow == nil || slices.Contains(a.Allow, string(seat.Person)) || slices.Contains(a.Allow, seat.Person.Platform()+":*")
	return listed && (a.SharedChats || seat.Thread.Private)
}

// Check is for a [Checker]. Where names the entry in the operator's file.
func (a Audience) Check(isPeople func(string) bool, where string) (err error) {
	for _, people := range a.Allow {
		err = errors.Join(err, setting.Require(isPeople(people), where+`: "allow"`, people, "ids such as slack:U0123ABC, telegram:42 or slack:*"))
	}
	return err
}
