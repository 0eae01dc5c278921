package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
)

const quote = dialect.Quote(`"`)

func (s *session) each(statement string, each dialect.EachRow, arguments ...string) error {
	return s.run(statement, each, arguments...)
}

func (s *session) Tables(ctx context.Context, each func(database.Table)) error {
	return s.within(ctx, func() error {
		var names []string
		err := s.each(`SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`,
			func(row []string) { names = append(names, row[0]) })
		if err != nil {
			return err
		}
		for _, name := range names {
			table := database.Table{Name: quote.IfNeeded(name), ID: name}
			err := s.each(`SELECT name FROM pragma_table_xinfo(?)`, func(row []string) {
				table.Fields = append(table.Fields, database.Field{Name: quote.IfNeeded(row[0])})
			}, name)
			if err == nil {
				each(table)
			} else if !errors.Is(err, sqlite3.ERROR) { // a broken view, or a table that needs an extension, cannot be read
				return err
			}
		}
		return nil
	})
}

func (s *session) Describe(ctx context.Context, listed database.Table) (database.Table, error) {
	table := database.Table{Name: listed.Name, ID: listed.ID}
	var samples []string
	err := s.within(ctx, func() error {
		// Only ANALYZE makes this table.
		_ = s.each(`SELECT max(CAST(stat AS integer)) FROM sqlite_stat1 WHERE tbl = ?`, func(row []string) { table.Rows, _ = strconv.ParseInt(row[0], 10, 64) }, table.ID)
		return errors.Join(
			s.each(`SELECT 1 FROM sqlite_schema WHERE type = 'view' AND name = ?`, func([]string) { table.IsView = true }, table.ID),
			s.each(`SELECT name, type, "notnull" FROM pragma_table_xinfo(?)`, func(row []string) {
				table.Fields = append(table.Fields, database.Field{Name: quote.IfNeeded(row[0]), Type: row[1], NotNull: row[2] == "1"})
				samples = append(samples, fmt.Sprintf("iif(typeof(%[1]s) = 'blob', NULL, substr(%[1]s, 1, %d))", quote.Always(row[0]), dialect.SampleLength))
			}, table.ID),
			s.addKeys(&table))
	})
	if err != nil {
		return table, err
	}
	var sample dialect.Sample
	for i := range table.Fields {
		sample = append(sample, &table.Fields[i])
	}
	briefly, cancel := context.WithTimeout(ctx, dialect.SampleTime)
	defer cancel()
	_ = s.Query(briefly, fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(samples, ", "), quote.Always(table.ID), dialect.SampleRows), sample)
	return table, ctx.Err()
}

func (s *session) addKeys(table *database.Table) error {
	names := func(list string) string {
		each := strings.Split(list, "\x00")
		for i, name := range each {
			each[i] = quote.IfNeeded(name)
		}
		return "(" + strings.Join(each, ", ") + ")"
	}
	return s.each(`
		SELECT 'PRIMARY KEY', group_concat(name, char(0) ORDER BY pk), NULL, NULL FROM pragma_table_info(?1) WHERE pk > 0 GROUP BY 1
		UNION ALL
		SELECT 'UNIQUE', group_concat(c.name, char(0) ORDER BY c.seqno), NULL, NULL FROM pragma_index_list(?1) i, pragma_index_info(i.name) c
		WHERE i."unique" AND i.origin != 'pk' AND NOT i.partial GROUP BY i.name HAVING count(c.name) = count(*)
		UNION ALL
		SELECT 'FOREIGN KEY', group_concat("from", char(0) ORDER BY seq), "table", group_concat("to", char(0) ORDER BY seq) FROM pragma_foreign_key_list(?1) GROUP BY id`,
		func(row []string) {
			key := row[0] + " " + names(row[1])
			if row[2] != "" {
				key += " REFERENCES " + quote.IfNeeded(row[2])
			}
			if row[3] != "" {
				key += names(row[3])
			}
			table.Keys = append(table.Keys, key)
		}, table.ID)
}
