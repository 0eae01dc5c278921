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
	gateway *gateway
	config  *Config
	system  *signin.System
	oauth   oauthClient
	person  store.Person
	client  *client
	// idle ends the client's session.
	idle *time.Timer

	// mu is held from reading a sign-in until its renewal is stored, since a refresh token may work only once.
	mu       sync.Mutex
	secrets  []string
	replacer atomic.Pointer[strings.Replacer]
}

func newAccount(s *server, person store.Person) *account {
	a := &account{gateway: s.gateway, config: s.Config, system: s.system, oauth: s.oauthClient, person: person}
	a.client = newClient(s.gateway, s.Config, site{Config: s.Config, direct: s.gateway.direct, account: a}, a)
	a.replacer.Store(s.gateway.redactor)
	a.idle = time.AfterFunc(idleSession, a.client.endSession)
	return a
}

// close waits for a renewal that is under way to be stored.
func (a *account) close() {
	a.idle.Stop()
	a.client.endSession()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.secrets = nil
}

// Replace hides the person's secrets as well as the operator's.
func (a *account) Replace(text string) string { return a.replacer.Load().Replace(text) }

// hide adds to what Replace hides. The caller holds the lock.
func (a *account) hide(secrets []string) {
	fresh := slices.DeleteFunc(secrets, func(secret string) bool { return slices.Contains(a.secrets, secret) })
	if len(fresh) > 0 {
		a.secrets = append(a.secrets, fresh...)
		a.secrets = a.secrets[max(0, len(a.secrets)-maxHidden):]
		a.replacer.Store(redact.New(slices.Concat(a.gateway.secrets, a.secrets)))
	}
}

// headers returns those of the person's next request, or [errUnauthorized]. Rejected, if set, is what the server has just refused.
func (a *account) headers(ctx context.Context, rejected http.Header) (http.Header, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	secret, err := a.gateway.signIns.Secret(a.person, a.system)
	headers, secrets := signin.Headers(a.config.headers, secret)
	if err == nil && a.config.form == signin.Browser {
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
	g, err := parseGrant(secret)
	if err != nil {
		return "", err
	}
	if a.hide(g.secrets()); g.Token.Valid() && g.Token.AccessToken != rejected {
		return g.Token.AccessToken, nil
	}
	if err := a.gateway.life.Err(); err != nil { // the store may be closed by the time there is a new one
		return "", err
	}
	// A Stop must not cut it short, or the old token would be spent and the new one lost.
	g, err = a.oauth.renew(context.WithoutCancel(ctx), a.person, g)
	if errors.Is(err, errGrantEnded) {
		return "", errors.Join(errUnauthorized, a.gateway.signIns.Replace(a.person, a.system, secret, ""))
	} else if err != nil {
		return "", err
	}
	a.hide(g.secrets())
	return g.Token.AccessToken, a.gateway.signIns.Replace(a.person, a.system, secret, encode(g, ""))
}
