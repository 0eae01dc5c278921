package postgres

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"deckhand/feature/sql/database"
)

// rewrite appends a value in its [database.Type]'s form, given PostgreSQL's text for it.
type rewrite func(to, value []byte) []byte

// builtIn has the types that need no look-up, by their OIDs, which never change. A domain arrives as its base type.
var builtIn = map[uint32]struct {
	kind    database.Type
	rewrite rewrite
}{
	16: {database.Boolean, nil}, 17: {database.Binary, fromHex},
	20: {database.Integer, nil}, 21: {database.Integer, nil}, 23: {database.Integer, nil}, 26: {database.Integer, nil},
	700: {database.Float, nil}, 701: {database.Float, nil}, 1700: {database.Decimal, nil},
	25: {database.Text, nil}, 1042: {database.Text, nil}, 1043: {database.Text, nil},
	1082: {database.Date, nil}, 1083: {database.Time, nil}, 1114: {database.Timestamp, nil},
	1184: {database.Instant, withPlainOffset}, 1186: {database.Duration, intervalSeconds},
}

const lookUpType = `SELECT t.oid = 'money'::regtype, scale('0'::money::numeric), t.typoutput = 'array_out'::regproc AND e.typdelim = ',', e.typcategory, e.typname
FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem WHERE t.oid = $1`

func (s *session) columnsOf(ctx context.Context, fields []pgconn.FieldDescription) ([]database.Column, []rewrite, error) {
	columns, rewrites := make([]database.Column, len(fields)), make([]rewrite, len(fields))
	lookedUp := map[uint32][]string{}
	for i, field := range fields {
		oid := field.DataTypeOID
		known, isBuiltIn := builtIn[oid]
		if !isBuiltIn {
			if lookedUp[oid] == nil {
				if err := s.each(ctx, lookUpType, func(row []string) { lookedUp[oid] = row }, fmt.Sprint(oid)); err != nil {
					return nil, nil, err
				}
			}
			known.kind, known.rewrite = formOf(lookedUp[oid])
		}
		columns[i], rewrites[i] = database.Column{Name: field.Name, Type: known.kind}, known.rewrite
		if known.kind == database.Instant {
			columns[i].Zone = s.conn.ParameterStatus("TimeZone")
		}
	}
	return columns, rewrites, nil
}

// formOf takes a row of lookUpType.
func formOf(row []string) (database.Type, rewrite) {
	switch {
	case row == nil:
	case row[0] == "t":
		scale, _ := strconv.Atoi(row[1])
		return database.Decimal, moneyDigits(scale)
	case row[2] == "t":
		return database.Text, arrayJSON(row[3] == "B", row[3] == "N" || row[4] == "json" || row[4] == "jsonb")
	}
	return database.Text, nil
}

func fromHex(to, value []byte) []byte {
	if decoded, err := hex.AppendDecode(to, bytes.TrimPrefix(value, []byte(`\x`))); err == nil {
		return decoded
	}
	return append(to, value...)
}

// withPlainOffset turns to UTC a time from before its zone was standard, whose offset has seconds.
func withPlainOffset(to, value []byte) []byte {
	if sign := len(value) - len("+00:53:28"); sign > 0 && (value[sign] == '+' || value[sign] == '-') {
		if at, err := time.Parse("2006-01-02 15:04:05-07:00:00", string(value)); err == nil {
			return at.UTC().AppendFormat(to, "2006-01-02 15:04:05.999999Z")
		}
	}
	return append(to, value...)
}

// unitSeconds are as extract(epoch FROM …) has them.
var unitSeconds = map[string]int64{"year": 31_557_600, "mon": 2_592_000, "day": 86_400}

// intervalSeconds reads such as "1 year 2 mons -3 days +04:05:06.5".
func intervalSeconds(to, value []byte) []byte {
	var seconds, micros int64
	words := strings.Fields(string(value))
	for ; len(words) > 1; words = words[2:] {
		count, err := strconv.ParseInt(words[0], 10, 64)
		unit := unitSeconds[strings.TrimSuffix(words[1], "s")]
		if seconds += count * unit; err != nil || unit == 0 {
			return append(to, value...)
		}
	}
	if len(words) == 1 {
		clock, err := time.ParseDuration(strings.Replace(strings.Replace(words[0], ":", "h", 1), ":", "m", 1) + "s")
		if micros = clock.Microseconds(); err != nil {
			return append(to, value...)
		}
	}
	if micros%1e6 == 0 {
		return strconv.AppendInt(to, seconds+micros/1e6, 10)
	}
	exact := big.NewRat(micros, 1e6)
	return append(to, strings.TrimRight(exact.Add(exact, big.NewRat(seconds, 1)).FloatString(6), "0")...)
}

// moneyDigits reads an amount in any locale's form, such as -$1,234.50 or (1.234,50 €).
func moneyDigits(scale int) rewrite {
	return func(to, value []byte) []byte {
		if bytes.ContainsAny(value, "-(") {
			to = append(to, '-')
		}
		digits := bytes.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, value)
		point := max(len(digits)-scale, 0)
		if to = append(to, digits[:point]...); scale == 0 {
			return to
		}
		return append(append(to, '.'), digits[point:]...)
	}
}

// arrayJSON reads such as {{1,NULL},{"a b",c}}. Elements are strings, unless they are booleans, or bare because they are JSON already.
func arrayJSON(booleans, bare bool) rewrite {
	return func(to, value []byte) []byte {
		value = value[max(bytes.IndexByte(value, '{'), 0):] // bounds other than the usual come first
		for len(value) > 0 {
			if i := strings.IndexByte("{},", value[0]); i >= 0 {
				to, value = append(to, "[],"[i]), value[1:]
				continue
			}
			isQuoted := value[0] == '"'
			var element []byte
			switch element, value = nextElement(value); {
			case !isQuoted && string(element) == "NULL":
				to = append(to, "null"...)
			case booleans:
				to = strconv.AppendBool(to, string(element) == "t")
			case bare && json.Valid(element):
				to = append(to, element...)
			default:
				quoted := bytes.NewBuffer(to)
				encoder := json.NewEncoder(quoted)
				encoder.SetEscapeHTML(false)
				_ = encoder.Encode(string(element)) // no string fails
				to = bytes.TrimSuffix(quoted.Bytes(), []byte("\n"))
			}
		}
		return to
	}
}

func nextElement(text []byte) (element, rest []byte) {
	if text[0] != '"' {
		if end := bytes.IndexAny(text, ",}"); end >= 0 {
			return text[:end], text[end:]
		}
		return text, nil
	}
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return element, text[i+1:]
		} else if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		element = append(element, text[i])
	}
	return element, nil
}
