package clickhouse

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
	"deckhand/internal/lazy"
)

const notOwn = "database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA') AND NOT startsWith(table, '.inner')"

// stored are the tables that can be sampled. Reading from a queue, such as Kafka's, would take its messages away.
var stored = lazy.Regexp(`(MergeTree|Log|View)$|^(Memory|Distributed|Merge|Buffer|Dictionary)$`)

// A backslash escapes, within any quotes.
func escaped(text string) string        { return strings.ReplaceAll(text, `\`, `\\`) }
func alwaysQuoted(name string) string   { return dialect.Quote("`").Always(escaped(name)) }
func quotedIfNeeded(name string) string { return dialect.Quote("`").IfNeeded(escaped(name)) }
func asLiteral(text string) string      { return dialect.Quote("'").Always(escaped(text)) }

func (s *session) Tables(ctx context.Context, each func(database.Table)) error {
	var table database.Table
	err := s.each(ctx, `
		SELECT database, table, t.comment, c.name, c.comment FROM system.columns c
		JOIN (SELECT database, name AS table, comment FROM system.tables) t USING (database, table)
		WHERE `+notOwn+` ORDER BY database, table, c.position`, func(row []string) {
		if id := row[0] + "\x00" + row[1]; id != table.ID {
			if table.ID != "" {
				each(table)
			}
			if table = (database.Table{ID: id, Name: quotedIfNeeded(row[1]), Comment: row[2]}); row[0] != s.database {
				table.Name = quotedIfNeeded(row[0]) + "." + table.Name
			}
		}
		table.Fields = append(table.Fields, database.Field{Name: quotedIfNeeded(row[3]), Comment: row[4]})
	})
	if err == nil && table.ID != "" {
		each(table)
	}
	return err
}

func (s *session) Describe(ctx context.Context, listed database.Table) (database.Table, error) {
	table := database.Table{Name: listed.Name, ID: listed.ID, Comment: listed.Comment}
	schema, name, _ := strings.Cut(table.ID, "\x00")
	var engine string
	err := s.each(ctx, fmt.Sprintf("SELECT engine, total_rows, primary_key, sorting_key, partition_key FROM system.tables WHERE database = %s AND name = %s", asLiteral(schema), asLiteral(name)),
		func(row []string) {
			engine, table.IsView = row[0], strings.HasSuffix(row[0], "View")
			table.Rows, _ = strconv.ParseInt(row[1], 10, 64)
			// The engine says whether rows with one key are merged, and so whether a query needs FINAL.
			table.Keys = []string{"ENGINE = " + engine}
			for i, clause := range []string{"PRIMARY KEY", "ORDER BY", "PARTITION BY"} {
				if row[2+i] != "" {
					table.Keys = append(table.Keys, clause+" ("+row[2+i]+")")
				}
			}
		})
	if err != nil {
		return table, err
	}
	var names []string
	err = s.each(ctx, fmt.Sprintf("SELECT name, comment, type FROM system.columns WHERE database = %s AND table = %s ORDER BY position", asLiteral(schema), asLiteral(name)),
		func(row []string) {
			names = append(names, row[0])
			table.Fields = append(table.Fields, database.Field{
				Name: quotedIfNeeded(row[0]), Comment: row[1], Type: row[2], NotNull: !strings.Contains(wrappers().FindString(row[2]), "Nullable"),
			})
		})
	if err != nil {
		return table, err
	}

	var sample dialect.Sample
	var expressions []string
	for i := range table.Fields {
		switch field := &table.Fields[i]; family(field.Type) {
		case "Enum8", "Enum16":
			for _, label := range literal().FindAllStringSubmatch(field.Type, -1) {
				field.Values = append(field.Values, string(appendUnescaped(nil, []byte(label[1]))))
			}
		case "AggregateFunction":
		default:
			sample, expressions = append(sample, field), append(expressions, fmt.Sprintf("substringUTF8(toString(%s), 1, %d)", alwaysQuoted(names[i]), dialect.SampleLength))
		}
	}
	if sample != nil && stored().MatchString(engine) {
		briefly, cancel := context.WithTimeout(ctx, dialect.SampleTime)
		defer cancel()
		_ = s.run(briefly, fmt.Sprintf("SELECT %s FROM %s.%s LIMIT %d", strings.Join(expressions, ", "), alwaysQuoted(schema), alwaysQuoted(name), dialect.SampleRows), sample)
	}
	return table, ctx.Err()
}
