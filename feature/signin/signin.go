// Package signin keeps each person's own access to the company's systems: a token or a login that they give, or what
// they are granted in a browser. The features that use such systems add them here, and ask here for a person's secret.
//
// commands.go is what people type, and ask.go how they are asked. take.go is given their answer, and vault.go stores it.
package signin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"deckhand/bot"
	"deckhand/feature"
	"deckhand/feature/audit"
	"deckhand/internal/setting"
	"deckhand/store"
)

// ErrMissing means that a system takes each person's own sign-in, and this person has none that can be used.
var ErrMissing = errors.New("this connection needs the person's own sign-in")

// Form is what a person gives to sign in. A secret is bound to these words, so they never change.
type Form string

// The forms. A system with none has the operator's sign-in for everyone.
const (
	Token    Form = "token"
	Login    Form = "login" // user:password
	Password Form = "password"
	Browser  Form = "browser"
)

// System is a connection or an MCP server.
type System struct {
	// Kind is such as "PostgreSQL".
	Name, Kind, Description string
	// Address is where a secret is sent. One that was given for another address cannot be decrypted.
	Address string
	feature.Audience
	Form Form
	// Authorize is for [Browser].
	Authorize Authorizer
	// HasAsked, if set, reports whether a system that may do without a sign-in has been seen to want one.
	HasAsked func() bool
	// OnChange, if set, is called once a person's sign-in has been replaced or erased. It must not wait.
	OnChange func(store.Person)
}

// Plugin is people's sign-ins. It starts after the features that add systems to it.
type Plugin struct {
	Key setting.Secret `env:"DECKHAND_SECRET_KEY"`

	systems []*System
	store   *store.Store
	vault   *vault
	visits  *visits
	bot     *bot.Host
}

// shortestKey keeps out a word that someone could try against a stolen store.
const shortestKey = 16

// Check implements [feature.Checker].
func (p *Plugin) Check(func(string) bool) error {
	if p.Key != "" && len(p.Key) < shortestKey {
		return fmt.Errorf("DECKHAND_SECRET_KEY takes %d random characters or more, such as `openssl rand -hex 32` prints", shortestKey)
	}
	return nil
}

// Add is for a feature's Start.
func (p *Plugin) Add(s *System) { p.systems = append(p.systems, s) }

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	p.store, p.vault, p.visits = host.Store, newVault(host.Store.Dir(), string(p.Key)), newVisits(host.PublicURL, host.OneTask)
	// Sign-ins may be left from systems that the operator has since removed.
	f := feature.Feature{Extension: bot.Extension{OnDeny: p.eraseAll, OnForget: p.eraseAll}}
	if len(p.systems) == 0 {
		return f, nil
	}
	for _, s := range p.systems {
		if other := p.find(s.Name); other != s && s.Form != "" {
			return f, fmt.Errorf("%q names two connections or MCP servers, so `connect` could not tell them apart; rename one", s.Name)
		}
	}
	if slices.ContainsFunc(p.systems, func(s *System) bool { return s.Form != "" }) {
		f.Erased = erased
		p.vault.reportUnreadable(host.Store)
	}
	f.Commands, f.OnStart, f.Routes, f.Close = p.commands(), func(host *bot.Host) { p.bot = host }, p.visits.routes, p.visits.close
	return f, nil
}

// find returns nil if there is none. Of two with one name, it is the one that takes a sign-in.
func (p *Plugin) find(name string) (found *System) {
	for _, s := range p.systems {
		if strings.EqualFold(s.Name, name) && (found == nil || found.Form == "") {
			found = s
		}
	}
	return found
}

// openTo returns nil alike for a system that does not exist, and for one that the person may not use even in private.
func (p *Plugin) openTo(person store.Person, name string) *System {
	if s := p.find(name); s != nil && s.Admits(store.Seat{Person: person, Thread: store.Thread{Private: true}}) {
		return s
	}
	return nil
}

// Secret returns what a person has given for a system, or [ErrMissing].
func (p *Plugin) Secret(person store.Person, s *System) (string, error) {
	return store.Read(p.store, func(tx *store.Tx) (string, error) { return p.vault.get(tx, person, s) })
}

// Replace stores a secret that has been renewed, or erases it if that is empty. It returns [ErrMissing], and changes
// nothing, if the person has disconnected or signed in anew since the old one was read.
func (p *Plugin) Replace(person store.Person, s *System, old, renewed string) error {
	var stale bool
	err := p.store.Update(func(tx *store.Tx) error {
		stored, _ := p.vault.get(tx, person, s)
		if stale = stored != old; stale {
			return nil
		} else if renewed == "" {
			return p.erase(tx, store.Seat{Person: person, Thread: store.Thread{Private: true}}, s.Name, "expired")
		}
		return p.vault.put(tx, person, s, renewed)
	})
	if err == nil && stale {
		return ErrMissing
	}
	return err
}

// erase removes a sign-in that is there. Why is a word for the audit.
func (p *Plugin) erase(tx *store.Tx, seat store.Seat, name, why string) error {
	if s := p.find(name); s != nil && s.OnChange != nil {
		tx.AfterCommit(func() { s.OnChange(seat.Person) })
	}
	return errors.Join(signIns.Delete(tx, keyOf(seat.Person, name)...), audit.Record(tx, seat, audit.Entry{Action: audit.Disconnected, Target: name, Outcome: why}))
}

func (p *Plugin) eraseAll(tx *store.Tx, person store.Person) error {
	tx.AfterCommit(func() { p.visits.drop(person, "") })
	all, err := signIns.All(tx, string(person))
	err = store.IgnoreDamage(err)
	for _, one := range all {
		err = errors.Join(err, p.erase(tx, store.Seat{Person: person, Thread: store.Thread{Private: true}}, one.Name, "erased"))
	}
	return err
}
