package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
	"deckhand/internal/lazy"
)

// Beyond one database, a privilege that is neither reading nor writing is excessive, so that a source which a later server adds is refused.
var (
	reading = lazy.Regexp(`^(SELECT|USAGE|NONE|CHECK|dictGet|CREATE TEMPORARY (TABLE|VIEW)|SHOW( TABLES| COLUMNS| DATABASES| DICTIONARIES)?)$`)
	writing = lazy.Regexp(`^(INSERT|TRUNCATE|OPTIMIZE|ALTER|ALTER (UPDATE|DELETE|COLUMN)|(CREATE|ALTER|DROP|UNDROP) (TABLE|VIEW|DATABASE|DICTIONARY))$`)

	// grant matches a line that gives privileges, and not one that gives a role.
	grant         = lazy.Regexp("(?s)^GRANT ((?:[\\w ,]|" + columnList + ")+?) ON ((?:" + quoted + "|.)+?) TO ")
	columns       = lazy.Regexp(columnList)
	withinOneBase = lazy.Regexp(`^(?:\w+|` + quoted + `)\*?\.`)
)

const (
	quoted     = "`(?:[^`\\\\]|\\\\.)*`"
	columnList = `\((?:` + quoted + "|[^)`])*\\)"
)

// Rights takes no account of what has been revoked from a wider grant, and so errs towards refusing.
func (s *session) Rights(ctx context.Context) (rights database.Rights, err error) {
	questions := []string{"SHOW GRANTS"}
	err = s.each(ctx, "SELECT arrayJoin(enabledRoles())", func(row []string) { questions = append(questions, "SHOW GRANTS FOR "+alwaysQuoted(row[0])) })
	for _, question := range questions {
		if err != nil {
			break
		}
		err = s.each(ctx, question, func(row []string) { addGrant(&rights, row[0]) })
	}
	return rights, err
}

func addGrant(rights *database.Rights, line string) {
	parts := grant().FindStringSubmatch(line)
	if parts == nil {
		return
	}
	var excessive, writes []string
	on := parts[2]
	for privilege := range strings.SplitSeq(columns().ReplaceAllString(parts[1], ""), ", ") {
		switch {
		case reading().MatchString(privilege):
		case writing().MatchString(privilege), withinOneBase().MatchString(on):
			writes = append(writes, privilege)
		default:
			excessive = append(excessive, privilege)
		}
	}
	rights.Excessive, rights.Writes = dialect.AppendGrant(rights.Excessive, excessive, on), dialect.AppendGrant(rights.Writes, writes, on)
}

func readOnlyRole(target database.Target) string {
	return fmt.Sprintf("CREATE USER deckhand_reader IDENTIFIED BY '…';\nGRANT SELECT ON %s.* TO deckhand_reader;",
		quotedIfNeeded(cmp.Or(strings.TrimPrefix(target.URL.Path, "/"), "default")))
}
