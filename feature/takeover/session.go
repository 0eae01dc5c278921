package takeover

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"strings"
	"sync"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// longestUse is how long the person can keep the browser, once they have opened the link.
const longestUse = 30 * time.Minute

// secretPrefix lets package credential withhold a link that is quoted, or pasted back into the chat.
const secretPrefix = "takeover-"

// Why a session ends, and why a page is turned away.
var (
	errHandedBack = errors.New("handed back")
	errExpired    = errors.New("expired")
	errLost       = errors.New("the browser was lost")
	errEnded      = errors.New("ended from the chat, or by a shutdown")
	errNoSuchLink = errors.New("no such link")
	errElsewhere  = errors.New("opened in another browser")
	errReplaced   = errors.New("opened again in the same browser")
)

// session is one takeover.
type session struct {
	id, secret   string
	seat         store.Seat
	conversation string
	language     say.Language
	browser      Browser
	life         context.Context
	end          context.CancelCauseFunc
	expiry       *time.Timer
	// driving is held by the one page that has the browser.
	driving sync.Mutex

	mu sync.Mutex
	// holder is the key that the first browser to open the link made up. With it, that one can come back after a reload or a lost connection.
	holder string
	leave  context.CancelCauseFunc
}

func newSession(browser Browser, linkLife time.Duration) *session {
	s := &session{id: strings.ToLower(rand.Text()[:10]), secret: secretPrefix + rand.Text(), browser: browser}
	s.life, s.end = context.WithCancelCause(context.Background())
	s.expiry = time.AfterFunc(linkLife, func() { s.end(errExpired) })
	return s
}

// path has the secret as its fragment, which no proxy's log and no link preview gets.
func (s *session) path() string { return pagePath + s.id + "#" + s.secret }

// wait returns when the session is over, and the browser released.
func (s *session) wait() {
	select {
	case <-s.life.Done():
	case <-s.browser.Lost():
		s.end(errLost)
	}
	s.expiry.Stop()
	s.driving.Lock()
	defer s.driving.Unlock()
	s.browser.Release(errors.Is(context.Cause(s.life), errHandedBack))
}

func (s *session) isOpened() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.holder != ""
}

// admit lets a page in, in place of any earlier one. Its turn ends with the session, or when the next is let in.
func (s *session) admit(secret, holder string) (turn context.Context, err error) {
	const shortestKey = 16
	same := func(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.life.Err() != nil || !same(secret, s.secret) || len(holder) < shortestKey:
		return nil, errNoSuchLink
	case s.holder == "":
		s.holder = holder
		s.expiry.Reset(longestUse)
	case !same(holder, s.holder):
		return nil, errElsewhere
	default:
		s.leave(errReplaced)
	}
	turn, s.leave = context.WithCancelCause(s.life)
	return turn, nil
}
