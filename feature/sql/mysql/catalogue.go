package mysql

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
	"deckhand/internal/lazy"
)

const (
	quote     = dialect.Quote("`")
	notOwn    = "table_schema NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')"
	thisTable = "table_schema = ? AND table_name = ?"
	readable  = "privileges LIKE '%select%'"
)

var (
	enumLabel = lazy.Regexp(`'((?:[^']|'')*)'`)
	// unshowable are the types whose values say nothing as text.
	unshowable = lazy.Regexp(`blob|binary|geom|point|linestring|polygon|vector`)
)

func (s *session) tableName(schema, name string) string {
	if schema == s.config.DBName {
		return quote.IfNeeded(name)
	}
	return quote.IfNeeded(schema) + "." + quote.IfNeeded(name)
}

// Tables asks two questions, since MariaDB would answer a join of them by comparing every table with every column.
func (s *session) Tables(ctx context.Context, each func(database.Table)) error {
	comments := map[string]string{}
	err := s.each(ctx, "SELECT table_schema, table_name, table_comment FROM information_schema.tables WHERE table_type != 'VIEW' AND table_comment != '' AND "+notOwn,
		func(row []string) { comments[row[0]+"\x00"+row[1]] = row[2] })
	if err != nil {
		return err
	}
	var table database.Table
	err = s.each(ctx, "SELECT table_schema, table_name, column_name, column_comment FROM information_schema.columns WHERE "+notOwn+" AND "+readable+
		" ORDER BY CAST(table_schema AS binary), CAST(table_name AS binary), ordinal_position", func(row []string) {
		if id := row[0] + "\x00" + row[1]; id != table.ID {
			if table.ID != "" {
				each(table)
			}
			table = database.Table{ID: id, Name: s.tableName(row[0], row[1]), Comment: comments[id]}
		}
		table.Fields = append(table.Fields, database.Field{Name: quote.IfNeeded(row[2]), Comment: row[3]})
	})
	if err == nil && table.ID != "" {
		each(table)
	}
	return err
}

func (s *session) Describe(ctx context.Context, listed database.Table) (database.Table, error) {
	table := database.Table{Name: listed.Name, ID: listed.ID, Comment: listed.Comment}
	schema, name, _ := strings.Cut(table.ID, "\x00")
	err := s.each(ctx, "SELECT table_type, table_rows FROM information_schema.tables WHERE "+thisTable, func(row []string) {
		table.IsView = row[0] == "VIEW"
		table.Rows, _ = strconv.ParseInt(row[1], 10, 64)
	}, schema, name)
	if err != nil {
		return table, err
	}
	var names []string
	err = s.each(ctx, "SELECT column_name, column_comment, column_type, is_nullable FROM information_schema.columns WHERE "+thisTable+" AND "+readable+" ORDER BY ordinal_position",
		func(row []string) {
			names = append(names, row[0])
			table.Fields = append(table.Fields, database.Field{Name: quote.IfNeeded(row[0]), Comment: row[1], Type: row[2], NotNull: row[3] == "NO"})
		}, schema, name)
	if err != nil {
		return table, err
	}
	if table.Keys, err = s.keys(ctx, schema, name); err != nil {
		return table, err
	}
	return table, s.addValues(ctx, quote.Always(schema)+"."+quote.Always(name), names, table.Fields)
}

func (s *session) keys(ctx context.Context, schema, name string) (keys []string, err error) {
	names := func(list string) string {
		each := strings.Split(list, "\n")
		for i, name := range each {
			each[i] = quote.IfNeeded(name)
		}
		return "(" + strings.Join(each, ", ") + ")"
	}
	err = s.each(ctx, `
		SELECT constraint_name, referenced_table_schema, referenced_table_name,
			group_concat(column_name ORDER BY ordinal_position SEPARATOR ?), group_concat(referenced_column_name ORDER BY ordinal_position SEPARATOR ?)
		FROM information_schema.key_column_usage WHERE `+thisTable+` GROUP BY 1, 2, 3 ORDER BY constraint_name != 'PRIMARY', 3, 1`,
		func(row []string) {
			switch {
			case row[2] != "":
				keys = append(keys, "FOREIGN KEY "+names(row[3])+" REFERENCES "+s.tableName(cmp.Or(row[1], schema), row[2])+names(row[4]))
			case row[0] == "PRIMARY":
				keys = append(keys, "PRIMARY KEY "+names(row[3]))
			default:
				keys = append(keys, "UNIQUE "+names(row[3]))
			}
		}, "\n", "\n", schema, name)
	return keys, err
}

func (s *session) addValues(ctx context.Context, table string, names []string, fields []database.Field) error {
	var sample dialect.Sample
	var expressions []string
	for i := range fields {
		field, expression := &fields[i], quote.Always(names[i])
		switch {
		case strings.HasPrefix(field.Type, "enum("), strings.HasPrefix(field.Type, "set("):
			for _, label := range enumLabel().FindAllStringSubmatch(field.Type, -1) {
				field.Values = append(field.Values, strings.NewReplacer("''", "'", `\\`, `\`).Replace(label[1]))
			}
			continue
		case unshowable().MatchString(field.Type):
			continue
		case strings.HasPrefix(field.Type, "bit"):
			expression += " + 0"
		}
		sample, expressions = append(sample, field), append(expressions, fmt.Sprintf("left(%s, %d)", expression, dialect.SampleLength))
	}
	if sample == nil {
		return nil
	}
	if err := s.do(ctx, s.timeLimit(min(s.timeout, dialect.SampleTime))); err != nil {
		return err
	}
	// If this fails, the table goes without values. If the session has failed with it, the next statement says so.
	_ = s.run(ctx, fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(expressions, ", "), table, dialect.SampleRows), sample)
	return s.do(ctx, s.timeLimit(s.timeout))
}
