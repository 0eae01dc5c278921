// Package database is the contract between the sql tool and an engine, which is a package beside this one that speaks to one kind of database.
// Package databasetest has the tests that every engine passes.
package database

import (
	"context"
	"net/url"
	"time"
)

// MaxRowBytes bounds one row. An engine refuses a larger one with [ErrRowTooLarge], before it holds it in memory.
const MaxRowBytes = 4 << 20

// Engine is one kind of database. The table of them is in feature/sql/engines.go.
type Engine struct {
	// Open signs in, and takes nothing from the gateway's environment or home folder. The context bounds only the opening.
	Open func(ctx context.Context, target Target) (Session, error)
	// ReadOnlyRole is SQL with which an operator makes a role that can only read the target. It is nil where there are no roles.
	ReadOnlyRole func(target Target) string
}

// Target is a database, and how to sign in to it.
type Target struct {
	// URL has no user or password.
	URL            *url.URL
	User, Password string
	// Timeout is the limit on one statement. The tool keeps it through the context. The engine gives it
	// to the server too, so that a query does not outlive a gateway that dies.
	Timeout time.Duration
	// IsShared is set if people use this login without holding it, so that none may learn through it what another has asked.
	IsShared bool
}

// Session is one sign-in. Each call of the tool opens its own and runs at most one Query in it, so that no state passes
// from one query to the next. It is used by one goroutine, and its errors are an [*Error] where the database is the cause.
//
// When a method's context ends, it stops the work on the server, and then returns an error that wraps the context's.
type Session interface {
	// Rights is asked before anything else is run.
	Rights(ctx context.Context) (Rights, error)
	// Query runs one statement so that it can change nothing, and hands over the result as it arrives.
	// If into returns an error, Query stops the work on the server, without reading the rest, and returns that error.
	Query(ctx context.Context, statement string, into Receiver) error
	// Tables calls each for every table and view that the role may read, apart from the database's own. It fills in only the names
	// and comments, of the table and of the columns that the role may read, and must be quick for thousands. It may follow a failed Query.
	Tables(ctx context.Context, each func(Table)) error
	// Describe returns all that is known of a table that Tables gave. It scans no whole table, and a table whose values cannot be had quickly goes without.
	Describe(ctx context.Context, table Table) (Table, error)
	Close()
}

// Watcher is a [Session] that can see its login's other sessions.
type Watcher interface {
	// IsAlone reports whether the server has ended all other statements of Deckhand's under this login.
	// One lingers while it is being cancelled, or if the gateway has died.
	IsAlone(ctx context.Context) (bool, error)
}

// Rights is what a role can do besides reading. Each entry is a clause for the operator that follows "the role",
// such as "is a superuser" or "can change public.orders".
type Rights struct {
	// Excessive are those that a read-only transaction does not hold back. With any, the tool runs nothing.
	Excessive []string
	// Revealing are those that show past statements, or other logins'. They are sought only for a shared login, and with any, the tool runs nothing.
	Revealing []string
	// Remedies tell the operator how to take away those of both that a newly made role may have too.
	Remedies []string
	// SeesOwnLogin is set if the login is shared, and can see or cancel what its other sessions are running. The session is then a [Watcher].
	SeesOwnLogin bool
	// Writes are those that it does hold back. The doctor warns of them. A few examples are enough.
	Writes []string
	// Tolerated are those that nothing holds back, but that change no data, and that not every operator can take away. Each ends with how to, for the doctor to show.
	Tolerated []string
}
