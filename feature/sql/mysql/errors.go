package mysql

import (
	"context"
	"errors"

	"github.com/go-sql-driver/mysql"

	"deckhand/feature/sql/database"
	"deckhand/internal/lazy"
)

// The server's numbers for its errors.
const (
	errSyntax        = 1064
	errViewNoExplain = 1345
)

var (
	faults = map[uint16]database.Fault{
		1040: database.Down,         // too many connections
		1053: database.Down,         // shutting down
		1203: database.Down,         // too many connections of this user's
		1226: database.Down,         // the user's quota is spent
		1927: database.Down,         // the connection was killed
		1969: database.Slow,         // MariaDB's limit on time
		3024: database.Slow,         // MySQL's
		1045: database.LoginRefused, // a wrong user or password
		1698: database.LoginRefused, // a user who signs in another way
		1820: database.LoginRefused, // an expired password
		1862: database.LoginRefused, // the same, at sign-in
		3118: database.LoginRefused, // a locked account in MySQL
		4151: database.LoginRefused, // and in MariaDB
	}
	// To a role with rights on single tables, the server does not say whether another exists.
	unknownName = lazy.Regexp("^(?:Unknown (?:column|table) '([^']+)'|Table '([^']+)' doesn't exist|SELECT command denied .* for (?:table|column) (?:`[^`]+`\\.)?['`]([^'`]+))")
)

func sorted(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if errors.Is(err, mysql.ErrInvalidConn) {
		return &database.Error{Fault: database.Down, Words: "the server closed the connection"}
	} else if !ok {
		return &database.Error{Fault: database.Down, Words: err.Error()}
	}
	if name := unknownName().FindStringSubmatch(refusal.Message); name != nil {
		return &database.Error{Fault: database.UnknownName, Words: refusal.Message, Name: name[1] + name[2] + name[3]}
	}
	return &database.Error{Fault: faults[refusal.Number], Words: refusal.Message}
}
