package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckhand/feature/sql/database"
)

const (
	// Values come from a table's first sampleRows, and only for its first sampleColumns, if they can be had within sampleTime.
	sampleRows, sampleColumns = 200, 100
	sampleTime                = time.Second
)

// listColumns leaves out partitions, since their parent stands for them.
const listColumns = `SELECT c.oid, c.oid::regclass, left(about_table.description, 1000), quote_ident(a.attname), left(about_column.description, 1000)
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
				table = database.Table{ID: row[0], Name: row[1], Comment: row[2]}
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
	describeTable = `SELECT relkind IN ('v', 'm'), greatest(reltuples, 0)::bigint FROM pg_catalog.pg_class WHERE oid = $1`
	describeKeys  = `SELECT pg_get_constraintdef(oid) FROM pg_catalog.pg_constraint
WHERE conrelid = $1 AND contype IN ('p', 'u', 'f') AND conparentid = 0 ORDER BY contype <> 'p', conkey`
	describeColumns = `SELECT quote_ident(attname), format_type(atttypid, atttypmod), attnotnull,
  (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_catalog.pg_enum WHERE enumtypid = atttypid)
FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped`
)

func (s *session) Describe(ctx context.Context, table database.Table) (database.Table, error) {
	table.Fields = slices.Clone(table.Fields)
	describeColumn := func(row []string) {
		if i := slices.IndexFunc(table.Fields, func(field database.Field) bool { return field.Name == row[0] }); i >= 0 {
			field := &table.Fields[i]
			field.Type, field.NotNull = row[1], row[2] == "t"
			_ = json.Unmarshal([]byte(row[3]), &field.Values) // only an enum has labels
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
		return s.each(ctx, describeColumns, describeColumn, table.ID)
	})
	if err == nil {
		s.sample(ctx, table)
		err = ctx.Err()
	}
	return table, err
}

// sample fills in values. It reads the table itself, and not the planner's statistics, so that row security holds and a view has some too.
func (s *session) sample(ctx context.Context, table database.Table) {
	var fields []*database.Field
	var selected []string
	for i, field := range table.Fields {
		if field.Values == nil && field.Type != "bytea" && len(fields) < sampleColumns {
			fields, selected = append(fields, &table.Fields[i]), append(selected, fmt.Sprintf("left(%s::text, 100)", field.Name))
		}
	}
	query := fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(selected, ", "), table.Name, sampleRows)
	_ = s.readOnly(ctx, sampleTime, func() error { // a slow view, or a locked table, goes without
		return s.each(ctx, query, func(row []string) {
			for i, value := range row {
				if field := fields[i]; value != "" && len(field.Values) < database.MaxValues && !slices.Contains(field.Values, value) {
					field.Values = append(field.Values, value)
				}
			}
		})
	})
}
