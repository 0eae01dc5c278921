package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"deckhand/feature/sql/database"
	"deckhand/internal/lazy"
)

var (
	// faults are by the server's numbers for its errors.
	faults = map[string]database.Fault{
		"47":  database.UnknownName,  // a column
		"60":  database.UnknownName,  // a table
		"159": database.Slow,         // the limit on time
		"160": database.Slow,         // the same, foreseen
		"192": database.LoginRefused, // an unknown user
		"193": database.LoginRefused, // a wrong password
		"194": database.LoginRefused, // no password
		"516": database.LoginRefused, // any of those
		"202": database.Down,         // too many queries at once
	}
	exception   = lazy.Regexp(`(?s)Code: (\d+)[.,] (?:e\.displayText\(\) = )?DB::\w*Exception: (.*?)(?: \(version \d.*)?$`)
	unknownName = lazy.Regexp("(?:[Ii]dentifier|Missing columns:|Table) ['`]?([^'` ]+)")
)

// sorted finds the server's exception in a reply. One without any is from a proxy, or from a port that is not ClickHouse's for HTTP.
func sorted(reply, status string) error {
	parts := exception().FindStringSubmatch(reply)
	if parts == nil {
		return &database.Error{Fault: database.Down, Words: fmt.Sprintf("%s: %.300s", status, strings.TrimSpace(reply))}
	}
	failure := &database.Error{Fault: faults[parts[1]], Words: strings.TrimSpace(parts[2])}
	if name := unknownName().FindStringSubmatch(failure.Words); name != nil && failure.Fault == database.UnknownName {
		failure.Name = name[1]
	}
	return failure
}

func down(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &database.Error{Fault: database.Down, Words: err.Error()}
}
