package research

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"deckhand/internal/trim"
)

const maxColumns = 30

var withUnit = regexp.MustCompile(`^(.*\S)\s*\[(.+)\]$`)

// parseColumns reads labels such as "Revenue [USD millions, FY2025]", to go after the columns that a job has.
func parseColumns(labels, keys []string, existing []Column) (columns []Column, err error) {
	for _, text := range labels {
		column := Column{Name: trim.OneLine(text)}
		if parts := withUnit.FindStringSubmatch(column.Name); parts != nil {
			column.Name, column.Unit = parts[1], parts[2]
		}
		if column.Name == "" || len(text) > maxLabel {
			return nil, fmt.Errorf("a column's name must have 1 to %d bytes", maxLabel)
		}
		if columnNamed(slices.Concat(existing, columns), column.Name) >= 0 {
			return nil, fmt.Errorf("there are two columns named %q; give each a name of its own, before any brackets", column.Name)
		}
		columns = append(columns, column)
	}
	for _, key := range keys {
		i := columnNamed(columns, key)
		if i < 0 {
			return nil, fmt.Errorf("key_columns names %q, which is not in columns", key)
		}
		columns[i].Key = true
	}
	if len(existing)+len(columns) > maxColumns {
		return nil, fmt.Errorf("a job has at most %d columns", maxColumns)
	}
	return columns, nil
}

func label(column Column) string {
	if column.Unit == "" {
		return column.Name
	}
	return column.Name + " [" + column.Unit + "]"
}

// columnNamed returns an index, or -1.
func columnNamed(columns []Column, name string) int {
	name = trim.OneLine(name)
	return slices.IndexFunc(columns, func(column Column) bool {
		return strings.EqualFold(name, column.Name) || strings.EqualFold(name, label(column))
	})
}

// columnLike is columnNamed, but ignores punctuation, so that a worker's "Revenue (USD)" finds "Revenue [USD]".
func columnLike(columns []Column, name string) (Column, bool) {
	if i := columnNamed(columns, name); i >= 0 {
		return columns[i], true
	}
	words := wordsOf(name)
	alike := slices.DeleteFunc(slices.Clone(columns), func(column Column) bool {
		return !slices.Equal(words, wordsOf(column.Name)) && !slices.Equal(words, wordsOf(label(column)))
	})
	if len(alike) != 1 {
		return Column{}, false
	}
	return alike[0], true
}

func cellsIn(findings *Findings, column Column) []Cell {
	return slices.DeleteFunc(slices.Clone(findings.Cells), func(cell Cell) bool { return cell.Column != column.Name })
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
