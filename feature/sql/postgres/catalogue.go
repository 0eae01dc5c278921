package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
)

// sampleColumns is how many of a table's columns get values from its first rows.
const sampleColumns = 100

// listColumns leaves out partitions, since their parent stands for them.
const listColumns = `SELECT c.oid, c.oid::regclass, left(about_table.description, 1000), quote_ident(a.attname), left(about_column.description, 1000),
  c.relrowsecurity AND row_security_active(c.oid)
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_catalog.pg_description about_table ON (about_table.objoid, about_table.classoid, about_table.objsubid) = (c.oid, c.tableoid, 0)
LEFT JOIN pg_catalog.pg_description about_column ON (about_column.objoid, about_column.classoid, about_column.objsubid) = (c.oid, c.tableoid, a.attnum)
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname NOT LIKE 'pg\_%' AND n.nspname <> 'information_schema'
  AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
ORDER BY c.oid, a.attnum`

func (s *session) Tables(ctx context.Context, each func(database.Table)) error {
	var table database.Table
	err := s.inCatalogue(ctx, func() error {
		return s.each(ctx, listColumns, func(row []string) {
			if row[0] != table.ID {
				if table.ID != "" {
					each(table)
				}
				table = database.Table{ID: row[0], Name: row[1], Comment: row[2], HidesRows: row[5] == "t"}
			}
			table.Fields = append(table.Fields, database.Field{Name: row[3], Comment: row[4]})
		})
	})
	if err == nil && table.ID != "" {
		each(table)
	}
	return err
}

const (
	// describeTable adds up the partitions' rows, since the server's own upkeep never counts their parent's.
	describeTable = `SELECT relkind IN ('v', 'm'), greatest(reltuples, (
  WITH RECURSIVE parts(id) AS (SELECT c.oid UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN parts ON inhparent = id)
  SELECT sum(part.reltuples::bigint) FROM parts JOIN pg_catalog.pg_class part ON part.oid = id WHERE part.relkind <> 'p' AND part.reltuples > 0
), 0)::bigint FROM pg_catalog.pg_class c WHERE oid = $1`
	describeKeys = `SELECT pg_get_constraintdef(oid) FROM pg_catalog.pg_constraint
WHERE conrelid = $1 AND contype IN ('p', 'u', 'f') AND conparentid = 0 ORDER BY contype <> 'p', conkey`
	// describeColumns has an enum's labels, or the commonest texts in the whole table, since its first rows often share one status.
	// pg_stats has nothing of a table under row security.
	describeColumns = `SELECT quote_ident(a.attname), format_type(atttypid, atttypmod), attnotnull, coalesce(
  (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_catalog.pg_enum WHERE enumtypid = atttypid),
  (SELECT to_json((most_common_vals::text::text[])[1:$2]) FROM pg_catalog.pg_stats s
   WHERE t.typcategory = 'S' AND (s.schemaname, s.tablename, s.attname) = (n.nspname, c.relname, a.attname) ORDER BY inherited DESC LIMIT 1))
FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = atttypid
JOIN pg_catalog.pg_class c ON c.oid = attrelid JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped`
)

func (s *session) Describe(ctx context.Context, table database.Table) (database.Table, error) {
	table.Fields = slices.Clone(table.Fields)
	describeColumn := func(row []string) {
		if i := slices.IndexFunc(table.Fields, func(field database.Field) bool { return field.Name == row[0] }); i >= 0 {
			field := &table.Fields[i]
			field.Type, field.NotNull = row[1], row[2] == "t"
			_ = json.Unmarshal([]byte(row[3]), &field.Values) // most columns have none yet
		}
	}
	err := s.inCatalogue(ctx, func() error {
		if err := s.each(ctx, describeTable, func(row []string) {
			table.IsView = row[0] == "t"
			table.Rows, _ = strconv.ParseInt(row[1], 10, 64)
		}, table.ID); err != nil {
			return err
		}
		if err := s.each(ctx, describeKeys, func(row []string) { table.Keys = append(table.Keys, row[0]) }, table.ID); err != nil {
			return err
		}
		return s.each(ctx, describeColumns, describeColumn, table.ID, strconv.Itoa(database.MaxValues))
	})
	if err == nil {
		s.sample(ctx, table)
		err = ctx.Err()
	}
	return table, err
}

// sample adds values from the table's first rows.
func (s *session) sample(ctx context.Context, table database.Table) {
	var sample dialect.Sample
	var selected []string
	for i, field := range table.Fields {
		if len(field.Values) < database.MaxValues && field.Type != "bytea" && len(sample) < sampleColumns {
			sample, selected = append(sample, &table.Fields[i]), append(selected, fmt.Sprintf("left(%s::text, %d)", field.Name, dialect.SampleLength))
		}
	}
	query := fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(selected, ", "), table.Name, dialect.SampleRows)
	_ = s.readOnly(ctx, dialect.SampleTime, func() error { // a slow view, or a locked table, goes without
		return s.stream(ctx, query, make([]rewrite, len(sample)), sample)
	})
}
