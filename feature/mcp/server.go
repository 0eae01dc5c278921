package mcp

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"

	"deckhand/feature/signin"
	"deckhand/store"
)

// server is one of the operator's. It decides by which client a person reaches it.
type server struct {
	*Config
	gateway     *gateway
	system      *signin.System
	oauthClient oauthClient
	// shared is the client of everyone who has not signed in.
	shared *client
	// challenge is the WWW-Authenticate header with which the server last refused that client.
	challenge atomic.Pointer[[]string]

	mu       sync.Mutex
	accounts map[store.Person]*account
}

func newServer(g *gateway, config *Config) *server {
	s := &server{Config: config, gateway: g, oauthClient: oauthClient{g, config}, accounts: map[store.Person]*account{}}
	s.shared = newClient(g, config, site{Config: config, direct: g.direct, challenge: &s.challenge}, g.redactor)
	s.system = &signin.System{Name: s.Name, Kind: "MCP", Description: s.description, Audience: s.Audience, Form: s.form}
	if s.form != "" {
		s.system.Address, s.system.HasAsked, s.system.OnChange = s.url.String(), s.wantsSignIn, s.endSessionOf
	}
	if s.form == signin.Browser {
		s.system.Authorize = s.authorize
	}
	return s
}

// wantsSignIn reports whether the file says so, or the server has.
func (s *server) wantsSignIn() bool { return s.isPersonal() || s.challenge.Load() != nil }

// wake has the shared client learn the tools, if the server would tell it.
func (s *server) wake() {
	if !s.wantsSignIn() {
		s.shared.wake()
	}
}

// clientFor returns a person's own client if they have signed in, or else the shared one.
// It returns [signin.ErrMissing] where that is known to be of no use.
func (s *server) clientFor(person store.Person) (*client, error) {
	if s.form == "" {
		return s.shared, nil
	}
	if _, err := s.gateway.signIns.Secret(person, s.system); errors.Is(err, signin.ErrMissing) && !s.isPersonal() {
		return s.shared, nil
	} else if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.accounts[person] == nil {
		s.accounts[person] = newAccount(s, person)
	}
	s.accounts[person].idle.Reset(idleSession + s.timeout)
	return s.accounts[person].client, nil
}

// endSessionOf keeps a session that was opened as one user from going on as another, or as nobody.
func (s *server) endSessionOf(person store.Person) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.accounts[person]; a != nil {
		a.client.endSession()
	}
}

// authorize implements [signin.Authorizer]. It first has the server say where people sign in, which it does by refusing someone who has not.
func (s *server) authorize(ctx context.Context, person store.Person, callback string, visit func(link string) (url.Values, error)) (string, error) {
	if conn, _, err := s.shared.reach(ctx); err == nil {
		if conn.users.Done(); !s.wantsSignIn() {
			return "", signin.ErrNotNeeded
		}
	} else if !errors.Is(err, errUnauthorized) {
		return "", err
	}
	return s.oauthClient.authorize(ctx, person, s.challenge.Load(), callback, visit)
}

// close is called once the gateway's life has ended. When it returns, no client will start another keeper.
func (s *server) close() {
	s.shared.endSession()
	s.mu.Lock()
	accounts := slices.Collect(maps.Values(s.accounts))
	s.mu.Unlock()
	for _, a := range accounts {
		a.close()
	}
}
