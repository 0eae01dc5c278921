package bot

import (
	"slices"
	"strings"

	"deckhand/bot/internal/say"
	"deckhand/store"
)

// Access says who may use the bot. It runs their code, so by default few may.
type Access struct {
	// Allow lists people, or a whole platform as "telegram:*". Where it names
	// nobody on a platform, the members of the team that installed the bot are let in.
	Allow []store.Person
	// Admins are always let in, and can stop anyone's task.
	Admins []store.Person
}

func (a Access) admits(message Incoming) bool {
	platform := message.Person.Platform()
	if slices.Contains(a.Admins, message.Person) || slices.Contains(a.Allow, message.Person) ||
		slices.Contains(a.Allow, store.Person(platform+":*")) {
		return true
	}
	return message.Member && !slices.ContainsFunc(a.Allow, func(p store.Person) bool { return p.Platform() == platform })
}

func (a Access) refusal(person store.Person) string {
	whom := say.RefusedOwner.With()
	if len(a.Admins) > 0 {
		var admins []string
		for _, admin := range a.Admins {
			admins = append(admins, "`"+string(admin)+"`")
		}
		whom = say.RefusedAdmin.With(strings.Join(admins, ", "))
	}
	return say.Refused.With(person, whom)
}
