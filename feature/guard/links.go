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
	if err != nil || origins[keyOf(address)] == allowed {
		return nil, err
	}
	return g.count(env, address, max(origins[keyOf(address)], linked))
}
