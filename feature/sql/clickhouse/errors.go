package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	driver "github.com/ClickHouse/clickhouse-go/v2"

	"deckhand/feature/sql/database"
	"deckhand/internal/lazy"
)

var (
	// faults are by the server's numbers for its errors.
	faults = map[int32]database.Fault{
		47:  database.UnknownName,  // a column
		60:  database.UnknownName,  // a table
		159: database.Slow,         // the limit on time
		160: database.Slow,         // the same, foreseen
		192: database.LoginRefused, // an unknown user
		193: database.LoginRefused, // a wrong password
		194: database.LoginRefused, // no password
		516: database.LoginRefused, // any of those
		202: database.Down,         // too many queries at once
	}
	unknownName = lazy.Regexp("(?:[Ii]dentifier|Missing columns:|Table) ['`]?([^'` ]+)")
)

// sorted takes an error of the driver's. One that is not the server's is from the network, a proxy, or a port that is not ClickHouse's for HTTP.
func sorted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	} else if errors.Is(err, errOwnFormat) {
		return errOwnFormat
	}
	said, isServers := errors.AsType[*driver.Exception](err)
	if !isServers {
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err
		}
		return &database.Error{Fault: database.Down, Words: fmt.Sprintf("%.300s", err)}
	}
	words, _, _ := strings.Cut(said.Message, " (version ")
	if said.Name == "" { // an older server sends rows first, and the driver has read only those
		words = fmt.Sprintf("the query failed midway, with error %d", said.Code)
	}
	failure := &database.Error{Fault: faults[said.Code], Words: words}
	if name := unknownName().FindStringSubmatch(words); name != nil && failure.Fault == database.UnknownName {
		failure.Name = name[1]
	}
	return failure
}
