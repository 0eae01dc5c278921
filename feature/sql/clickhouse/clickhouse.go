// Package clickhouse is the engine for ClickHouse, through its makers' driver, over HTTP.
//
// A result is taken as a stream of the server's own text, which is exact for each of its many types.
// The driver's rows would hold a whole block in memory, and no setting bounds a block's bytes.
package clickhouse

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	driver "github.com/ClickHouse/clickhouse-go/v2"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
)

const (
	// killTime bounds the request that stops a statement.
	killTime      = 5 * time.Second
	cancelOnClose = "cancel_http_readonly_queries_on_client_close"
	// pinnedByDriver is set by the driver unless it is given. It does nothing to our format, and a read-only profile refuses a change.
	pinnedByDriver = "http_write_exception_in_output_format"
)

// Engine speaks to ClickHouse.
var Engine = database.Engine{Open: open, ReadOnlyRole: readOnlyRole}

// readingKinds are the parser's names for the statements that may be run.
var readingKinds = []string{"SelectWithUnionQuery", "SelectIntersectExceptQuery", "Explain", "DescribeQuery", "ShowTables", "ShowColumns", "ShowCreateTableQuery", "ShowCreateViewQuery"}

type session struct {
	target database.Target
	conn   driver.Conn
	// settings go with each statement.
	settings       driver.Settings
	database, zone string
	// isLogged is set if the statements of a shared login go to a log that it can read.
	isLogged bool
	// endsBare is set for a server before version 25, which ends a failed result with an exception that the driver takes for a row.
	endsBare bool
}

func open(ctx context.Context, target database.Target) (database.Session, error) {
	modes, port := []string{"disable", "require", "verify-ca", "verify-full"}, target.URL.Port()
	if instead, isNative := map[string]string{"9000": "8123", "9440": "8443"}[port]; isNative {
		return nil, &database.Error{Fault: database.Down, Words: "port " + port + " is for ClickHouse's native protocol; give its port for HTTP, which is usually " + instead}
	} else if port == "8443" || port == "443" {
		slices.Reverse(modes)
	}
	tls, _, err := dialect.TLS(target.URL, modes...)
	if err != nil {
		return nil, err
	}
	options := &driver.Options{
		Protocol: driver.HTTP, Addr: []string{net.JoinHostPort(target.URL.Hostname(), cmp.Or(port, "8123"))}, TLS: tls,
		Auth: driver.Auth{Database: strings.TrimPrefix(target.URL.Path, "/"), Username: target.User, Password: target.Password},
		TransportFunc: func(t *http.Transport) (http.RoundTripper, error) {
			t.Proxy, t.ResponseHeaderTimeout = nil, 0 // the environment has no say, and the context has the limit on time
			return formatCheck{t}, nil
		},
	}
	if tls != nil {
		options.Addr[0] = net.JoinHostPort(target.URL.Hostname(), cmp.Or(port, "8443"))
		options.HttpHeaders = map[string]string{"X-ClickHouse-SSL-Certificate-Auth": "off"} // which the driver takes an empty password to mean
	}
	s := &session{target: target, settings: driver.Settings{}}
	if s.conn, err = driver.Open(options); err != nil {
		return nil, err
	}
	if err := s.chooseSettings(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// chooseSettings keeps those that the server knows and lets this user change. A user whose profile is read-only can change few, or none.
func (s *session) chooseSettings(ctx context.Context) error {
	wanted := map[string]string{
		"readonly":                "1",
		"max_execution_time":      strconv.FormatFloat(s.target.Timeout.Seconds(), 'f', -1, 64),
		cancelOnClose:             "1",
		"date_time_output_format": "iso",
	}
	var server []struct{ Name, Value, Fixed, Database, Zone, Version string }
	names := append(slices.Collect(maps.Keys(wanted)), pinnedByDriver, "log_queries")
	if err := s.conn.Select(ctx, &server, `SELECT name AS Name, value AS Value, toString(readonly) AS Fixed, currentDatabase() AS Database, timezone() AS Zone, version() AS Version
		FROM system.settings WHERE has(?, name) OR name LIKE '%overflow_mode%' AND value IN ('break', 'any')`, names); err != nil {
		return sorted(ctx, err)
	}
	var isReadOnly, cancels, logs, mustLog bool
	for _, setting := range server {
		name, value, isFixed := setting.Name, setting.Value, setting.Fixed != "0"
		seconds, _ := strconv.ParseFloat(value, 64)
		switch s.database, s.zone, s.endsBare = setting.Database, setting.Zone, setting.Version < "25"; {
		case name == pinnedByDriver:
			s.settings[name] = value
		case name == "readonly" && value != "0":
			isReadOnly = true
		case name == "log_queries":
			logs, mustLog = value != "0", isFixed
		case name == cancelOnClose && value == "1":
			cancels = true
		case name == "max_execution_time" && seconds > 0 && seconds < s.target.Timeout.Seconds(): // the operator's is the stricter
		case wanted[name] == "" && isFixed: // an overflow mode, by which a limit would cut a result short and say nothing
			return errors.New("this user's profile could cut a result short in silence; set " + name + " to throw in it")
		case !isFixed:
			s.settings[name] = cmp.Or(wanted[name], "throw")
		}
	}
	if !isReadOnly && s.settings["readonly"] == nil {
		return errors.New("this user's profile holds the setting readonly at 0; let it be changed, or set it to 1")
	}
	if s.target.IsShared && logs { // newer servers let any user read their own part of the log, with no grant
		isReadable, err := s.canRead(ctx, "user_query_log", "query")
		if err != nil {
			return err
		} else if s.isLogged = isReadable && mustLog; isReadable && !mustLog {
			s.settings["log_queries"] = "0"
		}
	}
	if cancels || s.settings[cancelOnClose] != nil {
		return nil
	}
	// KILL QUERY is then the only way, and it reads this table.
	canKill, err := s.canRead(ctx, "processes", "query_id, user, query")
	if err == nil && !canKill {
		return errors.New("this user's queries could not be stopped, since its profile is read-only; add " + cancelOnClose + " = 1 to that profile")
	}
	return err
}

// canRead tries some columns of one of the server's own tables, which may not exist.
func (s *session) canRead(ctx context.Context, table, columns string) (bool, error) {
	err := s.each(ctx, "SELECT "+columns+" FROM system."+table+" LIMIT 0", func([]string) {})
	if failure, ok := errors.AsType[*database.Error](err); ok && (failure.Fault == database.Other || failure.Fault == database.UnknownName) {
		return false, nil
	}
	return err == nil, err
}

func (s *session) Query(ctx context.Context, statement string, into database.Receiver) error {
	// The setting readonly lets KILL QUERY through, and people share a login. So the server's parser is first asked what kind of statement this is.
	var kind string
	err := s.each(ctx, "EXPLAIN AST "+statement, func(row []string) {
		first, _, _ := strings.Cut(row[0], " ")
		kind = cmp.Or(kind, first)
	})
	if err != nil {
		return err
	} else if !slices.Contains(readingKinds, kind) {
		return &database.Error{Words: "only a query, SHOW, DESCRIBE or EXPLAIN can be run here, and ClickHouse reads this as " + kind}
	}
	return s.run(ctx, statement, into)
}

func (s *session) each(ctx context.Context, statement string, each dialect.EachRow) error {
	return s.run(ctx, statement, each)
}

func (s *session) run(ctx context.Context, statement string, into database.Receiver) error {
	id := "deckhand-" + rand.Text()
	err := s.ask(ctx, id, statement, into)
	if _, isServers := errors.AsType[*database.Error](err); err != nil && !isServers {
		// Either this or the closing of the socket stops it, as chooseSettings has made sure.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTime)
		defer cancel()
		_ = s.ask(ctx, id+"-kill", "KILL QUERY WHERE query_id = '"+id+"' ASYNC", dialect.EachRow(func([]string) {}))
	}
	return err
}

func (s *session) ask(ctx context.Context, id, statement string, into database.Receiver) error {
	ctx, abandon := context.WithCancel(driver.Context(ctx, driver.WithSettings(s.settings), driver.WithQueryID(id)))
	defer abandon()
	// The driver would refuse a statement whose last words only look like a FORMAT clause. The comment leaves that to formatCheck.
	stream, err := s.conn.QueryFormat(ctx, format, statement+"\n--")
	if err != nil {
		return sorted(ctx, err)
	}
	defer stream.Close()
	defer abandon() // or else Close would wait for more rows
	return s.deliver(ctx, stream, into)
}

func (s *session) Close() { _ = s.conn.Close() }
