package sandbox

import (
	"context"
	"slices"
	"sync"
)

// openHosts are those that the person has let a box's programs reach.
type openHosts struct {
	mu       sync.Mutex
	openings []opening
}

type opening struct {
	host string
	// until is what it was opened for, and life ends with that or with close.
	until, life context.Context
	close       context.CancelFunc
}

// OpenHosts lets every program in the box connect to those hosts until a context ends. Then their connections are cut.
func (n *Network) OpenHosts(until context.Context, hosts []string) {
	h := &n.hosts
	h.mu.Lock()
	defer h.mu.Unlock()
	h.openings = slices.DeleteFunc(h.openings, func(o opening) bool { return o.life.Err() != nil })
	for _, host := range hosts {
		if !slices.ContainsFunc(h.openings, func(o opening) bool { return o.host == host && o.until == until }) {
			life, cancel := context.WithCancel(until)
			h.openings = append(h.openings, opening{host, until, life, cancel})
		}
	}
}

// CloseHosts closes all that are open, and cuts their connections.
func (n *Network) CloseHosts() {
	n.hosts.mu.Lock()
	defer n.hosts.mu.Unlock()
	for _, o := range n.hosts.openings {
		o.close()
	}
}

func (h *openHosts) lifeOf(host string) context.Context {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, o := range slices.Backward(h.openings) {
		if o.host == host && o.life.Err() == nil {
			return o.life
		}
	}
	return nil
}
