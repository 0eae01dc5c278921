// Package guard keeps a person's data from leaving for a host that neither they nor the operator chose, whatever the
// model has been talked into. The tools ask it before they reach out; it says go, gives them a question to put, or refuses.
//
// addresses.go judges an address by where it came from, which sources.go finds out. hosts.go opens hosts to
// code, and pages.go covers what the browser hands to a page. docs/egress.md has the rules and their reasons.
package guard

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"deckhand/agent"
	"deckhand/bot"
	"deckhand/feature"
	"deckhand/sandbox"
	"deckhand/sandbox/egress"
	"deckhand/store"
)

const prompt = "Your code can install with pip and npm, and reaches nothing else unless the call names it in hosts, which asks the person. " +
	"So download with fetch. Open addresses exactly as the person, a search or a page gave them: one that you compose asks the person too."

// What a person can grant. Each of the first three includes those before it. The names are stored.
const (
	// addressGrant is for one exact address.
	addressGrant = "address"
	// siteGrant is for any address on a site, and for typing and uploading there.
	siteGrant = "site"
	// hostGrant is for anything that code sends to one host.
	hostGrant = "host"
	// scriptGrant is for the model's scripts on a site's pages.
	scriptGrant = "script"
)

// Guard is a [feature.Plugin], which must start before those that use it. One that is nil, or
// was started with another mode of egress, lets everything go. It is safe for concurrent use.
type Guard struct {
	destinations feature.Destinations
	sandboxes    *sandbox.Manager

	mu sync.Mutex
	// tasks holds each open one, by its conversation.
	tasks map[string]*task
}

// task is what the guard keeps in memory about an open task. Its grants are read from the log instead, and so survive a restart.
type task struct {
	start uint64
	life  context.Context
	end   context.CancelFunc
	// copies holds what the tools keep of the addresses that they have read.
	copies sync.Map
	// visited holds the key of each address that has been opened, or was one too many.
	visited sync.Map
	counts  counts
}

// Start implements [feature.Plugin].
func (g *Guard) Start(host feature.Host) (feature.Feature, error) {
	if host.Egress != egress.Guarded {
		return feature.Feature{}, nil
	}
	g.destinations, g.sandboxes, g.tasks = host.Destinations, host.Sandboxes, map[string]*task{}
	host.Agent.Vouches = g.vouches
	return feature.Feature{Prompt: prompt, Extension: bot.Extension{OnTaskEnd: g.endTask}}, nil
}

// IsOn reports whether egress is guarded.
func (g *Guard) IsOn() bool { return g != nil && g.destinations != nil }

func (g *Guard) taskOf(env *agent.ToolEnv) *task {
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.tasks[env.Conversation.ID]
	if t != nil && t.start == env.TaskStart() {
		return t
	} else if t != nil {
		t.end()
	}
	t = &task{start: env.TaskStart(), counts: counts{used: map[quota]int{}}}
	t.life, t.end = context.WithCancel(context.Background())
	g.tasks[env.Conversation.ID] = t
	return t
}

func (g *Guard) endTask(conversation string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t := g.tasks[conversation]; t != nil {
		t.end()
		delete(g.tasks, conversation)
	}
}

// Copies is where a tool keeps what it has read of an address, to answer a repeat in this task from: the order and
// number of repeats could spell something out. It is nil if the address is one to which anything may be sent.
func (g *Guard) Copies(env *agent.ToolEnv, address *url.URL) *sync.Map {
	if !g.IsOn() || g.takesAnything(env.Grants(), address) {
		return nil
	}
	return &g.taskOf(env).copies
}

// takesAnything reports whether the operator or the person has let the model's own words go to an address's site.
func (g *Guard) takesAnything(grants []store.Grant, address *url.URL) bool {
	return g.destinations.Lists(address) || slices.Contains(grants, grant(siteGrant, SiteOf(address))) || slices.Contains(grants, grant(hostGrant, hostOf(address)))
}

func grant(action, target string) store.Grant { return store.Grant{Action: action, Target: target} }

// hostOf spells a host in ASCII, so that a person who is asked about it is not misled by letters that look alike.
func hostOf(address *url.URL) string {
	host, _ := egress.Host(address.Hostname())
	return host
}

// SiteOf is the domain that someone registered, who holds every name under it.
func SiteOf(address *url.URL) string {
	host := hostOf(address)
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

// ask completes a request, or turns it into a refusal for an agent that cannot reach the person.
func ask(env *agent.ToolEnv, request agent.ApprovalRequest, hosts []string, refusal string) (*agent.ApprovalRequest, error) {
	if !env.MayAsk() {
		return nil, errors.New(refusal + ", and you cannot ask them. " + strings.TrimSuffix(request.Advice, "."))
	}
	request.Action, request.No, request.Reaches = "guard", refuseButton, cmp.Or(request.Reaches, strings.Join(hosts, " "))
	if len(hosts) > 0 {
		request.Unattended = toList.In(env.Language(), strings.Join(hosts[:min(len(hosts), maxShown)], ","))
	} else {
		request.Unattended = toUnguard.In(env.Language())
	}
	return &request, nil
}

// distinct returns what a function gives for each item, once each and in order.
func distinct[T any](items []T, of func(T) string) (values []string) {
	seen := map[string]bool{}
	for _, item := range items {
		if value := of(item); !seen[value] {
			seen[value], values = true, append(values, value)
		}
	}
	return values
}

func grantsOf(action string, targets []string) (grants []store.Grant) {
	for _, target := range targets {
		grants = append(grants, grant(action, target))
	}
	return grants
}
