package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
	"deckhand/internal/lazy"
)

// Any privilege that is in neither list is excessive, so that one which a later server adds is refused until someone has judged it.
var (
	reading = []string{
		"USAGE", "SELECT", "SHOW VIEW", "SHOW DATABASES", "SHOW_ROUTINE", "SHOW CREATE ROUTINE", "REFERENCES", "LOCK TABLES", "CREATE TEMPORARY TABLES",
		"PROCESS", "REPLICATION CLIENT", "BINLOG MONITOR", "SLAVE MONITOR", "REPLICA MONITOR",
	}
	writing = []string{
		"ALL PRIVILEGES", "INSERT", "UPDATE", "DELETE", "DELETE HISTORY", "CREATE", "DROP", "ALTER", "INDEX", "CREATE VIEW", "TRIGGER", "EVENT",
		"CREATE ROUTINE", "ALTER ROUTINE", "EXECUTE",
	}

	// grant matches a line that gives privileges, and not one that gives a role.
	grant   = lazy.Regexp("(?s)^GRANT ((?:[A-Z0-9_ ,]|" + columnList + ")+?) ON ((?:" + quoted + "|.)+?) TO ")
	columns = lazy.Regexp(" ?" + columnList)
)

const (
	quoted     = "`[^`]*`|\"[^\"]*\""
	columnList = `\((?:` + quoted + "|[^)`\"])*\\)"
)

// Rights reads SHOW GRANTS, which has those of the active roles too. No statement that could activate another is run.
func (s *session) Rights(ctx context.Context) (rights database.Rights, err error) {
	err = s.each(ctx, "SHOW GRANTS", func(row []string) { // a line may end with the password's hash, so none is quoted whole
		parts := grant().FindStringSubmatch(row[0])
		if parts == nil {
			return
		}
		on := strings.NewReplacer("`", "", `"`, "").Replace(parts[2])
		// Whoever can change the table of accounts can have any right.
		reachesAccounts := on == "*.*" || strings.HasPrefix(on, "mysql.")
		var excessive, writes []string
		for privilege := range strings.SplitSeq(columns().ReplaceAllString(parts[1], ""), ",") {
			switch privilege = strings.TrimSpace(privilege); {
			case slices.Contains(reading, privilege):
			case slices.Contains(writing, privilege) && (!reachesAccounts || privilege == "EXECUTE"):
				writes = append(writes, privilege)
			default:
				excessive = append(excessive, privilege)
			}
		}
		rights.Excessive, rights.Writes = dialect.AppendGrant(rights.Excessive, excessive, on), dialect.AppendGrant(rights.Writes, writes, on)
	})
	return rights, err
}

func readOnlyRole(target database.Target) string {
	return fmt.Sprintf("CREATE USER deckhand_reader IDENTIFIED BY '…';\nGRANT SELECT, SHOW VIEW ON %s.* TO deckhand_reader;",
		quote.IfNeeded(cmp.Or(strings.TrimPrefix(target.URL.Path, "/"), "your_database")))
}
