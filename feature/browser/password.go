package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"deckhand/internal/lazy"
	"deckhand/internal/say"
	"deckhand/store"
)

// A script could read a password back, or lie in wait for one. So within one life
// of Chromium an origin gets either passwords or scripts, never both.

var webOrigin = lazy.Regexp(`^https?://[a-z0-9._:\[\]-]{1,260}$`)

func (s *step) redact(text string) string { return s.env.Secrets.Redact(text) }

func (s *step) askPassword(ctx context.Context, a action) error {
	if !s.env.Seat().Thread.Private {
		return errors.New("others can read this chat, so do not ask for a password here; tell the person to give you this task in a private chat")
	}
	e, err := s.find(ctx, a.Element)
	if err != nil {
		return err
	}
	origin, err := run[string](ctx, e.world, "origin")
	switch {
	case err != nil:
		return err
	case e.Kind != "password":
		return fmt.Errorf("element %d is not a password field", a.Element)
	case !webOrigin().MatchString(origin):
		return errors.New("that field belongs to no site, so it cannot be given a password")
	}
	language := s.env.Language()
	// Any other answer is taken for the password, so there must be a way to decline.
	return s.ask(ctx, &store.Question{
		Text:    say.BrowserPassword.In(language, origin),
		Options: []string{say.SkipButton.In(language)}, SecretFor: origin,
	})
}

func (s *step) fillPassword(ctx context.Context, a action, e *element) error {
	secret, known := s.env.Secrets.Get(strings.TrimSpace(a.Text))
	if !known {
		return errors.New("that is not a password that is held now; type the placeholder alone, or use ask_password again")
	}
	if !s.claim(secret.Site, s.sealed, s.scripted) {
		return errors.New("a script has run on that site, so it cannot be given a password; restart the browser first")
	}
	_, err := s.attempt(ctx, a.Element, e, "fillSecret", secret.Site, secret.Value)
	return err
}

// claim adds an origin to one set, unless it is in the other.
func (c *chromium) claim(origin string, set, other map[string]bool) bool {
	return c.is(func() bool {
		if !other[origin] {
			set[origin] = true
		}
		return set[origin]
	})
}
