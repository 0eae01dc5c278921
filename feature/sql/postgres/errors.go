package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"deckhand/feature/sql/database"
	"deckhand/internal/lazy"
	"deckhand/internal/trim"
)

const syntaxError = "42601"

var (
	leadingName = lazy.Regexp(`^(?:(?:"[^"]*"|[\pL\pN_$]+)\.?)+`)
	quotedName  = lazy.Regexp(`"[^"]+"`)
)

// sorted turns one of pgx's errors into the contract's. The statement is given if it is the model's.
func sorted(ctx context.Context, err error, statement string) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, tooLarge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); tooLarge && statement != "" {
		return database.ErrRowTooLarge
	}
	if said, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fromServer(said, statement)
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network // pgx repeats it for each way that it tried
	}
	return &database.Error{Fault: database.Down, Words: trim.OneLine(err.Error())}
}

func fromServer(said *pgconn.PgError, statement string) *database.Error {
	e := &database.Error{Fault: faultOf(said.Code), Words: said.Message}
	var rest string
	if characters := []rune(statement); said.Position > 0 && int(said.Position) <= len(characters) {
		rest = string(characters[said.Position-1:])
		e.Words += fmt.Sprintf(", at: %s", trim.Abridged(trim.OneLine(rest), 40))
	}
	if said.Routine == "exec_parse_message" && said.Code == syntaxError {
		said.Hint = "Send one statement in each call."
	}
	for _, more := range []string{said.Detail, said.Hint} {
		if more != "" {
			e.Words += "\n" + more
		}
	}
	if e.Fault == database.UnknownName {
		// The message may be in any language, so the position is the surer guide.
		if e.Name = leadingName().FindString(rest); e.Name == "" {
			e.Name = quotedName().FindString(said.Message)
		}
		e.Name = strings.ReplaceAll(e.Name, `"`, "")
	}
	return e
}

// faultOf goes by the SQLSTATE.
func faultOf(code string) database.Fault {
	const undefinedTable, undefinedColumn, cancelled, lockTimeout, tooManyConnections, badMessage = "42P01", "42703", "57014", "55P03", "53300", "08P01"
	const authorisation, connection, shutdown = "28", "08", "57P"
	switch {
	case code == undefinedTable || code == undefinedColumn:
		return database.UnknownName
	case code == cancelled || code == lockTimeout:
		return database.Slow
	case strings.HasPrefix(code, authorisation):
		return database.LoginRefused
	case strings.HasPrefix(code, connection) && code != badMessage || strings.HasPrefix(code, shutdown) || code == tooManyConnections:
		return database.Down
	}
	return database.Other
}
