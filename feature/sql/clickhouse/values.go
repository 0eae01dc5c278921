package clickhouse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"deckhand/feature/sql/database"
	"deckhand/feature/sql/internal/dialect"
	"deckhand/internal/lazy"
)

var (
	// wrappers change how a value is stored, and not how it is written.
	wrappers = lazy.Regexp(`^(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )*`)
	// literal is text in quotes: a type's zone, or an enum's label.
	literal = lazy.Regexp(`'((?:[^'\\]|\\.)*)'`)
)

// A writer appends a field in the form of its column's type.
type writer func(to, field []byte) []byte

// family returns a type's name without its wrappers and arguments.
func family(serverType string) string {
	name, _, _ := strings.Cut(wrappers().ReplaceAllString(serverType, ""), "(")
	return strings.TrimRight(name, ")")
}

func columnOf(serverType, serverZone string) (database.Column, writer) {
	t, write := database.Text, appendUnescaped
	switch strings.TrimRight(family(serverType), "0123456789") {
	case "Int", "UInt":
		t = database.Integer
	case "Decimal":
		t = database.Decimal
	case "Float", "BFloat":
		t = database.Float
	case "Bool":
		t = database.Boolean
	case "Date":
		t = database.Date
	case "Time": // it runs from -999 to 999 hours
		t, write = database.Duration, dialect.AppendSeconds
	case "DateTime":
		if own := literal().FindStringSubmatch(serverType); own != nil {
			return instantColumn(own[1])
		}
		return instantColumn(cmp.Or(serverZone, "UTC"))
	case "FixedString":
		write = appendFixed
	case "Array", "Tuple", "Map", "Nested", "Point", "Ring", "LineString", "MultiLineString", "Polygon", "MultiPolygon":
		write = appendJSON
	}
	return database.Column{Type: t}, write
}

// instantColumn takes both of the server's forms: 2024-02-29T13:05:00Z, and the zone's wall-clock time, from a user who cannot choose.
func instantColumn(zone string) (database.Column, writer) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		zone = ""
	}
	return database.Column{Type: database.Instant, Zone: zone}, func(to, field []byte) []byte {
		if date, clock, isISO := bytes.Cut(field, []byte("T")); isISO {
			return append(append(append(to, date...), ' '), clock...)
		} else if location == nil {
			return append(to, field...)
		}
		return dialect.AppendInstant(to, field, location)
	}
}

func appendUnescaped(to, field []byte) []byte {
	for {
		i := bytes.IndexByte(field, '\\')
		if i < 0 || i == len(field)-1 {
			return append(to, field...)
		}
		escaped := field[i+1]
		if known := strings.IndexByte("0bfnrt", escaped); known >= 0 {
			escaped = "\x00\b\f\n\r\t"[known]
		}
		to, field = append(append(to, field[:i]...), escaped), field[i+2:]
	}
}

// appendFixed is for a type that holds codes, and also hashes, which are not text.
func appendFixed(to, field []byte) []byte {
	all := appendUnescaped(to, field)
	if value := all[len(to):]; !utf8.Valid(value) {
		return dialect.AppendHex(to, bytes.Clone(value))
	}
	return all
}

// appendJSON rewrites ClickHouse's own notation, such as {1:('a',NULL)}, as {"1":["a",null]}.
func appendJSON(to, field []byte) []byte {
	out := to
	appendString := func(text []byte) {
		encoded, _ := json.Marshal(string(text))
		out = append(out, encoded...)
	}
	for rest := field; len(rest) > 0; {
		size := 1
		if mark := strings.IndexByte("()[]{},:", rest[0]); mark >= 0 {
			out = append(out, "[][]{},:"[mark])
		} else if rest[0] == '\'' {
			for ; size < len(rest) && rest[size] != '\''; size++ {
				if rest[size] == '\\' {
					size++
				}
			}
			if size++; size > len(rest) {
				return append(to, field...)
			}
			appendString(appendUnescaped(nil, rest[1:size-1]))
		} else {
			if size = bytes.IndexAny(rest, ")]},:"); size < 0 {
				size = len(rest)
			}
			switch word := rest[:size]; {
			case string(word) == "NULL":
				out = append(out, "null"...)
			case size < len(rest) && rest[size] == ':', !json.Valid(word): // a map's key, or nan
				appendString(word)
			default:
				out = append(out, word...)
			}
		}
		rest = rest[size:]
	}
	if !json.Valid(out[len(to):]) { // such as a map whose keys are tuples
		return append(to, field...)
	}
	return out
}
