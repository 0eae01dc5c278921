// Package connection knows the company systems that the operator has named: who may use each, how the gateway signs in to it,
// and what the model and the person are told of it. Packages sql and api make the calls, so that no secret enters a sandbox.
package connection

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"deckhand/agent"
	"deckhand/feature"
	"deckhand/feature/signin"
	"deckhand/store"
)

// Kind is the sort of system, which its URL's scheme gives.
type Kind string

// The kinds, as people call them. MySQL stands for MariaDB too, and API for git too.
const (
	PostgreSQL Kind = "PostgreSQL"
	MySQL      Kind = "MySQL"
	ClickHouse Kind = "ClickHouse"
	SQLite     Kind = "SQLite"
	API        Kind = "HTTP"
)

// Writes says what becomes of a request to an API that would change something.
type Writes string

// The choices.
const (
	WritesNever Writes = "never"
	WritesAsk   Writes = "ask"
	WritesAllow Writes = "allow"
)

// Connection is one entry of the operator's file.
type Connection struct {
	Name, Description string
	Kind              Kind
	// URL has no user or password; see [Credentials]. An SQLite file's has its absolute path.
	URL *url.URL
	feature.Audience
	// Timeout bounds one query or request.
	Timeout time.Duration
	// MaxRows and MaxBytes bound the result of a query.
	MaxRows, MaxBytes int64
	// Writes is for an API, and Reads lists the paths under its URL where a POST only reads.
	Writes Writes
	Reads  []string

	signIn  signIn
	notes   *notes
	secrets []string
	line    int
}

// IsDatabase reports whether it is for the sql tool.
func (c *Connection) IsDatabase() bool { return c.Kind != API }

// Plugin is the operator's connections. The features that use them are given it in the table of features.
type Plugin struct {
	File file `name:"connections" env:"DECKHAND_CONNECTIONS" placeholder:"FILE" group:"The team's own tools" help:"Databases, APIs and git hosts, as YAML or JSON."`
	// SignIns keeps what each person gives. It can be left out where no connection is personal.
	SignIns *signin.Plugin `kong:"-"`
}

// Check implements [feature.Checker].
func (p *Plugin) Check(isPeople func(string) bool) (err error) {
	for _, c := range p.All() {
		err = errors.Join(err, c.Check(isPeople, fmt.Sprintf("DECKHAND_CONNECTIONS: line %d: %s", c.line, c.Name)))
	}
	return err
}

// Start implements [feature.Plugin].
func (p *Plugin) Start(feature.Host) (feature.Feature, error) {
	if len(p.All()) == 0 {
		return feature.Feature{}, nil
	}
	p.addSystems()
	return feature.Feature{Notices: p.Notices(), Remarks: sourceRemarks}, nil
}

// Notices tell an agent which connections it may use, and the notes of those that it has used.
func (p *Plugin) Notices() (notices []agent.Notice) {
	if len(p.All()) > 0 {
		notices = append(notices, agent.Notice{Kind: listNotice, AtStart: p.briefing})
	}
	for _, c := range p.All() {
		if c.notes != nil {
			notices = append(notices, c.notesNotice())
		}
	}
	return notices
}

// All returns the connections, in the file's order.
func (p *Plugin) All() []*Connection { return p.File.connections }

// OpenTo returns those that a person may use in a chat.
func (p *Plugin) OpenTo(seat store.Seat) []*Connection {
	return slices.DeleteFunc(slices.Clone(p.All()), func(c *Connection) bool { return !c.Admits(seat) })
}

// Find does not tell a connection that is closed to the person from one that does not exist. Its error is for the model.
func (p *Plugin) Find(seat store.Seat, name string) (*Connection, error) {
	var names []string
	for _, c := range p.OpenTo(seat) {
		if strings.EqualFold(c.Name, name) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	if names == nil {
		return nil, errors.New("no connection is open to this person in this chat; tell them so")
	}
	return nil, fmt.Errorf("there is no connection named %.80q here; the connections are %s", name, strings.Join(names, ", "))
}
