package browser

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/feature/guard"
	"deckhand/feature/publish"
	"deckhand/internal/lazy"
	"deckhand/sandbox"
)

// place is the container in which a Chromium runs. The names are stored.
type place string

const (
	// inSealed has the logins and the public web, and so is never given a page that the model wrote.
	inSealed place = "sealed"
	// inWorkspace has the pages that the model's code serves, no logins, and only the way out that the code has.
	inWorkspace place = "workspace"
)

func (p place) sealed() bool { return p == inSealed }

var (
	// ownHost matches the names under which Chromium reaches its own container.
	ownHost   = lazy.Regexp(`(?i)^(?:(?:.*\.)?localhost\.?|127\.0\.0\.1|::1)$`)
	webScheme = lazy.Regexp(`(?i)^https?://`)
)

// placeFor says where an address is opened. A published page is the model's work under a public name.
func placeFor(env *agent.ToolEnv, address *url.URL) place {
	if ownHost().MatchString(address.Hostname()) || publish.IsPreview(env.Store, address.String()) {
		return inWorkspace
	}
	return inSealed
}

// modelCouldHaveWritten holds for every page beside the model's code, which can make that Chromium say anything.
func (c *chromium) modelCouldHaveWritten(env *agent.ToolEnv, address string) bool {
	u := siteAt(address)
	return !c.sealed() || u == nil || placeFor(env, u) == inWorkspace || c.lockedBool(func() bool { return c.scriptOrigins[u.Scheme+"://"+u.Host] })
}

// chromiumIn returns the Chromium of one of an agent's containers, and starts either if need be.
func (b *Browser) chromiumIn(ctx context.Context, env *agent.ToolEnv, where place) (c *chromium, err error) {
	use := env.Sandbox.Use
	if where.sealed() {
		use = env.Sandbox.UseSealed
	}
	err = use(ctx, func(box *sandbox.Box) (err error) {
		c, err = b.chromium(ctx, box, where)
		return err
	})
	return c, err
}

// firstPlace is where the agent was last. One that has been nowhere begins where its first action leads, so that only one container starts.
func (s *step) firstPlace(actions []action) place {
	for _, result := range slices.Backward(append(history.ResultsOf(toolName, s.env.Events()), s.env.Approved)) {
		if where := recordOf(result).Place; where != "" {
			return where
		}
	}
	if len(actions) > 0 {
		if address, _ := destination(actions[0]); address != nil {
			return placeFor(s.env, address)
		}
	}
	return inSealed
}

// destination is the address that an action opens. It is nil for an action that opens none, and for a blank page.
func destination(a action) (*url.URL, error) {
	if a.Do != "navigate" && (a.URL == "" || a.Do != "new_tab" && (a.Do != "download" || a.Element != 0)) {
		return nil, nil
	}
	if agent.Placeholder.MatchString(a.URL) {
		return nil, errors.New("a password cannot go in an address")
	}
	address := strings.TrimSpace(a.URL)
	if address == blankURL {
		return nil, nil
	} else if strings.HasPrefix(address, "localhost") || strings.HasPrefix(address, "127.") {
		address = "http://" + address
	}
	return guard.Parse(address)
}

// prepare comes before each action. It asks the guard what can be asked beforehand, and brings the right Chromium to the front.
// It returns the action with its address as it was judged, since Chromium reads a loosely written one in ways of its own.
func (s *step) prepare(ctx context.Context, a action, later []action) (action, error) {
	switch address, err := destination(a); {
	case err != nil:
		return a, err
	case address != nil:
		where := placeFor(s.env, address)
		if where.sealed() {
			if err := s.egress.checkVisit(ctx, address, s.downloadsAfter(a, later)); err != nil {
				return a, err
			}
		}
		a.URL = address.String()
		return a, s.moveTo(ctx, where)
	case a.Do == "switch_tab" && s.window.holderOf(a.Tab) != s.window:
		return a, s.moveTo(ctx, s.window.other.place)
	case s.handlers()[a.Do].chooses || a.Element != 0 && (a.Do == "press" || a.Do == "ask"): // those two scroll to their element
		return a, s.egress.checkChoice(ctx, a)
	}
	return a, nil
}

// downloadsAfter returns the addresses that one question can cover together with an action's. Only a download lets a step go on to another.
func (s *step) downloadsAfter(a action, later []action) (addresses []*url.URL) {
	for _, next := range later {
		if address, _ := destination(next); a.Do == "download" && address != nil && placeFor(s.env, address).sealed() {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// moveTo brings the agent's window in another container to the front. The tabs of the one that it leaves stay open.
func (s *step) moveTo(ctx context.Context, where place) error {
	left := s.window
	if where == left.place {
		return nil
	}
	if left.openDialog() != nil {
		return errDialog
	}
	s.files.collectDownloads(ctx)
	left.saveCookies(ctx, s.env)
	if _, err := s.openWindow(ctx, where); err != nil {
		return err
	}
	s.window.pairWith(left)
	return nil
}
