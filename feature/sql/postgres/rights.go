package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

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
			if row[0] == "t" {
				rights.Excessive = append(rights.Excessive, row[1])
			} else {
				rights.Writes = append(rights.Writes, row[1])
			}
		})
	})
	return rights, err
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
