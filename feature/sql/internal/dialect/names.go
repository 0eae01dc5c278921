// Package dialect has what the engines for MySQL, ClickHouse and SQLite do alike: quoting names, sampling values, writing times and rights, and reading TLS options.
package dialect

import (
	"strings"

	"deckhand/internal/lazy"
)

var plainName = lazy.Regexp(`^[A-Za-z_]\w*$`)

// reserved are the keywords that people also use as names. Quoting one that a database does not reserve does no harm.
const reserved = " add all alter and array as asc between by call case change check collate column commit condition constraint create cross cube current_date" +
	" current_time current_user database default delete desc describe distinct div drop else empty end escape except exists false final for force foreign format from" +
	" function group groups having if ignore in index inf inner insert int interval into is join key keys kill lag lead leave left like limit lines load lock long loop" +
	" match mod nan natural not null of offset on option or order out outer over partition precision primary procedure range rank read real references release rename" +
	" repeat replace require return returning right row rows schema select set show signal sql system table then to top transaction trigger true union unique update" +
	" usage use using values virtual when where window with write "

// Quote is the mark around a name, which is doubled inside it.
type Quote string

// Always returns a name in quotes.
func (q Quote) Always(name string) string {
	return string(q) + strings.ReplaceAll(name, string(q), string(q+q)) + string(q)
}

// IfNeeded returns a name as a query must write it.
func (q Quote) IfNeeded(name string) string {
	if plainName().MatchString(name) && !strings.Contains(reserved, " "+strings.ToLower(name)+" ") {
		return name
	}
	return q.Always(name)
}
