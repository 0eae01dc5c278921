package e2e

import (
	"strings"
	"testing"
)

// ruledBy starts the gateway with an admin, who has written to it.
func (s *server) ruledBy(name string) *thread {
	admin := s.dm(name)
	s.set("DECKHAND_ADMINS=" + admin.user.Person)
	s.start()
	flush(admin)
	return admin
}

// seeTimes waits until a text has been shown so often, whatever the lines that a terminal breaks it into.
func seeTimes(t testing.TB, at place, text string, times int) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Count(strings.Join(strings.Fields(at.shown()), " "), text) >= times })
}

func sendAndSee(p place, text, answer string) {
	p.send(text)
	p.see(answer)
}
