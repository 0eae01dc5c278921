package guard

import (
	"net/url"

	"deckhand/agent"
)

// Follow is [Guard.Visit] for an address that the caller has itself seen on a page which the model could not have written.
func (g *Guard) Follow(env *agent.ToolEnv, address *url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() {
		return nil, nil
	}
	if err := g.check(address); err != nil {
		return nil, err
	}
	origins, err := g.originsOf(env, []*url.URL{address})
	if origin := max(origins[keyOf(address)], linked); err != nil || origin == allowed || g.count(env, address, origin) {
		return nil, err
	}
	return askAbout(env, []*url.URL{address}, askFurther, "you have followed as many links as go without the person's leave")
}
