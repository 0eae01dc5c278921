package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"deckhand/feature/sql/database"
)

//go:embed rights.sql
var rightsQuery string

func (s *session) Rights(ctx context.Context) (rights database.Rights, _ error) {
	err := s.inCatalogue(ctx, func() error {
		// So that no function of the role's own can stand in for the catalogue's.
		if err := s.conn.Exec(ctx, "SET LOCAL search_path = pg_catalog").Close(); err != nil {
			return sorted(ctx, err, "")
		}
		return s.each(ctx, rightsQuery, func(row []string) {
			switch sort, clause := row[0], row[1]; {
			case sort == "excessive":
				rights.Excessive = append(rights.Excessive, clause)
			case sort == "writes":
				rights.Writes = append(rights.Writes, clause)
			case sort == "tolerated":
				rights.Tolerated = append(rights.Tolerated, clause+". To stop that, run as a superuser:\n"+row[2])
				return
			case !s.isShared:
				return
			case sort == "revealing":
				rights.Revealing = append(rights.Revealing, clause)
			case sort == "own login":
				rights.SeesOwnLogin = true
			}
			if row[2] != "" {
				rights.Remedies = append(rights.Remedies, row[2])
			}
		})
	})
	return rights, err
}

// otherStatements leaves out an idle session, whose last statement is the rollback. The view over this function may have been withheld.
const otherStatements = `SELECT pid FROM pg_catalog.pg_stat_get_activity(NULL)
WHERE pid <> pg_backend_pid() AND pg_get_userbyid(usesysid) = session_user AND application_name = current_setting('application_name') AND state <> 'idle'`

func (s *session) IsAlone(ctx context.Context) (bool, error) {
	const notAllowed = "42501" // to a role that can cancel, but not look
	others := s.conn.ExecParams(ctx, otherStatements, nil, nil, nil, nil).Read()
	if said, ok := errors.AsType[*pgconn.PgError](others.Err); ok && said.Code == notAllowed {
		return true, nil
	}
	return len(others.Rows) == 0 && others.Err == nil, sorted(ctx, others.Err, "")
}

func readOnlyRole(target database.Target) string {
	name := `"` + strings.ReplaceAll(strings.Trim(target.URL.Path, "/"), `"`, `""`) + `"`
	if name == `""` {
		name = "…"
	}
	return fmt.Sprintf(`CREATE ROLE deckhand_reader LOGIN PASSWORD '…';
GRANT CONNECT ON DATABASE %s TO deckhand_reader;
GRANT USAGE ON SCHEMA public TO deckhand_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO deckhand_reader;
-- For later tables, run this as the role that makes them:
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO deckhand_reader;
-- A right that every role has is taken away by REVOKE … FROM PUBLIC.`, name)
}
