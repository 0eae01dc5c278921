// Package sqlite is the engine for SQLite files, which the gateway reads itself.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"deckhand/feature/sql/database"
	"deckhand/internal/lazy"
)

const (
	// maxMemory is all that a session has. Larger sorts spill to a temporary file.
	maxMemory = 64 << 20
	// maxValueBytes is above the limit on a row, so that a query can take a part of a value that is too large to select.
	maxValueBytes = 4 * database.MaxRowBytes
	// lockWait is how long a writer may keep us out.
	lockWait = 5 * time.Second
)

// Engine reads a file, and changes neither it nor its folder.
var Engine = database.Engine{Open: open}

var (
	unknownName = lazy.Regexp(`no such (?:table|column): "?([^"\n]+)`)
	// These pragmas only describe, whatever their argument.
	describingPragmas = []string{"table_list", "table_info", "table_xinfo", "index_list", "index_info", "index_xinfo", "foreign_key_list"}
)

type session struct {
	conn *sqlite3.Conn
	file *file
}

func open(ctx context.Context, target database.Target) (database.Session, error) {
	if target.URL.RawQuery != "" {
		return nil, errors.New("an sqlite:// URL takes no options")
	}
	f, err := inspect(target.URL.Path)
	if err != nil {
		return nil, &database.Error{Fault: database.Down, Words: err.Error()}
	}
	s := &session{file: f}
	if s.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), f.uri()); err != nil {
		return nil, sorted(ctx, err)
	}
	if err := s.within(ctx, s.confine); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// confine sets the limits, and reads the schema to show that the file is a database.
func (s *session) confine() error {
	s.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	s.conn.Limit(sqlite3.LIMIT_LENGTH, maxValueBytes)
	_, err := s.conn.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true)
	if err = errors.Join(err, s.conn.BusyTimeout(lockWait), s.conn.SetAuthorizer(authorize)); err != nil {
		return err
	}
	return s.conn.Exec("SELECT 1 FROM sqlite_schema LIMIT 1")
}

// authorize is asked by SQLite about each thing that a statement would do, as it compiles it.
func authorize(action sqlite3.AuthorizerActionCode, name, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_PRAGMA:
		if slices.Contains(describingPragmas, strings.ToLower(name)) {
			return sqlite3.AUTH_OK
		}
	}
	return sqlite3.AUTH_DENY
}

// within does work that stops when the context ends, and sorts its error.
func (s *session) within(ctx context.Context, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // which is how the driver reports that memory has run out
			err = &database.Error{Words: fmt.Sprintf("%v; a query on SQLite has %d MB", cause, maxMemory>>20)}
		}
	}()
	s.conn.SetInterrupt(ctx)
	err = work()
	if s.file.wasOvertaken() {
		return &database.Error{Fault: database.Down, Words: "the file was changed while it was being read; try again"}
	}
	return sorted(ctx, err)
}

// sorted leaves alone an error that is not SQLite's.
func sorted(ctx context.Context, err error) error {
	var code sqlite3.ErrorCode
	if !errors.As(err, &code) {
		return err
	}
	failure := &database.Error{Words: strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case code == sqlite3.TOOBIG:
		return database.ErrRowTooLarge
	case code == sqlite3.AUTH:
		failure.Words += "; only reading is allowed"
	case slices.Contains([]sqlite3.ErrorCode{sqlite3.CANTOPEN, sqlite3.NOTADB, sqlite3.CORRUPT, sqlite3.BUSY, sqlite3.IOERR}, code):
		failure.Fault = database.Down
	default:
		if name := unknownName().FindStringSubmatch(failure.Words); name != nil {
			failure.Fault, failure.Name = database.UnknownName, name[1]
		}
	}
	return failure
}

func (s *session) Rights(context.Context) (database.Rights, error) { return database.Rights{}, nil }

func (s *session) Query(ctx context.Context, statement string, into database.Receiver) error {
	return s.within(ctx, func() error { return s.run(statement, into) })
}

func (s *session) run(statement string, into database.Receiver, arguments ...string) error {
	compiled, rest, err := s.conn.Prepare(statement)
	if err != nil {
		return err
	}
	defer compiled.Close()
	second, _, err := s.conn.Prepare(rest)
	if second.Close(); compiled == nil || second != nil || err != nil {
		return &database.Error{Words: "give exactly one statement"}
	}
	if !compiled.ReadOnly() { // such as VACUUM, about which the authorizer is not asked
		return sqlite3.AUTH
	}
	for i, argument := range arguments {
		if err := compiled.BindText(i+1, argument); err != nil {
			return err
		}
	}
	return deliver(compiled, into)
}

func (s *session) Close() { s.conn.Close() }
