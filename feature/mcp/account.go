package mcp

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckhand/feature/signin"
	"deckhand/internal/redact"
	"deckhand/store"
)

// idleSession is how long a person's own session outlasts their last call.
const idleSession = 10 * time.Minute

// maxHidden bounds the tokens, old and new, that are hidden in one person's results.
const maxHidden = 24

// account is one person's own access to a server: their sign-in, and a session that nobody else uses.
type account struct {
	person store.Person
	shared *server
	own    *server
	idle   *time.Timer

	// mu is held from reading a sign-in until its renewal is stored, since a refresh token may work only once.
	mu       sync.Mutex
	secrets  []string
	replacer atomic.Pointer[strings.Replacer]
}

// asSystem is the server as package signin knows it.
func (s *server) asSystem() *signin.System {
	system := &signin.System{Name: s.Name, Kind: "MCP", Description: s.description, Audience: s.Audience, Form: s.form}
	if s.form != "" {
		system.Address, system.HasAsked, system.OnChange = s.url.String(), s.wantsSignIn, s.endSessionOf
	}
	if s.form == signin.Browser {
		system.Authorize = s.authorize
	}
	return system
}

// wantsSignIn reports whether the file says so, or the server has.
func (s *server) wantsSignIn() bool { return s.isPersonal() || s.challenge.Load() != nil }

// servingFor returns the server as a person reaches it: by their own session if they have signed in, or else
// by the shared one. It returns [signin.ErrMissing] where that is known to be of no use.
func (s *server) servingFor(person store.Person) (*server, error) {
	if s.form == "" {
		return s, nil
	}
	if _, err := s.signIns.Secret(person, s.system); errors.Is(err, signin.ErrMissing) && !s.isPersonal() {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.accounts[person]
	if a == nil {
		a = &account{person: person, shared: s}
		a.own = &server{Servers: s.Servers, Config: s.Config, redactor: a, account: a, markTried: func() {}}
		a.replacer.Store(s.Servers.redactor)
		a.idle = time.AfterFunc(idleSession, a.own.endSession)
		s.accounts[person] = a
	}
	a.idle.Reset(idleSession + s.timeout)
	return a.own, nil
}

// endSessionOf keeps a session that was opened as one user from going on as another, or as nobody.
func (s *server) endSessionOf(person store.Person) {
	s.mu.Lock()
	a := s.accounts[person]
	s.mu.Unlock()
	if a != nil {
		a.own.endSession()
	}
}

// endSession lets the calls that are under way finish.
func (s *server) endSession() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		s.current.retire()
	}
	s.current, s.known = nil, nil
}

// close waits for a renewal that is under way to be stored.
func (a *account) close() {
	a.idle.Stop()
	a.own.endSession()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.secrets = nil
}

// Replace hides the person's secrets as well as the operator's.
func (a *account) Replace(text string) string { return a.replacer.Load().Replace(text) }

// hide needs the lock.
func (a *account) hide(secrets []string) {
	fresh := slices.DeleteFunc(secrets, func(secret string) bool { return slices.Contains(a.secrets, secret) })
	if len(fresh) > 0 {
		a.secrets = append(a.secrets, fresh...)
		a.secrets = a.secrets[max(0, len(a.secrets)-maxHidden):]
		a.replacer.Store(redact.New(slices.Concat(a.shared.allSecrets, a.secrets)))
	}
}

// headers returns those of the person's next request, or [errUnauthorized]. Rejected, if set, is what the server has just refused.
func (a *account) headers(ctx context.Context, rejected http.Header) (http.Header, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.shared
	secret, err := s.signIns.Secret(a.person, s.system)
	headers, secrets := signin.Headers(s.headers, secret)
	if err == nil && s.form == signin.Browser {
		var token string
		token, err = a.accessToken(ctx, secret, strings.TrimPrefix(rejected.Get("Authorization"), "Bearer "))
		headers.Set("Authorization", "Bearer "+token)
	} else if err == nil && rejected != nil {
		err = errUnauthorized
	}
	if errors.Is(err, signin.ErrMissing) {
		return nil, errUnauthorized
	}
	a.hide(secrets)
	return headers, err
}

// accessToken renews one that has expired or been rejected, and stores the new one before anything uses it.
func (a *account) accessToken(ctx context.Context, secret, rejected string) (string, error) {
	s := a.shared
	g, err := parseGrant(secret)
	if err != nil {
		return "", err
	}
	if a.hide(g.secrets()); g.Token.Valid() && g.Token.AccessToken != rejected {
		return g.Token.AccessToken, nil
	}
	if err := s.life.Err(); err != nil { // the store may be closed by the time there is a new one
		return "", err
	}
	// A Stop must not cut it short, or the old token would be spent and the new one lost.
	g, err = s.renew(context.WithoutCancel(ctx), a.person, g)
	if errors.Is(err, errGrantEnded) {
		return "", errors.Join(errUnauthorized, s.signIns.Replace(a.person, s.system, secret, ""))
	} else if err != nil {
		return "", err
	}
	a.hide(g.secrets())
	return g.Token.AccessToken, s.signIns.Replace(a.person, s.system, secret, encode(g, ""))
}
