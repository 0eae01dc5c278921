// Package api lets any program in a sandbox use the operator's HTTP APIs and git hosts, at http://NAME.deckhand.internal/.
// The gateway signs each request in, so the sandbox holds no secret.
//
// serve.go takes a request through its checks: address.go and headers.go keep it within the connection's URL, write.go and git.go
// tell what it would change, and permit.go spends the person's yes. forward.go sends it, and hide.go takes the secret out of the reply.
// calls.go is the other side: it opens the connections to a sandbox, and puts the writes that were held to the person, by question.go.
package api

import (
	"net/http"
	"slices"

	"deckhand/bot"
	"deckhand/feature"
	"deckhand/feature/connection"
	"deckhand/store"
)

// Plugin is a [feature.Relay] for the connections that are APIs.
type Plugin struct {
	Connections *connection.Plugin `kong:"-"`

	transport func(store.Person) http.RoundTripper
	store     *store.Store
	recorder  *recorder
	accesses  accesses
}

func apisAmong(connections []*connection.Connection) []*connection.Connection {
	return slices.DeleteFunc(slices.Clone(connections), (*connection.Connection).IsDatabase)
}

// Origins implements [feature.Relay].
func (p *Plugin) Origins() (origins []string) {
	for _, c := range apisAmong(p.Connections.All()) {
		origins = append(origins, c.URL.Scheme+"://"+c.URL.Host)
	}
	return origins
}

// UseTransport implements [feature.Relay].
func (p *Plugin) UseTransport(transport func(store.Person) http.RoundTripper) {
	p.transport = transport
}

// AnyOpenTo reports whether a person may use any API in a chat.
func (p *Plugin) AnyOpenTo(seat store.Seat) bool {
	return len(apisAmong(p.Connections.OpenTo(seat))) > 0
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(host feature.Host) (feature.Feature, error) {
	if len(p.Origins()) == 0 {
		return feature.Feature{}, nil
	}
	p.store, p.recorder = host.Store, startRecorder(host.Store)
	return feature.Feature{Close: p.recorder.close, Extension: bot.Extension{
		OnTaskEnd: p.accesses.endTask,
		OnDeny: func(tx *store.Tx, person store.Person) error {
			tx.AfterCommit(func() { p.accesses.endPerson(person) })
			return nil
		},
	}}, nil
}
