package guard

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"deckhand/agent"
	"deckhand/sandbox"
)

// Hosts returns what to ask before code runs that needs some hosts, or nil if it may run.
func (g *Guard) Hosts(env *agent.ToolEnv, names []string) (*agent.ApprovalRequest, error) {
	if !g.IsOn() || len(names) == 0 {
		return nil, nil
	}
	hosts, err := g.unlisted(names)
	if err != nil {
		return nil, err
	}
	box := g.sandboxes.Running(sandbox.OwnerOf(env.Seat()), g.sandboxes.State(sandbox.OwnerOf(env.Seat()), "").Box)
	if len(hosts) > 0 && env.MayAsk() && box != nil && g.sandboxes.Holders.HasVisitors(box) {
		return nil, errors.New(`while an app is published, strangers can reach this computer's code, so it reaches no hosts; the person can send "published" and withdraw it`)
	}
	grants := env.Grants()
	if hosts = slices.DeleteFunc(hosts, func(host string) bool { return slices.Contains(grants, grant(hostGrant, host)) }); len(hosts) == 0 {
		return nil, nil
	}
	return ask(env, agent.ApprovalRequest{
		Prompt: askHosts.In(env.Language(), code(hosts...)), Yes: allowButton, Grants: grantsOf(hostGrant, hosts),
		Advice: "Leave hosts out: pip and npm need none, and fetch saves a page or a file in the folder for your code.",
	}, hosts, "code reaches a host only with the person's leave")
}

// unlisted returns the hosts that the operator has not listed. It forgives a port or a whole address.
func (g *Guard) unlisted(names []string) ([]string, error) {
	if len(names) > maxShown {
		return nil, fmt.Errorf("hosts takes at most %d names", maxShown)
	}
	var addresses []*url.URL
	for _, name := range names {
		address, err := Parse(name)
		if err != nil || hostOf(address) == "" || strings.Contains(name, "*") {
			return nil, fmt.Errorf("hosts takes exact names, such as api.example.com, and not %.100q", name)
		}
		if strings.HasSuffix(hostOf(address), sandbox.ServiceDomain) { // the gateway's own need no leave
			continue
		}
		if err := g.check(address); err != nil {
			return nil, err
		}
		if !g.destinations.Lists(address) && hostOf(address) != "localhost" {
			addresses = append(addresses, address)
		}
	}
	return distinct(addresses, hostOf), nil
}

// check spares the person a question whose yes could not be carried out.
func (g *Guard) check(address *url.URL) error {
	if err := g.destinations.Check(address); err != nil {
		return errors.New(strings.TrimSuffix(err.Error(), "."))
	}
	return nil
}

// Open lets a box reach the hosts that have been granted in this task, until that ends. It is called each
// time that code is run, since the box may have been replaced, or the gateway restarted, since the yes.
func (g *Guard) Open(env *agent.ToolEnv, box *sandbox.Box) {
	if !g.IsOn() {
		return
	}
	var hosts []string
	for _, given := range env.Grants() {
		if given.Action == hostGrant {
			hosts = append(hosts, given.Target)
		}
	}
	if len(hosts) > 0 {
		box.Network.OpenHosts(g.taskOf(env).life, hosts)
	}
}
