package sql

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"deckhand/feature/sql/database"
)

// findings is what a search keeps of a catalogue as that streams past. Tables that differ only by the digits in their
// names, as shards and monthly copies do, count as one family, or they would crowd out all else.
type findings struct {
	best     ranking[*found]
	families map[[sha256.Size]byte]*twins
	// tables counts all, and matches the families that match.
	tables, matches int
}

// found is the first table of a family.
type found struct {
	database.Table
	twins *twins
}

func (f *found) is(other *found) bool { return f.Name == other.Name }

// twins are the rest of one. The names are those of the first two, and the last.
type twins struct {
	count int
	names []string
}

func newFindings() *findings {
	return &findings{best: ranking[*found]{size: maxListed}, families: map[[sha256.Size]byte]*twins{}}
}

// add keeps a table apart from its family if it matches better, as when the search names its year.
func (f *findings) add(table database.Table, score float64) {
	f.tables++
	key := sha256.Sum256(fmt.Append(nil, withoutDigits(table.Name+" "+table.Comment), score, namesOf(table.Fields)))
	if family := f.families[key]; family != nil {
		family.count, family.names = family.count+1, append(family.names[:min(len(family.names), 2)], table.Name)
		return
	}
	if f.families[key] = (&twins{}); score > 0 {
		f.matches++
	}
	f.best.add(&found{table, f.families[key]}, score)
}

func (t *twins) note() string {
	if t.count == 0 {
		return ""
	}
	names := strings.Join(t.names, ", ")
	if t.count > len(t.names) {
		names = fmt.Sprintf("%s, %s, … %s", t.names[0], t.names[1], t.names[2])
	}
	return fmt.Sprintf(" (and %d more with the same columns: %s)", t.count, names)
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}
