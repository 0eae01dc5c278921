package dialect

import (
	"encoding/hex"
	"slices"
	"time"

	"deckhand/feature/sql/database"
)

// A table's values are taken from its first SampleRows, cut to SampleLength characters, and given up after SampleTime.
const (
	SampleRows   = 200
	SampleLength = 200
	SampleTime   = 2 * time.Second
)

// Sample is a [database.Receiver] that gives each field the first distinct values of its column.
type Sample []*database.Field

// Columns implements [database.Receiver].
func (Sample) Columns([]database.Column) error { return nil }

// Row implements [database.Receiver].
func (s Sample) Row(values [][]byte) error {
	for i, field := range s {
		if values[i] != nil && len(field.Values) < database.MaxValues && !slices.Contains(field.Values, string(values[i])) {
			field.Values = append(field.Values, string(values[i]))
		}
	}
	return nil
}

// EachRow is a [database.Receiver] for an engine's own questions. Null arrives as empty text.
type EachRow func(row []string)

// Columns implements [database.Receiver].
func (EachRow) Columns([]database.Column) error { return nil }

// Row implements [database.Receiver].
func (each EachRow) Row(values [][]byte) error {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = string(value)
	}
	each(row)
	return nil
}

// AppendHex writes bytes as SQL does, as in x'00ff', so that they survive in a column of text.
func AppendHex(to, value []byte) []byte {
	return append(hex.AppendEncode(append(to, "x'"...), value), '\'')
}
