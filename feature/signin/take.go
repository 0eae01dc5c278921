package signin

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"unicode"

	"deckhand/bot/command"
	"deckhand/feature/audit"
	"deckhand/internal/say"
	"deckhand/store"
)

// taker is the connect command's [command.SecretTaker]. Its arguments are a system's name.
type taker struct{ *Plugin }

func (t taker) Take(tx *store.Tx, from store.Seat, name, text string) (refusal say.Phrase, err error) {
	s := t.openTo(from.Person, name)
	if s == nil || s.Form == "" {
		return notTaken, nil
	}
	secret, refusal := s.Form.read(text)
	if refusal.IsZero() && s.Form == Browser {
		if secret = t.visits.granted(from.Person, s.Name, secret); secret == "" {
			refusal = notTheCode
		}
	}
	if !refusal.IsZero() {
		return refusal, nil
	}
	// The key is there already, unless the secret came with the command. Making it is safe to repeat.
	if err := t.vault.ensureKey(); err != nil {
		slog.Error("cannot keep a sign-in", "error", err)
		return noKey, nil
	}
	tx.AfterCommit(func() {
		if t.visits.drop(from.Person, s.Name); s.OnChange != nil {
			s.OnChange(from.Person)
		}
	})
	return say.Phrase{}, errors.Join(
		t.vault.put(tx, from.Person, s, secret),
		audit.Record(tx, from, audit.Entry{Action: audit.Connected, Target: s.Name}),
		t.bot.Tell(tx, from, connected.With(s.Name)))
}

func (t taker) Judge(name, text string) command.Likeness {
	if s := t.find(name); s != nil {
		return s.Form.judge(text)
	}
	return command.LikeTalk
}

// Split takes whatever follows the name for a secret, but for a word such as "please". Where it finds no name that is open to the person, any of the text may be one.
func (t taker) Split(by store.Person, text string) (name, secret string) {
	bare := strings.TrimLeft(text, "`")
	for _, s := range t.systems {
		if t.openTo(by, s.Name) == nil || len(bare) < len(s.Name) || len(s.Name) <= len(name) || !strings.EqualFold(bare[:len(s.Name)], s.Name) {
			continue
		}
		if rest := strings.TrimLeft(bare[len(s.Name):], "`.!"); rest == "" || strings.TrimLeftFunc(rest, unicode.IsSpace) != rest {
			name, secret = t.find(s.Name).Name, strings.TrimSpace(rest)
		}
	}
	if name == "" {
		secret = text
	}
	if plainWord().MatchString(secret) {
		secret = ""
	}
	return name, secret
}

func (t taker) Holds(tx *store.Tx, person store.Person, text string) bool {
	return slices.ContainsFunc(t.systems, func(s *System) bool {
		if s.Form == "" || s.Form == Browser {
			return false
		}
		held, _ := t.vault.get(tx, person, s)
		given, _ := s.Form.read(text)
		return held != "" && held == given
	})
}
